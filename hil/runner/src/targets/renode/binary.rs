//! The `renode` target for a board in `mino.toml`: any STM32 binary, with no link.

use std::path::Path;
use std::sync::Arc;

use mino_board::BoardFile;
use mino_panel::{Blank, Check, Picture, Trace};
use mino_sim::{
    Boot, Build, Description, Emulator, Event, Fault, Input, Options, Outcome, PixelsFrom, Strides, Target,
    Values,
};
use mino_stm32::{Binary, Running, Survey};

use super::process::{Process, explainer};
use crate::setup::Setup;

const BLIND_SPOTS: [&str; 2] = ["the processor's exact cycles", "the real wiring and glass"];

fn refuse(error: impl ToString) -> Fault {
    Fault::Input(error.to_string())
}

/// The text of a `mino.toml`, and how the firmware crashed if it did.
pub(crate) fn survey(file: &Path, chip: Option<&str>) -> Result<(String, Option<String>), Fault> {
    let survey = Survey::open(file, chip).map_err(refuse)?;
    let (process, stream) = Process::start(&survey.files())?;
    survey.run(stream, explainer(&process)).map_err(Fault::Rig)
}

/// A binary on a Renode, which ends with the last clone.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub(crate) running: Running,
    _process: Arc<Process>,
}

impl Loaded {
    pub(crate) fn new(file: Option<&Path>) -> Result<Self, Fault> {
        let file = file
            .ok_or_else(|| refuse("Renode needs the firmware: give --elf, with an ELF, HEX or BIN file"))?;
        let board = BoardFile::read(mino_board::FILE.as_ref()).map_err(refuse)?;
        let binary = Binary::open(file, &board).map_err(refuse)?;
        let (process, stream) = Process::start(&binary.files())?;
        Ok(Self { running: binary.on(stream, explainer(&process)), _process: process })
    }

    /// Keeps a failure of Renode's from being taken for the firmware's.
    pub(crate) fn judged<T>(&self, outcome: Result<T, Fault>) -> Result<T, Fault> {
        outcome.map_err(|fault| self.running.failure().map_or(fault, Fault::Rig))
    }

    fn target(&self, record_trace: bool) -> Box<dyn Target> {
        let mut options = Options::default();
        // A binary's time always passes, and a Renode that does not answer has a limit of its own.
        (options.record_trace, options.hang_timeout) = (record_trace, None);
        Box::new(Simulated {
            emulator: Emulator::with_options(&self.running.device(), options),
            binary: self.clone(),
        })
    }
}

pub(crate) fn open(setup: &Setup) -> Result<Box<dyn Target>, Fault> {
    if setup.live || setup.panel.is_some() {
        return Err(refuse(
            "--live and --panel are for a board with a link; a binary's display is in mino.toml",
        ));
    }
    Ok(Loaded::new(setup.elf.as_deref())?.target(setup.record_trace))
}

struct Simulated {
    emulator: Emulator,
    binary: Loaded,
}

impl Target for Simulated {
    fn describe(&self) -> Description {
        let mut description = self.emulator.describe();
        (description.name, description.pixels_from) = ("renode".into(), PixelsFrom::Wire);
        description.build = Build::Verified(self.binary.running.build());
        description.blind_spots = BLIND_SPOTS.map(String::from).into();
        let unmodelled = self.binary.running.unmodelled();
        let used = || format!("what the firmware uses and Mino does not model ({})", unmodelled.join(", "));
        description.blind_spots.extend((!unmodelled.is_empty()).then(used));
        // Such a byte is spoilt, as on a chip, which other checks then find.
        description.unobserved_checks.push(Check::BytesInFlight);
        description
    }

    fn boot(&mut self, boot: &Boot) -> Result<(), Fault> {
        let outcome = Target::boot(&mut self.emulator, boot);
        self.binary.judged(outcome)
    }

    fn give(&mut self, input: &Input) -> Result<Outcome, Fault> {
        let outcome = self.emulator.give(input);
        self.binary.judged(outcome)
    }

    fn stride(&mut self, strides: &mut Strides) -> Result<(), Fault> {
        let outcome = self.emulator.stride(strides);
        self.binary.judged(outcome)
    }

    fn now(&self) -> u64 {
        self.emulator.now()
    }

    fn is_mid_frame(&self) -> bool {
        self.emulator.is_mid_frame()
    }

    fn deadline(&self) -> Option<u64> {
        self.emulator.deadline()
    }

    fn values(&mut self) -> Result<Values, Fault> {
        Target::values(&mut self.emulator)
    }

    fn picture(&mut self) -> Result<Picture, Fault> {
        Target::picture(&mut self.emulator)
    }

    fn blank(&self) -> Option<Blank> {
        Target::blank(&self.emulator)
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.emulator.take_events()
    }

    /// It shares this one's Renode, which the next boot takes back.
    fn spare(&self) -> Option<Box<dyn Target>> {
        Some(self.binary.target(false))
    }

    fn take_trace(&mut self) -> Option<Trace> {
        Target::take_trace(&mut self.emulator)
    }
}
