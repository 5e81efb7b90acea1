//! The display's SPI bus, which only sends.

use embassy_stm32::gpio::Output;
use embassy_stm32::mode::Blocking;
use embassy_stm32::pac::SPI2;
use embassy_stm32::pac::spi::vals::Ftlvl;
use embassy_stm32::spi::{Spi, mode::Master};
use embedded_hal::delay::DelayNs;
use embedded_hal::spi::{ErrorKind, ErrorType, Operation, SpiDevice};

use crate::clock::Delay;

/// SPI2 and its chip select. The HAL sets it up, but a byte is only 32 cycles long, so the sending is done here.
pub struct DisplayBus {
    cs: Output<'static>,
    _spi: Spi<'static, Blocking, Master>,
}

impl DisplayBus {
    pub fn new(spi: Spi<'static, Blocking, Master>, cs: Output<'static>) -> Self {
        Self { cs, _spi: spi }
    }
}

impl ErrorType for DisplayBus {
    type Error = ErrorKind;
}

impl SpiDevice for DisplayBus {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), ErrorKind> {
        self.cs.set_low();
        let result = operations.iter().try_for_each(|operation| {
            match operation {
                Operation::Write(bytes) => send(bytes),
                Operation::DelayNs(ns) => Delay.delay_ns(*ns),
                // The module has no pin to answer on.
                _ => return Err(ErrorKind::Other),
            }
            Ok(())
        });
        self.cs.set_high();
        result
    }
}

/// Returns when the last bit has left. What is clocked in meanwhile overruns the receiver, which does no harm.
fn send(bytes: &[u8]) {
    let (pairs, odd) = bytes.as_chunks();
    for &pair in pairs {
        wait_for_room();
        // A 16-bit write queues two frames, the low byte first (RM0091, "Data packing").
        SPI2.dr16().write_value(u16::from_le_bytes(pair));
    }
    if let &[byte] = odd {
        wait_for_room();
        SPI2.dr8().write_value(byte);
    }
    while SPI2.sr().read().ftlvl() != Ftlvl::EMPTY {}
    while SPI2.sr().read().bsy() {}
}

/// TXE is set while the four-byte queue is at most half full.
fn wait_for_room() {
    while !SPI2.sr().read().txe() {}
}
