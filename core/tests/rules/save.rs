use mino_core::Kind::{I, O, T};
use mino_core::{Game, RestoreError, SAVE_LEN, Scoring, Settings};

use crate::support::offset::{CHAIN, LEVEL, PHASE, ROWS};
use crate::support::{game, game_with, patched_save, play};

const VERSION_1: &[u8] = include_bytes!("version-1.game");

fn fixture_game() -> Game {
    let (das_ms, arr_ms, line_goal, clear_delay_ms) = (300, 20, 40, 250);
    let settings =
        Settings { start_level: 3, scoring: Scoring::Guideline, das_ms, arr_ms, line_goal, clear_delay_ms };
    let mut game = Game::new(settings, 0x0123_4567_89AB_CDEF, 0);
    game.receive_garbage(12, 0);
    play(&mut game, "<<< cx>");
    game.pause(1500);
    game.take_events();
    game
}

#[test]
fn version_1_is_written_and_read() {
    assert_eq!(fixture_game().save(), VERSION_1);
    assert_eq!(Game::restore(VERSION_1, 1500), Ok(fixture_game()));
}

#[test]
fn other_versions_and_lengths_are_named() {
    let refusal = |bytes: &[u8]| Game::restore(bytes, 0).unwrap_err().to_string();
    assert_eq!(refusal(&[2]), "the game is in format 2, and this build reads 1");
    assert_eq!(refusal(&[]), "the game has 0 bytes, not 220");
    assert_eq!(refusal(&[1; SAVE_LEN - 1]), "the game has 219 bytes, not 220");
    assert_eq!(refusal(&[1; SAVE_LEN + 1]), "the game has 221 bytes, not 220");
    assert_eq!(refusal(&[1; SAVE_LEN]), "the game is in a state that the rules do not allow");
}

/// Checks that the first patch is accepted and the second, one step further, is not.
#[track_caller]
fn limit(game: &Game, at: usize, last: &[u8], beyond: &[u8]) {
    assert!(Game::restore(&patched_save(game, at, last), 0).is_ok());
    assert_eq!(Game::restore(&patched_save(game, at, beyond), 0), Err(RestoreError::Impossible));
}

fn rows(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

const FULL: u32 = 0o11_1111_1111;

#[test]
fn a_falling_game_is_checked_field_by_field() {
    let game = game(&[T], &[]);
    limit(&game, LEVEL, &[1], &[0]);
    limit(&game, LEVEL, &[99], &[100]);
    limit(&game, LEVEL + 1, &[1], &[2]);
    limit(&game, CHAIN, &[1], &[2]);
    limit(&game, CHAIN + 1, &[7], &[8]);
    limit(&game, ROWS, &rows(&[FULL - 1]), &rows(&[FULL]));
    limit(&game, ROWS, &rows(&[(1 << 30) + FULL - 1]), &rows(&[(1 << 30) + FULL - 9]));
    limit(&game, ROWS, &rows(&[0]), &rows(&[1 << 31]));
    limit(&game, PHASE, &[0], &[3]);
    limit(&game, PHASE + 3, &[7], &[8]);
    limit(&game, PHASE + 5, &[2], &[3]);
    limit(&game, PHASE + 6, &[15], &[16]);
    limit(&game, PHASE + 7, &[19], &[20]);
    limit(&game, PHASE + 7, &[0], &[255]);
    limit(&game, PHASE + 8, &1000_u16.to_le_bytes(), &1001_u16.to_le_bytes());
    limit(&game, PHASE + 10, &500_u16.to_le_bytes(), &501_u16.to_le_bytes());
    limit(&crate::support::game(&[O], &[]), PHASE + 5, &[0], &[1]);
}

#[test]
fn a_clearing_or_finished_game_is_checked_too() {
    let mut clearing =
        game_with(Settings { clear_delay_ms: 200, ..Settings::default() }, &[I], &["###....###"]);
    play(&mut clearing, " ");
    limit(&clearing, PHASE + 1, &[200], &[201]);
    limit(&clearing, ROWS, &rows(&[FULL; 4]), &rows(&[FULL; 5]));
    limit(&clearing, ROWS, &rows(&[FULL]), &rows(&[0]));

    let over = game(&[O], &["....#....."; 21]);
    limit(&over, PHASE + 1, &[3], &[4]);
    limit(&over, PHASE + 2, &[0], &[1]);
    limit(&over, ROWS, &rows(&[0]), &rows(&[FULL]));
}
