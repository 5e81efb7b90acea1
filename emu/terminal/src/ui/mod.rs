//! The app as cells on a screen.

mod boss;
mod canvas;
mod dialog;
mod layout;
mod player;
mod screens;
mod theme;
mod well;

use std::io::{self, Write};

use ratatui::layout::{Constraint, Rect, Size};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::Widget;
use ratatui::{Frame, Terminal};

use crate::app::{App, Screen};
use crate::backend::FrugalBackend;
use crate::config::{Action, Command};
use canvas::Canvas;
use layout::Layout;
use theme::Ink;
pub(crate) use theme::Theme;

/// No more of a window than this is used, which bounds the work of an update.
const LARGEST: Size = Size::new(500, 200);

/// A screen that remembers what is on it.
pub(crate) struct Display<W: Write> {
    terminal: Terminal<FrugalBackend<W>>,
    theme: Theme,
}

impl<W: Write> Display<W> {
    /// Nothing is drawn until it has been given a size.
    pub(crate) fn new(writer: W, theme: Theme) -> io::Result<Self> {
        Ok(Self { terminal: Terminal::new(FrugalBackend::new(writer))?, theme })
    }

    /// Forgets what is shown, and pauses `app` if it no longer fits.
    pub(crate) fn resize(&mut self, size: Size, app: &mut App) -> io::Result<()> {
        let size = Size::new(size.width.min(LARGEST.width), size.height.min(LARGEST.height));
        app.set_cramped(Layout::choose(size, app.round.players.len() as u16, self.theme).is_err());
        self.terminal.backend_mut().size = size;
        self.terminal.resize(size.into())
    }

    /// Writes the difference between what `app` wants shown and what is.
    pub(crate) fn update(&mut self, app: &App) -> io::Result<()> {
        self.terminal.draw(|frame| draw(frame, app, self.theme)).map(drop)
    }

    #[cfg(test)]
    pub(crate) fn writer(&mut self) -> &mut W {
        &mut self.terminal.backend_mut().writer
    }
}

pub(crate) fn draw(frame: &mut Frame, app: &App, theme: Theme) {
    if app.screen == Screen::Boss {
        return boss::draw(frame);
    }
    let (window, buffer) = (frame.area(), frame.buffer_mut());
    let layout = match Layout::choose(window.as_size(), app.round.players.len() as u16, theme) {
        Ok(layout) => layout,
        Err(needed) => {
            return too_small(window, needed)
                .render(window.centered_vertically(Constraint::Length(4)), buffer);
        }
    };
    // These two would leave only scraps of the wells showing.
    if !matches!(app.screen, Screen::Help | Screen::Scores) {
        for (player, &area) in layout.areas.iter().enumerate() {
            player::draw(&mut Canvas { buffer, area, theme }, layout.panel, app, player);
        }
    }
    footer(app, theme).render(layout.footer, buffer);
    if let Some(dialog) = screens::dialog(app, theme) {
        dialog.draw(buffer, window, theme);
    }
}

fn too_small(window: Rect, needed: Size) -> Text<'static> {
    let (needed, actual) = (format!("needs {needed}"), format!("is {}", window.as_size()));
    Text::from_iter(["Window too small".into(), needed, actual, "Paused".into()]).centered()
}

fn footer(app: &App, theme: Theme) -> Line<'static> {
    let key = |command| first_key(app, theme, Action::Command(command));
    let line = match app.screen {
        Screen::Playing => hints(
            theme,
            [(key(Command::Pause), "pause"), (key(Command::Help), "help"), (key(Command::Quit), "quit")],
        ),
        Screen::Menu(_) => {
            let (choose, change) = (theme.glyph("↑↓", "up/dn"), theme.glyph("←→", "<- ->"));
            hints(theme, [(choose.into(), "choose"), (change.into(), "change"), ("enter".into(), "ok")])
        }
        Screen::Help | Screen::Scores | Screen::Notice { .. } => hints(theme, [("enter".into(), "back")]),
        Screen::Warning | Screen::Results | Screen::Boss => Line::default(),
    };
    line.centered()
}

/// Keys, each followed by what it does.
fn hints<const N: usize>(theme: Theme, hints: [(String, &'static str); N]) -> Line<'static> {
    let spans = hints.into_iter().flat_map(|(key, meaning)| {
        [
            Span::raw("  "),
            Span::styled(key, Style::new().bold()),
            Span::raw(" "),
            Span::styled(meaning, theme.text(Ink::LABEL)),
        ]
    });
    spans.skip(1).collect()
}

fn first_key(app: &App, theme: Theme, action: Action) -> String {
    app.config.keymap.keys(action).next().map_or_else(|| "none".into(), |key| theme.key(key))
}

/// Minutes and seconds.
fn clock(ms: u64) -> String {
    format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)
}
