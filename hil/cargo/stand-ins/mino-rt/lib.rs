//! What every stand-in shares: the program's real `main`, and the processor around the firmware.

mod declare;
mod kept;
mod processor;
pub mod vectors;

use std::env;
use std::path::Path;

use mino_board::BoardFile;
pub use mino_macros::{self as macros, entry, interrupt};
pub use mino_sim as sim;
pub use processor::{
    core_hz, core_number, cycles, delay_cycles, nop, poll, set_core_hz, sev, spawn_core, wfe,
};

// The user's own parts, which know the simulator by this name.
extern crate mino_sim as mino;
include!(env!("MINO_OWN_PARTS"));

unsafe extern "Rust" {
    /// The firmware's own `main`, which [`entry`] gives this name.
    safe fn __mino_main();
}

/// Firmware is `no_main`, so the system starts here. `cargo mino` does that for each boot, and sets these variables.
// SAFETY: nothing else has this name, and it is what C's `main` may be.
#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    BoardFile::link_parts(OWN_PARTS);
    let text = |name| env::var(name).unwrap_or_default();
    let board = match (env::var_os("MINO_BOARD"), text("MINO_CHIP").parse()) {
        (Some(path), _) => BoardFile::read(Path::new(&path)).map_err(|error| error.to_string()),
        (None, Ok(chip)) => {
            Ok(BoardFile::unknown(chip, &Vec::from_iter(text("MINO_DRIVERS").split(',').map(String::from))))
        }
        (None, Err(_)) => Err("this firmware runs under `cargo mino`".to_owned()),
    };
    match board {
        Ok(board) => sim::serve_boot(&board.device(&text("MINO_FIRMWARE"), || {
            kept::restore();
            __mino_main();
        })),
        Err(error) => eprintln!("error: {error}"),
    }
    2
}

/// The board that the firmware is on.
pub fn board() -> sim::Board {
    sim::Board::current().expect("only the firmware, in its `main`, can use the chip")
}

/// Lets other tasks run for this long.
pub async fn sleep(time: std::time::Duration) {
    let micros = time.as_nanos().div_ceil(1_000).try_into().unwrap_or(u32::MAX);
    embedded_hal_async::delay::DelayNs::delay_us(&mut board().delay(), micros).await;
}

/// Adds to the firmware's log.
pub fn print(text: std::fmt::Arguments<'_>) {
    // Formatted first, since a value's `Display` may use the chip too.
    _ = std::fmt::Write::write_str(&mut board().log(), &text.to_string());
}

/// Each thread of a desktop takes its turn, so none holds a lock while another runs, unless it has panicked.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
