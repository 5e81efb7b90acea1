use mino_core::Kind::{I, O, S, T};
use mino_core::{Cell, Facing, Game, Input, Settings};

use crate::support::{corner, game, game_with, play, text};

fn column_at(game: &mut Game, now: u64) -> i8 {
    game.advance(now);
    corner(game).0
}

#[test]
fn a_held_direction_moves_once_waits_and_repeats() {
    let mut game = game(&[O], &[]);
    game.press(Input::Left, 0);
    assert_eq!((game.deadline(), game.take_events().shifted), (Some(167), true));
    assert_eq!([166, 167, 199, 200, 233].map(|now| column_at(&mut game, now)), [3, 2, 2, 1, 0]);
    assert_eq!(game.deadline(), Some(1000), "pushing on a wall needs no wake-ups");
}

#[test]
fn a_release_stops_the_repeat_and_a_second_press_while_held_does_nothing() {
    let mut game = game(&[O], &[]);
    game.press(Input::Right, 0);
    game.press(Input::Right, 50);
    game.release(Input::Right, 180);
    assert_eq!(column_at(&mut game, 900), 6);
}

#[test]
fn the_later_direction_wins_and_the_earlier_takes_over_afresh() {
    for (first, second, step) in [(Input::Left, Input::Right, 1), (Input::Right, Input::Left, -1)] {
        let mut game = game(&[O], &[]);
        game.press(first, 0);
        game.press(second, 100);
        assert_eq!([266, 267].map(|now| column_at(&mut game, now)), [4, 4 + step]);
        game.release(second, 280);
        assert_eq!([446, 447].map(|now| column_at(&mut game, now)), [4 + step, 4]);
    }
}

#[test]
fn other_keys_do_not_disturb_a_repeat() {
    let mut game = game(&[O], &[]);
    game.press(Input::Left, 0);
    game.press(Input::Right, 10);
    game.release(Input::Left, 100);
    game.tap(Input::Clockwise, 120);
    game.release(Input::SoftDrop, 130);
    assert_eq!(game.deadline(), Some(177));
    game.release(Input::Right, 140);
    assert_eq!(game.deadline(), Some(1000));
}

#[test]
fn with_no_repeat_interval_a_charge_carries_each_piece_to_the_wall() {
    let mut game = game_with(Settings { das_ms: 100, arr_ms: 0, ..Settings::default() }, &[O, T], &[]);
    game.press(Input::Left, 0);
    assert_eq!([99, 100].map(|now| column_at(&mut game, now)), [3, 0]);
    play(&mut game, " ");
    assert_eq!(corner(&game), (0, 19));
}

#[test]
fn a_slide_goes_on_along_the_floor_but_falls_into_a_gap_at_full_gravity() {
    let mut game =
        game_with(Settings { start_level: 19, arr_ms: 0, ..Settings::default() }, &[O], &["#..#######"]);
    game.press(Input::Left, 0);
    game.advance(167);
    assert_eq!((corner(&game), game.pieces()), ((1, 0), 0));
}

#[test]
fn soft_drop_is_twenty_times_gravity_and_scores_a_point_a_row() {
    let mut game = game(&[T], &[]);
    game.press(Input::SoftDrop, 0);
    assert_eq!((corner(&game).1, game.deadline()), (18, Some(50)));
    game.release(Input::SoftDrop, 120);
    assert_eq!((corner(&game).1, game.score(), game.deadline()), (16, 3, Some(1120)));
}

#[test]
fn hard_drop_locks_at_once_and_scores_two_a_row() {
    let mut game = game(&[T], &[]);
    game.press(Input::HardDrop, 0);
    game.advance(900);
    assert_eq!((game.pieces(), game.score(), game.take_events().hard_dropped), (1, 38, true));
    assert_eq!(game.take_events(), Default::default());
}

#[test]
fn a_held_turn_turns_once() {
    let mut game = game(&[T], &[]);
    game.press(Input::Anticlockwise, 0);
    game.advance(900);
    assert_eq!((game.piece().unwrap().facing(), game.take_events().turned), (Facing::West, true));
}

#[test]
fn hold_works_once_a_lock_and_returns_a_fresh_piece() {
    let mut game = game(&[T, I, S], &[]);
    let fresh = game.piece();
    play(&mut game, "x<vvcc");
    assert_eq!((game.hold(), game.can_hold(), game.piece().unwrap().kind()), (Some(T), false, I));
    assert!(game.take_events().held);
    play(&mut game, " ");
    let queue = game.next::<5>();
    assert!(game.can_hold());
    play(&mut game, "c");
    assert_eq!((game.hold(), game.piece(), game.next()), (Some(S), fresh, queue));
}

#[test]
fn the_ghost_shows_the_landing_but_never_covers_the_piece() {
    let mut game = game(&[O], &["#...#....."]);
    let row = |game: &Game, y| [game.view().row(y).solid, game.view().row(y).ghost].map(text);
    assert_eq!(row(&game, 0), ["#...#.....", ".........."]);
    assert_eq!(row(&game, 1), ["..........", "....##...."]);
    assert_eq!(game.view().row(20).solid.cell(4), Cell::Block(O));
    play(&mut game, &"v".repeat(17));
    assert_eq!(row(&game, 1), ["..........", "....##...."]);
    assert_eq!(row(&game, 2), ["....##....", ".........."]);
    assert_eq!(game.view().row(40), Default::default());
}
