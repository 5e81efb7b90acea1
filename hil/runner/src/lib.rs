//! Runs scenarios on emulators, boards and rigs, and reports on them.
//!
//! This is the whole of the `mino-hil` command line, for any firmware:
//!
//! ```no_run
//! # fn device() -> mino_sim::Device { unimplemented!() }
//! fn main() -> std::process::ExitCode {
//!     mino_runner::main(device())
//! }
//! ```

mod board;
mod cli;
mod commands;
mod film;
mod interrupt;
mod job;
mod link;
mod random;
mod report;
mod rig;
mod setup;
mod spec;
mod terminal;

#[cfg(unix)]
pub use board::Renode;
pub use cli::main;
