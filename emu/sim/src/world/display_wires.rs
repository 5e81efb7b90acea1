//! The SPI peripheral and the wires from it to the display.
//!
//! `SpiBus::write` may return once its last byte is in the transmit FIFO. The clock is charged for those bytes at
//! once, but they stay in flight for as long again, and the panel reads them with whatever levels D/C and CS have
//! when they leave.

use mino_clock::nanos_for_bits as wire_nanos;
use mino_panel::{Check, Level, Line, Mark, Nanos, Panel, Short, SpiSettings};

use crate::Hardware;

/// The failure that [`Board::fail_spi_after`](crate::Board::fail_spi_after) plants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the SPI transfer failed")]
#[non_exhaustive]
pub struct SpiError;

/// An STM32F0 has a 32-bit transmit FIFO; other chips have between one byte and 64.
const FIFO_BYTES: usize = 4;
/// One write on the parallel bus. Its real pace is the processor's, which is not modelled.
const STROBE_NANOS: u64 = 100;

pub(crate) struct DisplayWires {
    pub(crate) panel: Panel,
    pub(crate) fail_after: Option<usize>,
    pub(super) byte_nanos: u64,
    /// Kept only to spare an allocation.
    pub(super) shorts: Vec<Short>,
    in_flight: Vec<u8>,
    /// When the first byte in flight begins to leave.
    departure: Nanos,
    /// How much longer than that they are at risk.
    lag: Nanos,
    /// The levels on the parallel bus.
    pub(crate) data: u8,
    /// How many of the firmware's edges of D/C have been carried out since power-on.
    pub(crate) dc_edges: u64,
    /// The lines that the firmware has driven since power-on.
    driven: [bool; 4],
    /// Whether it has taken the reset pin and left it floating.
    is_reset_afloat: bool,
}

impl DisplayWires {
    pub(crate) fn new(mut panel: Panel, hardware: &Hardware) -> Self {
        if let Some(settings) = hardware.spi {
            panel.set_spi(settings);
        }
        Self {
            panel,
            fail_after: None,
            byte_nanos: wire_nanos(8, hardware.spi_hz()),
            shorts: Vec::new(),
            in_flight: Vec::with_capacity(FIFO_BYTES),
            departure: Nanos(0),
            lag: Nanos(0),
            data: 0,
            dc_edges: 0,
            driven: [false; 4],
            is_reset_afloat: false,
        }
    }

    /// Says how the next bytes are clocked, on a bus whose firmware sets that.
    #[inline]
    pub(crate) fn set_spi(&mut self, settings: SpiSettings, byte_nanos: u64) {
        self.panel.set_spi(settings);
        self.byte_nanos = byte_nanos;
    }

    pub(crate) fn power_cycle(&mut self, seed: u64, at: Nanos) {
        self.in_flight.clear();
        (self.data, self.dc_edges) = (0, 0);
        (self.driven, self.is_reset_afloat) = Default::default();
        self.panel.power_cycle(seed, at);
    }

    /// Unties a line from the supply, as the firmware takes its pin. Reset falls only once something has been drawn
    /// with it undriven, since firmware that drives it high at once has made no pulse.
    pub(crate) fn untie(&mut self, line: Line, now: Nanos) {
        match line {
            _ if self.driven[line as usize] => {}
            Line::Reset => self.is_reset_afloat = true,
            _ => self.set_line(line, Level::Low, now),
        }
    }

    /// What outlives the firmware's process, with or without power.
    pub(crate) fn remains(&mut self, has_power: bool, at: Nanos) -> mino_panel::Remains {
        if !has_power {
            return self.panel.remains(at);
        }
        // The next boot counts its edges from here.
        self.panel.set_line(Line::DataCommand, Level::Low, at);
        self.panel.keep(at)
    }

    /// Whether the firmware has done what is at `mark`.
    #[inline]
    pub(crate) fn has_reached(&self, mark: Mark) -> bool {
        self.panel.has_reached(mark, self.in_flight.len())
    }

    pub(crate) fn nanos_for(&self, bytes: usize) -> u64 {
        self.byte_nanos.saturating_mul(bytes as u64)
    }

    /// Sends `bytes` and waits until the last has left.
    #[inline]
    pub(crate) fn send(&mut self, bytes: &[u8], now: &mut Nanos) -> Result<(), SpiError> {
        let (bytes, outcome) = self.cut_short(bytes);
        self.flush();
        self.departure = *now;
        self.depart(bytes);
        *now = self.departure;
        outcome
    }

    /// Whether a write will simply arrive, with nothing before it and no failure in it.
    #[inline]
    pub(crate) fn is_clear(&self) -> bool {
        self.in_flight.is_empty() && self.fail_after.is_none()
    }

    /// Selects the display, sends `bytes` and deselects it, on wires that are [clear](Self::is_clear).
    #[inline]
    pub(crate) fn transaction(&mut self, bytes: &[u8], now: &mut Nanos) {
        let began = std::mem::replace(now, *now + Nanos(self.nanos_for(bytes.len())));
        self.panel.transaction(bytes, began, *now);
    }

