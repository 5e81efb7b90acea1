//! What reaches the displays' connectors of the simulated Nucleo.

use mino_panel::{Level, Line, Nanos, Panel, SpiSettings};
use mino_sim::chip::{Pin, Wiring};
use mino_sim::{Ack, Direction, I2cPart, Part};
use mino_stm32::Signal;

const LINES: [(&str, Line); 3] =
    [("cs", Line::ChipSelect), ("dc", Line::DataCommand), ("reset", Line::Reset)];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum WireEvent {
    /// The chip was reset, which lets every line go high.
    Boot,
    Line(Nanos, Line, Level),
    Bytes(Nanos, SpiSettings, Vec<u8>),
    /// One write to an I2C display, without its address.
    I2c(Nanos, Vec<u8>),
}

impl WireEvent {
    /// Returns the time after the event, given the time before it.
    pub(super) fn apply(&self, panel: &mut Panel, now: Nanos) -> Nanos {
        match self {
            Self::Boot => {
                LINES.iter().for_each(|&(_, line)| panel.set_line(line, Level::High, now));
                now
            }
            &Self::Line(at, line, level) => {
                panel.set_line(line, level, at);
                at
            }
            Self::Bytes(at, settings, bytes) => {
                panel.set_spi(*settings);
                panel.write(bytes, *at);
                *at
            }
            Self::I2c(at, bytes) => {
                panel.write_i2c(bytes, *at);
                *at
            }
        }
    }
}

/// Answers for an image whose display is on I2C. It takes only writes, so a scan of the bus does not find it.
pub(super) struct Oled;

impl Oled {
    fn takes(address: u8, direction: Direction) -> bool {
        matches!((address, direction), (0x3C | 0x3D, Direction::Write))
    }
}

impl Part for Oled {
    fn i2c(&mut self) -> Option<&mut dyn I2cPart> {
        Some(self)
    }
}

impl I2cPart for Oled {
    fn start(&mut self, address: u8, direction: Direction, _: Nanos) -> Ack {
        if Self::takes(address, direction) { Ack::Accepted } else { Ack::Refused }
    }

    fn write(&mut self, _: u8) -> Ack {
        Ack::Accepted
    }

    fn read(&mut self) -> u8 {
        0xFF
    }

    fn stop(&mut self, _: Nanos) {}
}

/// Keeps the events since the last reset, until they are taken.
pub(super) struct Connector {
    pub(super) events: Vec<WireEvent>,
    bus: [Option<Pin>; 2],
    lines: [(Option<Pin>, Line); 3],
    transfer: Transfer,
}

enum Transfer {
    Starting,
    ToDisplay(Vec<u8>),
    Other,
}

impl Connector {
    pub(super) fn new(wiring: &Wiring) -> Self {
        let pin = |line| wiring.to(None, line).map(|wire| wire.pin);
        let (bus, lines) = (["sck", "mosi"].map(pin), LINES.map(|(name, line)| (pin(name), line)));
        Self { events: Vec::new(), bus, lines, transfer: Transfer::Other }
    }

    pub(super) fn follow(&mut self, at: Nanos, signal: Signal<'_>) {
        match (signal, &mut self.transfer) {
            (Signal::Reset, _) => (self.events, self.transfer) = (vec![WireEvent::Boot], Transfer::Other),
            (Signal::Level(pin, level), _) => {
                let moved = self.lines.iter().filter(|(wired, _)| *wired == Some(pin));
                self.events
                    .extend(moved.map(|&(_, line)| WireEvent::Line(at, line, level.unwrap_or(Level::High))));
            }
            (Signal::Spi(bus, settings, bytes), _) if bus == self.bus => {
                self.events.push(WireEvent::Bytes(at, settings, bytes.into()));
            }
            (Signal::I2cStart(..), _) => self.end_transfer(at, Transfer::Starting),
            (Signal::I2cStop, _) => self.end_transfer(at, Transfer::Other),
            (Signal::I2c(&[address], is_answered), Transfer::Starting) => {
                let is_display =
                    is_answered && address % 2 == 0 && Oled::takes(address >> 1, Direction::Write);
                self.transfer = if is_display { Transfer::ToDisplay(Vec::new()) } else { Transfer::Other };
            }
            (Signal::I2c(bytes, _), Transfer::ToDisplay(sent)) => sent.extend(bytes),
            _ => {}
        }
    }

    fn end_transfer(&mut self, at: Nanos, next: Transfer) {
        if let Transfer::ToDisplay(bytes) = std::mem::replace(&mut self.transfer, next)
            && !bytes.is_empty()
        {
            self.events.push(WireEvent::I2c(at, bytes));
        }
    }
}
