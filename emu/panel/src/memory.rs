//! A controller's display memory, and which parts of it have changed.

mod bounds;
mod cell;
mod history;

use std::ops::Range;

use self::bounds::Bounds;
use self::cell::{CONTENT, FIRST_STAMP, FLICKERED, STAMP, overwritten};
pub(crate) use self::cell::{UNWRITTEN, WHITE};
use self::history::History;
use crate::brush::{Effect, Padded, Walk, all_bits, is_plain, is_there, keep_bits, mix_block, transpose};
use crate::{Origin, Picture, Profile, Rect, Start};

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

/// How many pixels were sent, or groups of them that share a byte, and how many of those changed nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    pub(crate) sent: u64,
    pub(crate) idle: u64,
}

/// One cell for each pixel, in the order of the chip's source and gate outputs.
pub(crate) struct Memory {
    width: u32,
    height: u32,
    cells: Vec<u32>,
    /// The parts written since the glass last looked. They may overlap.
    dirty: Vec<Rect>,
    /// The bounds of the run of pixels now being written.
    run: Bounds,
    /// This frame's, for the cells that change in it.
    stamp: u32,
    /// Bounds around the cells that have flickered in it.
    flickering: Bounds,
    /// Since the last command.
    pub(crate) effort: Effort,
    /// `None` unless it was asked for.
    pub(crate) history: Option<Box<History>>,
    /// Where those that are being stored come from.
    pub(crate) origin: Option<Origin>,
    /// Pixels that came by columns, in rows. Kept only to spare an allocation.
    rows: Padded,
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
            fill_with_noise(&mut cells, seed, profile.is_monochrome());
        }
        Self {
            width,
            height,
            cells,
            dirty: Vec::new(),
            run: Bounds::EMPTY,
            stamp: FIRST_STAMP,
            flickering: Bounds::EMPTY,
            effort: Effort::default(),
            history: None,
            origin: None,
            rows: Padded::default(),
            seed: seed.unwrap_or(0),
        }
    }

    #[inline]
    pub(crate) fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    #[inline]
    pub(crate) fn row(&self, y: u32) -> &[u32] {
        &self.cells[(y * self.width) as usize..][..self.width as usize]
    }

    /// Every row, one after another.
    pub(crate) fn cells(&self) -> &[u32] {
        &self.cells
    }

    /// A cell's colour, with [`UNWRITTEN`] if it is so.
    pub(crate) fn content(&self, x: u32, y: u32) -> u32 {
        self.row(y)[x as usize] & CONTENT
    }

    /// Each cell's colour, and whether it has been written.
    pub(crate) fn contents(&self) -> Picture {
        let mut picture = Picture::new(self.width, self.height);
        picture.pixels_mut().iter_mut().zip(&self.cells).for_each(|(pixel, cell)| *pixel = cell & CONTENT);
        picture
    }

    /// Makes it as it is at power-on.
    pub(crate) fn forget(&mut self, is_monochrome: bool) {
        fill_with_noise(&mut self.cells, self.seed, is_monochrome);
        self.history = self.history.as_ref().map(|_| History::new(self.size()).into());
        self.dirty.push(Rect { x: 0, y: 0, width: self.width, height: self.height });
    }

    /// Takes on a picture of its own size.
    pub(crate) fn restore(&mut self, picture: &Picture) {
        self.cells.iter_mut().zip(picture.pixels()).for_each(|(cell, &pixel)| *cell = pixel);
    }

    pub(crate) fn keep_origins(&mut self, keep: bool) {
        self.history = keep.then(|| History::new(self.size()).into());
        self.origin = None;
    }

    /// Fills `block` with `colours`, less the first that are `skipped`.
    #[inline(always)]
    pub(crate) fn store(&mut self, block: Rect, order: Order, colours: &Padded, skipped: usize) {
        let (width, height, stride) = (block.width as usize, block.height as usize, self.width as isize);
        let (x, across) = if order.leftwards { (block.x + block.width - 1, -1) } else { (block.x, 1) };
        let (y, down) = if order.upwards { (block.y + block.height - 1, -stride) } else { (block.y, stride) };
        let mut walk = Walk { first: (y * self.width + x) as isize, across, down };
        let mut source = colours.as_rows(skipped, width, height);
        let pixels = &source.pixels[source.first..][..width * height];
        if width == 1 {
            (walk.across, source.width, source.height) = (down, height, 1);
        } else if order.by_columns && height > 1 && !is_plain(pixels) {
            transpose(self.rows.room_for(pixels.len()), pixels, width, height);
            source = self.rows.as_rows(0, width, height);
        }
        let stamp = self.stamp;
        let effect = if is_there(&self.cells, walk, source, CONTENT) {
            Effect::default()
        } else {
            mix_block(
                &mut self.cells,
                walk,
                source,
                #[inline(always)]
                move |cell, colour| overwritten(cell, colour, stamp),
            )
        };
        let changed = self.note(block, effect);
        self.count(block.width * block.height, changed);
    }

    /// Stores one cell, and says whether it changed.
    #[inline(always)]
    pub(crate) fn store_one(&mut self, x: u32, y: u32, content: u32) -> bool {
        let (mut effect, cell) = (Effect::default(), &mut self.cells[(y * self.width + x) as usize]);
        effect.set(cell, overwritten(*cell, content, self.stamp));
        self.note(Rect { x, y, width: 1, height: 1 }, effect) > 0
    }

    /// Stores eight black or white cells downwards from the lowest bit, and says whether any changed.
    pub(crate) fn store_bits(&mut self, x: u32, y: u32, bits: u8) -> bool {
        let (mut effect, mut bit, cells) = (Effect::default(), 0, &mut self.cells[..]);
        while bit < u8::BITS {
            let cell = &mut cells[((y + bit) * self.width + x) as usize];
            effect.set(cell, overwritten(*cell, if bits >> bit & 1 == 0 { 0 } else { WHITE }, self.stamp));
            bit += 1;
        }
        self.note(Rect { x, y, width: 1, height: u8::BITS }, effect) > 0
    }

    #[inline(always)]
    fn note(&mut self, block: Rect, effect: Effect) -> u32 {
        self.run.include(block);
        if effect.bits & FLICKERED != 0 {
            self.flickering.include(block);
        }
        if let Some(history) = &mut self.history {
            history.write(block, self.origin);
        }
        effect.changed
    }

    /// Counts so many pixels, or groups of them, as `sent`.
    #[inline]
    pub(crate) fn count(&mut self, sent: u32, changed: u32) {
        self.effort.sent += u64::from(sent);
        self.effort.idle += u64::from(sent - changed);
    }

    /// Moves whole rows towards higher columns. What leaves at one side comes back at the other.
    pub(crate) fn rotate_rows(&mut self, rows: Range<u32>, steps: i64) {
        let part = Rect { x: 0, y: rows.start, width: self.width, height: rows.len() as u32 };
        self.run.include(part);
        if !self.flickering.is_empty() {
            self.flickering.include(part);
        }
        let steps = steps.rem_euclid(self.width.into()) as usize;
        rows_of(&mut self.cells, self.width, part).for_each(|row| row.rotate_right(steps));
        self.history.iter_mut().for_each(|history| history.rotate_rows(rows.clone(), steps));
    }

    #[inline]
    pub(crate) fn is_in_run(&self) -> bool {
        !self.run.is_empty()
    }

    /// Ends the run of pixels, if there is one, and gives its bounds.
    #[inline]
    pub(crate) fn end_run(&mut self) -> Option<Rect> {
        let run = self.run.take()?;
        if self.dirty.len() >= MOST_DIRTY_PARTS {
            self.merge_dirty();
        }
        self.dirty.push(run);
        Some(run)
    }

    #[cold]
    fn merge_dirty(&mut self) {
        let mut all = Bounds::EMPTY;
        self.dirty.drain(..).for_each(|part| all.include(part));
        self.dirty.extend(all.take());
    }

    pub(crate) fn dirty(&self) -> &[Rect] {
        &self.dirty
    }

    /// Forgets that a part has changed in this frame, since nobody could see it.
    pub(crate) fn overlook(&mut self, part: Rect) {
        rows_of(&mut self.cells, self.width, part).for_each(|row| keep_bits(row, CONTENT));
    }

    /// Gives each stretch of a row whose cells have flickered, as its row and its columns, and forgets it.
    pub(crate) fn take_flicker(&mut self, mut take: impl FnMut(u32, Range<u32>)) {
        let Some(bounds) = self.flickering.take() else { return };
        for (y, row) in (bounds.y..).zip(rows_of(&mut self.cells, self.width, bounds)) {
            let (mut at, end) = (0, if all_bits(row) & FLICKERED == 0 { 0 } else { row.len() });
            while at < end {
                let start = at;
                while at < end && row[at] & FLICKERED != 0 {
                    row[at] &= !FLICKERED;
                    at += 1;
                }
                if at > start {
                    take(y, bounds.x + start as u32..bounds.x + at as u32);
                }
                at += 1;
            }
        }
    }

    pub(crate) fn end_frame(&mut self) {
        if self.dirty.is_empty() {
            return;
        }
        self.dirty.clear();
        if self.stamp == STAMP {
            keep_bits(&mut self.cells, CONTENT);
            self.stamp = 0;
        }
        self.stamp += FIRST_STAMP;
    }
}

fn fill_with_noise(cells: &mut [u32], seed: u64, is_monochrome: bool) {
    let mut noise = fastrand::Rng::with_seed(seed);
    for cell in cells {
        *cell =
            UNWRITTEN | if is_monochrome { u32::from(noise.bool()) * WHITE } else { noise.u32(..) & WHITE };
    }
}

/// The rows of `part`, in a grid that is `width` wide.
fn rows_of<T>(grid: &mut [T], width: u32, part: Rect) -> impl Iterator<Item = &mut [T]> {
    let rows = grid.chunks_exact_mut(width as usize).skip(part.y as usize).take(part.height as usize);
    rows.map(move |row| &mut row[part.x as usize..][..part.width as usize])
}
