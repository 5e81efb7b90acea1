//! A 24-series I2C EEPROM.
//!
//! A write sets the address pointer and fills a page buffer, wrapping inside the page. The stop
//! condition starts the write cycle, during which the chip does not acknowledge its address. Reads
//! run on across pages. Write protection and wear are left out.

use std::time::Duration;

use mino_panel::Nanos;
use serde::{Deserialize, Serialize};

use super::fuse::{Fuse, fused_memory, torn};
use crate::span::nanos;
use crate::{Ack, Direction, I2cPart, Part};

const ERASED: u8 = 0xFF;

/// What tells one 24-series chip from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EepromChip {
    /// The seven-bit bus address.
    pub address: u8,
    /// The capacity in bytes. Up to 2 KiB takes one address byte, and more takes two. Any higher bits of a place
    /// are the lowest of the bus address, so a 24C16 answers at eight addresses.
    pub size: usize,
    /// The bytes in a page.
    pub page: usize,
    /// How long the chip is busy after a write.
    pub write_cycle: Duration,
}

impl EepromChip {
    /// The 24LC32 with its address pins low, and the longest write cycle that it may take.
    pub const LC32: Self =
        Self { address: 0x50, size: 4096, page: 32, write_cycle: Duration::from_millis(5) };
}

/// A 24-series I2C EEPROM. Losing power during a write cycle leaves that page holding garbage.
///
/// `cut-power: { NAME: 17 }` lets 17 more bytes be stored, and cuts the power inside the next.
#[derive(Clone, Serialize, Deserialize)]
pub struct Eeprom {
    chip: EepromChip,
    #[serde(with = "serde_bytes")]
    memory: Vec<u8>,
    pointer: usize,
    address_bytes_due: u8,
    /// As much of the next pointer as has come.
    place: usize,
    /// The page as it will be if a stop follows.
    page_buffer: Option<Vec<u8>>,
    /// The start of the page last written, and when its cycle ends.
    cycle: Option<(usize, Nanos)>,
    fuse: Fuse,
}

impl Eeprom {
    /// An erased chip.
    ///
    /// # Panics
    ///
    /// Unless the size is a whole number of pages, and at least one.
    pub fn new(chip: EepromChip) -> Self {
        assert!(chip.size > 0 && chip.size.is_multiple_of(chip.page), "{chip:?} does not divide into pages");
        let memory = vec![ERASED; chip.size];
        Self {
            chip,
            memory,
            pointer: 0,
            address_bytes_due: 0,
            place: 0,
            page_buffer: None,
            cycle: None,
            fuse: Fuse::Idle,
        }
    }

    /// The chip's memory.
    pub fn contents(&self) -> &[u8] {
        &self.memory
    }

    /// The chip's memory, to fill or to damage.
    pub fn contents_mut(&mut self) -> &mut [u8] {
        &mut self.memory
    }

    fn page_start(&self) -> usize {
        self.pointer - self.pointer % self.chip.page
    }

    fn address_bytes(&self) -> u8 {
        if self.chip.size > 2_048 { 2 } else { 1 }
    }

    fn page_being_written(&self, at: Nanos) -> Option<usize> {
        self.cycle.filter(|&(_, ends)| at < ends).map(|(start, _)| start)
    }
}

impl Part for Eeprom {
    fn i2c(&mut self) -> Option<&mut dyn I2cPart> {
        Some(self)
    }

    fused_memory!();

    fn power_cycled(&mut self, at: Nanos) {
        self.fuse.power_cycled();
        if let Some(start) = self.page_being_written(at) {
            fastrand::Rng::with_seed(at.0).fill(&mut self.memory[start..][..self.chip.page]);
        }
        (self.pointer, self.page_buffer, self.cycle) = (0, None, None);
    }

    saved_whole!();
}

impl I2cPart for Eeprom {
    fn is_at(&self, address: u8) -> bool {
        usize::from(address.wrapping_sub(self.chip.address))
            <= (self.chip.size - 1) >> (8 * self.address_bytes())
    }

    fn start(&mut self, address: u8, _direction: Direction, at: Nanos) -> Ack {
        if !self.is_at(address) || self.page_being_written(at).is_some() || self.fuse.is_blown() {
            return Ack::Refused;
        }
        (self.address_bytes_due, self.place) =
            (self.address_bytes(), usize::from(address.wrapping_sub(self.chip.address)));
        self.page_buffer = None;
        Ack::Accepted
    }

    fn write(&mut self, byte: u8) -> Ack {
        if self.address_bytes_due > 0 {
            self.address_bytes_due -= 1;
            self.place = self.place << 8 | usize::from(byte);
            self.pointer = self.place % self.chip.size;
            return Ack::Accepted;
        }
        let (start, page) = (self.page_start(), self.chip.page);
        let is_whole = self.fuse.pass(1) == 1;
        let byte = if is_whole { byte } else { torn(self.memory[self.pointer], byte) };
        self.page_buffer.get_or_insert_with(|| self.memory[start..][..page].to_vec())[self.pointer - start] =
            byte;
        self.pointer = start + (self.pointer + 1) % page;
        if is_whole { Ack::Accepted } else { Ack::Refused }
    }

    fn read(&mut self) -> u8 {
        let byte = self.memory[self.pointer];
        self.pointer = (self.pointer + 1) % self.chip.size;
        byte
    }

    fn stop(&mut self, at: Nanos) {
        if let Some(page) = self.page_buffer.take() {
            let start = self.page_start();
            self.memory[start..][..page.len()].copy_from_slice(&page);
            let ends = Nanos(at.0.saturating_add(nanos(self.chip.write_cycle)));
            self.cycle = (!self.fuse.is_blown()).then_some((start, ends));
        }
    }
}
