//! `mino-hil run --rig`, on `mino-emu serve` boards.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod faults;
mod file;
mod locks;
mod rack;
