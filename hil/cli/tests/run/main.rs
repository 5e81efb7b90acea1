//! `mino-hil` on the emulator.

#[path = "../common/mod.rs"]
mod common;

mod browser;
mod evidence;
mod input;
mod reports;
mod selection;
mod snapshots;
