//! What a scenario runs on.

use std::fmt;
use std::time::Duration;

use mino_panel::{Blank, Check, Detail, Picture, Trace};
use mino_sim::{ButtonState, Controls, Crash, Event, Move, Values};

use crate::units::{Millis, whole_ms};
use crate::{Emulated, Fault};

/// A firmware whose clock and buttons belong to the caller: the emulator, or a board behind a link.
///
/// Every time here is on the scenario's clock: milliseconds since [`boot`](Self::boot), which go on through a
/// power cycle although the firmware's own clock restarts. One target runs many scenarios, one after another.
/// It gives the board back when it is dropped.
///
/// # Errors
/// Each method that can fail says by its [`Fault`] whose doing that is: the firmware's, the rig's or the caller's.
#[allow(clippy::missing_errors_doc, reason = "they are the same for all, and given above")]
pub trait Target {
    /// What this target is, and what it cannot see.
    fn describe(&self) -> Description;

    /// Starts cold, with blank storage and no button held, and settles the first frame at time 0.
    /// Must also work after a [`Fault::Crash`].
    fn boot(&mut self, seed: u64) -> Result<(), Fault>;

    /// Gives the parts' steps that the next boot carries out before the firmware starts.
    fn before_boot(&mut self, steps: &[(String, Values)]) -> Result<(), Fault> {
        if steps.is_empty() {
            Ok(())
        } else {
            Err(Fault::Input("this target cannot set parts up before it boots".into()))
        }
    }

    /// Says how much each frame is to tell, from the next boot on. A target that decodes the display's traffic
    /// passes this to its [`Panel`](mino_panel::Panel).
    fn set_detail(&mut self, _detail: Detail) {}

    /// Another emulator like this one, on which a failure can be run again to find its line. A board has none.
    fn emulator(&self) -> Option<Emulated> {
        None
    }

    /// What the last [`Fault::Crash`] was, as data, if the target knows and has not been booted since.
    fn crash(&self) -> Option<&Crash> {
        None
    }

    /// Sets the pin of a button named in the [`Description`], polls the firmware and settles a frame.
    fn set_button(&mut self, name: &str, state: ButtonState) -> Result<(), Fault>;

    /// Runs every deadline up to and including `ms`, settling a frame after each.
    fn run_until(&mut self, ms: u64) -> Result<(), Fault>;

    /// Puts a button down now and up at `release_ms`, then runs until `until_ms`. A target may do this in
    /// one round trip.
    fn press(&mut self, name: &str, release_ms: u64, until_ms: u64) -> Result<(), Fault> {
        self.set_button(name, ButtonState::Pressed)?;
        self.run_until(release_ms)?;
        self.set_button(name, ButtonState::Released)?;
        self.run_until(until_ms)
    }

    /// Says which calls come next, with nothing looked at between them but the events and the deadline. The firmware
    /// may be run ahead, but never past a finding.
    fn foresee(&mut self, _moves: &[Move]) {}

    /// When the firmware next wants to run, as it last said. `None` while it only waits for a button.
    fn deadline(&self) -> Option<u64>;

    /// The named values that the firmware publishes.
    fn values(&mut self) -> Result<Values, Fault>;

    /// The glass at the last settled frame.
    fn picture(&mut self) -> Result<Picture, Fault>;

    /// Why the glass shows nothing, if it does not.
    fn blank(&self) -> Option<Blank>;

    /// Restarts the firmware. Storage, the seed and held buttons stay.
    fn power_cycle(&mut self) -> Result<Restart, Fault>;

    /// What has happened since the last call, oldest first. Also called after a fault, for the last log lines.
    fn take_events(&mut self) -> Vec<Event>;

    /// Starts a step that a part adds, such as `set:` or `turn:`, and returns the ms that it takes.
    fn part_step(&mut self, name: &str, _arguments: &Values) -> Result<u64, Fault> {
        Err(Fault::Input(format!("this target has no part that takes the step `{name}`")))
    }

