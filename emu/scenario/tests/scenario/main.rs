//! Scenarios from the outside, on a small firmware of their own.

mod causes;
mod culprits;
mod flicker;
mod foresight;
mod format;
mod free_running;
mod lamp;
mod looking;
mod random_play;
mod recording;
mod sessions;
mod spoiled;
mod steps;
mod strides;
mod suites;
