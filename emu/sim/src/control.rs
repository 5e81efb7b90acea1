//! The one description of an input that is not a button.
//!
//! Every such input is given as a step, `NAME: { KEY: VALUE }`. A [`Control`] says which steps there are and what
//! they take. Scenarios are checked against it, the window draws it, and random play draws from it.

use std::ops::RangeInclusive;

use crate::part::Slot;
use crate::parts::parse_date;
use crate::touch::{self, Gesture};
use crate::{Hardware, StepError, Value, Values};

/// The most text in one step.
const LONGEST_TEXT_BYTES: usize = 64 << 10;
/// The end of the year 9999.
const LAST_SECOND: i64 = 253_402_300_799;

/// One thing that a scenario, the window or random play can do to a part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Control {
    /// The step's name, such as `set`.
    pub step: String,
    /// `PART` or `PART.FIELD`. A part gives the field alone, or nothing.
    pub key: String,
    /// What values there are.
    pub takes: Takes,
}

/// The values of a [`Control`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Takes {
    /// A reading that stays where it is put: a slider in the window.
    Level {
        /// The lowest and the highest.
        range: RangeInclusive<i64>,
        /// Where it starts.
        initial: i64,
    },
    /// Up to this many detents either way: a knob in the window.
    Detents(u32),
    /// A number of bytes, from zero.
    ByteCount,
    /// Any text.
    Text,
    /// Bytes in hexadecimal, such as `90 3c 7f`.
    Hex,
    /// A date and time in UTC, or seconds since 1970.
    Date,
    /// Points on a picture of this width and height, in place of keys that name a part.
    Points(u32, u32),
    /// The part has not said, so it alone judges its fields and values.
    Unstated,
}

impl Control {
    /// A control for [`Part::controls`](crate::Part::controls). `field` is empty if the step takes none.
    pub fn new(step: &str, field: &str, takes: Takes) -> Self {
        Self { step: step.to_owned(), key: field.to_owned(), takes }
    }

    /// The step's entries that give it this value.
    pub fn entries(&self, value: impl Into<Value>) -> Values {
        Values::from([(self.key.clone(), value.into())])
    }

    /// Entries that follow from `seed`, and lean to the ends of a range. `None` if it does not suit random play.
    pub fn random(&self, seed: u64) -> Option<Values> {
        let mut random = fastrand::Rng::with_seed(seed);
        let value: Value = match &self.takes {
            Takes::Level { range, .. } if range.is_empty() => return None,
            Takes::Level { range, .. } => match random.u8(..8) {
                0 => *range.start(),
                1 => *range.end(),
                _ => random.i64(range.clone()),
            }
            .into(),
            Takes::Detents(most) => random.i64(-i64::from(*most.min(&8))..=i64::from(*most.min(&8))).into(),
            // Most saves are short, but an erase counts a whole sector.
            Takes::ByteCount => (random.u32(..8_192) >> random.u32(..12)).into(),
            Takes::Text => {
                let line: String = (0..random.u8(..40)).map(|_| random.char(' '..='~')).collect();
                format!("{line}\r\n").into()
            }
            Takes::Hex => {
                let bytes: Vec<_> = (0..random.u8(1..8)).map(|_| format!("{:02x}", random.u8(..))).collect();
                bytes.join(" ").into()
            }
            Takes::Date => random.u32(..).into(),
            Takes::Points(width, height) => {
                return Gesture::random(&self.step, (*width, *height), &mut random);
            }
            Takes::Unstated => return None,
        };
        Some(self.entries(value))
    }

    fn part(&self) -> &str {
        split_key(&self.key).0
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        match &self.takes {
            Takes::Level { range, .. } => within(value.number()?, range),
            Takes::Detents(most) => match value.number()? {
                detents if detents.unsigned_abs() <= u64::from(*most) => Ok(()),
                detents => Err(format!("one step turns at most {most} detents, not {detents}")),
            },
            Takes::ByteCount => within(value.number()?, &(0..=u32::MAX.into())),
            Takes::Text | Takes::Hex if value.to_string().len() > LONGEST_TEXT_BYTES => {
                Err(format!("one step takes at most {} KiB", LONGEST_TEXT_BYTES >> 10))
            }
            Takes::Hex => parse_hex(value).map(drop),
            Takes::Date => within(parse_date(value)?, &(0..=LAST_SECOND)),
            Takes::Text | Takes::Points(..) | Takes::Unstated => Ok(()),
        }
    }
}

