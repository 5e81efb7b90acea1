//! Which key does what, for whom.

use crossterm::event::KeyCode;
use mino_core::Input;

use super::Key;
use super::layout::usual_place;

/// What a key does for everyone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    Pause,
    Restart,
    Help,
    Mute,
    Boss,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Command(Command),
    Play { player: usize, input: Input },
}

/// Each command's name in the file, and its default keys.
pub(super) const COMMANDS: [(&str, Command, &str); 6] = [
    ("pause", Command::Pause, "p esc"),
    ("restart", Command::Restart, "r"),
    ("help", Command::Help, "? f1"),
    ("mute", Command::Mute, "m"),
    ("boss", Command::Boss, "b"),
    ("quit", Command::Quit, "q"),
];

/// Each control's name in the file, in the order of [`Input::ALL`].
pub(crate) const CONTROLS: [&str; 7] =
    ["left", "right", "soft_drop", "hard_drop", "clockwise", "anticlockwise", "hold"];

/// The default keys of a player, in the order of [`Input::ALL`]. Hands lie on the keyboard in the order of the
/// wells on the screen, so the last player always has the arrows.
pub(super) fn default_controls(player: usize, players: usize) -> [&'static str; 7] {
    match (player, players - player) {
        (0, 1) => ["left h", "right l", "down j", "space", "up x k", "z", "c"],
        (0, _) => ["a", "d", "s", "x", "w", "e", "z"],
        (_, 1) => ["left", "right", "down", "enter", "up", "]", "["],
        (_, 2) => ["j", "l", "k", ",", "i", "u", "."],
        _ => ["f", "h", "g", "v", "t", "y", "c"],
    }
}

#[derive(Clone, Debug)]
struct Binding {
    key: Key,
    action: Action,
    /// Its place in the file, such as `player2.hold`.
    setting: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Keymap(Vec<Binding>);

impl Keymap {
    pub(super) fn bind(&mut self, key: Key, action: Action, setting: String) {
        if self.keys(action).all(|bound| bound != key) {
            self.0.push(Binding { key, action, setting });
        }
    }

    /// A sentence for each pair of settings that share a key.
    pub(super) fn clashes(&self) -> Vec<String> {
        let pairs =
            self.0.iter().enumerate().flat_map(|(at, a)| self.0[at + 1..].iter().map(move |b| (a, b)));
        pairs
            .filter(|(a, b)| a.key == b.key)
            .map(|(a, b)| format!("\"{}\" is both {} and {}", a.key, a.setting, b.setting))
            .collect()
    }

    /// A letter outside ASCII that has no meaning of its own stands for the US key in its `place`.
    pub(crate) fn meant(&self, key: Key, place: Option<char>) -> Key {
        match key.code() {
            KeyCode::Char(letter) if !letter.is_ascii() && self.action(key).is_none() => {
                place.or_else(|| usual_place(letter)).map_or(key, |place| Key::new(KeyCode::Char(place)))
            }
            _ => key,
        }
    }

    pub(crate) fn action(&self, key: Key) -> Option<Action> {
        self.0.iter().find(|binding| binding.key == key).map(|binding| binding.action)
    }

    pub(crate) fn keys(&self, action: Action) -> impl Iterator<Item = Key> {
        self.0.iter().filter(move |binding| binding.action == action).map(|binding| binding.key)
    }
}
