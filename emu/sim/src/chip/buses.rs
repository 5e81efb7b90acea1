//! Opens buses on pins: finds what is wired there, and holds the firmware's pins against the board's.

use mino_panel::{Level, Line, SpiSettings};

use super::{Lines, Pin, Wiring};
use crate::bus::{I2c, Reach, SpiBus};
use crate::runtime;
use crate::world::{Asked, World};

/// The pins that firmware gives an SPI peripheral.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpiPins {
    /// The clock.
    pub sck: Option<Pin>,
    /// Data from the chip.
    pub mosi: Option<Pin>,
    /// Data to the chip.
    pub miso: Option<Pin>,
}

/// An SPI bus on these pins. It is judged when it is first used, so a HAL may open it again at each change.
pub fn spi(pins: SpiPins, settings: SpiSettings) -> SpiBus {
    let board = runtime::expect_board();
    let reach = board.lock().reach(&[("sck", pins.sck), ("mosi", pins.mosi), ("miso", pins.miso)]);
    SpiBus::reaching(&board, reach, Some(settings))
}

/// An I2C bus on these pins, likewise.
pub fn i2c(scl: Option<Pin>, sda: Option<Pin>, hz: u32) -> I2c {
    let board = runtime::expect_board();
    let reach = board.lock().reach(&[("scl", scl), ("sda", sda)]);
    I2c::reaching(&board, reach, hz)
}

/// As in "PA5 as `sck` and PA7 as `mosi`".
fn spell(wiring: &Wiring, lines: &Lines) -> String {
    let used = lines.iter().map(|&(line, pin)| format!("{} as `{line}`", wiring.naming.spell(pin)));
    Some(used.collect::<Vec<_>>().join(" and "))
        .filter(|pins| !pins.is_empty())
        .unwrap_or("a bus with no pins".into())
}

impl World {
    /// `lines` has the firmware's pin for each of the bus's lines, the clock first.
    pub(super) fn reach(&mut self, lines: &[(&'static str, Option<Pin>)]) -> Reach {
        let wiring = self.hardware.wiring.clone();
        let used: Lines = lines.iter().filter_map(|&(line, pin)| Some((line, pin?))).collect();
        let mut reach = Reach { pins: Some(used.clone()), ..Reach::default() };
        let &[(clock, clock_pin), ..] = lines else { return reach };
        self.chip.clocks.extend(clock_pin.filter(|pin| !self.chip.clocks.contains(pin)));
        for (owner, _) in wiring.terminals(clock) {
            let wires = || lines.iter().filter_map(|&(line, pin)| Some((line, pin, wiring.to(owner, line)?)));
            if !wires().any(|(.., wire)| lines.iter().any(|(_, pin)| *pin == Some(wire.pin))) {
                continue;
            }
            // Firmware that only writes has no use for `miso`.
            let wrong =
                wires().find(|&(line, pin, wire)| pin != Some(wire.pin) && (line, pin) != ("miso", None));
            if let Some((.., wire)) = wrong {
                let are_swapped = lines.iter().any(|(_, pin)| *pin == Some(wire.pin));
                reach.fault = Some(format!(
                    "{}, but the firmware uses {}{}",
                    wiring.describe(wire),
                    spell(&wiring, &used),
                    if are_swapped { ": the lines are swapped" } else { "" }
                ));
            } else if let Some(part) = owner {
                reach.parts.extend(self.part_index(part));
            } else {
                (reach.has_display, reach.hears_display) = (true, wiring.to(None, "miso").is_some());
            }
        }
        reach
    }

    /// Judges a transfer that has reached nothing. `is_meant` says of a part, or the display, whether it was for that.
    fn judge_miss(&mut self, pins: &Lines, clock: &str, is_meant: impl Fn(&Self, Option<&str>) -> bool) {
        let wiring = self.hardware.wiring.clone();
        let pins = spell(&wiring, pins);
        let mut things = wiring.terminals(clock);
        match things.find(|&(owner, wire)| !self.chip.clocks.contains(&wire.pin) && is_meant(self, owner)) {
            Some((_, wire)) => self.miswired(format!(
                "{}, but the firmware uses {pins}, which nothing is wired to",
                wiring.describe(wire)
            )),
            None => self.remark(format!("the firmware uses {pins}, and nothing in mino.toml answers there")),
        }
    }

    #[cold]
    pub(crate) fn judge_empty_spi(&mut self, reach: &Reach) {
        let Some(pins) = &reach.pins else { return };
        self.survey(super::Use::Start(pins, None));
        self.judge_miss(pins, "sck", |world, owner| match owner.and_then(|part| world.part_index(part)) {
            Some(index) => world.parts[index].is_selected,
            None => {
                // A chip select that is tied low says nothing, but D/C does.
                let dc = world
                    .hardware
                    .wiring
                    .to(None, "dc")
                    .and_then(|dc| world.chip.pins.get(usize::from(dc.pin.0)));
                world.display.panel.level(Line::ChipSelect) == Level::Low
                    && dc.is_some_and(|dc| dc.driven.is_some())
            }
        });
    }

    /// A part that refuses its own address, as a sensor does while it measures, is busy and not missing.
    pub(crate) fn judge_i2c_call(&mut self, reach: &Reach, address: u8, answered_by: Option<usize>) {
        self.chip.answered.extend(answered_by.map(|index| (index, address)));
        let is_there = |&index: &usize| {
            self.chip.answered.contains(&(index, address)) || self.parts[index].has_address(address)
        };
        let called = answered_by.or_else(|| reach.parts.iter().copied().find(is_there));
        self.chip.note_asked(called.map_or(Asked::Address(address), Asked::Part));
        if called.is_none() {
            self.judge_unanswered_i2c(reach, address);
        }
    }

    #[cold]
    fn judge_unanswered_i2c(&mut self, reach: &Reach, address: u8) {
        let Some(pins) = &reach.pins else { return };
        if reach.is_empty() || self.hardware.profile.i2c_address() == Some(address) {
            let is_display = self.hardware.profile.i2c_address() == Some(address);
            self.judge_miss(pins, "scl", |_, owner| owner.is_some() != is_display);
        } else if !self.chip.said.iter().any(|said| said.starts_with("nothing on I2C")) {
            // Said once, since firmware may be scanning the bus.
            self.remark(format!(
                "nothing on I2C answers at {address:#04x}: is a part missing from mino.toml?"
            ));
        }
    }
}
