//! A controller's display memory, and which parts of it have changed.

use crate::{Profile, Rect, Start};

/// Set in a cell that still holds what it did at power-on. The low 24 bits of a cell are its colour.
pub(crate) const UNWRITTEN: u32 = 1 << 31;
pub(crate) const WHITE: u32 = 0xff_ffff;
/// With more than this, one box around them all is repainted.
const MOST_DIRTY_PARTS: usize = 256;

/// Exchanges the first and third subpixels, and drops [`UNWRITTEN`].
#[inline]
pub(crate) fn swap_red_blue(colour: u32) -> u32 {
    (colour & 0xff) << 16 | colour & 0xff00 | colour >> 16 & 0xff
}

/// The axes along which pixels arrive from the far side.
#[derive(Clone, Copy)]
pub(crate) struct Backwards {
    pub(crate) x: bool,
    pub(crate) y: bool,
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
}

impl Memory {
    pub(crate) fn at_power_on(profile: &Profile, start: Start) -> Self {
        let (width, height) = profile.glass().memory;
        let mut cells = vec![UNWRITTEN; (width * height) as usize];
        if let Start::Cold { seed } = start {
            let mut noise = fastrand::Rng::with_seed(seed);
            let monochrome = profile.is_monochrome();
            for cell in &mut cells {
                *cell |= if monochrome { u32::from(noise.bool()) * WHITE } else { noise.u32(..) & WHITE };
            }
        }
        Self { width, height, cells, dirty: Vec::new(), run: None }
    }

    #[inline]
    pub(crate) fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    #[inline]
    pub(crate) fn row(&self, y: u32) -> &[u32] {
        &self.cells[(y * self.width) as usize..][..self.width as usize]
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

    /// Fills `block` column by column, from the top left or else from the sides that `backwards` names.
    pub(crate) fn store_columns(&mut self, block: Rect, backwards: Backwards, colours: &[u32]) {
        self.run = Some(self.run.map_or(block, |run| run.union(block)));
        let (width, height) = (block.width as usize, block.height as usize);
        let rows = self.cells.chunks_exact_mut(self.width as usize).skip(block.y as usize).take(height);
        for (index, row) in rows.enumerate() {
            let cells = &mut row[block.x as usize..][..width];
            let position = if backwards.y { height - 1 - index } else { index };
            let colours = colours.chunks_exact(height).map(|column| column[position]);
            if backwards.x {
                assign(cells.iter_mut().rev(), colours)
            } else {
                assign(cells.iter_mut(), colours)
            }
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
