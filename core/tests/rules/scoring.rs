use mino_core::Kind::{I, J, O, T};
use mino_core::music::Effect;
use mino_core::{Events, Game, Kind, MAX_LEVEL, Scoring, Settings, Spin};

use crate::support::{game, game_with, offset, patched, play};

const SLOT: &str = "#####.####";
const ROOF: &str = "#.........";
const UPRIGHT_DROP: &str = "xV ";

/// A piece, the well, and the keys that make a clear.
type Setup = (Kind, &'static [&'static str], &'static str);

const SINGLE: Setup = (I, &[SLOT], UPRIGHT_DROP);
const DOUBLE: Setup = (I, &[SLOT; 2], UPRIGHT_DROP);
const TRIPLE: Setup = (I, &[SLOT; 3], UPRIGHT_DROP);
const FOUR: Setup = (I, &[ROOF, SLOT, SLOT, SLOT, SLOT], UPRIGHT_DROP);
const MINI_NONE: Setup = (T, &[".########."], "<<<Vx ");
const MINI_SINGLE: Setup = (T, &[".#########"], "<<<Vx ");
const SPIN_NONE: Setup = (T, &["...#......", "..........", "...#.#...."], "xVx ");
const SPIN_SINGLE: Setup = (T, &["...#......", "..........", "####.#####"], "xVx ");
const SPIN_DOUBLE: Setup = (T, &["...#......", "###...####", "####.#####"], "xVx ");
const SPIN_TRIPLE: Setup =
    (T, &["##........", "#.........", "#.########", "#..#######", "#.########"], "V<<x ");
const PERFECT_SINGLE: Setup = (I, &["###....###"], "V ");
const PERFECT_DOUBLE: Setup = (O, &["####..####"; 2], "V ");
const PERFECT_TRIPLE: Setup = (J, &["####..####", "####.#####", "####.#####"], "xV ");
const PERFECT_FOUR: Setup = (I, &[SLOT; 4], UPRIGHT_DROP);

fn clear_after((kind, lines, keys): Setup, settings: Settings, at: usize, patch: &[u8]) -> (Game, Events) {
    let mut game = patched(&game_with(settings, &[kind], lines), at, patch);
    play(&mut game, keys);
    let events = game.take_events();
    (game, events)
}

/// The points and garbage of a clear, after `streak` clearing pieces of which the last was `difficult` or not.
fn reward(setup: Setup, streak: u8, difficult: bool) -> (u32, u8) {
    let (_, events) = clear_after(setup, Settings::default(), offset::STREAK, &[streak, difficult.into()]);
    (events.clear.unwrap().points, events.garbage_sent)
}

#[test]
fn guideline_points_and_garbage_alone_and_back_to_back() {
    let table = [
        (SINGLE, (100, 0), (100, 0)),
        (DOUBLE, (300, 1), (300, 1)),
        (TRIPLE, (500, 2), (500, 2)),
        (FOUR, (800, 4), (1200, 5)),
        (MINI_NONE, (100, 0), (100, 0)),
        (MINI_SINGLE, (200, 0), (300, 1)),
        (SPIN_NONE, (400, 0), (400, 0)),
        (SPIN_SINGLE, (800, 2), (1200, 3)),
        (SPIN_DOUBLE, (1200, 4), (1800, 5)),
        (SPIN_TRIPLE, (1600, 6), (2400, 7)),
        (PERFECT_SINGLE, (900, 10), (900, 10)),
        (PERFECT_DOUBLE, (1500, 10), (1500, 10)),
        (PERFECT_TRIPLE, (2300, 10), (2300, 10)),
        (PERFECT_FOUR, (2800, 10), (4400, 10)),
    ];
    for (setup, alone, chained) in table {
        assert_eq!((reward(setup, 0, false), reward(setup, 0, true)), (alone, chained), "{setup:?}");
    }
}

#[test]
fn combos_add_points_and_garbage() {
    let garbage = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5];
    for (combo, rows) in (0..).zip(garbage).chain([(255, 5)]) {
        assert_eq!(reward(SINGLE, combo, false), (100 + 50 * u32::from(combo), rows));
    }
}

