use mino_core::Kind::{I, O};
use mino_core::{Bot, Game, Input, Settings};

use crate::support::{game, play};

/// Plays until the game ends or has `lines` lines, and returns the number of inputs.
fn play_out(game: &mut Game, pace_ms: u16, lines: u32) -> u64 {
    let mut inputs = 0;
    while game.outcome().is_none() && game.lines() < lines {
        assert!(inputs < 30 * u64::from(lines), "the bot is getting nowhere");
        inputs += 1;
        game.advance(inputs * u64::from(pace_ms));
        if let Some(input) = Bot::new(pace_ms).next_input(game) {
            game.tap(input, inputs * u64::from(pace_ms));
        }
    }
    inputs
}

#[test]
fn it_survives_150_lines_at_a_human_pace() {
    for (seed, pace_ms) in [(1, 80), (2, 160)] {
        let mut game = Game::new(Settings::default(), seed, 0);
        play_out(&mut game, pace_ms, 150);
        assert_eq!(game.outcome(), None);
    }
}

/// The handheld's demo and its snapshots depend on every choice that the bot makes.
#[test]
fn it_always_plays_a_seed_the_same_way() {
    let results = [1, 12, 19].map(|start_level| {
        let mut game = Game::new(Settings { start_level, ..Settings::default() }, 7, 0);
        game.receive_garbage(6, 0);
        (play_out(&mut game, 80, 30), game.pieces(), game.score())
    });
    assert_eq!(results, [(283, 70, 11_070), (262, 65, 52_574), (309, 80, 85_500)]);
}

#[test]
fn it_takes_four_lines_by_the_shortest_route() {
    let mut game = game(&[I], &[".#########"; 4]);
    assert_eq!((play_out(&mut game, 80, 4), game.pieces()), (6, 1));
}

#[test]
fn it_sees_the_top_of_a_high_stack() {
    // Both gaps are as low, but the one beneath the piece would cover the shaft.
    let mut lines = ["####.#####"; 18];
    lines[0] = "..##..####";
    assert_eq!(Bot::new(80).next_input(&game(&[O], &lines)), Some(Input::Left));
}

#[test]
fn it_has_no_input_once_the_game_is_over() {
    let mut game = game(&[O], &["....#....."; 19]);
    assert_ne!(Bot::new(80).next_input(&game).unwrap(), Input::HardDrop);
    play(&mut game, " ");
    assert_eq!(Bot::new(80).next_input(&game), None);
}
