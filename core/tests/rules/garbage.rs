use std::collections::BTreeSet;

use mino_core::Kind::{I, O};
use mino_core::music::Effect;
use mino_core::{Game, Outcome, Settings};

use crate::support::{game, play, text};

fn gap(game: &Game, y: usize) -> usize {
    let row = text(game.stack().row(y));
    assert_eq!(row.matches('G').count(), 9, "{row}");
    row.find('.').unwrap()
}

#[test]
fn garbage_waits_for_a_lock_and_at_most_ten_rows_rise_with_one_gap() {
    let mut game = game(&[O], &[]);
    let queue = game.next::<6>();
    game.receive_garbage(8, 0);
    game.receive_garbage(4, 0);
    assert!(game.stack().row(0).is_empty());
    play(&mut game, " ");
    assert!((0..10).all(|y| gap(&game, y) == gap(&game, 0)));
    assert_eq!((text(game.stack().row(10)).as_str(), game.pending_garbage()), ("....##....", 2));
    assert_eq!(Effect::for_events(&game.take_events()), Some(Effect::Garbage));
    assert_eq!(game.next::<5>(), queue[1..]);
}

#[test]
fn the_gap_falls_in_any_column_and_is_fixed_by_the_seed() {
    let gap_of = |seed| {
        let mut game = Game::new(Settings::default(), seed, 0);
        game.receive_garbage(1, 0);
        play(&mut game, " ");
        gap(&game, 0)
    };
    assert_eq!((0..100).map(gap_of).collect::<BTreeSet<_>>(), (0..10).collect());
    assert_eq!([0, 1, 2, 3].map(gap_of), [9, 7, 9, 7]);
}

#[test]
fn a_clear_cancels_waiting_rows_first_and_holds_back_the_rest() {
    for (waiting, left, sent) in [(1, 0, 3), (6, 2, 0)] {
        let mut game = game(&[I], &["#.........", "#####.####", "#####.####", "#####.####", "#####.####"]);
        game.receive_garbage(waiting, 0);
        play(&mut game, "x ");
        let events = game.take_events();
        assert_eq!((game.pending_garbage(), events.garbage_sent, events.garbage_rose), (left, sent, false));
    }
}

#[test]
fn pushing_a_block_out_of_the_well_ends_the_game() {
    for (height, outcome) in [(30, None), (31, Some(Outcome::GarbageOut))] {
        let mut game = game(&[O], &vec!["#........."; height]);
        game.receive_garbage(255, 0);
        game.receive_garbage(255, 0);
        play(&mut game, " ");
        assert_eq!((game.outcome(), game.pending_garbage()), (outcome, 245));
    }
}
