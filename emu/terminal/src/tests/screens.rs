use insta::assert_snapshot;
use mino_core::Kind;

use super::{COLOUR, PLAIN, Table, options};
use crate::app::{Keyboard, Screen};
use crate::ui::Theme;
use crate::{Colours, Options};

fn mid_game(players: u8, theme: Theme) -> Table {
    let mut table = Table::with(&options(players), theme, Keyboard::Releases);
    for player in 0..usize::from(players) {
        table.input(player, mino_core::Input::Hold);
        table.bot(player, 6 + player as u32);
    }
    table.wait(2000);
    table
}

#[test]
fn each_layout() {
    let mono = Theme { colours: Colours::Mono, ascii: false };
    let layouts = [
        ("one_player", 1, COLOUR, (80, 24)),
        ("one_player_small", 1, COLOUR, (40, 20)),
        ("one_player_ascii", 1, PLAIN, (80, 24)),
        ("two_players", 2, COLOUR, (80, 24)),
        ("three_players", 3, COLOUR, (80, 24)),
        ("four_players", 4, COLOUR, (80, 24)),
        ("four_players_large", 4, COLOUR, (160, 28)),
        ("four_players_no_colour", 4, mono, (80, 24)),
        ("four_players_ascii", 4, PLAIN, (80, 24)),
        ("too_small", 4, COLOUR, (60, 10)),
    ];
    for (name, players, theme, (width, height)) in layouts {
        let mut table = mid_game(players, theme);
        table.resize(width, height);
        assert_snapshot!(name, table.screen());
    }
}

#[test]
fn each_dialog() {
    let dialogs = [
        ("paused", 1, "p"),
        ("help", 1, "?"),
        ("help_for_four", 4, "f1"),
        ("no_high_scores", 1, "p up up up enter"),
        ("boss", 1, "b"),
    ];
    for (name, players, keys) in dialogs {
        let mut table = mid_game(players, COLOUR);
        table.tap(keys);
        assert_snapshot!(name, table.screen());
    }
}

#[test]
fn the_fallback_warns_and_its_help_says_so_in_the_smallest_window() {
    let mut table = Table::with(&options(2), COLOUR, Keyboard::Taps);
    assert_snapshot!("warning", table.screen());
    table.resize(40, 20);
    table.tap("?");
    assert_snapshot!("help_for_the_fallback", table.screen());
}

#[test]
fn a_notice_wraps_a_long_path() {
    let mut table = Table::new(1);
    let text =
        "/a/folder/with/a/very/long/name/indeed/save-1.mino\n\nThen some words that need more than one line.";
    table.app.screen = Screen::Notice { title: "Saved", text: text.into() };
    assert_snapshot!("notice", table.screen());
}

#[test]
fn the_end_of_a_game() {
    let mut table = mid_game(1, COLOUR);
    table.top_out(0);
    assert_snapshot!("game_over", table.screen());
    table.tap("r");
    table.top_out(0);
    table.tap("p up up up up up enter");
    assert_snapshot!("high_scores", table.screen());

    let mut table = mid_game(3, COLOUR);
    table.top_out(1);
    assert_snapshot!("one_of_three_out", table.screen());
    table.top_out(0);
    table.top_out(2);
    assert_snapshot!("results", table.screen());
}

#[test]
fn a_clear_wipes_and_its_garbage_shows_on_the_other_wall() {
    let mut table = Table::with(&Options { versus: true, ..options(2) }, COLOUR, Keyboard::Releases);
    table.stack(Kind::I, &["##........", "#####.####", "#####.####", "#####.####", "#####.####"]);
    table.tap("w x");
    table.wait(90);
    assert_snapshot!("versus_clear", table.screen());
}

#[test]
fn ascii_and_no_colour_hold_on_every_screen() {
    let mut table = Table::with(&options(2), PLAIN, Keyboard::Taps);
    let mut written = table.update();
    for keys in ["enter", "z x enter", "p", "?", "b", "b p"] {
        table.tap(keys);
        written.extend(table.update());
    }
    (0..2).for_each(|player| table.top_out(player));
    written.extend(table.update());
    assert!(written.is_ascii());
    let text = String::from_utf8(written).unwrap();
    for sequence in text.split("\x1b[").filter_map(|rest| rest.split_inclusive(char::is_alphabetic).next()) {
        assert!(!sequence.ends_with('m') || ["m", "1m"].contains(&sequence), "{sequence}");
    }
}

#[test]
fn the_environment_chooses_the_theme() {
    let cases = [
        ("TERM=xterm-256color LANG=en_GB.UTF-8", Colours::Ansi256, false),
        ("TERM=xterm-256color COLORTERM=truecolor LC_CTYPE=C.utf8", Colours::True, false),
        ("TERM=xterm-kitty COLORTERM=24bit NO_COLOR=1 LANG=C.UTF-8", Colours::Mono, false),
        ("TERM=xterm NO_COLOR= LC_ALL=C LANG=C.UTF-8", Colours::Ansi16, true),
        ("TERM=vt100", Colours::Mono, true),
    ];
    for (environment, colours, ascii) in cases.into_iter().filter(|_| cfg!(unix)) {
        let pairs = || environment.split(' ').filter_map(|pair| pair.split_once('='));
        let theme =
            Theme::from_variables(|name| pairs().find(|pair| pair.0 == name).map(|pair| pair.1.into()));
        assert_eq!((theme.colours, theme.ascii), (colours, ascii), "{environment}");
    }
}
