//! From the bytes that a terminal sends to keys.
//!
//! crossterm's reader drops the kitty protocol's base-layout key, leaves what follows 1 KiB of input unread until
//! more comes, and reads no key while it waits to hear about the keyboard.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers, ModifierKeyCode};

use super::Input;
use crate::app::Keyboard;

const ESC: u8 = 0x1b;
/// Longer than any sequence that means something here.
const LONGEST_SEQUENCE: usize = 64;

/// The kitty protocol's keypad keys, from its number 57399 on: first the characters, then the rest.
const KEYPAD_CHARACTERS: &[u8] = b"0123456789./*-+\r=,";
const KEYPAD_MOVES: [KeyCode; 10] = {
    use KeyCode::{Delete, Down, End, Home, Insert, Left, PageDown, PageUp, Right, Up};
    [Left, Right, Up, Down, PageUp, PageDown, Home, End, Insert, Delete]
};

#[derive(Default)]
pub(crate) struct Decoder {
    /// The start of a sequence or of a character.
    held: Vec<u8>,
    is_pasting: bool,
    has_releases: bool,
}

impl Decoder {
    pub(crate) fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        let mut inputs = Vec::new();
        for &byte in bytes {
            // No sequence holds a control code, so Ctrl-C is heard whatever came before it.
            if byte < b' ' || self.held.len() == LONGEST_SEQUENCE {
                inputs.extend(self.drop_held());
            }
            self.held.push(byte);
            let held = std::mem::take(&mut self.held);
            match self.read(&held) {
                Progress::Unfinished => self.held = held,
                Progress::Done(input) => inputs.extend(input.filter(|input| self.is_typed(input))),
            }
        }
        inputs
    }

    /// How long a silence would mean something: that Esc was a key, or that the end of a sequence or a paste is lost.
    pub(crate) fn patience(&self) -> Option<Duration> {
        match self.held[..] {
            [ESC] if !self.is_pasting => Some(Duration::from_millis(10)),
            [] if !self.is_pasting => None,
            _ => Some(Duration::from_secs(1)),
        }
    }

    /// Such a silence has passed.
    pub(crate) fn give_up(&mut self) -> Vec<Input> {
        let escape = self.drop_held();
        self.is_pasting = false;
        escape.into_iter().collect()
    }

    fn drop_held(&mut self) -> Option<Input> {
        (std::mem::take(&mut self.held) == [ESC] && !self.is_pasting).then(|| tap(KeyCode::Esc))
    }

    /// Pasted text is not play.
    fn is_typed(&self, input: &Input) -> bool {
        !self.is_pasting || matches!(input, Input::Key(key, _) if key.modifiers == KeyModifiers::CONTROL)
    }

    fn read(&mut self, bytes: &[u8]) -> Progress {
        Progress::Done(match *bytes {
            [ESC] | [ESC, b'[' | b'O'] | [ESC, b'[', b'['] => return Progress::Unfinished,
            // The Linux console's function keys.
            [ESC, b'[', b'[', letter] => {
                (b'A'..=b'E').contains(&letter).then(|| tap(KeyCode::F(letter - b'A' + 1)))
            }
            [ESC, b'[', .., b' '..=b'?'] => return Progress::Unfinished,
            [ESC, b'[', ref parameters @ .., last] => {
                self.sequence(&String::from_utf8_lossy(parameters), last)
            }
            [ESC, b'O', letter] => lettered(letter).map(tap),
            // With Alt, which nothing here uses.
            [ESC, ..] => None,
            [letter @ 1..=26] if !b"\t\r".contains(&letter) => {
                let code = KeyCode::Char(char::from(b'a' + letter - 1));
                Some(Input::Key(KeyEvent::new(code, KeyModifiers::CONTROL), None))
            }
            _ => match str::from_utf8(bytes) {
                Ok(text) => text.chars().next().and_then(|first| numbered(first.into())).map(tap),
                Err(error) if error.error_len().is_none() => return Progress::Unfinished,
                // The byte that spoiled a character may be a key itself.
                Err(_) if bytes.len() > 1 && bytes[bytes.len() - 1].is_ascii() => {
                    return self.read(&bytes[bytes.len() - 1..]);
                }
                Err(_) => None,
            },
        })
    }

    /// `CSI key:shifted:base ; modifiers:event last`, in which every number may be left out.
    fn sequence(&mut self, parameters: &str, last: u8) -> Option<Input> {
        let number =
            |field, part| parameters.split(';').nth(field)?.split(':').nth(part)?.parse::<u32>().ok();
        match (parameters.starts_with('?'), last, number(0, 0)) {
            (true, b'u', _) => self.has_releases = true,
            (true, b'c', _) if self.has_releases => return Some(Input::Keyboard(Keyboard::Releases)),
            (true, b'c', _) => return Some(Input::Keyboard(Keyboard::Taps)),
            (true, ..) => {}
            (_, b'O', None) => return Some(Input::FocusLost),
            (_, b'~', Some(edge @ (200 | 201))) => self.is_pasting = edge == 200,
            (_, _, key) => {
                let code = match last {
                    b'u' if number(0, 1) == Some('?'.into()) => KeyCode::Char('?'),
                    b'u' => numbered(key?)?,
                    b'~' => editing(key?)?,
                    _ => lettered(last)?,
                };
                let kind = match number(1, 1) {
                    Some(2) => KeyEventKind::Repeat,
                    Some(3) => KeyEventKind::Release,
                    _ => KeyEventKind::Press,
                };
                let event = KeyEvent::new_with_kind(code, modifiers(number(1, 0).unwrap_or(1)), kind);
                return Some(Input::Key(event, number(0, 2).and_then(char::from_u32)));
            }
        }
        None
    }
}

