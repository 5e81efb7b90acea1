//! A UART, and whatever is at the far end of its wires.

use std::collections::VecDeque;
use std::fmt::Write;
use std::time::Duration;

use mino_panel::{Level, Nanos};
use serde::{Deserialize, Serialize};

use crate::control::parse_hex;
use crate::{Control, Part, Step, Takes};

/// A start bit, eight data bits and a stop bit.
const BITS_PER_BYTE: u32 = 10;
/// Output that does not end its line, such as a prompt, is logged after this much silence.
const SILENCE: Duration = Duration::from_millis(50);
const LONGEST_LINE_BYTES: usize = 240;

/// A UART at 8N1, which firmware reaches through [`Board::uart`](crate::Board::uart).
///
/// `send: { NAME: "help\r" }` and `send: { NAME.hex: "90 3c 7f" }` bring it bytes at its baud rate. What the
/// firmware writes goes to the log, a line at a time. The pin `rx` is high while there is something to read.
#[derive(Serialize, Deserialize)]
pub struct Uart {
    pub(crate) byte_time: Duration,
    buffer_bytes: usize,
    /// Bytes on their way, each with the time at which it will have come.
    incoming: VecDeque<(Duration, u8)>,
    pub(crate) received: VecDeque<u8>,
    pub(crate) has_overrun: bool,
    unfinished: Vec<u8>,
    written_at: Duration,
    lines: VecDeque<String>,
}

impl Uart {
    /// A UART at this baud rate, whose buffer never fills.
    pub fn new(baud: u32) -> Self {
        Self {
            byte_time: Duration::from_secs(BITS_PER_BYTE.into()) / baud.max(1),
            buffer_bytes: usize::MAX,
            incoming: VecDeque::new(),
            received: VecDeque::new(),
            has_overrun: false,
            unfinished: Vec::new(),
            written_at: Duration::ZERO,
            lines: VecDeque::new(),
        }
    }

    /// Holds only this many unread bytes. More are lost, and the next read fails. Bytes come a millisecond's worth
    /// at a time, so give at least that.
    #[must_use]
    pub fn with_buffer(self, bytes: usize) -> Self {
        Self { buffer_bytes: bytes, ..self }
    }

    pub(crate) fn transmit(&mut self, bytes: &[u8], now: Duration) {
        self.written_at = now;
        for &byte in bytes {
            self.unfinished.push(byte);
            if byte == b'\n' || self.unfinished.len() >= LONGEST_LINE_BYTES {
                self.end_line();
            }
        }
    }

    /// Text stays text, and any other byte becomes `\xNN`.
    fn end_line(&mut self) {
        let bytes = std::mem::take(&mut self.unfinished);
        let bytes = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
        let mut line = String::new();
        for chunk in bytes.strip_suffix(b"\r").unwrap_or(bytes).utf8_chunks() {
            for character in chunk.valid().chars() {
                if character.is_ascii_control() {
                    let _ = write!(line, "\\x{:02x}", u32::from(character));
                } else {
                    line.push(character);
                }
            }
            line.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
        }
        self.lines.push_back(line);
    }

    fn silent_at(&self) -> Option<Duration> {
        (!self.unfinished.is_empty()).then(|| self.written_at + SILENCE)
    }
}

impl Part for Uart {
    fn pins(&self) -> &'static [(&'static str, Level)] {
        &[("rx", Level::Low)]
    }

    fn level(&self, _pin: &str) -> Option<Level> {
        Some(Level::from(!self.received.is_empty()))
    }

    fn steps(&self) -> &'static [&'static str] {
        &["send"]
    }

    fn controls(&self) -> Vec<Control> {
        vec![Control::new("send", "", Takes::Text), Control::new("send", "hex", Takes::Hex)]
    }

    fn step(&mut self, step: &mut Step<'_>) -> Result<(), String> {
        let bytes = if step.field.is_some() { parse_hex(step.value)? } else { step.value.to_string().into() };
        let mut at = self.incoming.back().map_or(step.now(), |&(last, _)| last.max(step.now()));
        for byte in bytes {
            at += self.byte_time;
            self.incoming.push_back((at, byte));
        }
        step.last_for(at - step.now());
        Ok(())
    }

    fn next_wake(&self) -> Option<Duration> {
        self.incoming.front().map(|&(at, _)| at).into_iter().chain(self.silent_at()).min()
    }

    fn wake(&mut self, now: Duration) {
        while let Some((_, byte)) = self.incoming.pop_front_if(|&mut (at, _)| at <= now) {
            if self.received.len() < self.buffer_bytes {
                self.received.push_back(byte);
            } else if !std::mem::replace(&mut self.has_overrun, true) {
                self.lines.push_back("(the buffer is full, so bytes are lost)".to_owned());
            }
        }
        if self.silent_at().is_some_and(|at| at <= now) {
            self.end_line();
        }
    }

    fn take_log(&mut self) -> Option<String> {
        self.lines.pop_front()
    }

    fn power_cycled(&mut self, _at: Nanos) {
        self.received.clear();
        self.has_overrun = false;
        if !self.unfinished.is_empty() {
            self.end_line();
        }
    }

    saved_whole!();
}
