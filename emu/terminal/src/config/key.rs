//! Keys, and their names.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, ModifierKeyCode};

/// The first name of a key is the one shown.
const NAMES: &[(&str, KeyCode)] = &[
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("space", KeyCode::Char(' ')),
    ("enter", KeyCode::Enter),
    ("return", KeyCode::Enter),
    ("tab", KeyCode::Tab),
    ("backspace", KeyCode::Backspace),
    ("esc", KeyCode::Esc),
    ("escape", KeyCode::Esc),
    ("insert", KeyCode::Insert),
    ("delete", KeyCode::Delete),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
    ("leftshift", KeyCode::Modifier(ModifierKeyCode::LeftShift)),
    ("rightshift", KeyCode::Modifier(ModifierKeyCode::RightShift)),
];

/// A key, the same with and without Shift or Caps Lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(KeyCode);

impl Key {
    pub(crate) fn new(code: KeyCode) -> Self {
        match code {
            KeyCode::Char(letter) => Self(KeyCode::Char(letter.to_lowercase().next().unwrap_or(letter))),
            other => Self(other),
        }
    }

    pub(crate) fn code(self) -> KeyCode {
        self.0
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(letter) = text.parse::<char>()
            && !letter.is_control()
        {
            return Ok(Self::new(KeyCode::Char(letter)));
        }
        let name = text.to_lowercase().replace([' ', '-', '_'], "");
        let named = NAMES.iter().find(|(known, _)| *known == name).map(|&(_, code)| code);
        let function =
            || name.strip_prefix('f')?.parse().ok().filter(|n| (1..=12).contains(n)).map(KeyCode::F);
        named.or_else(function).map(Self).ok_or_else(|| {
            let names: Vec<_> = NAMES.iter().map(|(name, _)| *name).collect();
            format!("unknown key {text:?}: use one character, f1 to f12, or one of {}", names.join(", "))
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMES.iter().find(|(_, code)| *code == self.0), self.0) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::Char(letter)) => write!(f, "{letter}"),
            (None, KeyCode::F(number)) => write!(f, "f{number}"),
            (None, other) => write!(f, "{other}"),
        }
    }
}
