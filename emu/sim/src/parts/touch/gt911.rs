//! Goodix's GT911.
//!
//! Registers have 16-bit addresses. A scan fills the report and sets its ready bit, and no other is made until the
//! firmware has cleared that. The configuration can be written and read back, but changes nothing. Further fingers,
//! keys, sleep and the choice of address at reset are left out.

use std::time::Duration;

use mino_panel::Nanos;
use serde::{Deserialize, Serialize};

use super::scanner::{Scan, Scanner};
use crate::{Ack, Direction, I2cPart};

const COMMAND: u16 = 0x8040;
const X_OUTPUT_MAX: u16 = 0x8048;
const TOUCH_NUMBER: u16 = 0x804C;
const PRODUCT_ID: u16 = 0x8140;
const X_RESOLUTION: u16 = 0x8146;
const STATUS: u16 = 0x814E;
const READY: u8 = 0x80;
/// After the track's id come x, y and the size, each with its low byte first.
const POINT_1_X: u16 = 0x8150;
const END: u16 = 0x8180;

const FINGER_SIZE: u8 = 24;

/// A GT911 capacitive touch controller, with the pins `int` and `reset`. `int` pulses low at each scan.
#[derive(Serialize, Deserialize)]
pub struct Gt911 {
    address: u8,
    scanner: Scanner,
    registers: Vec<u8>,
    pointer: u16,
    address_bytes_due: u8,
    /// Whether the end of a touch is still to be reported.
    owes_release: bool,
}

impl Gt911 {
    /// One at I2C address 5Dh.
    pub fn new() -> Self {
        Self::at(0x5D)
    }

    /// One at another address: the chip's second is 14h.
    pub fn at(address: u8) -> Self {
        let (scanner, registers) = (Scanner::default(), vec![0; usize::from(END - COMMAND)]);
        Self { address, scanner, registers, pointer: 0, address_bytes_due: 0, owes_release: false }
    }

    fn reset(&mut self) {
        self.registers.fill(0);
        self.owes_release = false;
        self.put(PRODUCT_ID, b"911");
        // Five fingers, and then the mode with falling edges.
        self.put(TOUCH_NUMBER, &[5, 0x01]);
        self.put_pair(X_OUTPUT_MAX, self.scanner.size);
        self.put_pair(X_RESOLUTION, self.scanner.size);
    }

    fn scan(&mut self, scan: Scan, now: Duration) {
        let is_touched = matches!(scan, Scan::Down | Scan::Held);
        self.owes_release |= is_touched;
        if !self.owes_release {
            return;
        }
        self.scanner.pulse(now);
        if self.register(STATUS) & READY != 0 {
            return self.scanner.scan_again(now);
        }
        self.owes_release = is_touched;
        self.put(STATUS, &[READY | u8::from(is_touched)]);
        self.put_pair(POINT_1_X, self.scanner.point);
        self.put(POINT_1_X + 4, &[FINGER_SIZE]);
    }

    fn register(&self, register: u16) -> u8 {
        self.registers.get(usize::from(register.wrapping_sub(COMMAND))).copied().unwrap_or(0)
    }

    fn put(&mut self, register: u16, bytes: &[u8]) {
        self.registers[usize::from(register - COMMAND)..][..bytes.len()].copy_from_slice(bytes);
    }

    fn put_pair(&mut self, register: u16, (x, y): (u32, u32)) {
        self.put(register, &x.to_le_bytes()[..2]);
        self.put(register + 2, &y.to_le_bytes()[..2]);
    }
}

impl Default for Gt911 {
    fn default() -> Self {
        Self::new()
    }
}

capacitive_part!(Gt911);

impl I2cPart for Gt911 {
    fn is_at(&self, address: u8) -> bool {
        address == self.address
    }

    fn start(&mut self, address: u8, _direction: Direction, _at: Nanos) -> Ack {
        self.address_bytes_due = 2;
        if self.is_at(address) && !self.scanner.is_in_reset { Ack::Accepted } else { Ack::Refused }
    }

    fn write(&mut self, byte: u8) -> Ack {
        if self.address_bytes_due > 0 {
            self.address_bytes_due -= 1;
            self.pointer = self.pointer << 8 | u16::from(byte);
            return Ack::Accepted;
        }
        if self.pointer == STATUS || (COMMAND..PRODUCT_ID).contains(&self.pointer) {
            self.put(self.pointer, &[byte]);
        }
        self.pointer = self.pointer.wrapping_add(1);
        Ack::Accepted
    }

    fn read(&mut self) -> u8 {
        let byte = self.register(self.pointer);
        if self.pointer == STATUS {
            self.scanner.report_read(byte > READY);
        }
        self.pointer = self.pointer.wrapping_add(1);
        byte
    }

    fn stop(&mut self, _at: Nanos) {}
}
