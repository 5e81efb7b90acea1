//! Runs scenarios on emulators, boards and rigs, and reports on them.

mod board;
mod interrupt;
mod link;
mod setup;
mod spec;

#[cfg(unix)]
pub use board::Renode;
