//! Stands in for esp-hal. Every chip has every peripheral here: what it lacks is for its own build to refuse.

#[macro_use]
extern crate mino_rt;

#[macro_use]
mod macros;

#[macro_use]
#[path = "../embassy"]
mod shared {
    #[macro_use]
    pub(crate) mod usb;
}

pub mod analog;
pub mod clock;
pub mod dma;
pub mod gpio;
pub mod i2c;
pub mod i2s;
pub mod interrupt;
pub mod ledc;
mod memory;
pub mod otg_fs;
pub mod peripherals;
pub mod rmt;
pub mod rng;
pub mod rom;
pub mod rtc_cntl;
mod sleep;
pub mod spi;
pub mod system;
pub mod time;
pub mod timer;
pub mod uart;
pub mod usb_serial_jtag;
mod watchdog;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use memory::{efuse, psram};
pub use mino_rt::macros::{handler, ram, rtos_main as main};

pub use {
    dma_buffers as dma_circular_buffers, dma_descriptors as dma_circular_descriptors,
    dma_tx_stream_buffer as dma_rx_stream_buffer,
};

use self::clock::CpuClock;
use self::peripherals::Peripherals;

pub mod delay {
    pub use crate::time::Delay;
}

pub mod usb {
    pub use crate::{otg_fs as otg, usb_serial_jtag};
}

pub mod xtensa_lx_rt {
    pub use mino_rt::entry;

    pub use crate::xtensa_lx;
}

pub mod xtensa_lx {
    pub mod timer {
        pub fn get_cycle_count() -> u32 {
            mino_rt::cycles() as u32
        }

        pub fn delay(cycles: u32) {
            mino_rt::delay_cycles(cycles.into());
        }
    }
}

pub mod riscv {
    pub mod asm {
        pub use mino_rt::{nop, wfe as wfi};

        pub use crate::xtensa_lx::timer::delay;
    }
}

pub trait DriverMode {}

#[derive(Debug)]
pub struct Blocking;

#[derive(Debug)]
pub struct Async;

impl DriverMode for Blocking {}
impl DriverMode for Async {}

/// # Safety
///
/// Any bytes must be a value of the type.
pub unsafe trait Persistable: Sized {}

settings! {
    Config {
        cpu_clock with_cpu_clock: CpuClock = CpuClock::default(),
        psram with_psram: psram::PsramConfig = psram::PsramConfig::default(),
    }
}

#[track_caller]
pub fn init(config: Config) -> Peripherals {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    assert!(!IS_DONE.swap(true, Relaxed), "`esp_hal::init` was called twice");
    mino_rt::set_core_hz(config.cpu_clock as u32 * 1_000_000);
    // SAFETY: these are the first.
    unsafe { Peripherals::steal() }
}

/// Sorts the peripherals into groups, and defines `split_resources!`, which hands them over.
#[macro_export]
macro_rules! assign_resources {
    ($(#[$meta:meta])* $visibility:vis $all:ident<$life:lifetime> {
        $($(#[$group_meta:meta])* $field:ident: $group:ident<$group_life:lifetime> {
            $($(#[$member_meta:meta])* $member:ident: $peripheral:ident),* $(,)?
        }),+ $(,)?
    }) => {
        $(
            $(#[$group_meta])*
            $visibility struct $group<$group_life> {
                $($(#[$member_meta])* pub $member: $crate::peripherals::$peripheral<$group_life>,)*
            }

            impl<$group_life> $group<$group_life> {
                pub unsafe fn steal() -> Self {
                    unsafe { Self { $($member: $crate::peripherals::$peripheral::steal(),)* } }
                }

                pub fn reborrow(&mut self) -> $group<'_> {
                    $group { $($member: self.$member.reborrow(),)* }
                }
            }
        )+

        $(#[$meta])*
        $visibility struct $all<$life> {
            $(pub $field: $group<$life>,)+
        }

        #[macro_export]
        macro_rules! split_resources {
            ($peripherals:ident) => {
                $all { $($field: $group { $($member: $peripherals.$peripheral,)* },)+ }
            };
        }
    };
}
