//! `mino-emu terminal` in a pty, watched through a terminal emulator.

#![cfg(target_os = "linux")]

mod endings;
mod play;
mod pty;
