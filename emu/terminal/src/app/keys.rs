//! Routing keys to the players and the screens.

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use mino_core::Input;

use super::{App, Item, Keyboard, Request, Screen};
use crate::config::{Action, Command, Key, Keymap};

impl App {
    /// `place` is the US key in the same position, if the terminal says.
    pub(crate) fn key(&mut self, event: KeyEvent, place: Option<char>) -> Option<Request> {
        let (typed, modifiers) = (Key::new(event.code), event.modifiers);
        let key = self.config.keymap.meant(typed, place);
        match event.kind {
            KeyEventKind::Release => self.release(key),
            // The games repeat held keys themselves, and an arrow held into a pause must not run through the menu.
            KeyEventKind::Repeat => {}
            KeyEventKind::Press if modifiers == KeyModifiers::CONTROL => {
                return control(Keymap::default().meant(typed, place));
            }
            // The kitty protocol names the key, not the character that Shift makes of it.
            KeyEventKind::Press if modifiers == KeyModifiers::SHIFT && key.code() == KeyCode::Char('/') => {
                return self.press(Key::new(KeyCode::Char('?')));
            }
            KeyEventKind::Press if KeyModifiers::SHIFT.contains(modifiers) => return self.press(key),
            KeyEventKind::Press => {}
        }
        None
    }

    fn press(&mut self, key: Key) -> Option<Request> {
        match (self.config.keymap.action(key), &self.screen) {
            (Some(Action::Command(Command::Quit)), _) => return Some(Request::Quit),
            (Some(Action::Command(Command::Boss)), Screen::Boss) => self.show(Screen::Menu(Item::Resume)),
            (Some(Action::Command(Command::Boss)), _) => self.show(Screen::Boss),
            (_, Screen::Boss) => {}
            _ if self.cramped => {}
            (Some(Action::Command(command)), _) => self.command(command),
            (Some(Action::Play { player, input }), Screen::Playing) => self.play(player, input),
            (_, &Screen::Menu(item)) => return self.navigate(item, key),
            _ if !matches!(key.code(), KeyCode::Enter | KeyCode::Char(' ')) => {}
            (_, Screen::Warning) => self.dismiss_warning(),
            // Enter and Space are hard drops, still being hammered when the results come up.
            (_, Screen::Playing | Screen::Results) => {}
            _ => self.back(),
        }
        None
    }

    fn command(&mut self, command: Command) {
        match (command, &self.screen) {
            (Command::Pause, Screen::Warning) => self.dismiss_warning(),
            (Command::Pause, Screen::Menu(_)) => self.show(Screen::Playing),
            (Command::Pause, _) | (Command::Help, Screen::Help) => self.back(),
            (Command::Help, _) => self.show(Screen::Help),
            (Command::Restart, Screen::Menu(Item::Restart)) => self.restart(),
            (Command::Restart, _) if self.round.is_over() => self.restart(),
            // A slip of the finger must not throw a game away.
            (Command::Restart, _) => self.show(Screen::Menu(Item::Restart)),
            (Command::Mute, _) => self.config.sound ^= true,
            (Command::Boss | Command::Quit, _) => {}
        }
    }

    /// To the menu, at the item that leads to this screen.
    fn back(&mut self) {
        self.show(Screen::Menu(match self.screen {
            Screen::Scores => Item::Scores,
            Screen::Results => Item::Restart,
            _ => Item::Resume,
        }));
    }

    fn play(&mut self, player: usize, input: Input) {
        let held = self.keyboard == Keyboard::Releases
            && matches!(input, Input::Left | Input::Right | Input::SoftDrop);
        let (now, game) = (self.now, &mut self.round.players[player].game);
        game.press(input, now);
        if !held {
            game.release(input, now);
        }
        self.advance(now);
    }

    fn release(&mut self, key: Key) {
        if let Some(Action::Play { player, input }) = self.config.keymap.action(key) {
            self.round.players[player].game.release(input, self.now);
        }
    }
}

/// Raw mode turns these into keys, so their usual meanings are given back here.
fn control(key: Key) -> Option<Request> {
    match key.code() {
        KeyCode::Char('c') => Some(Request::Interrupt),
        KeyCode::Char('z') => Some(Request::Suspend),
        KeyCode::Char('l') => Some(Request::Redraw),
        _ => None,
    }
}
