//! The simulator, through its public API alone.

mod buses;
mod buttons;
mod crashes;
mod eeprom;
mod parts;
mod rtic;
mod styles;

use mino_sim::panel::{Check, Profile, SpiSettings};
use mino_sim::{Board, Device, Emulator, EventKind, Hardware, Options};

/// 800 ns a byte.
fn hardware() -> Hardware {
    let profile = Profile::builtin("ili9225").unwrap();
    Hardware::new(profile).spi(SpiSettings { hz: 10_000_000, mode: 0 }).button("fire", &["Space"])
}

fn boot(device: &Device) -> Emulator {
    Emulator::boot(device, Options::default()).unwrap()
}

fn log(board: &Board) -> Vec<(u64, String)> {
    let line = |event: mino_sim::Event| match event.kind {
        EventKind::Log(line) => Some((event.at_ms, line)),
        _ => None,
    };
    board.take_events().into_iter().filter_map(line).collect()
}

fn assert_log(board: &Board, expected: &[(u64, &str)]) {
    let log = log(board);
    assert_eq!(log.iter().map(|(at, line)| (*at, line.as_str())).collect::<Vec<_>>(), expected);
}

fn times_tripped(board: &Board, check: Check) -> usize {
    board.settle();
    let events = board.take_events();
    events
        .iter()
        .filter(|event| matches!(&event.kind, EventKind::Finding(found) if found.check == check))
        .count()
}
