//! Runs firmware in turns with its host.
//!
//! Firmware has a thread of its own, so that a loop which never returns can be suspended and one
//! which never yields can be left behind. Only one thread runs at a time, be it the host's or one of the
//! firmware's, which keeps runs deterministic. Every style of firmware comes down to the same thing: work,
//! then wait.

#[cfg(feature = "embassy")]
mod embassy;
mod executor;
mod handlers;
mod inbox;
mod outermost;
mod pace;
mod styles;
mod thread;
mod turns;

pub use executor::{TaskQueue, block_on};
pub(crate) use handlers::{Trigger, add_handler, remove_handler, wait_for_interrupt};
pub(crate) use inbox::Inbox;
#[cfg(unix)]
pub(crate) use inbox::Spinner;
pub(crate) use mino_clock::Look;
pub(crate) use pace::remote;
pub(crate) use pace::{block_for, in_background, look, on_bus, sleep_for, unclocked};
pub use styles::Firmware;
pub(crate) use styles::{run_async, run_looping, run_polled};
#[cfg(unix)]
pub(crate) use thread::STACK_BYTES;
pub(crate) use thread::{Host, current_board, expect_board, spawn, start, stop_other_threads, with_board};
pub(crate) use turns::{block_until, yield_turn};

pub(crate) use crate::baton::{can_stop, stop};
