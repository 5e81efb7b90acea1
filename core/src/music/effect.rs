//! The sound effects, and which events call for them.

use super::note::Pitch::*;
use super::note::{Note, Sounding, find};
use crate::{Events, Outcome, Spin};

const STEP_MS: u32 = 25;

/// A short sound. They are listed from the least important to the most, and none interrupts a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Effect {
    /// A menu's cursor moves.
    Cursor,
    /// A piece turns.
    Turn,
    /// A piece goes into hold.
    Hold,
    /// A piece locks.
    Lock,
    /// A menu's entry is chosen.
    Confirm,
    /// Garbage rises.
    Garbage,
    /// One to three lines clear.
    Clear,
    /// Four lines, a T-spin or a perfect clear.
    BigClear,
    /// The level rises.
    LevelUp,
    /// The game is lost.
    GameOver,
    /// The game is won, or a record is set.
    Victory,
}

impl Effect {
    /// The most important effect that `events` call for. Shifts are silent, or they would drown the tune.
    pub fn for_events(events: &Events) -> Option<Self> {
        Some(match *events {
            Events { ended: Some(Outcome::GoalReached), .. } => Self::Victory,
            Events { ended: Some(_), .. } => Self::GameOver,
            Events { level_up: true, .. } => Self::LevelUp,
            Events { clear: Some(clear), .. } => match (clear.lines, clear.spin, clear.perfect) {
                (..4, Spin::None, false) => Self::Clear,
                _ => Self::BigClear,
            },
            Events { garbage_rose: true, .. } => Self::Garbage,
            Events { locked: true, .. } => Self::Lock,
            Events { held: true, .. } => Self::Hold,
            Events { turned: true, .. } => Self::Turn,
            _ => return None,
        })
    }

    pub(super) fn at(self, ms: u32) -> Option<Sounding> {
        let notes: &[Note] = match self {
            Self::Cursor => &[(A5, 1)],
            Self::Turn => &[(E6, 1)],
            Self::Hold => &[(A5, 1), (D6, 1)],
            Self::Lock => &[(A3, 2)],
            Self::Confirm => &[(A5, 2), (D6, 3)],
            Self::Garbage => &[(D3, 2), (A3, 1), (D3, 3)],
            Self::Clear => &[(A5, 2), (D6, 2), (F6, 3)],
            Self::BigClear => &[(D5, 2), (A5, 2), (D6, 2), (F6, 2), (A6, 6)],
            Self::LevelUp => &[(F5, 3), (A5, 3), (C6, 3), (F6, 3), (C6, 3), (F6, 6)],
            Self::GameOver => &[(A5, 6), (F5, 6), (D5, 6), (CSharp5, 8), (A4, 8), (D4, 20)],
            Self::Victory => &[(C5, 5), (F5, 5), (A5, 5), (C6, 9), (Rest, 1), (A5, 5), (C6, 5), (F6, 20)],
        };
        find(notes, STEP_MS, ms)
    }
}