    /// Carries out the edges of D/C up to the one that has this number. Odd ones rise.
    #[inline]
    pub(crate) fn catch_up_with_dc(&mut self, edges: u64, now: Nanos) {
        if self.dc_edges + 2 < edges && self.is_clear() && self.panel.takes_shorts() {
            // Nothing is left to show these.
            self.dc_edges = edges - 1;
        }
        while self.dc_edges < edges {
            self.dc_edges += 1;
            self.set_line(Line::DataCommand, Level::from(self.dc_edges % 2 == 1), now);
        }
    }

    /// Sends a byte, and returns the one that the display clocks out meanwhile.
    pub(crate) fn exchange(&mut self, byte: u8, now: &mut Nanos) -> Result<u8, SpiError> {
        let mut answer = [0];
        self.panel.read(&mut answer, *now);
        self.send(&[byte], now).map(|()| answer[0])
    }

    pub(crate) fn set_data_bit(&mut self, bit: u8, level: Level) {
        self.data = self.data & !(1 << bit) | u8::from(level == Level::High) << bit;
    }

    /// Hands over the byte on the parallel bus.
    pub(crate) fn strobe(&mut self, now: &mut Nanos) {
        self.panel.write(&[self.data], *now);
        now.0 = now.0.saturating_add(STROBE_NANOS);
    }

    /// Sends `bytes`, and leaves the last in the FIFO.
    pub(crate) fn queue(&mut self, bytes: &[u8], now: &mut Nanos) -> Result<(), SpiError> {
        let (bytes, outcome) = self.cut_short(bytes);
        self.catch_up(*now);
        if self.in_flight.is_empty() {
            self.departure = *now;
        }
        let excess = (self.in_flight.len() + bytes.len()).saturating_sub(FIFO_BYTES);
        let from_fifo = excess.min(self.in_flight.len());
        let (gone, waiting) = bytes.split_at(excess - from_fifo);
        self.depart_from_fifo(from_fifo);
        self.depart(gone);
        self.in_flight.extend_from_slice(waiting);
        self.lag = Nanos(self.nanos_for(self.in_flight.len()));
        *now += Nanos(self.nanos_for(bytes.len()));
        outcome
    }

    #[inline]
    pub(crate) fn flush(&mut self) {
        if !self.in_flight.is_empty() {
            self.depart_from_fifo(self.in_flight.len());
        }
        if self.is_reset_afloat && self.panel.shows_drawing() {
            self.set_line(Line::Reset, Level::Low, self.departure);
        }
    }

    #[inline]
    pub(crate) fn set_line(&mut self, line: Line, level: Level, now: Nanos) {
        let at = if self.in_flight.is_empty() { now } else { self.interrupt(line, level, now) };
        self.driven[line as usize] = true;
        self.is_reset_afloat &= line != Line::Reset;
        self.panel.set_line(line, level, at);
    }

    /// Judges an edge that may come too soon, and returns its time as the panel sees it.
    #[cold]
    fn interrupt(&mut self, line: Line, level: Level, now: Nanos) -> Nanos {
        self.catch_up(now);
        if self.in_flight.is_empty() {
            return now;
        }
        if matches!(line, Line::ChipSelect | Line::DataCommand) && self.panel.level(line) != level {
            let name = if line == Line::ChipSelect { "CS" } else { "D/C" };
            let detail = format!("{name} moved with {:02x?} still in the SPI peripheral", self.in_flight);
            self.panel.report(Check::BytesInFlight, now, detail);
        }
        // A byte that has begun to leave is read at its last bit, and so after this edge.
        self.departure
    }

    /// Hands over the bytes that have wholly left by `now`.
    fn catch_up(&mut self, now: Nanos) {
        if !self.in_flight.is_empty() {
            let gone = (now - self.departure - self.lag).0 / self.byte_nanos;
            self.depart_from_fifo(self.in_flight.len().min(usize::try_from(gone).unwrap_or(usize::MAX)));
        }
    }

    fn depart_from_fifo(&mut self, count: usize) {
        let mut fifo = std::mem::take(&mut self.in_flight);
        self.depart(&fifo[..count]);
        fifo.drain(..count);
        self.in_flight = fifo;
    }

    #[inline]
    fn depart(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.panel.write(bytes, self.departure);
            self.departure.0 = self.departure.0.saturating_add(self.nanos_for(bytes.len()));
        }
    }

    /// The part of `bytes` that comes before a planted failure.
    fn cut_short<'a>(&mut self, bytes: &'a [u8]) -> (&'a [u8], Result<(), SpiError>) {
        match self.fail_after.take() {
            Some(left) if left < bytes.len() => (&bytes[..left], Err(SpiError)),
            left => {
                self.fail_after = left.map(|left| left - bytes.len());
                (bytes, Ok(()))
            }
        }
    }
}
