use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use mino_core::{Facing, Kind, Scoring};

use super::{COLOUR, Table, options};
use crate::Options;
use crate::app::{Item, Keyboard, Request, Screen};

const FOUR_LINES: &[&str] = &["##........", "#####.####", "#####.####", "#####.####", "#####.####"];

fn versus(players: u8) -> Table {
    Table::with(&Options { versus: true, ..options(players) }, COLOUR, Keyboard::Releases)
}

#[test]
fn held_keys_repeat_without_interrupting_each_other() {
    let mut table = Table::new(2);
    table.press("a");
    table.wait(100);
    table.press("right");
    table.wait(100);
    table.release("a");
    table.wait(100);
    assert_eq!([table.column(0), table.column(1)], [0, 6]);
}

#[test]
fn a_held_turn_or_drop_acts_once() {
    let mut table = Table::new(1);
    for key in ["space", "up"] {
        table.press(key);
        (0..5).for_each(|_| _ = table.event(key.parse().unwrap(), KeyEventKind::Repeat));
    }
    assert_eq!((table.game(0).pieces(), table.game(0).piece().unwrap().facing()), (1, Facing::East));
}

#[test]
fn without_releases_a_press_is_one_move_and_no_more() {
    let mut table = Table::with(&options(1), COLOUR, Keyboard::Taps);
    for key in ["left", "left", "down"] {
        table.press(key);
    }
    table.wait(900);
    assert_eq!((table.column(0), table.game(0).score()), (1, 1));
}

#[test]
fn without_releases_several_players_wait_behind_a_warning() {
    let mut table = Table::with(&options(2), COLOUR, Keyboard::Taps);
    table.tap("a");
    table.wait(5000);
    assert_eq!((&table.app.screen, table.app.deadline()), (&Screen::Warning, None));
    table.tap("enter");
    assert_eq!((&table.app.screen, table.column(0), table.game(1).pieces()), (&Screen::Playing, 3, 0));
}

#[test]
fn modifiers() {
    let mut table = Table::new(1);
    let mut press = |letter, modifiers| table.app.key(KeyEvent::new(KeyCode::Char(letter), modifiers), None);
    assert_eq!(press('c', KeyModifiers::CONTROL), Some(Request::Interrupt));
    assert_eq!(press('z', KeyModifiers::CONTROL), Some(Request::Suspend));
    assert_eq!(press('Q', KeyModifiers::SHIFT), Some(Request::Quit));
    assert_eq!(press('q', KeyModifiers::ALT), None);
    press('/', KeyModifiers::SHIFT);
    assert_eq!((&table.app.screen, table.game(0).hold()), (&Screen::Help, None));
}

#[test]
fn everyone_gets_the_same_pieces_and_plays_on_until_the_last_is_out() {
    let mut table = Table::new(4);
    table.tap("x v , enter");
    assert!((0..4).all(|player| table.game(player).save() == table.game(0).save()));
    table.bot(2, 12);
    [0, 1, 3].into_iter().for_each(|player| table.top_out(player));
    assert_eq!(table.app.screen, Screen::Playing);
    assert!(table.game(0).play_time_ms() < table.game(2).play_time_ms());
    table.top_out(2);
    table.tap("enter space");
    assert_eq!((&table.app.screen, &table.app.wins[..]), (&Screen::Results, &[0, 0, 1, 0][..]));
    table.tap("r");
    assert_eq!((&table.app.screen, table.game(2).score()), (&Screen::Playing, 0));
}

#[test]
fn garbage_is_sent_only_in_versus_and_only_to_those_still_in() {
    for (mut table, rows) in [(Table::new(3), 0), (versus(3), 4)] {
        table.stack(Kind::I, FOUR_LINES);
        table.top_out(2);
        table.tap("w x");
        assert_eq!([0, 1, 2].map(|player| table.game(player).pending_garbage()), [0, rows, 0]);
    }
}

#[test]
fn the_last_one_standing_wins_versus_and_equals_draw() {
    let mut table = versus(2);
    table.top_out(0);
    assert_eq!((&table.app.screen, table.app.round.standings()), (&Screen::Results, vec![(1, 1), (2, 0)]));
    table.tap("r");
    table.wait(1_000_000);
    assert_eq!((table.app.round.standings(), &table.app.wins[..]), (vec![(1, 0), (1, 1)], &[0, 1][..]));
    assert!(table.screen().contains(" Draw "));
}

#[test]
fn restart_asks_first_and_takes_the_menus_settings() {
    let mut table = Table::new(1);
    table.tap("space r");
    assert_eq!((&table.app.screen, table.game(0).pieces()), (&Screen::Menu(Item::Restart), 1));
    table.tap("down left left right down right up up r");
    let game = table.game(0);
    assert_eq!((game.pieces(), game.level(), game.settings().scoring), (0, 20, Scoring::Classic));
}

#[test]
fn too_small_a_window_pauses_until_a_player_resumes() {
    let mut table = Table::new(1);
    table.resize(39, 20);
    table.tap("p");
    table.wait(5000);
    table.resize(40, 20);
    assert_eq!((&table.app.screen, table.game(0).play_time_ms()), (&Screen::Menu(Item::Resume), 0));
    table.tap("p");
    assert_eq!(table.app.screen, Screen::Playing);
}

#[test]
fn the_boss_screen_is_silent_at_once_and_gives_nothing_away() {
    let mut table = Table::new(1);
    table.tap("space");
    assert_eq!(table.app.pitch(), Some(220));
    table.tap("b p ? enter r r");
    assert_eq!((table.app.pitch(), &table.app.screen), (None, &Screen::Boss));
    table.update();
    let screen = table.terminal.screen();
    assert_eq!((screen.hide_cursor(), screen.cursor_position()), (false, (23, 18)));
    table.tap("b");
    table.update();
    assert!(table.terminal.screen().hide_cursor() && table.game(0).pieces() == 1);
}

#[test]
fn the_tune_plays_with_the_game_and_can_be_muted() {
    let mut table = Table::new(1);
    assert_eq!((table.app.pitch(), table.app.deadline()), (Some(587), Some(400)));
    table.tap("m");
    assert_eq!((table.app.pitch(), table.app.deadline()), (None, Some(1000)));
    table.tap("m");
    table.wait(400);
    assert_eq!(table.app.pitch(), Some(440));
}
