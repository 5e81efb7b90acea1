//! `mino-emu serve`: the handheld behind the link, wired as on the real board.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;
use embedded_hal::pwm::{ErrorType, SetDutyCycle};
use mino_firmware::{BUTTON_NAMES, Handheld, PANEL, Parts, Pitch, Value};
use mino_link::{Buzzer, Hooks, Identity, Link, Scratch};
use mino_serve::{Chip, Options, Server};
use mino_sim::{Board, hal};

/// Put the emulated board on a pseudo-terminal or a TCP port, whose name is the first line of output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mino-emu serve                       then: mino-hil run snapshots/scenarios --target serial:PATH
  mino-emu serve --listen 4001         then: mino-hil run snapshots/scenarios --target tcp:127.0.0.1:4001
  mino-emu serve --inject flip/2000    a noisy line, to rehearse a rig with")]
pub(crate) struct Args {
    #[command(flatten)]
    options: Options,
}

pub(crate) fn run(Args { options }: Args) -> anyhow::Result<ExitCode> {
    let server = Server::open(options).context("cannot make a port for the board")?;
    writeln!(std::io::stdout(), "{}", server.path())?;
    server.run(&mino_handheld::hardware(), Identity::new("handheld", PANEL, &BUTTON_NAMES), main)?;
    Ok(ExitCode::SUCCESS)
}

fn main(board: &Board, link: &Link<Chip>) {
    let parts = || Parts {
        spi: link.spi(board.spi_device()),
        dc: link.dc(board.dc()),
        reset: link.reset(board.reset()),
        delay: board.delay(),
        buttons: BUTTON_NAMES.map(|name| link.button(name, board.button(name))),
        i2c: link.storage(board.i2c(), Scratch::new(0x50, 2048, 2048)),
        buzzer: Tuned(link.buzzer(board.buzzer())),
        log: link.log(),
    };
    let hooks = Hooks::new(Handheld::poll).redraw(Handheld::redraw).test_card(Handheld::show_test_card);
    let hooks = hooks.values(|handheld, values| {
        handheld.values(|name, value| match value {
            Value::Number(number) => values.number(name, number),
            Value::Text(text) => values.text(name, text),
        });
    });
    link.run(|seed| Handheld::new(parts(), seed), hooks);
}

/// The tapped buzzer, with the firmware's own trait for pitch.
struct Tuned<'a>(Buzzer<'a, hal::Buzzer>);

impl Pitch for Tuned<'_> {
    fn set_frequency(&mut self, hz: u32) {
        self.0.tune(hz).set_frequency(hz);
    }
}

impl ErrorType for Tuned<'_> {
    type Error = <hal::Buzzer as ErrorType>::Error;
}

impl SetDutyCycle for Tuned<'_> {
    fn max_duty_cycle(&self) -> u16 {
        self.0.max_duty_cycle()
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Self::Error> {
        self.0.set_duty_cycle(duty)
    }
}