enum Progress {
    Unfinished,
    Done(Option<Input>),
}

fn tap(code: KeyCode) -> Input {
    Input::Key(code.into(), None)
}

/// One more than a set of bits, of which the two above these are Caps Lock and Num Lock.
fn modifiers(field: u32) -> KeyModifiers {
    use KeyModifiers as Held;
    let held =
        [Held::SHIFT, Held::ALT, Held::CONTROL, Held::SUPER, Held::HYPER, Held::META].into_iter().zip(0..);
    held.filter(|(_, bit)| field.saturating_sub(1) >> bit & 1 == 1).map(|(modifier, _)| modifier).collect()
}

fn numbered(number: u32) -> Option<KeyCode> {
    Some(match number {
        9 => KeyCode::Tab,
        13 => KeyCode::Enter,
        27 => KeyCode::Esc,
        127 => KeyCode::Backspace,
        57399..=57416 => numbered(KEYPAD_CHARACTERS[number as usize - 57399].into())?,
        57417..=57426 => KEYPAD_MOVES[number as usize - 57417],
        57441 => KeyCode::Modifier(ModifierKeyCode::LeftShift),
        57447 => KeyCode::Modifier(ModifierKeyCode::RightShift),
        _ => KeyCode::Char(char::from_u32(number).filter(|character| !character.is_control())?),
    })
}

fn lettered(letter: u8) -> Option<KeyCode> {
    Some(match letter {
        b'A' => KeyCode::Up,
        b'B' => KeyCode::Down,
        b'C' => KeyCode::Right,
        b'D' => KeyCode::Left,
        b'F' => KeyCode::End,
        b'H' => KeyCode::Home,
        b'P'..=b'S' => KeyCode::F(letter - b'P' + 1),
        _ => return None,
    })
}

fn editing(number: u32) -> Option<KeyCode> {
    const FUNCTION_KEYS: [u32; 12] = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24];
    Some(match number {
        1 | 7 => KeyCode::Home,
        2 => KeyCode::Insert,
        3 => KeyCode::Delete,
        4 | 8 => KeyCode::End,
        5 => KeyCode::PageUp,
        6 => KeyCode::PageDown,
        _ => KeyCode::F(FUNCTION_KEYS.into_iter().zip(1..).find(|&(known, _)| known == number)?.1),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::Key;

    fn heard(bytes: impl AsRef<[u8]>) -> String {
        let mut decoder = Decoder::default();
        let mut inputs: Vec<_> = bytes.as_ref().iter().flat_map(|&byte| decoder.feed(&[byte])).collect();
        inputs.extend(decoder.give_up());
        let word = |input: &Input| match input {
            Input::Key(key, place) => {
                let control = if key.modifiers == KeyModifiers::CONTROL { "^" } else { "" };
                let up = if key.kind == KeyEventKind::Release { "-up" } else { "" };
                let place = place.map(|place| format!("@{place}")).unwrap_or_default();
                format!("{control}{}{place}{up}", Key::new(key.code))
            }
            other => format!("{other:?}"),
        };
        inputs.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_terminals_keys_are_read() {
        for (bytes, keys) in [
            ("aЙ \r\t\x7f\x03\x1b", "a й space enter tab backspace ^c esc"),
            ("\x1b[D\x1bOC\x1b[1;1:3A\x1bOP\x1b[[B\x1b[24~\x1b[5~", "left right up-up f1 f2 f12 pageup"),
            ("\x1bq\x1b\x1b[B\x1b[I\x1b[O", "esc down FocusLost"),
            ("\x1b[99;69u\x1b[1089::99;5u\x1b[1081::113;1:3u\x1b[55:63;2u", "^c ^с@c й@q-up ?"),
            ("\x1b[57414u\x1b[57417u\x1b[57426u\x1b[57447;2u", "enter left delete rightshift"),
            ("\x1b[?62cq", "Keyboard(Taps) q"),
            ("\x1b[?0u\x1b[?62c", "Keyboard(Releases)"),
            ("\x1b[200~quit\r\x1b[201~h", "h"),
        ] {
            assert_eq!(heard(bytes), keys);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn ctrl_c_is_heard_after_anything(
            noise in prop::collection::vec(prop_oneof![any::<u8>(), prop::sample::select(&b"\x1b[200~;:u"[..])], 0..200),
            start in prop::sample::select(vec![&b""[..], b"\x1b[200~", b"\x1b[1;"]),
        ) {
            prop_assert!(heard([start, &noise, b"\x03"].concat()).ends_with("^c"));
        }
    }
}
