//! What each dialog says.

use mino_core::{Input, Scoring};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::dialog::{Dialog, fitted};
use super::player::number;
use super::theme::Ink;
use super::{Theme, clock, first_key, hints};
use crate::app::{App, Item, Keyboard, Screen};
use crate::config::{Action, CONTROLS, Command, MAX_NAME_CHARS};
use crate::store::Entry;

const MENU_WIDTH: usize = 18;

pub(super) fn dialog(app: &App, theme: Theme) -> Option<Dialog> {
    Some(match &app.screen {
        Screen::Playing | Screen::Boss => return None,
        Screen::Warning => warning(app, theme),
        Screen::Menu(item) => menu(app, theme, *item),
        Screen::Help => help(app, theme),
        Screen::Scores => scores(app, theme),
        Screen::Results => results(app, theme),
        Screen::Notice { title, text } => {
            let mut dialog = Dialog::new(*title);
            dialog.paragraph(text, Style::new());
            dialog
        }
    })
}

fn warning(app: &App, theme: Theme) -> Dialog {
    let mut dialog = Dialog::new("Tap, do not hold");
    let text = "This terminal does not report key releases, so held keys will cancel each other: \
                any player's key stops another's from repeating.\n\n\
                A terminal with the kitty keyboard protocol has no such limit.";
    dialog.paragraph(text, Style::new());
    dialog.gap();
    let help = first_key(app, theme, Action::Command(Command::Help));
    dialog.lines.push(hints(theme, [("enter".into(), "play"), (help, "keys")]).centered());
    dialog
}

fn menu(app: &App, theme: Theme, chosen: Item) -> Dialog {
    let (config, over) = (&app.config, app.round.is_over());
    let key = |command| first_key(app, theme, Action::Command(command));
    let switch = |on| if on { "on" } else { "off" }.to_string();
    let mut dialog = Dialog::new(if over { "Menu" } else { "Paused" });
    for item in Item::ALL {
        let (label, value) = match item {
            Item::Resume => (if over { "Results" } else { "Resume" }, key(Command::Pause)),
            Item::Save => ("Save", "s".into()),
            Item::Restart => ("Restart", key(Command::Restart)),
            Item::Level => (" level", config.level.to_string()),
            Item::Scoring => (" score", scoring_name(config.scoring).into()),
            Item::Ghost => ("Ghost", switch(config.ghost)),
            Item::Sound => ("Sound", switch(config.sound)),
            Item::Scores => ("High scores", String::new()),
            Item::Help => ("Help", key(Command::Help)),
            Item::Quit => ("Quit", key(Command::Quit)),
        };
        let (marker, label_style, value_style) = match item == chosen {
            true => (theme.glyph("▸", ">"), theme.text(Ink::GOLD).bold(), theme.text(Ink::GOLD).bold()),
            false => (" ", Style::new(), theme.text(Ink::LABEL)),
        };
        let value = format!("{value:>0$}", MENU_WIDTH - 2 - label.len());
        dialog
            .lines
            .push(Span::styled(format!("{marker} {label}"), label_style) + Span::styled(value, value_style));
    }
    dialog
}

fn help(app: &App, theme: Theme) -> Dialog {
    const LABEL_WIDTH: usize = 14;
    let mut dialog = Dialog::new("Help");
    let column = if app.config.seats.len() == 1 { 22 } else { MAX_NAME_CHARS };
    let row = |label: &str, cells: Vec<String>, style| {
        let cells: Vec<_> = cells.iter().map(|cell| fitted(cell, column)).collect();
        Span::styled(fitted(label, LABEL_WIDTH), theme.text(Ink::LABEL))
            + Span::styled(cells.join(" "), style)
    };
    if app.config.seats.len() > 1 {
        let names = app.config.seats.iter().map(|seat| seat.name.clone()).collect();
        dialog.lines.push(row("", names, theme.text(Ink::ACCENT)));
    }
    for (input, name) in Input::ALL.into_iter().zip(CONTROLS) {
        let keys = |player| app.config.keymap.keys(Action::Play { player, input }).map(|key| theme.key(key));
        let cells = (0..app.config.seats.len()).map(|player| keys(player).collect::<Vec<_>>().join(" "));
        dialog.lines.push(row(&name.replace('_', " "), cells.collect(), Style::new().bold()));
    }
    dialog.gap();
    let hint = |(command, meaning)| (first_key(app, theme, Action::Command(command)), meaning);
    let commands = [(Command::Pause, "pause"), (Command::Restart, "restart"), (Command::Quit, "quit")];
    dialog.lines.push(hints(theme, commands.map(hint)));
    dialog.lines.push(hints(theme, [(Command::Mute, "mute"), (Command::Boss, "boss screen")].map(hint)));
    dialog.gap();
    let keyboard = match app.keyboard {
        Keyboard::Releases => "Keyboard: kitty protocol. Held keys repeat smoothly, each on its own.",
        Keyboard::Taps => {
            "Keyboard: presses only, no kitty protocol. A held key repeats at the system's rate; DAS/ARR do not apply."
        }
    };
    dialog.paragraph(keyboard, theme.text(Ink::LABEL));
    dialog
}

