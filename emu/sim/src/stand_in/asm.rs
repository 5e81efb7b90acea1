//! Stands in for `cortex_m::asm` and `riscv::asm`, whose instructions a desktop cannot run.
//!
//! # Panics
//!
//! Everything here panics if the caller is not a [`Device`](crate::Device)'s firmware.

use crate::runtime::{self, Look};

/// Does nothing. A loop of these is a spin, so time passes and interrupts are served.
#[track_caller]
pub fn nop() {
    drop(runtime::look(&runtime::expect_board(), Look::Other));
}

/// Sleeps until an interrupt handler has run.
#[track_caller]
pub fn wfi() {
    crate::interrupt::wait();
}

/// Gives the other threads a turn. It may return with no event, as it may on a chip.
#[track_caller]
pub fn wfe() {
    crate::thread::yield_now();
}

/// Signals an event, which [`wfe`] never sleeps through.
pub fn sev() {}
