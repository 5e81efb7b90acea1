//! One board's place on the bench: how to reach it, lock it and switch it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use mino_scenario::{Description, Emulator, Fault, Target};
use mino_sim::{Device, Options};

#[cfg(feature = "board-file")]
use super::analysed::{Analysed, Plan};
use super::labgrid::{Lease, Place};
use super::lock::{Lock, USUAL_LOCK_WAIT};
use super::power::PowerSwitch;
use super::serial::{Port, Serial};
use super::spec::TargetSpec;
use super::tcp::Tcp;
use super::{probe, renode};
use crate::interrupt;
use crate::link::LinkedBoard;
use crate::project::Project;
use crate::setup::Setup;

const LOCK_POLL: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub(crate) struct Station {
    pub(crate) name: String,
    pub(crate) target: TargetSpec,
    /// The whole of a rig file's `serial` entry, which says more than `serial:PORT` can.
    pub(crate) port: Option<Port>,
    /// In place of the setup's.
    pub(crate) chip: Option<String>,
    /// In place of the setup's.
    pub(crate) elf: Option<PathBuf>,
    /// In place of the `driver` of `[analyser]`.
    pub(crate) analyser: Option<String>,
    pub(crate) power: Option<PowerSwitch>,
}

impl Station {
    pub(crate) fn new(target: TargetSpec) -> Self {
        Self {
            name: target.to_string(),
            target,
            port: None,
            chip: None,
            elf: None,
            analyser: None,
            power: None,
        }
    }

    pub(crate) fn is_emulator(&self) -> bool {
        self.target == TargetSpec::Emu
    }

    /// Whether each opening gets an emulator or a Renode of its own.
    pub(crate) fn is_simulated(&self) -> bool {
        matches!(self.target, TargetSpec::Emu | TargetSpec::Renode | TargetSpec::RenodeProbe)
    }

    /// The board as it is written, unless it is simulated.
    pub(crate) fn identity(&self) -> Option<String> {
        match &self.target {
            TargetSpec::Serial(name) => Some(format!("serial:{}", self.port(name))),
            other => (!self.is_simulated()).then(|| other.to_string()),
        }
    }

    /// Keeps other runs off the board.
    pub(crate) fn lock(&self) -> Result<Lock, Fault> {
        let mut lock = Lock::default();
        self.relock(&mut lock).map(|()| lock)
    }

    /// Locks the board as it is written, which holds while it is gone, and as what that leads to now, which is the
    /// same however it is written.
    pub(crate) fn relock(&self, lock: &mut Lock) -> Result<(), Fault> {
        let found = match &self.target {
            TargetSpec::Serial(name) => self.port(name).lock_names(),
            TargetSpec::Tcp(address) => Tcp::lock_names(address),
            TargetSpec::Probe(selector) => probe::lock_names(selector.as_deref()),
            _ => Vec::new(),
        };
        lock.hold(self.identity(), found)
    }

    /// Waits for the board's lock, and gives it to the target to keep.
    pub(super) fn open_in_turn(&self, device: &Device, setup: &Setup) -> Result<Box<dyn Target>, Fault> {
        probe::be_the_helper_if_asked();
        if self.is_simulated() {
            return self.open(device, setup);
        }
        let started = Instant::now();
        let mut lock = Lock::default();
        while let Err(fault) = self.relock(&mut lock) {
            if !lock.is_contested() || started.elapsed() > USUAL_LOCK_WAIT {
                return Err(fault);
            }
            interrupt::check()?;
            std::thread::sleep(LOCK_POLL);
        }
        let mut board = self.connect(&setup.for_device(device), probe::open)?;
        board.keep(lock);
        Ok(Box::new(board.into_target()?))
    }

    /// Opens it for testing. The caller holds its lock.
    pub(crate) fn open(&self, device: &Device, setup: &Setup) -> Result<Box<dyn Target>, Fault> {
        let setup = &setup.for_device(device);
        #[cfg(feature = "board-file")]
        if let Some(plan) = self.plan()? {
            if setup.elf.is_none() && self.elf.is_none() && !setup.any_build {
                return Err(Fault::Input(
                    "give --elf, or --any-build to test whatever the chip holds".into(),
                ));
            }
            return Ok(Box::new(self.analyse(plan, setup)?));
        }
        Ok(match &self.target {
            TargetSpec::Emu => Box::new(open_emulator(device, &self.own(setup)?)?),
            #[cfg(all(unix, feature = "board-file"))]
            TargetSpec::Renode if Project::current().is_board_file => {
                renode::binary::open(&self.own(setup)?)?
            }
            TargetSpec::Renode => Box::new(renode::open(&self.own(setup)?)?),
            TargetSpec::RenodeProbe => Box::new(renode::open_through_probe(&self.own(setup)?)?),
            _ => Box::new(self.connect(setup, probe::open)?.into_target()?),
        })
    }

    /// What it will be once it is open, if that is known beforehand.
    pub(crate) fn foreseen(&self, device: &Device) -> Option<Description> {
        #[cfg(feature = "board-file")]
        if let Ok(Some(plan)) = self.plan() {
            return Some(plan.describe(&self.target.to_string()));
        }
        self.is_emulator().then(|| Emulator::new(device).describe())
    }

