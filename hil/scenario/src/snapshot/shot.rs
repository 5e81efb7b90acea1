//! One picture, held against the stored one.

use std::fmt;
use std::path::{Path, PathBuf};

use mino_panel::{Blank, Picture};

use crate::{Difference, Fault, Problem, write_file};

/// A picture taken by a `snapshot` step. Pictures are kept as PNG, since a run may take thousands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Shot {
    /// The snapshot's name.
    pub name: String,
    /// The very picture that was compared.
    pub png: Vec<u8>,
    /// How it compares with the stored one.
    pub comparison: Comparison,
    /// Why the glass showed nothing, if it did not.
    pub blank: Option<Blank>,
    /// Whether it has since replaced the stored one.
    pub accepted: bool,
}

/// How a picture compares with the stored one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Comparison {
    /// Every pixel is the same.
    Equal,
    /// There is no stored picture.
    Missing,
    /// The stored file is not a picture, for this reason.
    Damaged(String),
    /// Pixels differ.
    Different {
        /// The stored picture.
        expected_png: Vec<u8>,
        /// Where and how they differ.
        difference: Difference,
    },
}

impl Comparison {
    pub(super) fn of(expected_png: Vec<u8>, actual: &Picture) -> Self {
        match Picture::from_png(&expected_png).map(|expected| Difference::between(&expected, actual)) {
            Ok(None) => Self::Equal,
            Ok(Some(difference)) => Self::Different { expected_png, difference },
            Err(error) => Self::Damaged(error.to_string()),
        }
    }
}

impl Shot {
    /// Whether every pixel was as stored.
    pub fn matches(&self) -> bool {
        matches!(self.comparison, Comparison::Equal)
    }

    pub(crate) fn verdict(&self) -> Result<(), Problem> {
        if self.matches() { Ok(()) } else { Err(Problem::Snapshot(self.to_string())) }
    }

    /// Unless it matches, saves `NAME.actual.png` and, where there is a stored picture, `NAME.expected.png`
    /// and `NAME.diff.png`. Returns the paths.
    pub fn save_pictures(&self, folder: &Path) -> Result<Vec<PathBuf>, Fault> {
        let pictures = match &self.comparison {
            _ if self.matches() || self.accepted => Vec::new(),
            Comparison::Different { expected_png, difference } => {
                vec![("expected", expected_png), ("actual", &self.png), ("diff", &difference.png)]
            }
            _ => vec![("actual", &self.png)],
        };
        let save = |(role, png): (&str, &Vec<u8>)| {
            let path = folder.join(format!("{}.{role}.png", self.name));
            write_file(&path, png).map(|()| path)
        };
        pictures.into_iter().map(save).collect()
    }
}

impl fmt::Display for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "snapshot `{}`", self.name)?;
        match &self.comparison {
            Comparison::Equal => f.write_str(" matches")?,
            Comparison::Missing => f.write_str(" is missing: no picture is stored yet")?,
            Comparison::Damaged(reason) => write!(f, ": the stored picture is damaged ({reason})")?,
            Comparison::Different { difference, .. } => write!(f, ": {difference}")?,
        }
        self.blank.as_ref().map_or(Ok(()), |reason| write!(f, "; the screen is blank: {reason}"))
    }
}
