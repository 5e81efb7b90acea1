//! One picture, held against the stored one.

use std::fmt;
use std::path::{Path, PathBuf};

use mino_panel::{Blank, Picture};

use crate::abreast::map_abreast;
use crate::culprit::write_culprits;
use crate::disk::write_or_remove;
use crate::look::Listed;
use crate::units::{Millis, whole_ms};
use crate::{Culprit, Difference, Fault, Look};

/// A picture taken by a `snapshot` step. Pictures are kept as PNG, since a run may take thousands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Shot {
    /// The snapshot's name.
    pub name: String,
    /// The very picture that was compared: the region alone, with its masks in stripes.
    pub png: Vec<u8>,
    /// How it compares with the stored one.
    pub comparison: Comparison,
    /// Why the glass showed nothing, if it did not.
    pub blank: Option<Blank>,
    /// Whether it has since replaced the stored one.
    pub accepted: bool,
    /// The region and masks, and the time that it was given to match.
    pub look: Look,
    /// Whether it was taken for want of time, on a target without lockstep whose picture never stood still.
    pub was_moving: bool,
    /// The lines of the firmware that sent the wrong pixels, in the order in which they did, if the run was
    /// [repeated](crate::RunOptions::find_callers).
    pub culprits: Vec<Culprit>,
    fuller_png: Option<Vec<u8>>,
    screen: (u32, u32),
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

impl Shot {
    pub(crate) fn new(
        name: &str,
        stored: Option<Vec<u8>>,
        glass: &Picture,
        look: &Look,
        blank: Option<Blank>,
    ) -> Self {
        let (actual, mut same_png, mut fuller_png) = (look.of_glass(glass), None, None);
        let comparison = match stored.map(|png| (Picture::from_png(&png), png)) {
            None => Comparison::Missing,
            Some((Err(error), _)) => Comparison::Damaged(error.to_string()),
            Some((Ok(stored), png)) => {
                let expected = look.of_stored(stored, glass);
                match Difference::between(&expected, &actual) {
                    None => {
                        *(if look.is_whole() { &mut same_png } else { &mut fuller_png }) = Some(png);
                        Comparison::Equal
                    }
                    Some(difference) if look.is_whole() => {
                        Comparison::Different { expected_png: Picture::signed_png(png), difference }
                    }
                    Some(difference) => Comparison::Different { expected_png: expected.to_png(), difference },
                }
            }
        };
        Self {
            name: name.into(),
            png: same_png.unwrap_or_else(|| actual.to_png()),
            comparison,
            blank,
            accepted: false,
            look: look.clone(),
            was_moving: false,
            culprits: Vec::new(),
            fuller_png,
            screen: (glass.width(), glass.height()),
        }
    }

    /// Whether it is what a step of this name would take of this glass.
    pub(crate) fn is_of(&self, name: &str, glass: &Picture) -> bool {
        self.name == name && Picture::from_png(&self.png).is_ok_and(|own| own == self.look.of_glass(glass))
    }

    /// What to store, or to hand to a judge that knows nothing of masks and regions: the stored picture if that
    /// matches, since it may show more than was compared, and otherwise [`png`](Self::png).
    pub fn png_to_store(&self) -> &[u8] {
        self.fuller_png.as_ref().unwrap_or(&self.png)
    }

    /// Whether every pixel was as stored.
    pub fn matches(&self) -> bool {
        matches!(self.comparison, Comparison::Equal)
    }

    /// What was looked at, for the `description` of a pending picture.
    pub(crate) fn note(&self) -> String {
        self.look.note(self.screen)
    }

    /// Unless it matches, saves `NAME.actual.png` and, where there is a stored picture, `NAME.expected.png`
    /// and `NAME.diff.png`. Removes those of an earlier run. Returns the paths.
    pub(crate) fn save_pictures(&self, folder: &Path) -> Result<Vec<PathBuf>, Fault> {
        let [expected, actual, diff] = match &self.comparison {
            _ if self.matches() || self.accepted => [None; 3],
            Comparison::Different { expected_png, difference } => {
                [expected_png, &self.png, &difference.png].map(Some)
            }
            _ => [None, Some(&self.png), None],
        };
        let files = [("expected", expected), ("actual", actual), ("diff", diff)];
        // Each that is written waits for the disk, which can serve them together.
        let saved = map_abreast(&files, if diff.is_some() { 1 } else { files.len() }, |&(role, png)| {
            write_or_remove(folder.join(format!("{}.{role}.png", self.name)), png)
        });
        saved.into_iter().filter_map(Result::transpose).collect()
    }
}

impl fmt::Display for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "snapshot `{}`", self.name)?;
        if let Some(region) = self.look.region {
            write!(f, " of the region {}", Listed(region))?;
        }
        if !self.look.within.is_zero() && !self.matches() {
            write!(f, ", after {}", Millis(whole_ms(self.look.within)))?;
            f.write_str(if matches!(self.comparison, Comparison::Missing) { "," } else { "" })?;
        }
        match &self.comparison {
            Comparison::Equal => f.write_str(" matches")?,
            Comparison::Missing => f.write_str(" is missing: no picture is stored yet")?,
            Comparison::Damaged(reason) => write!(f, ": the stored picture is damaged ({reason})")?,
            Comparison::Different { difference, .. } => write!(f, ": {difference}")?,
        }
        if self.was_moving {
            f.write_str("; the picture never stood still, so mask what moves")?;
        }
        self.blank.as_ref().map_or(Ok(()), |reason| write!(f, "; the screen is blank: {reason}"))?;
        write_culprits(f, &self.culprits)
    }
}
