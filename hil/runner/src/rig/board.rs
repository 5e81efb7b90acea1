//! One board, and how to reach it.

use std::path::PathBuf;

use mino_scenario::{Emulated, Fault, Target};
use mino_sim::{Device, Options};

use super::lock::Lock;
use super::power;
use crate::board;
use crate::link::{self, Port};
use crate::setup::Setup;
use crate::spec::TargetSpec;

pub(crate) struct Board {
    pub(crate) name: String,
    pub(crate) target: TargetSpec,
    /// The whole of a `serial` entry, which says more than `serial:PORT` can.
    pub(super) port: Option<Port>,
    pub(crate) chip: Option<String>,
    /// In place of `--elf`.
    pub(super) elf: Option<PathBuf>,
    pub(super) power_cycle: Option<power::Command>,
}

impl Board {
    pub(crate) fn new(target: TargetSpec, chip: Option<String>) -> Result<Self, Fault> {
        if chip.is_some() && !matches!(target, TargetSpec::Probe(_)) {
            return Err(Fault::Input(format!("only a probe takes a chip, and {target} is not one")));
        }
        Ok(Self { name: target.to_string(), target, port: None, chip, elf: None, power_cycle: None })
    }

    pub(crate) fn is_emulator(&self) -> bool {
        self.target == TargetSpec::Emu
    }

    /// What two runs must not use at once. Each run has an emulator or a Renode of its own.
    pub(super) fn identity(&self) -> Option<String> {
        match &self.target {
            TargetSpec::Emu | TargetSpec::Renode | TargetSpec::RenodeProbe => None,
            TargetSpec::Serial(name) => {
                // A link such as /dev/serial/by-id/... outlasts the port that it points to, so it is not followed.
                Some(format!("serial:{}", self.port(name)))
            }
            other => Some(other.to_string()),
        }
    }

    pub(crate) fn lock(&self) -> Result<Option<Lock>, Fault> {
        self.identity().map(|identity| Lock::take(&identity)).transpose()
    }

    pub(crate) fn open(&self, device: &Device, setup: &Setup) -> Result<Box<dyn Target>, Fault> {
        let setup = &Setup { elf: self.elf.clone().or(setup.elf.clone()), ..setup.clone() };
        match &self.target {
            TargetSpec::Emu => Ok(Box::new(open_emulator(device, setup)?)),
            TargetSpec::Serial(name) => {
                link::open_serial(&self.port(name), setup).map(|board| self.switched(board))
            }
            TargetSpec::Tcp(address) => link::open_tcp(address, setup).map(|board| self.switched(board)),
            TargetSpec::Labgrid(place) => link::open_labgrid(place, setup).map(|board| self.switched(board)),
            TargetSpec::Probe(selector) => {
                board::open_probe(selector.as_deref(), self.chip.as_deref(), setup)
                    .map(|board| self.switched(board))
            }
            TargetSpec::Renode => Ok(Box::new(board::open_renode(setup)?)),
            TargetSpec::RenodeProbe => Ok(Box::new(board::open_renode_probe(setup)?)),
        }
    }

    /// The port of a [`TargetSpec::Serial`] with this name.
    pub(crate) fn port(&self, name: &str) -> Port {
        self.port.clone().unwrap_or_else(|| Port::from(name))
    }

    /// With a power switch, the `power-cycle` step is a real one.
    fn switched(&self, mut board: link::Board) -> Box<dyn Target> {
        if let Some(command) = self.power_cycle.clone() {
            board.set_power_switch(Box::new(move || power::cycle(&command).map_err(Fault::Rig)));
        }
        Box::new(board)
    }
}

fn open_emulator(device: &Device, setup: &Setup) -> Result<Emulated, Fault> {
    let for_boards =
        [("--elf", setup.elf.is_some()), ("--live", setup.live), ("--panel", setup.panel.is_some())];
    if let Some((flag, _)) = for_boards.iter().find(|(_, is_given)| *is_given) {
        return Err(Fault::Input(format!(
            "{flag} is for a board, and the emu target runs the built-in firmware; add a --target, such as renode"
        )));
    }
    let mut options = Options::default();
    options.record_trace = setup.record_trace;
    options.hang_timeout.take_if(|_| setup.no_hang_timers);
    Ok(Emulated::with_options(device, options))
}
