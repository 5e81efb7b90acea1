//! The one interface to a running device, be it the emulator or a board.

use mino_panel::{Blank, Detail, Mark, Picture, Trace};
use serde::{Deserialize, Serialize};

use crate::{ButtonState, Description, Event, Fault, Strides, Timing, Values};

/// A firmware whose clock and inputs belong to the caller: the emulator, or a board behind a link.
///
/// Every time here is on the scenario's clock: milliseconds since [`boot`](Self::boot), which go on through a
/// power cycle although the firmware's own clock restarts. One target runs many scenarios, one after another.
/// It gives the board back when it is dropped.
///
/// # Errors
/// Each method that can fail says by its [`Fault`] whose doing that is: the firmware's, the rig's or the caller's.
#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given above")]
pub trait Target {
    /// What this target is, and what it cannot see.
    fn describe(&self) -> Description;

    /// Starts cold, with blank storage and no button held, and settles the first frame at time 0.
    /// Must also work after a [`Fault::Crash`].
    fn boot(&mut self, boot: &Boot) -> Result<(), Fault>;

    /// Carries out an input, and lets the firmware answer it.
    fn give(&mut self, input: &Input) -> Result<Outcome, Fault>;

    /// How far time has run.
    fn now(&self) -> u64;

    /// When the firmware next wants to run, as it last said. `None` while it only waits for an input.
    fn deadline(&self) -> Option<u64>;

    /// Whether time has stopped in the middle of the firmware's work. See [`Input::FinishFrame`].
    fn is_mid_frame(&self) -> bool;

    /// The named values that the firmware publishes.
    fn values(&mut self) -> Result<Values, Fault>;

    /// The glass at the last settled frame.
    fn picture(&mut self) -> Result<Picture, Fault>;

    /// Why the glass shows nothing, if it does not.
    fn blank(&self) -> Option<Blank>;

    /// What has happened since the last call, oldest first. Also called after a fault, for the last log lines.
    fn take_events(&mut self) -> Vec<Event>;

    /// Says which inputs come next, with nothing looked at between them but the events and the deadline. The firmware
    /// may be run ahead, but never past a finding.
    fn foresee(&mut self, _inputs: &[Input]) {}

    /// Takes the next stride, and perhaps further ones for as long as nothing that they await has happened.
    fn stride(&mut self, strides: &mut Strides) -> Result<(), Fault> {
        self.give(&Input::RunUntil(strides.next(self.deadline()))).map(drop)
    }

    /// Another target like this one, on which a failure can be run again to find its line. A board has none.
    fn spare(&self) -> Option<Box<dyn Target>> {
        None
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

/// What one run asks of its cold boot.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Boot {
    /// Decides the firmware's randomness, the noise in display memory and button bounce.
    pub seed: u64,
    /// Parts' steps to carry out before the firmware starts.
    pub before_boot: Vec<(String, Values)>,
    /// How much to tell of each frame.
    pub detail: Detail,
    /// Whether to tell of the [values](crate::EventKind::Values) as they change.
    pub tells_values: bool,
    /// Places in an earlier run of the same inputs and seed. Each gives a [`Caller`](crate::Caller) event.
    pub backtrace_at: Vec<Mark>,
}

impl Boot {
    /// With nothing else asked for.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }
}

/// Something done to a device from outside.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// Time passes up to and including this millisecond. A time in the past moves no clock.
    RunUntil(u64),
    /// Time passes until the frame that is under way has ended, so that the picture and the values are up to date.
    FinishFrame,
    /// The named button goes down or up.
    Button(String, ButtonState),
    /// The inputs that it [unfolds](Self::unfolded) to, which a target may carry out in one round trip.
    Press {
        /// Which goes down at once.
        button: String,
        /// When it comes up.
        release_ms: u64,
        /// How far time then runs.
        until_ms: u64,
    },
    /// A step of a part or of the finger starts, such as `set` or `turn`. Each key is `PART` or `PART.FIELD`.
    Step(String, Values),
    /// The firmware restarts. Storage, the seed and held buttons stay.
    PowerCycle,
    /// A drawing that the glass does not show yet becomes a finding, as on e-paper that was not refreshed.
    ExpectShown,
    /// The run is over, and whatever the firmware left undone becomes a finding.
    Finish,
}

impl Input {
    /// The same, with no [`Press`](Self::Press) in it.
    pub fn unfolded(&self) -> Vec<Self> {
        let Self::Press { button, release_ms, until_ms } = self else { return vec![self.clone()] };
        let moved = |state| Self::Button(button.clone(), state);
        let (down, up) = (moved(ButtonState::Pressed), moved(ButtonState::Released));
        vec![down, Self::RunUntil(*release_ms), up, Self::RunUntil(*until_ms)]
    }

    /// The time that it runs to, or 0 if it lets none pass.
    pub fn end_ms(&self) -> u64 {
        match *self {
            Self::RunUntil(ms) => ms,
            Self::Press { release_ms, until_ms, .. } => release_ms.max(until_ms),
            _ => 0,
        }
    }
}

/// What an [`Input`] came to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outcome {
    /// How long a step goes on for. The caller lets that time pass.
    pub takes_ms: u64,
    /// What a power cycle really did.
    pub restart: Option<Restart>,
}

/// What a `power-cycle` step really did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Restart {
    /// The power was cut.
    PowerCycle,
    /// The target has no power switch, so it was only reset.
    Reset,
}

impl From<Restart> for Outcome {
    fn from(restart: Restart) -> Self {
        Self { takes_ms: 0, restart: Some(restart) }
    }
}
