//! What a run leaves behind.

use mino_panel::{Finding, Frame, Repeats};
use serde::{Deserialize, Serialize};

use crate::{Caller, Values};

/// Something that happened on the board.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    /// Firmware time since the first boot. It runs on across a power cycle.
    pub at_ms: u64,
    /// What happened.
    pub kind: EventKind,
}

/// The kinds of [`Event`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// The firmware came to rest after sending something to the display.
    Frame(Frame),
    /// The firmware is starting again.
    Boot,
    /// The firmware logged a line.
    Log(String),
    /// The value of this name is a pin's level, and so always one of these words.
    Levels(String, Vec<String>),
    /// The buzzer changed to this pitch in hertz, or fell silent.
    Tone(Option<u32>),
    /// All the values, of which some have changed. They are read about every 10 ms, and whenever time stops.
    Values(Values),
    /// A wire check tripped.
    Finding(Finding),
    /// A wire check tripped more often than its findings show.
    Repeats(Repeats),
    /// Advice on the hardware's description, where the firmware has done nothing wrong.
    Hint(String),
    /// A part, or the finger on the glass, was given this step.
    Step(String, Values),
    /// The firmware came to one of [`Options::backtrace_at`](crate::Options::backtrace_at).
    Caller(Caller),
}
