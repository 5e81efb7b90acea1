//! An origin for each of many cells.

use std::ops::Range;

use super::Origin;
use crate::Rect;

/// So many origins may be added before those that no cell has any more are dropped, beside as many as were kept.
const SPARE: usize = 4096;

/// A cell holds only a place in a table, since whole screens of them are written in each frame.
#[derive(Clone)]
pub(crate) struct Origins {
    width: usize,
    places: Vec<u32>,
    /// The first is `None`.
    table: Vec<Option<Origin>>,
    full_at: usize,
}

impl Origins {
    pub(crate) fn new((width, height): (u32, u32)) -> Self {
        let places = vec![0; width as usize * height as usize];
        Self { width: width as usize, places, table: vec![None], full_at: SPARE }
    }

    pub(crate) fn at(&self, x: u32, y: u32) -> Option<Origin> {
        self.table[self.places[y as usize * self.width + x as usize] as usize]
    }

    pub(crate) fn fill(&mut self, block: Rect, origin: Option<Origin>) {
        if origin.is_some() && self.table.last() != Some(&origin) {
            if self.table.len() >= self.full_at {
                self.drop_unused();
            }
            self.table.push(origin);
        }
        let place = if origin.is_some() { self.table.len() as u32 - 1 } else { 0 };
        for y in block.y..block.y + block.height {
            self.places[y as usize * self.width + block.x as usize..][..block.width as usize].fill(place);
        }
    }

    pub(crate) fn rotate_rows(&mut self, rows: Range<u32>, steps: usize) {
        rows.for_each(|y| self.places[y as usize * self.width..][..self.width].rotate_right(steps));
    }

    /// Blocks of one origin, which cover each cell that has any once.
    pub(crate) fn blocks(&self) -> Vec<(Rect, Origin)> {
        // For each place in the table, the last block that has it.
        let (mut blocks, mut latest) = (Vec::<(Rect, Origin)>::new(), vec![usize::MAX; self.table.len()]);
        for (y, row) in (0..).zip(self.places.chunks_exact(self.width.max(1))) {
            let mut end = 0;
            for run in row.chunk_by(u32::eq) {
                let (line, place) = (Rect { x: end, y, width: run.len() as u32, height: 1 }, run[0] as usize);
                end += line.width;
                let Some(origin) = self.table[place] else { continue };
                match blocks.get_mut(latest[place]).and_then(|(block, _)| Some((block.joined(line)?, block)))
                {
                    Some((joined, block)) => *block = joined,
                    None => {
                        latest[place] = blocks.len();
                        blocks.push((line, origin));
                    }
                }
            }
        }
        blocks
    }

    #[cold]
    fn drop_unused(&mut self) {
        let (mut moved_to, mut table) = (vec![0; self.table.len()], Vec::with_capacity(self.table.len()));
        table.push(None);
        for place in self.places.iter_mut().filter(|place| **place != 0) {
            let moved = &mut moved_to[*place as usize];
            if *moved == 0 {
                *moved = table.len() as u32;
                table.push(self.table[*place as usize]);
            }
            *place = *moved;
        }
        (self.full_at, self.table) = (2 * table.len() + SPARE, table);
    }
}
