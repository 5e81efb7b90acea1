//! A running device, wherever it runs.

use mino_panel::{Blank, Picture, Trace};
use serde::{Deserialize, Serialize};

use crate::{ButtonState, Crash, Device, Event, Memories, StepError, Values};

/// A booted [`Device`], in this process or in its own, as [`Device::power_on`] gives it.
///
/// Each method is that of [`Emulator`](crate::Emulator) or of its [`Board`](crate::Board), and times are firmware time
/// in milliseconds. It will gain methods, so it is not for other crates to implement.
///
/// # Errors
///
/// What runs the firmware fails if that crashes, or has crashed. What only looks fails if a crash left nothing to
/// look at.
#[expect(clippy::missing_errors_doc, reason = "said once, above")]
pub trait Machine: Send {
    /// What is being emulated.
    fn device(&self) -> &Device;

    /// What stopped the firmware, if anything has.
    fn crash(&self) -> Option<&Crash>;

    /// The time since the first boot.
    fn now(&self) -> u64;

    /// When the firmware will next run if no button moves.
    fn deadline(&self) -> Option<u64>;

    /// Why the glass shows nothing, if it does not.
    fn blank(&self) -> Option<Blank>;

    /// The glass as of the last settled frame.
    fn picture(&mut self) -> Result<Picture, Crash>;

    /// The values that the firmware has published.
    fn values(&mut self) -> Result<Values, Crash>;

    /// What [`Part::save`](crate::Part::save) gives for the part of this name.
    fn save_part(&mut self, name: &str) -> Result<Option<Vec<u8>>, Crash>;

    /// The parts' memories that may have changed since the last call.
    fn changed_memories(&mut self) -> Result<Memories, Crash>;

    /// The events since the last call.
    fn take_events(&mut self) -> Vec<Event>;

    /// The display's traffic since the last call, if [`Options`](crate::Options) asked for it.
    fn take_trace(&mut self) -> Result<Trace, Crash>;

    /// Moves a button now.
    fn set_button(&mut self, name: &str, state: ButtonState) -> Result<(), Crash>;

    /// Puts a button down now and up at `release_ms`, then runs until `until_ms`.
    fn press(&mut self, name: &str, release_ms: u64, until_ms: u64) -> Result<(), Crash>;

    /// Says which calls come next, with nothing looked at between them but the events and the time. The firmware may
    /// be run ahead, but never past a finding.
    fn foresee(&mut self, _moves: &[Move]) {}

    /// Runs every deadline up to and including `ms`.
    fn run_until(&mut self, ms: u64) -> Result<(), Crash>;

    /// Cuts the power and boots again.
    fn power_cycle(&mut self) -> Result<(), Crash>;

    /// Starts a part's own scenario step, and returns how long it takes.
    fn step(&mut self, name: &str, entries: &Values) -> Result<u64, StepError>;

    /// Makes a finding of a drawing that the glass does not show yet, as on e-paper that was not refreshed.
    fn expect_shown(&mut self) -> Result<(), Crash>;

    /// Says that the run is over, and makes findings of all that was left undone.
    fn finish(&mut self) -> Result<(), Crash>;
}

/// A call to a [`Machine`] that can be [foreseen](Machine::foresee).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Move {
    /// [`Machine::press`].
    Press {
        /// Which goes down at once.
        button: String,
        /// When it comes up.
        release_ms: u64,
        /// When the call ends.
        until_ms: u64,
    },
    /// [`Machine::run_until`].
    RunUntil(u64),
}

/// Goes on with a press that a power cut has interrupted.
pub(crate) fn resume_press(
    machine: &mut dyn Machine,
    name: &str,
    release_ms: u64,
    until_ms: u64,
) -> Result<(), Crash> {
    machine.run_until(release_ms)?;
    machine.set_button(name, ButtonState::Released)?;
    machine.run_until(until_ms)
}
