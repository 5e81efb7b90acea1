//! A driver for the 24LC32, a 4 KiB I2C EEPROM.
//!
//! A write must stay inside one 32-byte page. The chip then takes up to 5 ms to program it, and refuses its
//! address until it is done, so every transfer here is retried for a while.

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::InputPin;
use embedded_hal::i2c::I2c;

use crate::storage::{Memory, NoAnswer, PAGE};
use crate::watchful::WatchfulDelay;

/// With A2, A1 and A0 tied low.
const ADDRESS: u8 = 0x50;
/// Nine clocks at 400 kHz, the fastest that the chip allows.
const BYTE_US: u32 = 22;
const RETRY_US: u32 = 1000;
/// Twice the longest write cycle.
const RETRIES: u32 = 10;

/// The chip, for as long as its bus and a delay are lent.
pub(crate) struct Eeprom<'a, Bus, Delay, Pin> {
    pub(crate) i2c: &'a mut Bus,
    pub(crate) wait: WatchfulDelay<'a, Delay, Pin>,
}

impl<Bus: I2c, Delay: DelayNs, Pin: InputPin> Eeprom<'_, Bus, Delay, Pin> {
    fn retry(&mut self, length: usize, transfer: &mut dyn FnMut(&mut Bus) -> bool) -> Result<(), NoAnswer> {
        for _ in 0..=RETRIES {
            if transfer(self.i2c) {
                self.wait.buttons.sample(length as u32 * BYTE_US);
                return Ok(());
            }
            self.wait.delay_us(RETRY_US);
        }
        Err(NoAnswer)
    }
}

impl<Bus: I2c, Delay: DelayNs, Pin: InputPin> Memory for Eeprom<'_, Bus, Delay, Pin> {
    /// Reads a page's worth at a time, with a look at the buttons in between.
    fn read(&mut self, mut address: u16, bytes: &mut [u8]) -> Result<(), NoAnswer> {
        for part in bytes.chunks_mut(PAGE) {
            self.retry(part.len(), &mut |i2c| i2c.write_read(ADDRESS, &address.to_be_bytes(), part).is_ok())?;
            address += PAGE as u16;
        }
        Ok(())
    }

    fn write_page(&mut self, address: u16, bytes: &[u8]) -> Result<(), NoAnswer> {
        let mut message = [0; 2 + PAGE];
        let message = &mut message[..2 + bytes.len()];
        message[..2].copy_from_slice(&address.to_be_bytes());
        message[2..].copy_from_slice(bytes);
        self.retry(message.len(), &mut |i2c| i2c.write(ADDRESS, message).is_ok())
    }
}
