//! How to add a part of one's own: a chip on a bus, pins, scenario steps.

mod control;
mod gesture;
mod line;
mod slot;

use std::any::Any;
use std::collections::BTreeMap;
use std::time::Duration;

use mino_panel::{Level, Nanos};
use serde::{Deserialize, Serialize};

pub(crate) use self::control::split_key;
pub use self::control::{Control, Controls, Takes};
pub(crate) use self::gesture::Gesture;
pub(crate) use self::line::Line;
pub(crate) use self::slot::{Kept, Slot};
use crate::{Value, Values};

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

    /// The part's side of a UART, if it sits on one. Firmware reaches it through [`Board::uart`](crate::Board::uart).
    fn uart(&mut self) -> Option<&mut dyn UartPart> {
        None
    }

    /// The part's side of the glass, if it is a touch controller.
    fn touch(&mut self) -> Option<&mut dyn TouchPart> {
        None
    }

    /// The pins that the part drives, with their resting levels. Firmware reads them through
    /// [`Board::input`](crate::Board::input), and [`Step::drive`] moves them.
    fn pins(&self) -> &'static [(&'static str, Level)] {
        &[]
    }

    /// The level of one of its [`pins`](Self::pins) that follows the part's state. It is asked after every call.
    fn level(&self, _pin: &str) -> Option<Level> {
        None
    }

    /// The firmware set a pin that it got from [`Board::output`](crate::Board::output).
    fn pin_set(&mut self, _pin: &str, _level: Level, _at: Nanos) {}

    /// The scenario steps that the part answers to.
    fn steps(&self) -> &'static [&'static str] {
        &[]
    }

    /// What its steps take. A step that is described here is refused before a scenario runs if it is wrong, has a
    /// control in the window, and is part of random play.
    fn controls(&self) -> Vec<Control> {
        Vec::new()
    }

    /// Carries out one of [`steps`](Self::steps).
    ///
    /// # Errors
    ///
    /// What is wrong with the field or the value, in words for the scenario's author.
    fn step(&mut self, _step: &mut Step<'_>) -> Result<(), String> {
        Ok(())
    }

    /// The firmware time, since the first boot, at which the part next acts by itself. It is asked after every call.
    fn next_wake(&self) -> Option<Duration> {
        None
    }

    /// That time has come, rounded up to a millisecond.
    fn wake(&mut self, _now: Duration) {}

    /// The next line that the part has for the log. It is asked after every call.
    fn take_log(&mut self) -> Option<String> {
        None
    }

    /// What a scenario can `expect` of the part, each as `PART.NAME`.
    fn values(&mut self) -> Values {
        Values::new()
    }

    /// What the part stores without power, which the window keeps between runs. Such a part must
    /// [`save`](Self::save) itself.
    fn memory(&mut self) -> Option<&mut [u8]> {
        None
    }

    /// Whether the power has failed inside the firmware's last call. The firmware then stops where it is and boots
    /// again, after [`power_cycled`](Self::power_cycled), which must clear this.
    fn has_cut_power(&self) -> bool {
        false
    }

    /// How many more bytes it would write before the power failed, if a cut is still waiting.
    fn bytes_before_cut(&self) -> Option<usize> {
        None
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
    /// Whether the address is its own, though it may refuse it for now. It only keeps a hint from calling it missing.
    fn is_at(&self, _address: u8) -> bool {
        false
    }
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

/// What is at the far end of a UART, at 8N1.
pub trait UartPart {
    /// Its baud rate, or `None` if it follows the firmware's. Where the two differ, bytes are garbled.
    fn baud(&self) -> Option<u32>;
    /// How many unread bytes the firmware's end holds, if the part decides that.
    fn buffer_bytes(&self) -> Option<usize> {
        None
    }
    /// Bytes from the firmware, the last of which arrives at `now`.
    fn hear(&mut self, bytes: &[u8], now: Duration);
    /// Bytes for the firmware. It is asked after each [`hear`](Self::hear), [`Part::step`] and [`Part::wake`].
    fn say(&mut self) -> Vec<u8>;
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
    keys: &'a Values,
    now: Duration,
    plan: Plan,
}

/// What a part has made of a step.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) edges: Vec<(&'static str, Level, Duration)>,
    pub(crate) lasts: Duration,
    pub(crate) unmet: Option<String>,
}

impl Step<'_> {
    /// Moves one of the part's [`pins`](Part::pins) this long after the step begins, in firmware time rounded
    /// up to a millisecond. The step lasts until its last edge.
    pub fn drive(&mut self, pin: &'static str, level: Level, after: Duration) {
        self.plan.edges.push((pin, level, after));
        self.last_for(after);
    }

    /// Makes the step take at least this long.
    pub fn last_for(&mut self, time: Duration) {
        self.plan.lasts = self.plan.lasts.max(time);
    }

    /// Fails the test, because the step is a check that does not hold.
    pub fn fail(&mut self, complaint: impl Into<String>) {
        self.plan.unmet = Some(complaint.into());
    }

    /// Firmware time since the first boot.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// One of the step's own keys, if it [takes keys](crate::Takes::Keys).
    pub fn key(&self, key: &str) -> Option<&Value> {
        self.keys.get(key)
    }

    /// The value, if it is a number.
    ///
    /// # Errors
    ///
    /// A message fit to return from [`Part::step`].
    pub fn number(&self) -> Result<i64, String> {
        self.value.number()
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
    /// The step is a check, which does not hold.
    #[error("{0}")]
    Unmet(String),
    /// The part crashed, or the firmware had.
    #[error(transparent)]
    Crash(#[from] crate::Crash),
}

/// The [`memory`](crate::Part::memory) of each part that has one, by name.
pub type Memories = BTreeMap<String, Vec<u8>>;

/// A column and a row.
pub(crate) type Point = (u32, u32);

/// A touch controller's view of the glass.
pub trait TouchPart {
    /// Gives the width and height of the sensor, once, before anything else.
    fn fit(&mut self, size: (u32, u32));
    /// The finger came down on this column and row of the sensor, moved there, or left. `now` is firmware time.
    fn sense(&mut self, finger: Option<(u32, u32)>, now: Duration);
    /// Whether the firmware has read the latest touch.
    fn has_reported(&self) -> bool;
}
