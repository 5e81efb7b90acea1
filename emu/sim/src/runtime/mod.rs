//! Runs firmware in turns with its host.
//!
//! Firmware has a thread of its own, so that a loop which never returns can be suspended and one
//! which never yields can be left behind. Only one of the two threads runs at a time, which keeps
//! runs deterministic. Every style of firmware comes down to the same thing: work, then wait.

#[cfg(feature = "embassy")]
mod embassy;
mod executor;
mod inbox;
mod schedule;
mod styles;
mod thread;

pub(crate) use executor::{run_future, sleep_for};
pub(crate) use schedule::Schedule;
pub(crate) use styles::{block_for, run_looping, run_polled};
pub(crate) use thread::{FirmwareThread, can_stop, stop};
