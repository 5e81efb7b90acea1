//! The wire checks: their names, remedies and the sources of their limits.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text::{Text, intern};

/// A mistake that real glass would show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Check {
    /// D/C or CS moved before the last byte had left the bus.
    BytesInFlight,
    /// Reset was not held low for long enough.
    ResetPulse,
    /// A command came too soon after a hardware or software reset.
    ResetWait,
    /// A command came too soon after entering or leaving sleep.
    SleepWait,
    /// The clock is faster than the controller allows.
    ClockTooFast,
    /// Data is not valid on the clock edge that the controller takes it on.
    SpiMode,
    /// Bytes were sent with CS high.
    Deselected,
    /// Bytes were sent with reset low.
    InReset,
    /// Pixels were sent to a window or an address that the memory does not have.
    WindowOutsideMemory,
    /// A command cut a pixel or a register value short.
    HalfPixel,
    /// The model does not implement a command or a setting, so its picture may be wrong.
    UnknownCommand,
    /// The glass shows memory that has never been written.
    UnwrittenPixels,
    /// An OLED was switched on without its charge pump.
    ChargePumpOff,
    /// A button went down and up again without the firmware reading it.
    PressNeverSampled,
}

impl Check {
    /// Every check.
    pub const ALL: &[Self] = &[
        Self::BytesInFlight,
        Self::ResetPulse,
        Self::ResetWait,
        Self::SleepWait,
        Self::ClockTooFast,
        Self::SpiMode,
        Self::Deselected,
        Self::InReset,
        Self::WindowOutsideMemory,
        Self::HalfPixel,
        Self::UnknownCommand,
        Self::UnwrittenPixels,
        Self::ChargePumpOff,
        Self::PressNeverSampled,
    ];

    /// The name by which the check is reported and allowed.
    pub fn name(self) -> &'static str {
        match self {
            Self::BytesInFlight => "bytes-in-flight",
            Self::ResetPulse => "reset-pulse",
            Self::ResetWait => "reset-wait",
            Self::SleepWait => "sleep-wait",
            Self::ClockTooFast => "clock-too-fast",
            Self::SpiMode => "spi-mode",
            Self::Deselected => "deselected",
            Self::InReset => "in-reset",
            Self::WindowOutsideMemory => "window-outside-memory",
            Self::HalfPixel => "half-pixel",
            Self::UnknownCommand => "unknown-command",
            Self::UnwrittenPixels => "unwritten-pixels",
            Self::ChargePumpOff => "charge-pump-off",
            Self::PressNeverSampled => "press-never-sampled",
        }
    }

    /// What to change.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::BytesInFlight => "call `flush` on the bus before moving D/C or CS, or use an `SpiDevice`",
            Self::ResetPulse => "hold reset low for longer",
            Self::ResetWait => "wait longer between the reset and the next command",
            Self::SleepWait => "wait longer between entering or leaving sleep and the next command",
            Self::ClockTooFast => "lower the SPI clock",
            Self::SpiMode => "use SPI mode 0 or 3",
            Self::Deselected => "drive CS low before sending",
            Self::InReset => "release reset, and wait, before sending",
            Self::WindowOutsideMemory => {
                "clip drawing to the screen, and check the driver's size, offset and rotation; limits are inclusive"
            }
            Self::HalfPixel => {
                "send whole pixels and values, in the pixel format that the controller was given"
            }
            Self::UnknownCommand => {
                "check that the driver is for this controller; if the command cannot alter the picture, allow this check"
            }
            Self::UnwrittenPixels => "clear the whole screen first, and check the driver's size and offset",
            Self::ChargePumpOff => "send 8Dh 14h before AFh, unless the module has a supply of its own",
            Self::PressNeverSampled => "read the buttons more often, or latch their edges in an interrupt",
        }
    }

    /// Whether a software tap can observe it. A tap sees what was handed to the HAL, but no time or clock.
    pub fn tap_can_observe(self) -> bool {
        !matches!(
            self,
            Self::BytesInFlight
                | Self::ResetPulse
                | Self::ResetWait
                | Self::SleepWait
                | Self::ClockTooFast
                | Self::SpiMode
                | Self::PressNeverSampled
        )
    }

    /// The source for a finding that has no limit of the controller's to cite.
    pub(crate) fn source(self) -> Source {
        match self {
            Self::BytesInFlight => {
                Source::Rule("embedded-hal 1.0 lets `SpiBus::write` return before the bytes have left")
            }
            Self::Deselected => Source::Rule("a controller ignores the bus while CS is high"),
            Self::InReset => Source::Rule("a controller ignores the bus while reset is low"),
            Self::WindowOutsideMemory => Source::Rule("the size of the memory, in the module's profile"),
            Self::HalfPixel => Source::Rule("a value is stored only once all its bytes have come"),
            Self::UnknownCommand => Source::Rule("the commands that the model implements"),
            Self::UnwrittenPixels => Source::Rule("display memory holds noise after power-on"),
            Self::PressNeverSampled => Source::Rule("a pin keeps no record of a level that nobody read"),
            Self::ChargePumpOff => {
                Source::Unconfirmed("the common modules have no other supply for the glass")
            }
            Self::ResetPulse | Self::ResetWait | Self::SleepWait | Self::ClockTooFast | Self::SpiMode => {
                Source::Unconfirmed("the controller's model cites nothing")
            }
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no check has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no wire check is called {name:?}; the nearest is `{nearest}`")]
#[non_exhaustive]
pub struct UnknownCheck {
    /// The name as it was given.
    pub name: String,
    /// The check whose name is most like it.
    pub nearest: Check,
}

impl FromStr for Check {
    type Err = UnknownCheck;

    fn from_str(name: &str) -> Result<Self, UnknownCheck> {
        let wanted = name.trim().to_lowercase().replace(['_', ' '], "-");
        let nearest =
            Self::ALL.iter().copied().min_by_key(|check| strsim::osa_distance(check.name(), &wanted));
        match nearest.unwrap_or(Self::BytesInFlight) {
            check if check.name() == wanted => Ok(check),
            nearest => Err(UnknownCheck { name: name.to_owned(), nearest }),
        }
    }
}

/// Where a limit comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Source {
    /// The controller's datasheet, with version and section.
    Datasheet(#[serde(deserialize_with = "intern")] Text),
    /// It follows from how the bus, the memory or the model works, and has no figure to confirm.
    Rule(#[serde(deserialize_with = "intern")] Text),
    /// Anything weaker, such as drivers' habits or a related chip. A finding that rests on it only warns.
    Unconfirmed(#[serde(deserialize_with = "intern")] Text),
}

impl Source {
    pub(crate) fn only_warns(self) -> bool {
        matches!(self, Self::Unconfirmed(_))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Datasheet(text) | Self::Rule(text) => f.write_str(text),
            Self::Unconfirmed(text) => write!(f, "{text} (not confirmed by a datasheet, so only a warning)"),
        }
    }
}

/// A limit, with its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit<T> {
    /// The last value that is allowed.
    pub value: T,
    /// Where it comes from.
    pub source: Source,
}