    /// Makes a finding of a drawing that the glass does not show yet, as on e-paper that was not refreshed.
    fn expect_shown(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// Says that the last step is done, and makes findings of what the firmware left undone.
    fn finish(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// The display traffic since boot, if the target was opened to record it.
    fn take_trace(&mut self) -> Option<Trace> {
        None
    }

    /// What was measured since boot, if the target runs on the board's own clock.
    fn take_timing(&mut self) -> Option<Timing> {
        None
    }
}

/// The target that the environment variable `MINO_TARGET` names for tests, unless that is the emulator.
pub fn named_board() -> Option<String> {
    let name = std::env::var_os("MINO_TARGET")?.to_string_lossy().trim().to_owned();
    (!name.is_empty() && !name.eq_ignore_ascii_case("emu")).then_some(name)
}

/// What a report says about a [`Target`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The target as `--target` spells it.
    pub name: String,
    /// Where pictures come from.
    pub pixels_from: PixelsFrom,
    /// Which firmware runs.
    pub build: Build,
    /// The names of the buttons.
    pub buttons: Vec<String>,
    /// The steps that parts add, such as `set` and `turn`.
    pub part_steps: Vec<String>,
    /// What those steps take, if that is known.
    pub controls: Controls,
    /// What goes unseen here, each as a short phrase such as "the wiring".
    pub blind_spots: Vec<String>,
    /// The wire checks that cannot fire here.
    pub unobserved_checks: Vec<Check>,
    /// Set if the firmware keeps its own clock, so that no two runs are quite alike. Each check then waits for its
    /// condition for at least this long, and [`Target::deadline`] should always be a few milliseconds ahead.
    pub free_running: Option<Duration>,
}

impl Description {
    /// What a pass here says nothing about, as a line for a report.
    pub fn caveat(&self) -> Option<String> {
        let checks: Vec<_> = self.unobserved_checks.iter().map(|check| check.name()).collect();
        let mut unseen = self.blind_spots.clone();
        unseen.extend((!checks.is_empty()).then(|| format!("the wire checks {}", checks.join(", "))));
        (!unseen.is_empty()).then(|| format!("cannot observe: {}", unseen.join("; ")))
    }

    /// Describes a target that has no parts' steps and sees everything; set the other fields where it differs.
    pub fn new(name: impl Into<String>, pixels_from: PixelsFrom, build: Build, buttons: Vec<String>) -> Self {
        Self {
            name: name.into(),
            pixels_from,
            build,
            buttons,
            part_steps: Vec::new(),
            controls: Controls::default(),
            blind_spots: Vec::new(),
            unobserved_checks: Vec::new(),
            free_running: None,
        }
    }
}

impl fmt::Display for Description {
    /// The name, the build, where the pixels come from, and whether it is not in lockstep.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}, pixels from the {}", self.name, self.build, self.pixels_from)?;
        self.free_running.map_or(Ok(()), |limit| {
            write!(f, "; not in lockstep, so each check waits for up to {}", Millis(whole_ms(limit)))
        })
    }
}

/// Where a target's pictures come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelsFrom {
    /// The emulator's bus and panel model.
    Model,
    /// The board's own copy of what it handed to its SPI driver.
    Tap,
    /// The bytes that left the SPI peripheral.
    Wire,
}

impl fmt::Display for PixelsFrom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Model => "model",
            Self::Tap => "tap",
            Self::Wire => "wire",
        })
    }
}

/// Which firmware a target runs.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Build {
    /// The firmware compiled into the runner.
    BuiltIn,
    /// The board's build id, found equal to that of an ELF file.
    Verified(String),
    /// The board's build id, with no ELF file to compare it with.
    Unverified(String),
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => f.write_str("the runner's built-in firmware"),
            Self::Verified(id) => write!(f, "build {id}"),
            Self::Unverified(id) => write!(f, "build {id} (unverified)"),
        }
    }
}

/// What a `power-cycle` step really did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Restart {
    /// The power was cut.
    PowerCycle,
    /// The target has no power switch, so it was only reset.
    Reset,
}

/// What a run on the board's own clock measured.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// For each press that drew something, the time until its last byte was sent.
    pub press_to_last_byte: Vec<Duration>,
    /// On a simulator, the least and the most that each of those is estimated to take on a real chip.
    pub estimated_press_to_last_byte: Vec<std::ops::RangeInclusive<Duration>>,
    /// How many deadlines the firmware was late for.
    pub missed_deadlines: u64,
    /// What these times leave out, such as wire time on a simulator.
    pub caveat: Option<String>,
}
