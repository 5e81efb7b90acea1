//! What a run leaves behind.

use mino_panel::{Finding, Frame};

/// Something that happened on the board.
#[derive(Clone, Debug)]
pub struct Event {
    /// Game time since the first boot. It runs on across a power cycle.
    pub at_ms: u64,
    /// What happened.
    pub kind: EventKind,
}

/// The kinds of [`Event`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum EventKind {
    /// The firmware came to rest after sending something to the display.
    Frame(Frame),
    /// The firmware logged a line.
    Log(String),
    /// The buzzer changed to this pitch in hertz, or fell silent.
    Tone(Option<u32>),
    /// A wire check tripped.
    Finding(Finding),
}
