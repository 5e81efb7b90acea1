//! The scenario format, its steps, targets and picture comparison.

mod fault;
mod target;

pub use fault::Fault;
pub use target::{Build, Description, PixelsFrom, Restart, Target, Timing};
