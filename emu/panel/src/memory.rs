//! A controller's display memory, and which parts of it have changed.

use std::ops::Range;

use crate::{Picture, Profile, Rect, Start};

/// Set in a cell that still holds what it did at power-on. The low 24 bits of a cell are its colour.
pub(crate) const UNWRITTEN: u32 = 1 << 31;
pub(crate) const WHITE: u32 = 0xff_ffff;
/// With more than this, one box around them all is repainted.
const MOST_DIRTY_PARTS: usize = 256;

/// The order in which pixels arrive. The default is row by row, from the first source and gate lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Order {
    /// One column is filled before the next.
    pub by_columns: bool,
    /// From the last source line to the first.
    pub leftwards: bool,
    /// From the last gate line to the first.
    pub upwards: bool,
}

/// One cell for each pixel, in the order of the chip's source and gate outputs.
pub(crate) struct Memory {
    width: u32,
    height: u32,
    cells: Vec<u32>,
    /// The parts written since the glass last looked. They may overlap.
    dirty: Vec<Rect>,
    /// The bounds of the run of pixels now being written.
    run: Option<Rect>,
    /// Decides the noise, in a memory that shows it.
    pub(crate) seed: u64,
}

impl Memory {
    pub(crate) fn at_power_on(profile: &Profile, start: Start) -> Self {
        let (width, height) = profile.glass().memory;
        let is_paper = profile.glass().paper.is_some();
        let mut cells = vec![if is_paper { WHITE } else { UNWRITTEN }; (width * height) as usize];
        let seed = if let Start::Cold { seed } = start { Some(seed) } else { None };
        if let Some(seed) = seed.filter(|_| !is_paper) {
            let mut noise = fastrand::Rng::with_seed(seed);
            let monochrome = profile.is_monochrome();
            for cell in &mut cells {
                *cell |= if monochrome { u32::from(noise.bool()) * WHITE } else { noise.u32(..) & WHITE };
            }
        }
        Self { width, height, cells, dirty: Vec::new(), run: None, seed: seed.unwrap_or(0) }
    }

    #[inline]
    pub(crate) fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    #[inline]
    pub(crate) fn row(&self, y: u32) -> &[u32] {
        &self.cells[(y * self.width) as usize..][..self.width as usize]
    }

    /// The colours alone.
    pub(crate) fn to_picture(&self) -> Picture {
        let mut picture = Picture::new(self.width, self.height);
        assign(picture.pixels_mut().iter_mut(), self.cells.iter().map(|cell| cell & WHITE));
        picture
    }

    /// Takes on a picture of its own size.
    pub(crate) fn restore(&mut self, picture: &Picture) {
        assign(self.cells.iter_mut(), picture.pixels().iter().copied());
    }

    /// Fills `line`, which is part of one row or of one column, from its start or else `backwards`.
    #[inline]
    pub(crate) fn store(
        &mut self,
        line: Rect,
        backwards: bool,
        colours: impl DoubleEndedIterator<Item = u32>,
    ) {
        self.run = Some(self.run.map_or(line, |run| run.union(line)));
        let cells = &mut self.cells[(line.y * self.width + line.x) as usize..];
        let (count, stride) = (line.width as usize, self.width as usize);
        match (line.height, backwards) {
            (1, false) => assign(cells[..count].iter_mut(), colours),
            (1, true) => assign(cells[..count].iter_mut().rev(), colours),
            (_, false) => assign(cells.iter_mut().step_by(stride), colours),
            (_, true) => assign(cells.iter_mut().step_by(stride), colours.rev()),
        }
    }

    pub(crate) fn store_block(&mut self, block: Rect, order: Order, colours: &[u32]) {
        self.run = Some(self.run.map_or(block, |run| run.union(block)));
        let (width, height) = (block.width as usize, block.height as usize);
        let stride = self.width as usize;
        let cells = &mut self.cells[block.y as usize * stride + block.x as usize..];
        let nth = |index, count, is_reversed| if is_reversed { count - 1 - index } else { index };
        if order.by_columns {
            for (index, column) in colours.chunks_exact(height).enumerate() {
                let cells = &mut cells[nth(index, width, order.leftwards)..];
                for (index, &colour) in column.iter().enumerate() {
                    cells[nth(index, height, order.upwards) * stride] = colour;
                }
            }
            return;
        }
        for (index, row) in colours.chunks_exact(width).enumerate() {
            let cells = &mut cells[nth(index, height, order.upwards) * stride..][..width];
            cells.copy_from_slice(row);
            if order.leftwards {
                cells.reverse();
            }
        }
    }

    /// Moves whole rows towards higher columns. What leaves at one side comes back at the other.
    pub(crate) fn rotate_rows(&mut self, rows: Range<u32>, steps: i64) {
        let part = Rect { x: 0, y: rows.start, width: self.width, height: rows.len() as u32 };
        self.run = Some(self.run.map_or(part, |run| run.union(part)));
        for row in self.cells.chunks_exact_mut(self.width as usize).skip(rows.start as usize).take(rows.len())
        {
            row.rotate_right(steps.rem_euclid(self.width.into()) as usize);
        }
    }

    pub(crate) fn is_in_run(&self) -> bool {
        self.run.is_some()
    }

    /// Ends the run of pixels, if there is one, and gives its bounds.
    #[inline]
    pub(crate) fn end_run(&mut self) -> Option<Rect> {
        let run = self.run.take()?;
        if self.dirty.len() == MOST_DIRTY_PARTS {
            self.dirty = self.dirty.iter().copied().reduce(Rect::union).into_iter().collect();
        }
        self.dirty.push(run);
        Some(run)
    }

    pub(crate) fn dirty(&self) -> &[Rect] {
        &self.dirty
    }

    pub(crate) fn mark_clean(&mut self) {
        self.dirty.clear();
    }
}

#[inline]
fn assign<'a>(cells: impl Iterator<Item = &'a mut u32>, colours: impl Iterator<Item = u32>) {
    for (cell, colour) in cells.zip(colours) {
        *cell = colour;
    }
}
