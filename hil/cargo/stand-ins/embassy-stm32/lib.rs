//! Stands in for embassy-stm32. `build.rs` supplies what differs from chip to chip.

#![allow(
    clippy::missing_safety_doc,
    clippy::new_without_default,
    clippy::result_unit_err,
    clippy::too_many_arguments,
    clippy::type_complexity,
    reason = "the signatures and type parameters are the HAL's, and so is their documentation"
)]

#[macro_use]
extern crate mino_rt;

#[macro_use]
#[path = "../embassy/mod.rs"]
mod shared;

macro_rules! generated {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
    };
}

pub mod adc;
pub mod flash;
pub mod gpio;
pub mod i2c;
pub mod rcc;
pub mod rtc;
pub mod spi;
mod system;
pub mod time;
pub mod timer;
pub mod usart;

#[doc(hidden)]
pub use mino_rt::interrupt as __interrupt;
pub use system::*;

owned_since!("0.3");
generated!("names");

settings!(Config {
    rcc: rcc::Config = rcc::Config::default(),
    enable_debug_during_sleep: bool = true,
    dma_interrupt_priority: interrupt::Priority = interrupt::Priority::P0,
    bdma_interrupt_priority: interrupt::Priority = interrupt::Priority::P0,
    enable_ucpd1_dead_battery: bool = false,
});

pub fn init(config: Config) -> Peripherals {
    config.rcc.start();
    Peripherals::take()
}

pub mod mode {
    modes!();
}

pub mod pac {
    pub use stm32_metapac::*;

    generated!("raw");
}

mino_board::with_network! {
    pub mod eth;
}
