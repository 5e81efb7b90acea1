//! Where each cell came from, for those who ask.

use std::ops::Range;

use crate::origin::Origins;
use crate::{Origin, Rect};

/// A frame that writes the memory over more often than this is told as a whole.
const MOST_COATS: u64 = 4;

pub(crate) struct History {
    size: (u32, u32),
    pub(crate) origins: Origins,
    /// This frame's, in order. `None` if they do not tell all that has changed.
    writes: Option<Vec<(Rect, Option<Origin>)>>,
    cells_written: u64,
}

impl History {
    pub(super) fn new(size: (u32, u32)) -> Self {
        Self { size, origins: Origins::new(size), writes: None, cells_written: 0 }
    }

    #[inline(never)]
    pub(super) fn write(&mut self, mut block: Rect, origin: Option<Origin>) {
        self.origins.fill(block, origin);
        self.cells_written += u64::from(block.width * block.height);
        self.writes.take_if(|_| self.cells_written > MOST_COATS * u64::from(self.size.0 * self.size.1));
        let Some(writes) = &mut self.writes else { return };
        // Pieces make a line, and then lines a block.
        while let Some(joined) =
            writes.last().filter(|last| last.1 == origin).and_then(|last| last.0.joined(block))
        {
            block = joined;
            writes.pop();
        }
        writes.push((block, origin));
    }

    pub(super) fn rotate_rows(&mut self, rows: Range<u32>, steps: usize) {
        self.origins.rotate_rows(rows, steps);
        self.writes = None;
    }

    pub(crate) fn writes(&self) -> Option<&[(Rect, Option<Origin>)]> {
        self.writes.as_deref()
    }

    /// Unless the frame `is_told`, what it did is left for the next to tell.
    pub(crate) fn end_frame(&mut self, is_told: bool, moves_all: bool) {
        if is_told {
            self.writes.get_or_insert_default().clear();
            self.cells_written = 0;
        } else if moves_all {
            self.writes = None;
        }
    }
}
