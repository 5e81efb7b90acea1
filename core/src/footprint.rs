//! A piece as masks over packed rows, so that testing or drawing it takes one word operation a row.

use crate::piece::{SHAPES, Shape};
use crate::row::{CELL_BITS, CELL_MASK};
use crate::{HEIGHT, Piece, Row, WIDTH};

/// A shape pushed into the lower left corner, and how far it was pushed.
#[derive(Clone, Copy)]
struct Stamp {
    masks: [u16; 4],
    left: i8,
    bottom: i8,
    width: u8,
    height: u8,
}

/// By kind, then facing.
static STAMPS: [Stamp; 28] = {
    let mut stamps = [stamp(SHAPES[0][0]); 28];
    let mut index = 0;
    while index < stamps.len() {
        stamps[index] = stamp(SHAPES[index / 4][index % 4]);
        index += 1;
    }
    stamps
};

const fn stamp(shape: Shape) -> Stamp {
    let [a, b, c, d] = shape;
    let columns: u8 = (1 << a.0) | (1 << b.0) | (1 << c.0) | (1 << d.0);
    let rows: u8 = (1 << a.1) | (1 << b.1) | (1 << c.1) | (1 << d.1);
    let (left, bottom) = (columns.trailing_zeros() as i8, rows.trailing_zeros() as i8);
    let (mut masks, mut cells) = ([0; 4], shape.as_slice());
    while let [(x, y), rest @ ..] = cells {
        masks[(*y - bottom) as usize] |= (CELL_MASK as u16) << ((*x - left) as usize * CELL_BITS);
        cells = rest;
    }
    Stamp { masks, left, bottom, width: columns.count_ones() as u8, height: rows.count_ones() as u8 }
}

fn stamp_of(piece: Piece) -> &'static Stamp {
    &STAMPS[4 * piece.kind as usize + piece.facing as usize]
}

impl Piece {
    pub(crate) fn lowest_row(self) -> i8 {
        self.y.wrapping_add(stamp_of(self).bottom)
    }
}

/// The cells that a piece covers. The default covers none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    /// The lowest row that it covers.
    pub(crate) bottom: usize,
    /// From that row upward, all three bits of each covered cell.
    masks: [u32; 4],
}

impl Footprint {
    /// `None` if any of `piece` is outside the well.
    pub(crate) fn of(piece: Piece) -> Option<Self> {
        let stamp = stamp_of(piece);
        let left = usize::try_from(piece.x.wrapping_add(stamp.left)).ok()?;
        let bottom = usize::try_from(piece.lowest_row()).ok()?;
        if left + usize::from(stamp.width) > WIDTH || bottom + usize::from(stamp.height) > HEIGHT {
            return None;
        }
        let [a, b, c, d] = stamp.masks;
        let shifted = |mask| u32::from(mask) << (left * CELL_BITS);
        Some(Self { bottom, masks: [shifted(a), shifted(b), shifted(c), shifted(d)] })
    }

    pub(crate) fn mask(&self, y: usize) -> u32 {
        self.masks.get(y.wrapping_sub(self.bottom)).copied().unwrap_or(0)
    }

    pub(crate) fn overlaps(&self, rows: &[Row; HEIGHT]) -> bool {
        self.overlaps_at(self.bottom, rows)
    }

    /// Where it comes to rest if it falls straight down.
    pub(crate) fn dropped(mut self, rows: &[Row; HEIGHT]) -> Self {
        while let Some(lower) = self.bottom.checked_sub(1)
            && !self.overlaps_at(lower, rows)
        {
            self.bottom = lower;
        }
        self
    }

    fn overlaps_at(&self, bottom: usize, rows: &[Row; HEIGHT]) -> bool {
        match rows.get(bottom..).unwrap_or_default() {
            // Written out because a build for size does not unroll the loop below.
            [a, b, c, d, ..] => {
                let masks = &self.masks;
                (a.bits() & masks[0]) + (b.bits() & masks[1]) + (c.bits() & masks[2]) + (d.bits() & masks[3])
                    != 0
            }
            top => top.iter().zip(self.masks).any(|(row, mask)| row.bits() & mask != 0),
        }
    }
}