fn scores(app: &App, theme: Theme) -> Dialog {
    let mut dialog = Dialog::new(format!("High scores: {}", scoring_name(app.config.scoring)));
    match app.scores.as_ref().map(|scores| scores.table(app.config.scoring)) {
        Err(error) => dialog.paragraph(&error.to_string(), theme.text(Ink::DANGER)),
        Ok([]) => dialog.line("No game has been finished yet.", Style::new()),
        Ok(table) => {
            let rows = (1..).zip(table).map(|(place, entry)| (place, entry, app.results.contains(entry)));
            dialog.lines = table_of(rows, theme);
        }
    }
    dialog
}

fn results(app: &App, theme: Theme) -> Dialog {
    let (seats, standings) = (&app.config.seats, app.round.standings());
    let mut dialog = Dialog::new(match standings[..] {
        [(1, winner), (2, _), ..] => format!("{} wins", seats[winner].name),
        [_] => "Game over".into(),
        _ => "Draw".into(),
    });
    let entries: Vec<_> =
        seats.iter().zip(&app.round.players).map(|(seat, p)| Entry::new(&seat.name, &p.game)).collect();
    dialog.lines =
        table_of(standings.iter().map(|&(place, player)| (place, &entries[player], place == 1)), theme);
    dialog.gap();
    let winners = seats.iter().zip(&app.wins).filter(|&(_, &wins)| wins > 0);
    let wins: Vec<_> = winners.map(|(seat, wins)| format!("{} has {wins}", seat.name)).collect();
    if !wins.is_empty() {
        dialog.paragraph(&format!("Rounds won: {}", wins.join(", ")), Style::new());
    }
    match &app.scores {
        Err(error) => dialog.paragraph(&format!("Scores not kept: {error}"), theme.text(Ink::DANGER)),
        Ok(scores) => {
            for (place, entry) in (1..).zip(scores.table(app.round.scoring())) {
                if entries.contains(entry) {
                    dialog.line(format!("High score #{place}: {}", entry.name), theme.text(Ink::ACCENT));
                }
            }
        }
    }
    dialog.gap();
    let again = if seats.len() > 1 { "rematch" } else { "play again" };
    let commands = [(Command::Restart, again), (Command::Pause, "menu"), (Command::Quit, "quit")];
    let keys = commands.map(|(command, meaning)| (first_key(app, theme, Action::Command(command)), meaning));
    dialog.lines.push(hints(theme, keys).centered());
    dialog
}

/// Rows of place, entry, and whether it stands out.
fn table_of<'a>(rows: impl Iterator<Item = (usize, &'a Entry, bool)>, theme: Theme) -> Vec<Line<'static>> {
    let heading =
        Line::styled(format!("{:13}{:>9}{:>6}{:>8}", "", "SCORE", "LINES", "TIME"), theme.text(Ink::LABEL));
    let line = |(place, entry, stands_out): (usize, &Entry, bool)| {
        let (name, time) = (fitted(&entry.name, MAX_NAME_CHARS), clock(entry.time_ms));
        let text =
            format!("{place:>2} {name}{:>9}{:>6}{time:>8}", number(entry.score, 8), number(entry.lines, 5));
        Line::styled(text, if stands_out { theme.text(Ink::GOLD).bold() } else { Style::new() })
    };
    [heading].into_iter().chain(rows.map(line)).collect()
}

fn scoring_name(scoring: Scoring) -> &'static str {
    match scoring {
        Scoring::Guideline => "guideline",
        Scoring::Classic => "classic",
    }
}
