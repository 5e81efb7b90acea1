use mino_core::Kind::{I, O, T};
use mino_core::{Game, Input, MAX_LEVEL, Outcome, Settings};

use crate::support::{corner, game, game_with, play, text};

fn at_level(start_level: u8) -> Game {
    game_with(Settings { start_level, ..Settings::default() }, &[T], &[])
}

#[test]
fn gravity_follows_the_guideline_formula() {
    for level in 1..=18 {
        let steps = i32::from(level) - 1;
        let ms = (1000.0 * (0.8 - 0.007 * f64::from(steps)).powi(steps)).round() as u64;
        let mut game = at_level(level);
        assert_eq!(game.deadline(), Some(ms));
        game.advance(3 * ms - 1);
        assert_eq!(corner(&game).1, 17);
        game.advance(3 * ms);
        assert_eq!((corner(&game).1, game.score()), (16, 0));
    }
}

#[test]
fn from_level_19_pieces_land_at_once() {
    assert_eq!((corner(&at_level(19)).1, at_level(19).deadline()), (0, Some(500)));
}

#[test]
fn the_start_level_is_brought_into_range() {
    assert_eq!((at_level(0).level(), at_level(255).settings().start_level), (1, MAX_LEVEL));
}

#[test]
fn a_resting_piece_locks_after_half_a_second() {
    let mut game = game(&[T], &[]);
    game.advance(19_499);
    assert_eq!((game.pieces(), game.deadline()), (0, Some(19_500)));
    game.advance(19_500);
    assert_eq!((game.pieces(), text(game.stack().row(0)).as_str()), (1, "...###...."));
    let events = game.take_events();
    assert!(events.locked && !events.hard_dropped && !events.garbage_rose && events.clear.is_none());
}

#[test]
fn moves_restart_the_lock_delay_until_the_fifteenth_locks() {
    let mut game = game(&[O], &[]);
    play(&mut game, "<><><><><><><><><>V");
    for (input, count) in [Input::Left, Input::Clockwise, Input::Right].into_iter().cycle().zip(1..15) {
        game.tap(input, 400 * count);
        assert_eq!((game.pieces(), game.deadline()), (0, Some(400 * count + 500)));
    }
    play(&mut game, "<");
    assert_eq!(game.pieces(), 1);
}

#[test]
fn a_blocked_move_does_not_restart_the_lock_delay() {
    let mut game = game(&[O], &[]);
    play(&mut game, "<<<<V");
    game.take_events();
    game.tap(Input::Left, 300);
    assert_eq!((game.deadline(), game.take_events().shifted), (Some(500), false));
}

#[test]
fn a_new_lowest_row_restores_the_resets() {
    let mut game = game(&[O], &["#####....."]);
    play(&mut game, "V<><><><><><>>v><><><><><><><");
    assert_eq!((game.pieces(), corner(&game)), (0, (5, 0)));
    play(&mut game, ">");
    assert_eq!(game.pieces(), 1);
}

#[test]
fn moves_before_the_first_landing_are_free() {
    let mut game = game(&[O], &["#........."; 19]);
    play(&mut game, "<><><><><><><><><<<<");
    assert_eq!((corner(&game), game.deadline()), ((0, 19), Some(500)));
}

#[test]
fn moves_in_the_air_count_once_the_piece_has_landed_and_then_it_locks_on_contact() {
    let mut game = game(&[O], &["#####.....", "#####....."]);
    play(&mut game, "V>><><><><><><><><>");
    assert_eq!((game.pieces(), corner(&game)), (0, (6, 2)));
    play(&mut game, "<<");
    assert_eq!(game.pieces(), 1);
}

#[test]
fn a_pause_stops_the_clock_and_the_controls() {
    let mut game = Game::new(Settings::default(), 1, 5000);
    game.press(Input::SoftDrop, 5000);
    game.pause(5020);
    let paused = corner(&game);
    game.tap(Input::Left, 6000);
    assert_eq!(
        (game.is_paused(), game.deadline(), corner(&game), game.play_time_ms()),
        (true, None, paused, 20)
    );
    game.resume(9000);
    assert_eq!((game.is_paused(), game.deadline()), (false, Some(9030)));
    game.advance(9030);
    assert_eq!((game.deadline(), game.play_time_ms()), (Some(10_030), 50));
}

#[test]
fn time_never_runs_backward_and_may_run_to_its_end() {
    let mut game = game(&[T], &[]);
    game.advance(700);
    game.advance(100);
    assert_eq!((game.play_time_ms(), game.deadline()), (700, Some(1000)));
    game.advance(u64::MAX);
    assert!(game.outcome().is_some() && game.deadline().is_none() && game.play_time_ms() < 300_000);
}

fn clearing_a_line() -> Game {
    let settings = Settings { clear_delay_ms: 300, ..Settings::default() };
    let mut game = game_with(settings, &[I, O], &["#.........", "###....###"]);
    play(&mut game, " ");
    game
}

#[test]
fn full_rows_stay_for_the_clear_delay() {
    let mut game = clearing_a_line();
    game.advance(299);
    assert_eq!(
        (game.clearing(), game.piece(), game.lines(), game.deadline()),
        (Some(299), None, 1, Some(300))
    );
    assert!(game.view().row(0).solid.is_full());
    game.advance(300);
    assert_eq!(
        (game.clearing(), corner(&game), text(game.stack().row(0)).as_str()),
        (None, (4, 19), "#.........")
    );
}

#[test]
fn a_press_during_the_clear_delay_acts_on_the_next_piece() {
    let mut game = clearing_a_line();
    game.tap(Input::Left, 100);
    assert_eq!((game.clearing(), corner(&game)), (None, (3, 19)));
}

#[test]
fn a_lock_that_clears_nothing_has_no_delay() {
    let mut game = clearing_a_line();
    play(&mut game, " ");
    assert_eq!((game.pieces(), game.clearing()), (2, None));
}

#[test]
fn reaching_the_line_goal_wins_and_stops_the_timer() {
    for (line_goal, outcome, time) in [(1, Some(Outcome::GoalReached), 40), (2, None, 900)] {
        let mut game = game_with(Settings { line_goal, ..Settings::default() }, &[I], &["###....###"]);
        game.tap(Input::HardDrop, 40);
        game.advance(900);
        assert_eq!((game.outcome(), game.take_events().ended, game.play_time_ms()), (outcome, outcome, time));
        assert!(game.stack().row(0).is_empty());
    }
}

#[test]
fn topping_out() {
    let mut lock_out = game(&[O], &["....#....."; 20]);
    assert_eq!(corner(&lock_out), (4, 20));
    play(&mut lock_out, " ");
    assert_eq!(lock_out.outcome(), Some(Outcome::LockOut));

    let mut block_out = game(&[O], &["....#....."; 19]);
    play(&mut block_out, " ");
    assert_eq!((block_out.outcome(), block_out.piece()), (Some(Outcome::BlockOut), None));

    let over = block_out.clone();
    block_out.press(Input::Left, 0);
    block_out.receive_garbage(3, 0);
    assert_eq!(block_out, over);
}
