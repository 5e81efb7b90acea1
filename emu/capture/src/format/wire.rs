//! `.wire`: a driver's bytes and waits, one event a line.

use mino_panel::{Level, Line, Nanos};

use crate::error::quote;
use crate::feed::Feed;
use crate::text::Text;
use crate::{Error, Format, Summary};

// The format has only the waits. These keep everything else in order, far below any limit on a wait.
const BYTE_TIME: u64 = 1_600;
const EDGE_TIME: Nanos = Nanos(50);
const RESET_TIME: Nanos = Nanos::from_millis(1);

enum Event {
    Nothing,
    Reset,
    Wait,
    Bytes { dc: Level, new_assertion: bool },
}

/// The event that a line begins with, and the rest of the line.
fn split(line: &[u8]) -> Option<(Event, &[u8])> {
    let line = line.trim_ascii_start();
    let (word, rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
    let event = match word {
        [] | [b'#', ..] => Event::Nothing,
        [kind @ (b'c' | b'C' | b'd' | b'D'), plus @ ..] if matches!(plus, [] | [b'+']) => {
            Event::Bytes { dc: Level::from(kind.eq_ignore_ascii_case(&b'd')), new_assertion: plus.is_empty() }
        }
        _ if word.eq_ignore_ascii_case(b"reset") => Event::Reset,
        _ if word.eq_ignore_ascii_case(b"wait") => Event::Wait,
        _ => return None,
    };
    Some((event, rest))
}

pub(super) fn is_event(line: &[u8]) -> bool {
    split(line).is_some()
}

pub(super) fn read(mut text: Text<'_>, feed: Feed<'_>) -> Result<Summary, Error> {
    let mut player =
        Player { feed, now: Nanos(0), state: State::NewLine, high_digit: None, bytes: Vec::new() };
    while let Some(piece) = text.piece()? {
        let ends_line = piece.ends_line;
        let mut outcome = player.take(piece.bytes);
        if ends_line {
            outcome = outcome.and_then(|()| player.end_line());
        }
        match outcome {
            Err(Stop::Syntax(cause)) => return Err(text.error(cause)),
            Err(Stop::Other(error)) => return Err(error),
            Ok(()) if ends_line && !player.bytes.is_empty() => text.note_activity(),
            Ok(()) => {}
        }
    }
    player.feed.finish(Format::Wire, String::new)
}

enum Stop {
    Syntax(String),
    Other(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// How the next piece of text is to be read, since a line can be longer than one piece.
enum State {
    NewLine,
    Hex,
    Comment,
}

struct Player<'p> {
    feed: Feed<'p>,
    now: Nanos,
    state: State,
    high_digit: Option<u8>,
    /// The bytes in the last piece.
    bytes: Vec<u8>,
}

impl Player<'_> {
    fn take(&mut self, piece: &[u8]) -> Result<(), Stop> {
        self.bytes.clear();
        match self.state {
            State::NewLine => self.begin_line(piece),
            State::Hex => self.send(piece),
            State::Comment => Ok(()),
        }
    }

    fn begin_line(&mut self, line: &[u8]) -> Result<(), Stop> {
        let unknown =
            || Stop::Syntax(format!("{} is not `c`, `d`, `c+`, `d+`, `wait` or `reset`", quote(line)));
        let (event, rest) = split(line).ok_or_else(unknown)?;
        self.state = State::Comment;
        match event {
            Event::Nothing => {}
            Event::Reset => {
                self.set_line(Line::ChipSelect, Level::High)?;
                self.set_line(Line::Reset, Level::Low)?;
                self.now += RESET_TIME;
                self.feed.panel.pulse_reset(self.now);
            }
            Event::Wait => {
                let number = rest.split(|&byte| byte == b'#').next().unwrap_or(rest).trim_ascii();
                let micros = str::from_utf8(number).ok().and_then(|number| number.parse().ok());
                let bad = || Stop::Syntax(format!("{} is not a whole number of microseconds", quote(number)));
                self.now += Nanos::from_micros(micros.ok_or_else(bad)?);
            }
            Event::Bytes { dc, new_assertion } => {
                if new_assertion {
                    self.set_line(Line::ChipSelect, Level::High)?;
                }
                self.set_line(Line::DataCommand, dc)?;
                self.set_line(Line::ChipSelect, Level::Low)?;
                self.state = State::Hex;
                self.send(rest)?;
            }
        }
        Ok(())
    }

    fn send(&mut self, hex: &[u8]) -> Result<(), Stop> {
        for &character in hex {
            match char::from(character).to_digit(16) {
                Some(digit) => match self.high_digit.take() {
                    Some(high) => self.bytes.push(high << 4 | digit as u8),
                    None => self.high_digit = Some(digit as u8),
                },
                None if character.is_ascii_whitespace() && self.high_digit.is_none() => {}
                None if character == b'#' => {
                    self.state = State::Comment;
                    break;
                }
                None => return Err(Stop::Syntax(format!("{} is not a hex digit", quote(&[character])))),
            }
        }
        self.feed.write(&self.bytes, self.now)?;
        self.now += Nanos(BYTE_TIME * self.bytes.len() as u64);
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), Stop> {
        self.state = State::NewLine;
        match self.high_digit {
            Some(_) => {
                Err(Stop::Syntax("the last byte has only one hex digit; is the file cut short?".to_owned()))
            }
            None => Ok(()),
        }
    }

    fn set_line(&mut self, line: Line, level: Level) -> Result<(), Error> {
        self.now += EDGE_TIME;
        self.feed.set_line(line, level, self.now)
    }
}
