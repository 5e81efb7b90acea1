//! The steps of a scenario as a Rust API.

mod calls;
mod inputs;
mod time;
mod values;

use std::io::{self, Write};
use std::ops::DerefMut;
use std::path::Path;
use std::time::Duration;
use std::{env, thread};

use mino_panel::{Check, Finding, Picture};
use mino_sim::role::Role;
use mino_sim::{ButtonState, Controls, Device, Options};

pub(crate) use self::inputs::press_ends;
pub(crate) use self::time::SLICE_MS;
use crate::budget::Spent;
use crate::files::{self, Kind};
use crate::reading::Reader;
use crate::unread::Unread;
use crate::{
    Boot, Budget, Description, Emulator, Evidence, Fault, Input, Problem, Shot, Sighting, Target, Watcher,
};

/// A booted firmware, driven step by step.
///
/// Each method is the scenario step of the same name, and fails if a wire check fires while it runs.
/// When a session is dropped it prints its warnings, and [finishes](Self::finish): a finding then panics.
///
/// # Errors
///
/// A method gives a [`Problem`] if its check does not hold, and a [`Fault`] if it is asked for something that the
/// device lacks, the firmware crashes or the rig fails.
///
/// ```no_run
/// # use std::time::Duration;
/// # use mino_scenario::{Budget, Problem, Session};
/// # fn test(device: &mino_sim::Device) -> Result<(), Problem> {
/// let mut session = Session::emulate(device, 7)?;
/// session.press("start")?;
/// session.wait(Duration::from_millis(300))?;
/// session.expect("screen", "playing")?;
/// session.expect_text("SCORE")?;
/// session.budget(Budget::spi_bytes(90_000))?;
/// session.snapshot("tests/snapshots", "playing")
/// # }
/// ```
pub struct Session<'a> {
    /// Owned or borrowed.
    pub(crate) target: Box<dyn DerefMut<Target = dyn Target> + 'a>,
    pub(crate) watcher: Option<&'a mut dyn Watcher>,
    pub(crate) evidence: Evidence,
    /// Wire faults that have not been reported yet.
    pub(crate) faults: Vec<Sighting>,
    /// Those of the run that this one repeats, which need not be compared and drawn again.
    pub(crate) earlier_shots: &'a [Shot],
    pub(crate) reader: Reader,
    pub(crate) unread: Unread,
    /// How long every check waits, on a target that is not in lockstep.
    pub(crate) free_running: Option<Duration>,
    /// The last warning and fault of each check, which stand for those that a target only counts.
    latest: Vec<Finding>,
    controls: Controls,
    allowed: Vec<Check>,
    /// Each button, and where it is.
    buttons: Vec<(String, ButtonState)>,
    tone: Option<u32>,
    spent: Spent,
    /// Whether nobody else will report on it.
    is_a_test: bool,
    /// Whether the final findings are still to be made.
    is_unfinished: bool,
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // A test that is run again for a later device has been reported on already.
        if !self.is_a_test || matches!(Role::current(), Some(Role::Firmware(_))) {
            return;
        }
        let finished = if self.is_unfinished && !thread::panicking() { self.finish() } else { Ok(()) };
        for warning in &self.evidence.warnings {
            // Unlike `eprintln!`, this is shown for a test that passes too.
            let _ = writeln!(
                io::stderr(),
                "{}: warning: {warning}",
                thread::current().name().unwrap_or("a test")
            );
        }
        if let Err(problem) = finished {
            panic!("at the end of the session: {problem}");
        }
    }
}

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl<'a> Session<'a> {
    /// Boots `device` on the emulator, with fresh RAM at each boot.
    ///
    /// For that the test is started again in a new process, and runs there as far as this call. Up to here it must
    /// do the same each time.
    pub fn emulate(device: &Device, seed: u64) -> Result<Self, Problem> {
        Self::start(test_emulator(device)?, seed, &[])
    }

    /// Boots any target, given as `Box<dyn Target>` or `&mut dyn Target`. The `allowed` checks only warn.
    pub fn start(
        target: impl DerefMut<Target = dyn Target> + 'a,
        seed: u64,
        allowed: &[Check],
    ) -> Result<Self, Problem> {
        let mut session = Self::new(target, allowed);
        session.boot(&Boot::seeded(seed))?;
        session.is_a_test = true;
        Ok(session)
    }

    pub(crate) fn new(target: impl DerefMut<Target = dyn Target> + 'a, allowed: &[Check]) -> Self {
        let Description { buttons, controls, fonts, free_running, .. } = target.describe();
        let mut reader = Reader::default();
        fonts.into_iter().for_each(|font| reader.add(font));
        Self {
            controls,
            free_running,
            buttons: buttons.into_iter().map(|name| (name, ButtonState::Released)).collect(),
            target: Box::new(target),
            watcher: None,
            evidence: Evidence::default(),
            faults: Vec::new(),
            earlier_shots: &[],
            reader,
            unread: Unread::default(),
            latest: Vec::new(),
            allowed: allowed.into(),
            tone: None,
            spent: Spent::default(),
            is_a_test: false,
            is_unfinished: false,
        }
    }

    pub(crate) fn boot(&mut self, boot: &Boot) -> Result<(), Problem> {
        let booted = self.drive(|target| target.boot(boot));
        // A board may say only now that it keeps its own clock.
        self.free_running = self.target.describe().free_running;
        // Traffic is counted from the first step.
        self.evidence.forget_traffic();
        self.spent = Spent::default();
        booted
    }

    /// What has been seen so far: the time, traffic, log lines and warnings.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// Checks the display traffic against each limit that is set, and starts those counts again.
    pub fn budget(&mut self, budget: Budget) -> Result<(), Problem> {
        self.finish_frame()?;
        self.spent.judge(budget).map_err(Problem::Budget)
    }

    /// The glass, once the frame under way has ended.
    pub fn picture(&mut self) -> Result<Picture, Fault> {
        self.finish_frame().and_then(|()| self.target.picture())
    }

    /// Saves the glass as a PNG file.
    pub fn screenshot(&mut self, path: impl AsRef<Path>) -> Result<(), Problem> {
        Ok(files::write(path.as_ref(), Kind::PNG, &self.picture()?.to_png()).map_err(Fault::from)?)
    }

    /// Says that the test is over, so that what the firmware left undone is found, such as a touch that it never read.
    pub fn finish(&mut self) -> Result<(), Problem> {
        let finished = self.finish_frame().map_err(Problem::from).and_then(|()| self.send(&Input::Finish));
        self.is_unfinished = false;
        finished
    }
}

/// The emulator as a test has it: with fresh RAM, and a hang timer unless `MINO_NO_HANG_TIMERS` is set.
#[doc(hidden)]
pub fn test_emulator(device: &Device) -> Result<Box<dyn Target>, Fault> {
    let mut options = Options::default();
    options
        .hang_timeout
        .take_if(|_| env::var_os("MINO_NO_HANG_TIMERS").is_some_and(|value| !value.is_empty()));
    Ok(Box::new(Emulator::with_options(&device.with_fresh_ram()?, options)))
}

/// The target that the environment variable `MINO_TARGET` names for tests, unless that is the emulator.
pub fn named_board() -> Option<String> {
    let name = env::var_os("MINO_TARGET")?.to_string_lossy().trim().to_owned();
    (!name.is_empty() && !name.eq_ignore_ascii_case("emu")).then_some(name)
}
