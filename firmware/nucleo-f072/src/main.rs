//! The handheld on a NUCLEO-F072RB: clocks, pins and a loop around `mino-firmware`.

#![no_std]
#![no_main]

mod board;
mod buttons;
mod buzzer;
mod clock;
mod display;
#[cfg(feature = "link")]
mod linked;
#[cfg(not(feature = "link"))]
mod standalone;

#[cfg(feature = "link")]
use linked::run;
#[cfg(not(feature = "link"))]
use standalone::run;

#[cortex_m_rt::entry]
fn main() -> ! {
    run()
}
