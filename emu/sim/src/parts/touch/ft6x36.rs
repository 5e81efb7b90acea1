//! FocalTech's FT6206, FT6236 and FT6336.
//!
//! Its gestures, which most modules' firmware lacks, a second finger and its low-power modes are left out.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::registers::{Registers, registers_on_i2c};
use super::scanner::{Scan, Scanner};

const ADDRESS: u8 = 0x38;
const CIPHER: usize = 0xA3;
/// 0 holds the interrupt pin low while the glass is touched, and 1 pulses it at each scan.
const G_MODE: usize = 0xA4;
const FOCALTECH_ID: usize = 0xA8;
const AFTER_RESET: &[(usize, u8)] = &[(CIPHER, 0x36), (G_MODE, 0x01), (FOCALTECH_ID, 0x11)];

/// An FT6x36 capacitive touch controller at I2C address 38h, with the pins `int` and `reset`.
#[derive(Serialize, Deserialize)]
pub struct Ft6x36 {
    scanner: Scanner,
    registers: Registers,
}

impl Ft6x36 {
    /// One that calls itself an FT6236.
    pub fn new() -> Self {
        Self { scanner: Scanner::default(), registers: Registers::holding(AFTER_RESET) }
    }

    fn reset(&mut self) {
        self.registers = Registers::holding(AFTER_RESET);
    }

    fn scan(&mut self, scan: Scan, now: Duration) {
        self.registers.report(scan, &self.scanner);
        let pulses = self.registers.bytes[G_MODE] != 0;
        self.scanner.holds_interrupt = !pulses && matches!(scan, Scan::Down | Scan::Held);
        if pulses {
            self.scanner.pulse(now);
        }
    }
}

impl Default for Ft6x36 {
    fn default() -> Self {
        Self::new()
    }
}

capacitive_part!(Ft6x36);
registers_on_i2c!(Ft6x36, ADDRESS);
