//! The controllers, and the trait that lets users add their own.

mod commons;
pub(crate) mod counter;
pub(crate) mod gc9a01;
pub(crate) mod ili9225;
pub(crate) mod ili9341;
pub(crate) mod ili9342c;
pub(crate) mod ili9488;
pub(crate) mod oled;
pub(crate) mod pixel_port;
pub(crate) mod ssd1351;
pub(crate) mod ssd1680;
pub(crate) mod st7735;
pub(crate) mod st7789;
pub(crate) mod st7796;
pub(crate) mod tearing;
pub(crate) mod uc8151;

use std::any::Any;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Chip, Glass, Level, Limit, Nanos, Order, Output, Short, Source};

/// A display controller: it takes commands and data, and keeps pixels in the [`Chip`]'s memory.
///
/// The [`Panel`](crate::Panel) deals with chip select, reset, timing and the glass. Data may be split
/// between calls at any byte.
pub trait Controller: Any + Send {
    /// Takes a byte sent with D/C low.
    fn command(&mut self, byte: u8, chip: &mut Chip);

    /// Takes bytes sent with D/C high.
    fn data(&mut self, bytes: &[u8], chip: &mut Chip);

    /// Returns the registers to their state after a hardware reset. The memory keeps its contents.
    fn reset(&mut self);

    /// Comes just before a hardware [`reset`](Self::reset), for what that cuts short.
    fn interrupt(&mut self, _chip: &mut Chip) {}

    /// How the memory is being shown.
    fn scan(&self) -> Scan;

    /// The row of memory that a gate line shows, or `None` if the line is dark. Call [`Chip::rescan`] after
    /// a command that changes the answer.
    fn row_on_line(&self, line: u32) -> Option<u32> {
        Some(line)
    }

    /// Gives the bytes that are clocked out in answer to the last command. They begin as zeros.
    fn read(&mut self, _into: &mut [u8], _chip: &mut Chip) {}

    /// Whether the last command asks for an answer, so that what is sent meanwhile only drives the clock.
    fn is_answering(&self) -> bool {
        false
    }

    /// Takes two or more of the first `shorts` in one go, if all they do is say where the next pixels land, and says
    /// how many. Only the first, which is a command, may raise a finding. No trace is being kept.
    #[doc(hidden)]
    fn aim(&mut self, _shorts: &[Short], _chip: &mut Chip) -> usize {
        0
    }

    /// Does what time alone has brought about, up to [`Chip::now`]. It is called before each picture is taken.
    fn catch_up(&mut self, _chip: &mut Chip) {}

    /// When the picture will next change, if nothing more is sent.
    fn next_movement(&self, _after: Nanos) -> Option<Nanos> {
        None
    }

    /// Reports what has been left undone, since nothing more will be sent.
    fn finish(&mut self, _chip: &mut Chip) {}

    /// The order in which pixels now fill the source and gate lines.
    fn order(&self) -> Option<Order> {
        None
    }

    /// The level of an output at a time no earlier than the last command.
    fn output(&self, _output: Output, _at: Nanos) -> Level {
        Level::Low
    }

    /// When an output will next change, if nothing more is sent.
    fn next_change(&self, _output: Output, _after: Nanos) -> Option<Nanos> {
        None
    }

    /// The limits that the panel checks for the controller.
    fn limits(&self) -> Limits {
        Limits::default()
    }

    /// Sets the registers as a driver would for an upright picture on `glass`, for
    /// [`Start::Warm`](crate::Start::Warm).
    fn warm_up(&mut self, _glass: &Glass) {}
}

/// How a controller is showing its memory. The default shows it as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scan {
    /// Why nothing is shown, if nothing is.
    pub blank: Option<Blank>,
    /// Every colour is inverted.
    pub inverted: bool,
    /// Only the top bit of each subpixel counts.
    pub eight_colours: bool,
    /// Every pixel is lit, whatever the memory holds.
    pub all_lit: bool,
}

/// Why a screen is blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Blank {
    /// The reset line is low.
    InReset,
    /// The controller is asleep or in standby.
    Asleep,
    /// The controller is awake, with its display switched off.
    DisplayOff,
    /// The backlight line is low.
    BacklightOff,
    /// The display is on, and the voltages that drive the glass are not.
    SuppliesOff,
    /// The controller waits for a clock on an interface that is not wired.
    OtherInterface,
}

impl fmt::Display for Blank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::InReset => "in reset",
            Self::Asleep => "asleep",
            Self::DisplayOff => "display off",
            Self::BacklightOff => "backlight off",
            Self::SuppliesOff => "supplies off",
            Self::OtherInterface => "set to another interface",
        })
    }
}

/// A controller's limits on its wires. What is `None` is not checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The fastest SPI clock, in hertz.
    pub clock_hz: Option<Limit<u32>>,
    /// Who says that bits are taken on the rising edge of the clock.
    pub rising_edge: Option<Source>,
    /// Who says that the clock has to idle high when CS is tied low.
    pub idle_high_without_cs: Option<Source>,
    /// The shortest reset pulse.
    pub reset_pulse: Option<Limit<Nanos>>,
    /// The shortest wait between reset and the first command.
    pub reset_wait: Option<Limit<Nanos>>,
}

/// The row that `line` shows when the rows `first..end` are scrolled up by `step`.
pub(crate) fn scrolled_row(line: u32, first: u32, end: u32, step: i64) -> u32 {
    if !(first..end).contains(&line) {
        return line;
    }
    first + (i64::from(line - first) + step).rem_euclid(i64::from(end - first)) as u32
}
