//! Pitches, and finding the note that sounds at a time.

/// Equal temperament with A4 at 440 Hz; each discriminant is the pitch in whole hertz.
#[derive(Clone, Copy)]
#[repr(u16)]
pub(super) enum Pitch {
    Rest = 0,
    D3 = 147,
    A3 = 220,
    D4 = 294,
    F4 = 349,
    G4 = 392,
    A4 = 440,
    BFlat4 = 466,
    C5 = 523,
    CSharp5 = 554,
    D5 = 587,
    E5 = 659,
    F5 = 698,
    G5 = 784,
    A5 = 880,
    BFlat5 = 932,
    C6 = 1047,
    D6 = 1175,
    E6 = 1319,
    F6 = 1397,
    A6 = 1760,
}

/// A pitch, and its length in steps.
pub(super) type Note = (Pitch, u8);

pub(super) struct Sounding {
    pub(super) hz: Option<u32>,
    pub(super) left_ms: u32,
}

/// What sounds `at_ms` into `notes`; `None` past their end.
pub(super) fn find(notes: &[Note], step_ms: u32, at_ms: u32) -> Option<Sounding> {
    let mut end_ms = 0;
    notes.iter().find_map(|&(pitch, steps)| {
        end_ms += u32::from(steps) * step_ms;
        let hz = Some(pitch as u32).filter(|&hz| hz != Pitch::Rest as u32);
        (at_ms < end_ms).then(|| Sounding { hz, left_ms: end_ms - at_ms })
    })
}
