//! A driver for the 24LC32, a 4 KiB I2C EEPROM.
//!
//! A write must stay inside one 32-byte page. The chip then takes up to 5 ms to program it, and refuses its
//! address until it is done, so every transfer here is retried for a while.

use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::I2c;

use crate::storage::{Memory, NoAnswer, PAGE};

/// With A2, A1 and A0 tied low.
const ADDRESS: u8 = 0x50;
const RETRY_US: u32 = 1000;
/// Twice the longest write cycle.
const RETRIES: u32 = 10;

/// The chip, for as long as its bus and a delay are lent.
pub(crate) struct Eeprom<'a, Bus, Delay> {
    pub(crate) i2c: &'a mut Bus,
    pub(crate) delay: Delay,
}

impl<Bus: I2c, Delay: DelayNs> Eeprom<'_, Bus, Delay> {
    fn retry<E>(&mut self, mut transfer: impl FnMut(&mut Bus) -> Result<(), E>) -> Result<(), NoAnswer> {
        for _ in 0..=RETRIES {
            if transfer(self.i2c).is_ok() {
                return Ok(());
            }
            self.delay.delay_us(RETRY_US);
        }
        Err(NoAnswer)
    }
}

impl<Bus: I2c, Delay: DelayNs> Memory for Eeprom<'_, Bus, Delay> {
    fn read(&mut self, address: u16, bytes: &mut [u8]) -> Result<(), NoAnswer> {
        self.retry(|i2c| i2c.write_read(ADDRESS, &address.to_be_bytes(), bytes))
    }

    fn write_page(&mut self, address: u16, bytes: &[u8]) -> Result<(), NoAnswer> {
        let mut message = [0; 2 + PAGE];
        let message = &mut message[..2 + bytes.len()];
        message[..2].copy_from_slice(&address.to_be_bytes());
        message[2..].copy_from_slice(bytes);
        self.retry(|i2c| i2c.write(ADDRESS, message))
    }
}