#[test]
fn a_piece_that_clears_nothing_ends_a_combo_and_only_a_plain_clear_ends_a_chain() {
    let after = |setup, chain: u8| {
        let (game, _) = clear_after(setup, Settings::default(), offset::STREAK, &[3, chain]);
        (game.save()[offset::STREAK], game.save()[offset::CHAIN])
    };
    assert_eq!([after(TRIPLE, 1), after(FOUR, 0), after(MINI_SINGLE, 0)], [(4, 0), (4, 1), (4, 1)]);
    assert_eq!([after((O, &[], " "), 1), after(SPIN_NONE, 1), after(SPIN_NONE, 0)], [(0, 1), (0, 1), (0, 0)]);
}

#[test]
fn a_spin_is_lost_by_any_later_movement() {
    let spin = |before, after| {
        let mut game = game(&[T], &[]);
        play(&mut game, before);
        let mut game = patched(&game, offset::PHASE + 5, &[Spin::Full as u8]);
        play(&mut game, after);
        game.take_events().clear.map(|clear| clear.spin)
    };
    assert_eq!([spin("V", " "), spin("V", "v "), spin("<<<V", "< ")], [Some(Spin::Full); 3]);
    assert_eq!([spin("", " "), spin("", "V "), spin("V", "< ")], [None; 3]);
}

#[test]
fn a_clear_scores_at_the_level_before_it() {
    let settings = Settings { start_level: 3, ..Settings::default() };
    let (game, events) = clear_after(DOUBLE, settings, offset::LINES, &[18]);
    assert_eq!(
        (events.clear.unwrap().points, game.lines(), game.level(), events.level_up),
        (1200, 20, 5, true)
    );
    let (game, events) = clear_after(DOUBLE, settings, offset::LINES, &[17]);
    assert_eq!((game.score(), game.level(), events.level_up), (1200 + 17, 4, false));
}

#[test]
fn classic_scoring_counts_lines_alone() {
    let settings = Settings { start_level: 2, scoring: Scoring::Classic, ..Settings::default() };
    let score = |setup| clear_after(setup, settings, offset::STREAK, &[3, 1]).0.score();
    assert_eq!([SINGLE, SPIN_DOUBLE, TRIPLE, PERFECT_FOUR, SPIN_NONE].map(score), [80, 200, 600, 2400, 0]);
}

#[test]
fn totals_stop_at_their_largest_values() {
    let full = [0xFF; offset::PIECES + 5 - offset::SCORE];
    let (game, _) = clear_after((I, &["###....###"], " "), Settings::default(), offset::SCORE, &full);
    assert_eq!(
        (game.score(), game.lines(), game.pieces(), game.level()),
        (u32::MAX, u32::MAX, u32::MAX, MAX_LEVEL)
    );
}

#[test]
fn each_event_has_its_sound() {
    let sound = |setup, lines| {
        Effect::for_events(&clear_after(setup, Settings::default(), offset::LINES, &[lines]).1)
    };
    let table = [
        ((O, &[][..], "<v"), None),
        ((O, &[], "x"), Some(Effect::Turn)),
        ((O, &[], "xc"), Some(Effect::Hold)),
        ((O, &[], "xc "), Some(Effect::Lock)),
        (TRIPLE, Some(Effect::Clear)),
        (FOUR, Some(Effect::BigClear)),
        (MINI_SINGLE, Some(Effect::BigClear)),
        (PERFECT_SINGLE, Some(Effect::BigClear)),
        ((O, &["....#....."; 19], " "), Some(Effect::GameOver)),
    ];
    for (setup, effect) in table {
        assert_eq!(sound(setup, 0), effect, "{setup:?}");
    }
    assert_eq!(sound(FOUR, 9), Some(Effect::LevelUp));
    let (_, won) = clear_after(SINGLE, Settings { line_goal: 1, ..Settings::default() }, 0, &[]);
    assert_eq!(Effect::for_events(&won), Some(Effect::Victory));
}