fn within(number: i64, range: &RangeInclusive<i64>) -> Result<(), String> {
    if range.contains(&number) {
        return Ok(());
    }
    Err(format!("{number} does not fit: the field holds {} to {}", range.start(), range.end()))
}

pub(crate) fn parse_hex(value: &Value) -> Result<Vec<u8>, String> {
    let refusal = || "expected pairs of hexadecimal digits in quotes, such as \"90 3c 7f\"".to_owned();
    let Value::Text(text) = value else { return Err(refusal()) };
    let digits = text.chars().filter(|c| !c.is_whitespace() && *c != ',').map(|c| c.to_digit(16));
    match digits.collect::<Option<Vec<_>>>().ok_or_else(refusal)?.as_chunks() {
        (pairs, []) => Ok(pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect()),
        _ => Err(refusal()),
    }
}

/// A key's part and field.
pub(crate) fn split_key(key: &str) -> (&str, Option<&str>) {
    key.split_once('.').map_or((key, None), |(part, field)| (part, Some(field)))
}

/// Every [`Control`] of a device.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Controls(Vec<Control>);

impl Controls {
    pub(crate) fn of(hardware: &Hardware, parts: &mut [Slot]) -> Self {
        let mut all = Vec::new();
        for slot in parts.iter() {
            let stated = slot.part().controls();
            let unstated =
                slot.part().steps().iter().filter(|&&step| stated.iter().all(|one| one.step != step));
            all.extend(unstated.map(|step| Control::new(step, &slot.name, Takes::Unstated)));
            all.extend(stated.into_iter().map(|control| {
                let dot = if control.key.is_empty() { "" } else { "." };
                Control { key: format!("{}{dot}{}", slot.name, control.key), ..control }
            }));
        }
        if parts.iter_mut().any(Slot::senses_touch) {
            let (width, height) = hardware.profile.size();
            for step in touch::STEPS {
                if all.iter().all(|control| control.step != step) {
                    all.push(Control::new(step, "", Takes::Points(width, height)));
                }
            }
        }
        Self(all)
    }

    /// Each of them, in the order of the parts.
    pub fn iter(&self) -> impl Iterator<Item = &Control> {
        self.0.iter()
    }

    /// Judges a step without carrying it out. With no controls at all, nothing is known, and every step passes.
    ///
    /// # Errors
    ///
    /// If it names a part or a field that is not there, or gives a value that is not taken.
    pub fn check(&self, step: &str, entries: &Values) -> Result<(), StepError> {
        if self.0.is_empty() || self.gesture(step, entries).transpose()?.is_some() {
            return Ok(());
        }
        entries.iter().try_for_each(|(key, value)| self.check_entry(step, key, value))
    }

    /// Whether this step moves a finger on the glass, and is not a part's own of the same name.
    pub fn takes_points(&self, step: &str) -> bool {
        self.iter().any(|control| control.step == step && matches!(control.takes, Takes::Points(..)))
    }

    /// What the step does to the glass, if it is such a step.
    pub(crate) fn gesture(&self, step: &str, entries: &Values) -> Option<Result<Gesture, StepError>> {
        let Takes::Points(width, height) = self.iter().find(|control| control.step == step)?.takes else {
            return None;
        };
        let gesture = Gesture::parse(step, entries, (width, height));
        Some(gesture.map_err(|reason| StepError::Refused { key: step.to_owned(), reason }))
    }

    fn check_entry(&self, step: &str, key: &str, value: &Value) -> Result<(), StepError> {
        let part = split_key(key).0;
        let of_step = || self.iter().filter(|control| control.step == step);
        let of_part = || of_step().filter(|control| control.part() == part);
        let verdict = match of_part().find(|control| control.key == key || control.takes == Takes::Unstated) {
            Some(control) => control.check(value),
            None if of_part().next().is_none() => {
                let mut known: Vec<_> = of_step().map(|control| control.part().to_owned()).collect();
                known.dedup();
                return Err(StepError::UnknownPart { step: step.to_owned(), part: part.to_owned(), known });
            }
            None => match of_part().filter_map(|control| split_key(&control.key).1).collect::<Vec<_>>() {
                fields if fields.is_empty() => Err("the part has no fields; give its name alone".to_owned()),
                fields => Err(format!("after the part's name and a dot comes one of: {}", fields.join(", "))),
            },
        };
        verdict.map_err(|reason| StepError::Refused { key: key.to_owned(), reason })
    }
}
