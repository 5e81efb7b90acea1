//! A recording of a panel's wires, and of the commands that its controller made of them.

mod log;
mod vcd;

use std::io::{self, Write};
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use log::Unit;
pub use vcd::VcdWriter;

use crate::wire::Levels;
use crate::{Level, Line, Nanos, SpiSettings};

/// What a [`Panel`](crate::Panel) was sent while it was recording.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace {
    first_levels: Levels,
    first_settings: Option<SpiSettings>,
    i2c_address: Option<u8>,
    traffic: Vec<(Nanos, Traffic)>,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    pub(crate) log: log::Log,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Traffic {
    Settings(SpiSettings),
    Line(Line, Level),
    /// A range of [`Trace::bytes`].
    Spi(Range<usize>),
    I2c(Range<usize>),
}

impl Trace {
    pub(crate) fn new(
        first_levels: Levels,
        first_settings: Option<SpiSettings>,
        i2c_address: Option<u8>,
    ) -> Self {
        let log = log::Log::default();
        Self { first_levels, first_settings, i2c_address, traffic: Vec::new(), bytes: Vec::new(), log }
    }

    /// Every byte that was sent, in order.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// One line for each command, with its time in milliseconds, and with runs of pixels folded.
    pub fn command_log(&self) -> String {
        self.log.to_string()
    }

    /// Writes the wires as a value change dump, for PulseView, GTKWave or sigrok-cli.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_vcd(&self, out: impl Write) -> io::Result<()> {
        let mut writer = VcdWriter::new(out);
        writer.append(self)?;
        writer.finish()
    }

    pub(crate) fn push(&mut self, at: Nanos, traffic: Traffic) {
        match traffic {
            Traffic::Line(Line::Reset, Level::Low) => self.log.note(at, "reset low"),
            Traffic::Line(Line::Reset, Level::High) => self.log.note(at, "reset high"),
            Traffic::Line(Line::Backlight, Level::Low) => self.log.note(at, "backlight off"),
            Traffic::Line(Line::Backlight, Level::High) => self.log.note(at, "backlight on"),
            _ => {}
        }
        self.traffic.push((at, traffic));
    }

    pub(crate) fn push_spi(&mut self, at: Nanos, bytes: &[u8]) {
        let range = self.keep(bytes);
        self.push(at, Traffic::Spi(range));
    }

    pub(crate) fn push_i2c(&mut self, at: Nanos, bytes: &[u8]) {
        let range = self.keep(bytes);
        self.push(at, Traffic::I2c(range));
    }

    fn keep(&mut self, bytes: &[u8]) -> Range<usize> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        start..self.bytes.len()
    }
}
