//! The bench program: runs scenarios on the emulator and on boards.

fn main() {}
