//! The register map that the FT6x36 and the CST816S share.

use serde::{Deserialize, Serialize};

use super::scanner::{Scan, Scanner};
use crate::Ack;

pub(super) const GESTURE: usize = 0x01;
pub(super) const FINGERS: usize = 0x02;
/// The first of four: XH, XL, YH and YL. The top two bits of XH tell the event.
const POINT: usize = 0x03;
/// Firmware can write from here on.
const SETTINGS: u8 = 0x80;

/// The first byte written picks a register, and the pointer steps on with each byte.
#[derive(Serialize, Deserialize)]
pub(super) struct Registers {
    #[serde(with = "serde_bytes")]
    pub(super) bytes: [u8; 256],
    pointer: u8,
    is_addressing: bool,
}

impl Registers {
    pub(super) fn holding(values: &[(usize, u8)]) -> Self {
        let mut bytes = [0; 256];
        values.iter().for_each(|&(register, value)| bytes[register] = value);
        Self { bytes, pointer: 0, is_addressing: false }
    }

    pub(super) fn report(&mut self, scan: Scan, scanner: &Scanner) {
        let (fingers, event) = match scan {
            Scan::Down => (1, 0x00),
            Scan::Held => (1, 0x80),
            Scan::Up | Scan::Idle => (0, 0x40),
        };
        let ([.., x_high, x_low], [.., y_high, y_low]) =
            (scanner.point.0.to_be_bytes(), scanner.point.1.to_be_bytes());
        self.bytes[FINGERS] = fingers;
        self.bytes[POINT..][..4].copy_from_slice(&[event | x_high & 0x0F, x_low, y_high & 0x0F, y_low]);
    }

    pub(super) fn start(&mut self, is_addressed: bool) -> Ack {
        self.is_addressing = true;
        if is_addressed { Ack::Accepted } else { Ack::Refused }
    }

    pub(super) fn write(&mut self, byte: u8, read_only: &[usize]) -> Ack {
        if std::mem::take(&mut self.is_addressing) {
            self.pointer = byte;
            return Ack::Accepted;
        }
        if self.pointer >= SETTINGS && !read_only.contains(&self.pointer.into()) {
            self.bytes[usize::from(self.pointer)] = byte;
        }
        self.pointer = self.pointer.wrapping_add(1);
        Ack::Accepted
    }

    pub(super) fn read(&mut self, scanner: &mut Scanner) -> u8 {
        let register = usize::from(self.pointer);
        self.pointer = self.pointer.wrapping_add(1);
        let byte = self.bytes[register];
        if (GESTURE..POINT + 4).contains(&register) {
            scanner.report_read(self.bytes[GESTURE..POINT] != [0, 0]);
        }
        // A finger that was counted only to bring a gesture is counted once.
        if register == FINGERS && !scanner.is_touched {
            self.bytes[FINGERS] = 0;
        }
        byte
    }
}

/// `I2cPart` for a controller that has a `scanner` and these `registers`.
macro_rules! registers_on_i2c {
    ($chip:ty, $address:expr, $read_only:expr) => {
        impl crate::I2cPart for $chip {
            fn is_at(&self, address: u8) -> bool {
                address == $address
            }

            fn start(&mut self, address: u8, _: crate::Direction, _at: mino_panel::Nanos) -> crate::Ack {
                self.registers.start(self.is_at(address) && !self.scanner.is_in_reset)
            }

            fn write(&mut self, byte: u8) -> crate::Ack {
                self.registers.write(byte, $read_only)
            }

            fn read(&mut self) -> u8 {
                self.registers.read(&mut self.scanner)
            }

            fn stop(&mut self, _at: mino_panel::Nanos) {}
        }
    };
}
pub(super) use registers_on_i2c;
