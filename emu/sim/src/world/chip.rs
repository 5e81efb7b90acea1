//! What the processor's pins, buses and reset logic hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use mino_panel::{Level, Line, Nanos, Output};
use serde::{Deserialize, Serialize};

use super::World;
use crate::Direction;
use crate::hardware::{Pin, Pull, Use};

/// What the world knows of the chip.
#[derive(Default)]
pub(crate) struct Chip {
    pub(crate) pins: Vec<PinState>,
    /// The clock pins of the buses that have been opened.
    pub(crate) clocks: Vec<Pin>,
    /// What has been said in this boot.
    pub(crate) said: Vec<String>,
    /// The parts that have answered on I2C, each with the address.
    pub(crate) answered: BTreeSet<(usize, u8)>,
    /// The byte that is being clocked by hand, which a chip select drops.
    pub(crate) soft_spi: SoftSpi,
    /// What the firmware last read, and how often in a row.
    asked: Option<(Asked, u32)>,
    pub(crate) watchdog: Watchdog,
    pub(crate) before_reset: Option<fn()>,
    pub(crate) kept: Kept,
}

/// The value that says, on a board with wiring, what the firmware seems to be waiting for.
pub const WAITING_FOR: &str = "waiting-for";
/// So many reads of one thing in a row are a wait for it.
const READS_IN_A_WAIT: u32 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asked {
    Pin(Pin),
    Part(usize),
    /// On I2C, where nothing answered.
    Address(u8),
}

impl Chip {
    #[inline]
    pub(crate) fn note_asked(&mut self, what: Asked) {
        let before = self.asked.filter(|(last, _)| *last == what).map_or(0, |(_, times)| times);
        self.asked = Some((what, before.saturating_add(1)));
    }
}

impl Party {
    pub(crate) fn part(self) -> Option<usize> {
        if let Self::Part(index) = self { Some(index) } else { None }
    }
}

impl World {
    /// The pins that tasks await, and whatever the firmware keeps reading.
    pub(super) fn waiting_for(&self) -> Option<String> {
        let wiring = &self.hardware.wiring;
        let on_pin = |pin| match wiring.on(pin).next() {
            Some(wire) => wiring.describe(wire),
            None => format!("nothing is on {}", wiring.naming.spell(pin)),
        };
        let is_awaited = |state: &PinState| match state.source {
            Some(Source::Input(index)) => self.inputs.pin(index).is_awaited,
            _ => false,
        };
        let awaited = (0..)
            .zip(&self.chip.pins)
            .filter(|(_, state)| is_awaited(state))
            .map(|(pin, _)| on_pin(Pin(pin)));
        let polled =
            self.chip.asked.filter(|&(_, times)| times >= READS_IN_A_WAIT).map(|(what, _)| match what {
                Asked::Pin(pin) => on_pin(pin),
                Asked::Part(index) => format!("it keeps reading `{}`", self.parts[index].name),
                Asked::Address(address) => {
                    format!("it keeps calling {address:#04x} on I2C, where nothing answers")
                }
            });
        let mut all: Vec<_> = awaited.chain(polled).collect();
        all.dedup();
        (!all.is_empty()).then(|| all.join("; "))
    }
}

#[derive(Default)]
pub(crate) struct PinState {
    pub(crate) pull: Pull,
    pub(crate) driven: Option<Level>,
    /// The level that its listeners were last given.
    pub(crate) shown: Option<Level>,
    pub(crate) listeners: Arc<[Listener]>,
    pub(crate) source: Option<Source>,
    /// The place of its wire among all, if that leads to a button that the chip has to pull.
    pub(crate) bare_button: Option<usize>,
    /// On a bus's clock pin, if the firmware works that bus by hand.
    pub(crate) i2c: SoftI2c,
}

/// What follows a pin.
pub(crate) enum Listener {
    Display(Line),
    Backlight(Level),
    Data(u8),
    Strobe,
    Part(String, String),
    Output(String),
    SpiClock,
    /// By its clock pin.
    I2c(Pin),
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// A button's pin or a part's.
    Input(usize),
    Display(Output),
}

/// Samples on the rising edge, most significant bit first. Nothing is sent back, since a part answers a byte only once
/// it has all of it.
#[derive(Default)]
pub(crate) struct SoftSpi {
    pub(crate) byte: u8,
    pub(crate) bits: u8,
}

#[derive(Default)]
pub(crate) struct SoftI2c {
    /// Whether SCL and SDA were low when last looked at.
    pub(crate) were_low: (bool, bool),
    /// What the next byte is, from a start condition on.
    pub(crate) next: Option<Next>,
    pub(crate) byte: u8,
    /// Rising edges of SCL in this byte, of nine.
    pub(crate) bits: u8,
    pub(crate) is_holding_sda: bool,
    pub(crate) transfer: I2cTransfer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Address,
    Data(Direction),
}

/// What passes between a start and a stop.
#[derive(Default)]
pub(crate) struct I2cTransfer {
    /// Nothing, where the firmware makes the clock by hand and so spends the time itself.
    pub(crate) byte_nanos: u64,
    pub(crate) party: Option<Party>,
    /// The display is given each write whole, with the time of its start.
    pub(crate) written: Vec<u8>,
    pub(crate) began: Nanos,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Party {
    Display,
    Part(usize),
}

/// Why the chip last started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// Its power came.
    #[default]
    PowerOn,
    /// The firmware asked.
    Software,
    /// The watchdog was not fed.
    Watchdog,
    /// A deep sleep's time was up.
    Timer,
    /// This pin ended a deep sleep.
    Pin(Pin),
}

/// What ends a deep sleep.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wake {
    /// So much time.
    pub after: Option<Duration>,
    /// Any of these pins at its level.
    pub pins: Vec<(Pin, Level)>,
}

/// What outlives a reset, and not a power cycle.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    /// Whether the boot that is ending asked for the next.
    pub(crate) is_resetting: bool,
    pub(crate) cause: Cause,
    pub(crate) sleep: Option<Wake>,
    pub(crate) powered_at: Option<Duration>,
    pub(crate) memory: BTreeMap<String, Vec<u8>>,
}

#[derive(Default)]
pub(crate) struct Watchdog {
    /// On [`uptime`](crate::chip::uptime)'s clock, as is the next.
    pub(crate) bites_at: Option<Duration>,
    pub(crate) checked_at: Option<Duration>,
}

impl World {
    /// Forgets all that the chip does as it starts again.
    pub(crate) fn restart_chip(&mut self) {
        let kept = std::mem::take(&mut self.chip).kept;
        if kept.is_resetting {
            self.chip = Chip { kept: Kept { is_resetting: false, ..kept }, ..Chip::default() };
        }
    }

    #[inline]
    pub(crate) fn is_surveyed(&self) -> bool {
        self.hardware.wiring.surveyor.is_some()
    }

    #[inline]
    pub(crate) fn survey(&self, what: Use<'_>) {
        if let Some(surveyor) = &self.hardware.wiring.surveyor {
            surveyor(what);
        }
    }
}
