//! The board, the probe and the analyser, all on Renode.

use std::io;
use std::path::Path;

use mino_board::{Analyser, BoardFile};
use mino_capture::Sampler;
use mino_panel::{Level, Nanos};
use mino_scenario::Fault;
use mino_sim::chip::Pin;
use mino_stm32::{Binary, Signal};

use super::glass::Samples;
use crate::targets::renode::Simulator;

/// Where modules' own resistors leave a line that nothing drives.
fn at_rest(line: &str) -> Level {
    Level::from(!matches!(line, "sck" | "mosi" | "dc"))
}

pub(super) struct Rehearsal(pub(super) Simulator);

impl Rehearsal {
    /// The chip is blank, and `elf` only tells whether it will fit. Returns its probe's selector too.
    pub(super) fn start(elf: Option<&Path>, board: &BoardFile) -> Result<(Self, String), Fault> {
        let elf = elf.ok_or_else(|| Fault::Input("Renode needs the firmware: give --elf".into()))?;
        let mut simulator = Simulator::start(Binary::open(elf, board))?;
        simulator.probe_selector().map(|selector| (Self(simulator), selector))
    }

    pub(super) fn sample(&self, board: &BoardFile, analyser: &Analyser) -> Result<Samples, Fault> {
        let (from, to) = io::pipe().map_err(|error| Fault::Rig(format!("cannot make a pipe: {error}")))?;
        let leads = analyser.channels.iter().map(|(line, _)| (board.wiring.to(None, line), at_rest(line)));
        let leads: Vec<_> = leads.map(|(wire, level)| (wire.map(|wire| wire.pin), level)).collect();
        let levels =
            leads.iter().rev().fold(0, |levels, (_, level)| levels << 1 | u8::from(*level == Level::High));
        let (mut sampler, mut origin) = (Sampler::new(Box::new(to), analyser.rate, levels), None);
        let names = analyser.channels.iter().map(|(_, channel)| channel.clone()).collect();
        self.0.call(|bench| {
            bench.tap(move |at, signal| {
                // If nobody reads them, the run is over.
                let _ = follow(&mut sampler, &leads, at - *origin.get_or_insert(at), signal);
            })
        })?;
        Ok(Samples { from: Box::new(from), size: 1, names })
    }
}

/// `leads` has each channel's pin, and its level at rest.
fn follow(
    sampler: &mut Sampler,
    leads: &[(Option<Pin>, Level)],
    at: Nanos,
    signal: Signal<'_>,
) -> io::Result<()> {
    let channel = |pin: Option<Pin>| leads.iter().position(|(lead, _)| pin.is_some() && *lead == pin);
    let wire = |pin| channel(pin).map_or(0, |channel| 1 << channel);
    sampler.run_to(at)?;
    match signal {
        Signal::Level(pin, level) => channel(Some(pin))
            .map_or(Ok(()), |channel| sampler.set(1 << channel, level.unwrap_or(leads[channel].1))),
        Signal::Spi(pins, settings, bytes) if pins.map(wire) != [0; 2] => {
            sampler.spi(pins.map(wire), settings, bytes)
        }
        Signal::I2cStart(pins, hz) => sampler.i2c_start(pins.map(wire), hz),
        Signal::I2c(bytes, is_acknowledged) => sampler.i2c(bytes, is_acknowledged),
        Signal::I2cStop => sampler.i2c_stop(),
        Signal::Still => sampler.flush(),
        _ => Ok(()),
    }
}
