//! From the memory to the picture that is seen.

mod mount;

use std::ops::Range;

use self::mount::Mount;
use crate::brush::all_bits;
use crate::memory::{Memory, UNWRITTEN, WHITE};
use crate::{Controller, Glass, Picture, Rect, Rotation, Scan};

/// The picture on the glass, kept up to date at the cost of what changed.
pub(crate) struct View {
    glass: Glass,
    /// As it is seen.
    picture: Picture,
    mount: Mount,
    rotation: Rotation,
    scan: Option<Scan>,
    /// The row of memory on each row of the glass.
    rows: Vec<Option<u32>>,
    /// The reverse: the row of the glass that shows each row of memory.
    shown_at: Vec<Option<u32>>,
    /// Whether a row of memory is on show twice, which `shown_at` cannot say.
    repeats_a_row: bool,
    /// Whether each row of the glass shows the row of memory next to its neighbour's.
    is_in_order: bool,
    pub(crate) hides_unwritten: bool,
}

impl View {
    pub(crate) fn new(glass: Glass, rotation: Rotation, hides_unwritten: bool) -> Self {
        let (width, height) = rotation.turn_size((glass.visible.width, glass.visible.height));
        let mut view = Self {
            glass,
            picture: Picture::new(width, height),
            mount: Mount::new(&glass, rotation),
            rotation,
            scan: None,
            rows: Vec::new(),
            shown_at: Vec::new(),
            repeats_a_row: false,
            is_in_order: false,
            hides_unwritten,
        };
        if glass.paper.is_some() {
            view.picture.pixels_mut().fill(WHITE);
        }
        view
    }

    pub(crate) fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Sets the picture that the first repaint is measured against.
    pub(crate) fn start_from(&mut self, picture: Picture) {
        self.picture = picture;
    }

    /// Asks which rows are where, and says whether any has moved.
    pub(crate) fn read_rows(&mut self, controller: &dyn Controller) -> bool {
        let height = self.glass.memory.1;
        let row_at = |y| controller.row_on_line(self.glass.gate(y)).filter(|&row| row < height);
        let rows: Vec<_> = (0..self.glass.visible.height).map(row_at).collect();
        self.shown_at = vec![None; height as usize];
        for (y, row) in (0..).zip(&rows) {
            if let Some(row) = row {
                self.shown_at[*row as usize] = Some(y);
            }
        }
        self.repeats_a_row = rows.iter().flatten().count() > self.shown_at.iter().flatten().count();
        let follows =
            |pair: &[Option<u32>]| matches!(*pair, [Some(one), Some(next)] if one.abs_diff(next) == 1);
        self.is_in_order = !self.repeats_a_row && rows.windows(2).all(follows);
        std::mem::replace(&mut self.rows, rows) != self.rows
    }

    /// Takes on a way of showing the memory, and says whether it is new.
    pub(crate) fn set_scan(&mut self, scan: Scan) -> bool {
        self.scan.replace(scan) != Some(scan)
    }

    /// Repaints the parts that were written, or else `everything`. Counts the pixels that changed.
    pub(crate) fn repaint(&mut self, memory: &Memory, everything: bool) -> u64 {
        let scan = self.scan.unwrap_or_default();
        let tone = Tone::new(scan, &self.glass, self.hides_unwritten);
        let darkened = if everything { self.darken(memory, scan.blank.is_some()) } else { 0 };
        let painted = match (scan.blank, scan.eight_colours) {
            (Some(_), _) => 0,
            (None, true) => self.paint(memory, everything, move |_, cell| tone.apply(in_eight_colours(cell))),
            (None, false) if tone.light | tone.hide != 0 => {
                self.paint(memory, everything, move |_, cell| tone.apply(cell))
            }
            // Nearly every frame is one of these two, which take a third of the instructions.
            (None, false) if self.glass.bgr => self.paint(
                memory,
                everything,
                #[inline(always)]
                move |_, cell| cell.swap_bytes() >> 8 ^ tone.invert,
            ),
            (None, false) => self.paint(
                memory,
                everything,
                #[inline(always)]
                move |_, cell| cell & WHITE ^ tone.invert,
            ),
        };
        (darkened + painted).into()
    }

    /// Paints `all` rows black, or else those that show no memory.
    fn darken(&mut self, memory: &Memory, all: bool) -> u32 {
        let any_row = Rect { x: 0, y: 0, width: self.glass.memory.0, height: 1 };
        let dark = (0..).zip(&self.rows).filter(|(_, row)| all || row.is_none());
        dark.map(|(y, _)| {
            self.mount.paint((self.picture.pixels_mut(), y, false), (memory, any_row), |_, _| 0)
        })
        .sum()
    }

    fn paint(&mut self, memory: &Memory, everything: bool, colour: impl Fn(u32, u32) -> u32 + Copy) -> u32 {
        let pixels = self.picture.pixels_mut();
        let mut paint = |part, y, upwards| self.mount.paint((pixels, y, upwards), (memory, part), colour);
        if everything || self.repeats_a_row {
            let whole = |y| Rect { x: 0, y, width: self.glass.memory.0, height: 1 };
            return (0..).zip(&self.rows).filter_map(|(y, row)| Some(paint(whole((*row)?), y, false))).sum();
        }
        let mut changed = 0;
        for &part in memory.dirty() {
            changed += match &self.shown_at[part.y as usize..][..part.height as usize] {
                &[Some(first), .., Some(last)] if self.is_in_order && !self.glass.round => {
                    paint(part, first, last < first)
                }
                rows => {
                    let paint_row = |(row, y): (u32, &Option<u32>)| {
                        Some(paint(Rect { y: row, height: 1, ..part }, (*y)?, false))
                    };
                    (part.y..).zip(rows).filter_map(paint_row).sum()
                }
            };
        }
        changed
    }

