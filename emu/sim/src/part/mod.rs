//! How to add a part of one's own: a chip on a bus, pins, scenario steps.

mod slot;

use std::any::Any;
use std::time::Duration;

use mino_panel::{Level, Nanos};

use serde::{Deserialize, Serialize};

pub(crate) use self::slot::{Kept, LONGEST_JOURNAL_BYTES, Slot};
use crate::Value;

/// Anything on the board besides the display and the buttons. Implement what applies.
pub trait Part: Any + Send {
    /// The part's side of the I2C bus, if it sits there.
    fn i2c(&mut self) -> Option<&mut dyn I2cPart> {
        None
    }

    /// The part's side of the SPI bus, if it sits there. Its chip select is the output named `cs`.
    fn spi(&mut self) -> Option<&mut dyn SpiPart> {
        None
    }

    /// The pins that the part drives, with their resting levels. Firmware reads them through
    /// [`Board::input`](crate::Board::input), and [`Step::drive`] moves them.
    fn pins(&self) -> &'static [(&'static str, Level)] {
        &[]
    }

    /// The firmware set a pin that it got from [`Board::output`](crate::Board::output).
    fn pin_set(&mut self, _pin: &str, _level: Level, _at: Nanos) {}

    /// The scenario steps that the part answers to.
    fn steps(&self) -> &'static [&'static str] {
        &[]
    }

    /// Carries out one of [`steps`](Self::steps).
    ///
    /// # Errors
    ///
    /// What is wrong with the field or the value, in words for the scenario's author.
    fn step(&mut self, _step: &mut Step<'_>) -> Result<(), String> {
        Ok(())
    }

    /// The power failed and came back.
    fn power_cycled(&mut self, _at: Nanos) {}

    /// The part's whole state, in any form that [`restore`](Self::restore) reads.
    ///
    /// Each boot has a process of its own, so a part is made afresh at a power cycle. One that gives `None` is
    /// then given again every call that it has had. That needs no code, but grows with the traffic, repeats the
    /// calls' side effects, and misses changes made through [`Board::with_part`](crate::Board::with_part).
    fn save(&self) -> Option<Vec<u8>> {
        None
    }

    /// Takes up the state that [`save`](Self::save) gave.
    fn restore(&mut self, _state: &[u8]) {}
}

/// A chip's view of the I2C bus.
pub trait I2cPart {
    /// A start or repeated start, with a seven-bit address. Every part hears it; the first to
    /// acknowledge gets the bytes that follow.
    fn start(&mut self, address: u8, direction: Direction, at: Nanos) -> Ack;
    /// A byte from the firmware.
    fn write(&mut self, byte: u8) -> Ack;
    /// A byte for the firmware.
    fn read(&mut self) -> u8;
    /// The stop condition that ends a transfer which this part acknowledged.
    fn stop(&mut self, at: Nanos);
}

/// A chip's view of the SPI bus.
pub trait SpiPart {
    /// Its chip select fell.
    fn select(&mut self, at: Nanos);
    /// Takes one byte and gives one.
    fn exchange(&mut self, byte: u8) -> u8;
    /// Its chip select rose.
    fn deselect(&mut self, _at: Nanos) {}
}

/// An I2C part's answer to an address or a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ack {
    /// ACK.
    Accepted,
    /// NACK.
    Refused,
}

/// Which way an I2C transfer runs, as the firmware sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    /// To the part.
    Write,
    /// From the part.
    Read,
}

/// One entry of a scenario step, written `NAME: { PART: VALUE }` or `NAME: { PART.FIELD: VALUE }`.
pub struct Step<'a> {
    /// The step's name.
    pub name: &'a str,
    /// What follows the part's name and a dot.
    pub field: Option<&'a str>,
    /// The value.
    pub value: &'a Value,
    pub(crate) edges: Vec<(&'static str, Level, Duration)>,
}

impl Step<'_> {
    /// Moves one of the part's [`pins`](Part::pins) this long after the step begins, in game time rounded
    /// up to a millisecond. The step lasts until its last edge.
    pub fn drive(&mut self, pin: &'static str, level: Level, after: Duration) {
        self.edges.push((pin, level, after));
    }

    /// The value, if it is a number.
    ///
    /// # Errors
    ///
    /// A message fit to return from [`Part::step`].
    pub fn number(&self) -> Result<i64, String> {
        match self.value {
            Value::Number(number) => Ok(*number),
            Value::Text(text) => Err(format!("expected a whole number, found {text:?}")),
        }
    }
}

/// Why a part's step could not be carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StepError {
    /// No part of that name answers to the step.
    #[error("`{step}` knows no part named {part:?}; it takes: {}", known.join(", "))]
    UnknownPart {
        /// The step's name.
        step: String,
        /// The part asked for.
        part: String,
        /// The parts that do answer to the step.
        known: Vec<String>,
    },
    /// The part refused the field or the value.
    #[error("{key}: {reason}")]
    Refused {
        /// The entry's key.
        key: String,
        /// The part's own words.
        reason: String,
    },
    /// The part crashed, or the firmware had.
    #[error(transparent)]
    Crash(#[from] crate::Crash),
}
