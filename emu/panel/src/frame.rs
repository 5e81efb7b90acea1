//! The account of a frame: its bytes, and the runs of pixels that they went on.

use serde::{Deserialize, Serialize};

use crate::Rect;

/// The most regions in one frame. Later ones are merged into the last.
const MOST_REGIONS: usize = 1024;

/// What happened between one [`Panel::settle`](crate::Panel::settle) and the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// The bytes sent.
    pub bytes: u64,
    /// The pixels of the glass that differ from the frame before.
    pub changed_pixels: u64,
    /// The parts of the glass that were written, in order: one for each run of pixels, up to 1,024.
    pub regions: Vec<Region>,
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
    bytes: u64,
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
    pub(crate) fn finish(&mut self, changed_pixels: u64, locate: impl Fn(Rect) -> Option<Rect>) -> Frame {
        let mut regions = Vec::with_capacity(self.runs.len());
        regions.extend(self.runs.drain(..).filter_map(|run| Some(Region { rect: locate(run.rect)?, ..run })));
        self.bytes_in_runs = 0;
        Frame { bytes: std::mem::take(&mut self.bytes), changed_pixels, regions }
    }
}
