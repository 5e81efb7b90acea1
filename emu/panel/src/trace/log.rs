//! The command log.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Nanos;
use crate::text::{Text, intern};

/// What the values after a command are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Unit {
    /// Of so many bytes.
    Parameter(usize),
    /// Of so many bytes.
    Pixel(usize),
    /// A byte that holds eight pixels, and follows no command of its own.
    Column,
}

impl Unit {
    fn bytes(self) -> usize {
        match self {
            Self::Parameter(bytes) | Self::Pixel(bytes) => bytes,
            Self::Column => 1,
        }
    }

    /// How many runs of equal values a line shows.
    fn most_runs(self) -> usize {
        if matches!(self, Self::Parameter(_)) { 16 } else { 4 }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Log(Vec<Entry>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    at: Nanos,
    code: Option<u8>,
    #[serde(deserialize_with = "intern")]
    name: Text,
    values: Option<Values>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Values {
    unit: Unit,
    count: u64,
    /// The first values, each with how often it came in a row.
    runs: Vec<(u32, u64)>,
    /// Whether there were more than `runs` holds.
    cut: bool,
}

impl Log {
    pub(crate) fn command(&mut self, at: Nanos, code: u8, name: &'static str) {
        self.0.push(Entry { at, code: Some(code), name, values: None });
    }

    pub(crate) fn note(&mut self, at: Nanos, name: &'static str) {
        self.0.push(Entry { at, code: None, name, values: None });
    }

    /// Adds whole values to the last line, or to a new one if they do not belong there.
    pub(crate) fn values(&mut self, at: Nanos, unit: Unit, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        let belongs = |entry: &Entry| match &entry.values {
            Some(values) => values.unit == unit,
            None => entry.code.is_some() && unit != Unit::Column,
        };
        if !self.0.last().is_some_and(belongs) {
            self.note(at, "data");
        }
        if let Some(entry) = self.0.last_mut() {
            entry.values.get_or_insert(Values { unit, count: 0, runs: Vec::new(), cut: false }).extend(bytes);
        }
    }
}

impl Values {
    fn extend(&mut self, bytes: &[u8]) {
        let values = bytes.chunks_exact(self.unit.bytes());
        self.count += values.len() as u64;
        for value in values.map(|bytes| bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte))) {
            let full = self.runs.len() == self.unit.most_runs();
            match self.runs.last_mut() {
                _ if self.cut => return,
                Some((last, times)) if *last == value => *times += 1,
                _ if full => self.cut = true,
                _ => self.runs.push((value, 1)),
            }
        }
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Entry { at, code, name, values } in &self.0 {
            write!(f, "{:6}.{:03}  ", at.0 / 1_000_000, at.0 / 1_000 % 1_000)?;
            match code {
                Some(code) => write!(f, "{code:02X}h ")?,
                None => f.write_str("    ")?,
            }
            match values {
                Some(values) => writeln!(f, "{name:18}{values}")?,
                None => writeln!(f, "{name}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.count == 1 { "" } else { "s" };
        match self.unit {
            Unit::Parameter(_) => {}
            Unit::Pixel(_) => write!(f, " {} pixel{plural}:", self.count)?,
            Unit::Column => write!(f, " {} column{plural}:", self.count)?,
        }
        let digits = 2 * self.unit.bytes();
        for &(value, times) in &self.runs {
            if times > 4 || (times > 1 && !matches!(self.unit, Unit::Parameter(_))) {
                write!(f, " {value:0digits$x}*{times}")?;
            } else {
                (0..times).try_for_each(|_| write!(f, " {value:0digits$x}"))?;
            }
        }
        if self.cut { f.write_str(" ...") } else { Ok(()) }
    }
}
