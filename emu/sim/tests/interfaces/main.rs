//! The interfaces that published drivers and bus sharers use, with those crates unchanged.

mod old_drivers;
mod refusals;
mod shared_bus;
mod stand_ins;

use mino_sim::panel::{Check, Profile, SpiSettings};
use mino_sim::stand_in::Input;
use mino_sim::{Board, ButtonState, Device, Emulator, EventKind, Hardware, Value};

fn hardware(module: &str) -> Hardware {
    Hardware::new(Profile::builtin(module).unwrap())
}

fn findings(board: &Board) -> Vec<Check> {
    board.settle();
    let check = |event: mino_sim::Event| match event.kind {
        EventKind::Finding(finding) => Some(finding.check),
        _ => None,
    };
    board.take_events().into_iter().filter_map(check).collect()
}

#[test]
fn an_active_high_button_rests_low() {
    let device =
        Device::asynchronous("high", hardware("st7789").button_active_high("a", &[]), async |board| {
            let mut button = Input::from(board.button("a"));
            loop {
                board.publish("high", button.is_high());
                button.wait_for_any_edge().await;
            }
        });
    let mut emulator = Emulator::boot(&device, Default::default()).unwrap();
    assert_eq!(emulator.values()["high"], Value::from(false));
    emulator.set_button("a", ButtonState::Pressed).unwrap();
    assert_eq!(emulator.values()["high"], Value::from(true));
    emulator.set_button("a", ButtonState::Released).unwrap();
    assert_eq!(findings(emulator.board()), []);
}

#[test]
fn spi_settings_are_unobserved_until_they_are_stated() {
    let unobserved = |hardware| Device::looping("idle", hardware, |_| ()).unobserved_checks();
    assert_eq!(unobserved(hardware("st7789")), [Check::ClockTooFast, Check::SpiMode]);
    assert_eq!(unobserved(hardware("st7789").spi(SpiSettings { hz: 8_000_000, mode: 0 })), []);
    assert_eq!(unobserved(hardware("ssd1306-i2c")), []);
}
