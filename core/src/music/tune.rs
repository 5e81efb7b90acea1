//! The tune, written for this project: sixteen bars in D minor.

use super::note::Pitch::*;
use super::note::{Note, Sounding, find};

/// A quaver, at 150 crotchets a minute.
const STEP_MS: u32 = 200;
pub(super) const LENGTH_MS: u32 = 16 * 8 * STEP_MS;

/// A line to the bar. No note follows another of its pitch, since a buzzer would join the two.
#[rustfmt::skip]
static NOTES: &[Note] = &[
    (D5, 2), (A4, 1), (D5, 1), (F5, 1), (E5, 1), (D5, 1), (Rest, 1),
    (A5, 3), (G5, 1), (F5, 1), (G5, 1), (E5, 1), (Rest, 1),
    (D5, 2), (BFlat4, 1), (D5, 1), (G5, 1), (F5, 1), (D5, 1), (Rest, 1),
    (E5, 3), (CSharp5, 1), (A4, 2), (Rest, 2),
    (D5, 2), (A4, 1), (D5, 1), (F5, 1), (G5, 1), (A5, 1), (Rest, 1),
    (C6, 3), (BFlat5, 1), (A5, 1), (F5, 1), (C5, 1), (Rest, 1),
    (BFlat5, 1), (A5, 1), (G5, 1), (D5, 1), (E5, 1), (G5, 1), (CSharp5, 1), (E5, 1),
    (D5, 4), (D4, 1), (Rest, 3),

    (BFlat4, 1), (D5, 1), (F5, 1), (BFlat5, 3), (A5, 1), (G5, 1),
    (A4, 1), (C5, 1), (F5, 1), (A5, 3), (G5, 1), (F5, 1),
    (G4, 1), (BFlat4, 1), (D5, 1), (G5, 3), (F5, 1), (E5, 1),
    (F5, 2), (A5, 2), (D5, 2), (Rest, 2),
    (BFlat4, 1), (D5, 1), (F5, 1), (BFlat5, 3), (C6, 1), (D6, 1),
    (C6, 2), (A5, 1), (F5, 1), (G5, 2), (E5, 1), (C5, 1),
    (F5, 1), (D5, 1), (BFlat4, 1), (G4, 1), (F4, 1), (G4, 1), (BFlat4, 1), (D5, 1),
    (CSharp5, 2), (E5, 2), (A4, 2), (Rest, 2),
];

pub(super) fn at(ms: u32) -> Option<Sounding> {
    find(NOTES, STEP_MS, ms)
}
