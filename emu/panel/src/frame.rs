//! The account of a frame: its bytes, and the runs of pixels that they went on.

use serde::{Deserialize, Serialize};

use crate::memory::Effort;
use crate::{Changes, Rect};

/// The most regions in one frame. Later ones are merged into the last.
const MOST_REGIONS: usize = 1024;

/// How much a [`Frame`] tells. Each level includes the one before, and takes longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Detail {
    /// Only the counts.
    Totals,
    /// Also the regions.
    #[default]
    Counts,
    /// Also which pixels flickered.
    Flicker,
    /// Also what changed, and the frame and command that each pixel came from.
    Patches,
    /// Also the transfer that each pixel came in.
    Changes,
}

/// What happened between one [`Panel::settle`](crate::Panel::settle) and the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// The bytes sent.
    pub bytes: u64,
    /// The pixels of the glass that differ from the frame before.
    pub changed_pixels: u64,
    /// The parts of the glass that were written, in order: one for each run of pixels, up to 1,024. With
    /// [`Detail::Totals`] there are none.
    pub regions: Vec<Region>,
    /// The pixels of the glass that took a passing colour, as when a line is cleared and drawn again. What is
    /// written while the screen is blank does not count.
    pub flicker_pixels: u64,
    /// The bytes of pixels that left the memory as it was, while the screen was not blank.
    pub idle_bytes: u64,
    /// With [`Detail::Flicker`], the pixels that flickered, in lines one pixel thick that do not overlap.
    pub flickered: Vec<Rect>,
    /// With [`Detail::Patches`], unless the frame is empty.
    pub changes: Option<Changes>,
}

impl Frame {
    /// Whether nothing was sent and nothing changed.
    pub fn is_empty(&self) -> bool {
        self.bytes == 0 && self.changed_pixels == 0
    }
}

/// One run of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    /// Its bounds on the glass.
    pub rect: Rect,
    /// The bytes of its pixels, and of the commands since the run before.
    pub bytes: u64,
}

/// A frame in the making.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// How many frames have gone before.
    number: u64,
    bytes: u64,
    idle_bytes: u64,
    /// Since the last command. Next to `bytes`, the two would be loaded as one, and wait for both their stores.
    data_bytes: u64,
    /// `bytes` at the end of the last run.
    bytes_in_runs: u64,
    /// Still in the memory's coordinates.
    runs: Vec<Region>,
}

impl Tally {
    #[inline]
    pub(crate) fn count(&mut self, bytes: usize) {
        self.bytes += bytes as u64;
    }

    #[inline]
    pub(crate) fn count_data(&mut self, bytes: usize) {
        self.count(bytes);
        self.data_bytes += bytes as u64;
    }

    /// Takes the same share of the data to be idle as of its pixels, which suits every format and controller.
    #[inline]
    pub(crate) fn add_effort(&mut self, Effort { sent, idle }: Effort) {
        self.idle_bytes += match self.data_bytes.checked_mul(idle) {
            Some(0) => 0,
            Some(product) => product / sent,
            None => (u128::from(self.data_bytes) * u128::from(idle) / u128::from(sent)) as u64,
        };
    }

    #[inline]
    pub(crate) fn end_data(&mut self) {
        self.data_bytes = 0;
    }

    /// Since the last command or frame.
    pub(crate) fn data_bytes(&self) -> u64 {
        self.data_bytes
    }

    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    #[inline]
    pub(crate) fn add_run(&mut self, rect: Rect) {
        let bytes = self.bytes - std::mem::replace(&mut self.bytes_in_runs, self.bytes);
        match self.runs.get_mut(MOST_REGIONS - 1) {
            Some(last) => *last = Region { rect: last.rect.union(rect), bytes: last.bytes + bytes },
            None => self.runs.push(Region { rect, bytes }),
        }
    }

    pub(crate) fn has_runs(&self) -> bool {
        !self.runs.is_empty()
    }

    /// Ends the frame. `locate` says where on the glass a part of the memory is.
    pub(crate) fn finish(
        &mut self,
        changed_pixels: u64,
        detail: Detail,
        locate: impl Fn(Rect) -> Option<Rect>,
    ) -> Frame {
        if detail < Detail::Counts {
            self.runs.clear();
        }
        let mut regions = Vec::with_capacity(self.runs.len());
        regions.extend(self.runs.drain(..).filter_map(|run| Some(Region { rect: locate(run.rect)?, ..run })));
        self.bytes_in_runs = 0;
        let (bytes, idle_bytes) = (std::mem::take(&mut self.bytes), std::mem::take(&mut self.idle_bytes));
        let frame = Frame { bytes, changed_pixels, regions, idle_bytes, ..Frame::default() };
        self.number += u64::from(!frame.is_empty());
        frame
    }
}
