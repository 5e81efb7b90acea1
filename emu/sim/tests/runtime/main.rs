//! Time, threads, interrupts and tasks, as firmware uses them.

mod costs;
mod frames;
mod interrupts;
mod shorts;
mod spins;
mod tasks;
mod threads;

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::InputPin;
use mino_sim::panel::Profile;
use mino_sim::{Board, Device, Emulator, EventKind, Hardware, Options, Value};
use mipidsi::interface::SpiInterface;
use mipidsi::models::ST7735s;

/// Its glass is 128 by 160, so a whole screen takes 41 ms.
fn hardware() -> Hardware {
    Hardware::new(Profile::builtin("st7735").unwrap()).button("a", &["Space"])
}

fn display(
    board: &Board,
    mut delay: impl DelayNs,
) -> impl DrawTarget<Color = Rgb565, Error: std::fmt::Debug> {
    let interface = SpiInterface::new(board.spi_device(), board.dc(), vec![0; 512].leak());
    let mut display =
        mipidsi::Builder::new(ST7735s, interface).display_size(128, 160).init(&mut delay).unwrap();
    display.clear(Rgb565::BLACK).unwrap();
    display
}

fn boot(device: &Device) -> Emulator {
    Emulator::boot(device, Options::default()).unwrap()
}

fn looping(main: impl Fn(&Board) + Send + Sync + 'static) -> Emulator {
    boot(&Device::looping("test", hardware(), main))
}

fn is_down(board: &Board) -> bool {
    board.button("a").is_low().unwrap()
}

/// Reading a pin does so: the scenario's time then begins at the next pause.
fn end_start_up(board: &Board) {
    is_down(board);
}

fn say(line: impl std::fmt::Display) {
    std::fmt::Write::write_fmt(&mut Board::current().unwrap().log(), format_args!("{line}\n")).unwrap();
}

/// Each line as `MS:TEXT`.
fn log(emulator: &mut Emulator) -> Vec<String> {
    let line = |event: mino_sim::Event| match event.kind {
        EventKind::Log(line) => Some(format!("{}:{line}", event.at_ms)),
        _ => None,
    };
    emulator.take_events().into_iter().filter_map(line).collect()
}

fn number(emulator: &Emulator, name: &str) -> i64 {
    match &emulator.values()[name] {
        Value::Number(number) => *number,
        text => panic!("{text:?}"),
    }
}