    /// Where on the glass a part of the memory is, if any of it is on show.
    pub(crate) fn locate(&self, cells: Rect) -> Option<Rect> {
        self.locate_upright(cells).map(|part| self.as_mounted(part))
    }

    /// Gives each line of the glass, as it is seen, that shows some of these cells.
    pub(crate) fn for_each_showing(&self, row: u32, columns: Range<u32>, mut take: impl FnMut(Rect)) {
        let Some((columns, left)) = self.glass.clip(columns) else { return };
        let mut show = |y| {
            let mut exists = (left..left + columns.len() as u32).filter(|&x| self.glass.has_pixel(x, y));
            if let Some(x) = exists.next() {
                let width = exists.next_back().unwrap_or(x) - x + 1;
                take(self.as_mounted(Rect { x, y, width, height: 1 }));
            }
        };
        if self.repeats_a_row {
            (0..).zip(&self.rows).filter(|(_, shown)| **shown == Some(row)).for_each(|(y, _)| show(y));
        } else if let Some(y) = self.shown_at[row as usize] {
            show(y);
        }
    }

    /// Gives parts of the glass, as it is seen, that together show just these cells. A blank screen shows none.
    pub(crate) fn for_each_lit(&self, cells: Rect, mut take: impl FnMut(Rect)) {
        if self.scan.is_none_or(|scan| scan.blank.is_some()) {
            return;
        }
        if self.is_in_order && !self.glass.round {
            return self.locate(cells).into_iter().for_each(take);
        }
        for row in cells.y..cells.y + cells.height {
            self.for_each_showing(row, cells.x..cells.x + cells.width, &mut take);
        }
    }

    fn as_mounted(&self, part: Rect) -> Rect {
        self.rotation.turn(part, (self.glass.visible.width, self.glass.visible.height))
    }

    fn locate_upright(&self, cells: Rect) -> Option<Rect> {
        let (columns, x) = self.glass.clip(cells.x..cells.x + cells.width)?;
        let rows = &self.shown_at[cells.y as usize..][..cells.height as usize];
        let (top, bottom) = match *rows {
            [Some(first), .., Some(last)] if self.is_in_order => (first.min(last), first.max(last)),
            _ => rows.iter().flatten().fold((u32::MAX, 0), |(top, bottom), &y| (top.min(y), bottom.max(y))),
        };
        Some(Rect { x, y: top, width: columns.end - columns.start, height: bottom.checked_sub(top)? + 1 })
    }

    /// How many pixels on show have never been written, and their bounds on the glass.
    pub(crate) fn unwritten(&self, memory: &Memory) -> Option<(u32, Rect)> {
        let mut found: Option<(u32, Rect)> = None;
        for (y, row) in (0..).zip(&self.rows).filter_map(|(y, row)| Some((y, (*row)?))) {
            if all_bits(memory.row(row)) & UNWRITTEN == 0 {
                continue;
            }
            let columns = (0..).zip(memory.row(row)).filter(|(_, cell)| *cell & UNWRITTEN != 0);
            let places = columns.filter_map(|(column, _)| self.glass.clip(column..column + 1));
            for (_, x) in places.filter(|&(_, x)| self.glass.has_pixel(x, y)) {
                let pixel = self.as_mounted(Rect { x, y, width: 1, height: 1 });
                found = Some(found.map_or((1, pixel), |(count, bounds)| (count + 1, bounds.union(pixel))));
            }
        }
        found
    }
}

/// Spreads the top bit of each channel over the rest.
#[inline]
fn in_eight_colours(cell: u32) -> u32 {
    ((cell >> 7 & 0x01_0101) * 0xff) | cell & UNWRITTEN
}

/// From a cell of memory to the colour seen, with no branch, so that several pixels are done at once.
#[derive(Clone, Copy)]
struct Tone {
    /// How far red and blue move: to each other's place, or not at all.
    swap: u32,
    invert: u32,
    light: u32,
    hide: u32,
}

impl Tone {
    fn new(scan: Scan, glass: &Glass, hides_unwritten: bool) -> Self {
        Self {
            swap: if glass.bgr { 16 } else { 0 },
            invert: if scan.inverted != glass.inverted { WHITE } else { 0 },
            light: if scan.all_lit { WHITE } else { 0 },
            hide: if hides_unwritten { UNWRITTEN } else { 0 },
        }
    }

    #[inline(always)]
    fn apply(self, cell: u32) -> u32 {
        let colour = cell << self.swap & 0xff_0000 | cell & 0xff00 | cell >> self.swap & 0xff;
        let hidden = if cell & self.hide == 0 { 0 } else { u32::MAX };
        self.light | (colour ^ self.invert) & !hidden
    }
}