    /// Whether it is tested with no link, by its probe and the analyser of `mino.toml`.
    #[cfg(feature = "board-file")]
    pub(crate) fn plan(&self) -> Result<Option<Plan>, Fault> {
        let is_probed = matches!(self.target, TargetSpec::Probe(_) | TargetSpec::RenodeProbe);
        let has_file = std::path::Path::new(mino_board::FILE).exists();
        let plan = if is_probed && has_file { Plan::read(self.analyser.as_deref())? } else { None };
        let needs_one = self.analyser.is_some()
            || self.target == TargetSpec::RenodeProbe && Project::current().is_board_file;
        if plan.is_none() && needs_one {
            return Err(Fault::Input(format!("{} needs [analyser] in mino.toml", self.target)));
        }
        Ok(plan)
    }

    #[cfg(feature = "board-file")]
    pub(crate) fn analyse(&self, plan: Plan, setup: &Setup) -> Result<Analysed, Fault> {
        Analysed::open(plan, &self.target, &self.own(setup)?, self.power.clone())
    }

    /// Opens a board as it runs, for the commands that run no scenario. The caller holds its lock.
    pub(crate) fn attach(&self, setup: &Setup) -> Result<LinkedBoard, Fault> {
        self.connect(setup, probe::attach)
    }

    fn connect(
        &self,
        setup: &Setup,
        through_probe: fn(Option<&str>, &Setup) -> Result<LinkedBoard, Fault>,
    ) -> Result<LinkedBoard, Fault> {
        let (name, setup) = (&self.identity().unwrap_or_default(), &self.own(setup)?);
        let mut board = match &self.target {
            TargetSpec::Serial(port) => LinkedBoard::open(name, setup, || Serial::open(&self.port(port))),
            TargetSpec::Tcp(address) => LinkedBoard::open(name, setup, || Tcp::open(address)),
            TargetSpec::Labgrid(place) => LinkedBoard::open(name, setup, || Place::acquire(place)),
            TargetSpec::Probe(selector) => through_probe(selector.as_deref(), setup),
            target => Err(Fault::Input(format!("`{target}` is not a board that is already running"))),
        }?;
        if let Some(switch) = self.power.clone() {
            board.set_power_switch(Box::new(move || switch.cycle()));
        }
        Ok(board)
    }

    /// Cycles the power of a board that this run has closed, unless someone else may be using it.
    pub(crate) fn cycle_power_if_free(
        &self,
        switch: &PowerSwitch,
        announce: impl FnOnce(),
    ) -> Result<(), Fault> {
        let _lease = match &self.target {
            TargetSpec::Serial(name) => Serial::check_free(&self.port(name)).map(|()| None),
            TargetSpec::Tcp(address) => Tcp::check_free(address).map(|()| None),
            TargetSpec::Labgrid(place) => Lease::acquire(place).map(Some),
            TargetSpec::Probe(selector) => probe::check_free(selector.as_deref()).map(|()| None),
            _ => Ok(None),
        }
        .map_err(|fault| Fault::Rig(format!("its power is left on, since {fault}")))?;
        announce();
        switch.cycle()
    }

    /// The port of a [`TargetSpec::Serial`] with this name.
    pub(crate) fn port(&self, name: &str) -> Port {
        self.port.clone().unwrap_or_else(|| Port::from(name))
    }

    /// `setup`, with what is this board's own.
    pub(crate) fn own(&self, setup: &Setup) -> Result<Setup, Fault> {
        let mut setup = setup.clone();
        (setup.elf, setup.chip) = (self.elf.clone().or(setup.elf), self.chip.clone().or(setup.chip));
        let for_probes = [("a chip", setup.chip.is_some()), ("an analyser", self.analyser.is_some())];
        if let Some((what, _)) = for_probes.iter().find(|(_, is_given)| *is_given)
            && !matches!(self.target, TargetSpec::Probe(_))
        {
            return Err(Fault::Input(format!("only a probe takes {what}, and {} is not one", self.target)));
        }
        Ok(setup)
    }
}

fn open_emulator(device: &Device, setup: &Setup) -> Result<Emulator, Fault> {
    Project::current().check_has_firmware()?;
    let for_boards =
        [("--elf", setup.elf.is_some()), ("--live", setup.live), ("--panel", setup.panel.is_some())];
    if let Some((flag, _)) = for_boards.iter().find(|(_, is_given)| *is_given) {
        return Err(Fault::Input(format!(
            "{flag} is for a board, and the emu target runs the firmware on this computer; add a --target, such as renode"
        )));
    }
    let mut options = Options::default();
    options.record_trace = setup.record_trace;
    options.hang_timeout.take_if(|_| setup.no_hang_timers);
    // Each boot asks for more, if its watcher wants it.
    options.detail = mino_panel::Detail::Totals;
    Ok(Emulator::with_options(&device.with_fresh_ram()?, options))
}
