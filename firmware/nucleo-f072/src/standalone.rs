//! The image without the link: it only plays.

use core::fmt;
use core::panic::PanicInfo;

use cortex_m::peripheral::SCB;
use cortex_m_rt::exception;
use mino_firmware::{Handheld, Parts};

use crate::board::Board;
use crate::clock::{self, Delay};
use crate::{buttons, display};

pub fn run() -> ! {
    let Board { spi, dc, reset, buttons, i2c, buzzer, mut watchdog } = Board::start();
    let parts = Parts { spi, dc, reset, delay: Delay, buttons, i2c, buzzer, log: NoLog };
    let mut handheld = Handheld::new(parts, None);
    loop {
        let deadline = handheld.poll(clock::millis()).unwrap_or(u64::MAX);
        display::finish();
        watchdog.pet();
        while !clock::sleep_unless(|| buttons::take_change() || clock::millis() >= deadline) {
            watchdog.pet();
        }
    }
}

struct NoLog;

impl fmt::Write for NoLog {
    fn write_str(&mut self, _text: &str) -> fmt::Result {
        Ok(())
    }

    /// Formats nothing, so that the code for it stays out of the image.
    fn write_fmt(&mut self, _arguments: fmt::Arguments<'_>) -> fmt::Result {
        Ok(())
    }
}

#[panic_handler]
fn on_panic(_info: &PanicInfo<'_>) -> ! {
    SCB::sys_reset()
}

// SAFETY: a handler that only resets the chip cannot break a critical section.
#[exception(trampoline = false)]
unsafe fn HardFault() -> ! {
    SCB::sys_reset()
}
