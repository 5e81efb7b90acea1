//! The stack of locked blocks.

use crate::footprint::Footprint;
use crate::{Piece, Row, WIDTH};

/// Rows in the well, the hidden ones included.
pub const HEIGHT: usize = 40;
/// Rows on show. Pieces spawn in the two above them.
pub const VISIBLE_HEIGHT: usize = 20;

/// The blocks that have locked, as packed rows from the floor upward.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub(crate) rows: [Row; HEIGHT],
}

impl Board {
    /// A well with no blocks.
    pub const EMPTY: Self = Self::new([Row::EMPTY; HEIGHT]);

    /// A well with these rows, the floor first.
    pub const fn new(rows: [Row; HEIGHT]) -> Self {
        Self { rows }
    }

    /// Row `y`; empty above the well.
    pub fn row(&self, y: usize) -> Row {
        self.rows.get(y).copied().unwrap_or_default()
    }

    /// Whether `piece` is inside the well and overlaps no block.
    pub fn fits(&self, piece: Piece) -> bool {
        piece.fits_in(&self.rows)
    }

    /// Walls, floor and ceiling count as blocked.
    pub(crate) fn is_blocked(&self, x: i8, y: i8) -> bool {
        // Negative coordinates become very large ones.
        let (x, y) = (x as usize, y as usize);
        x >= WIDTH || self.rows.get(y).is_none_or(|row| row.code(x) != 0)
    }

    /// `piece` one step away, if it fits there.
    pub(crate) fn step(&self, piece: Piece, dx: i8, dy: i8) -> Option<Piece> {
        let moved = piece.moved(dx, dy);
        self.fits(moved).then_some(moved)
    }

    /// Where `piece` comes to rest if it falls straight down.
    pub(crate) fn landing(&self, piece: Piece) -> Piece {
        let footprint = Footprint::of(piece).unwrap_or_default();
        piece.moved(0, footprint.dropped(&self.rows).bottom as i8 - footprint.bottom as i8)
    }

    /// Adds the blocks of `piece`, which must fit.
    pub(crate) fn place(&mut self, piece: Piece) {
        for (x, y) in piece.cells() {
            if let Some(row) = self.rows.get_mut(y as usize) {
                *row = row.with_block(x as usize, piece.kind);
            }
        }
    }

    pub(crate) fn full_rows(&self) -> u8 {
        self.rows.iter().filter(|row| row.is_full()).count() as u8
    }

    /// Whether removing the full rows leaves nothing.
    pub(crate) fn clears_perfectly(&self) -> bool {
        self.rows.iter().all(|row| row.is_empty() || row.is_full())
    }

    pub(crate) fn remove_full_rows(&mut self) {
        let mut kept = 0;
        for y in 0..HEIGHT {
            let row = core::mem::take(&mut self.rows[y]);
            if !row.is_full() {
                self.rows[kept] = row;
                kept += 1;
            }
        }
    }

    /// Pushes `row` in under the stack, and returns the row that this pushes out of the top.
    pub(crate) fn raise(&mut self, row: Row) -> Row {
        self.rows.iter_mut().fold(row, |below, row| core::mem::replace(row, below))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Facing, Kind};

    /// Each block beside, under or over each piece, low in the well and at its ceiling.
    #[test]
    fn a_piece_lands_where_single_steps_take_it() {
        let pieces = Kind::ALL.into_iter().flat_map(|kind| Facing::ALL.map(|facing| (kind, facing)));
        for ((kind, facing), top) in pieces.flat_map(|piece| [(piece, 10), (piece, HEIGHT)]) {
            for (y, blocks) in (top - 8..top).flat_map(|y| (0..16).map(move |blocks| (y, blocks))) {
                let mut board = Board::EMPTY;
                // This kind sets every bit of a cell, so that a row can equal a piece's own mask.
                let fill = |row: Row, x: usize| row.with_block(3 + x, Kind::ALL[6]);
                board.rows[y] = (0..4).filter(|x| blocks >> x & 1 == 1).fold(Row::EMPTY, fill);
                let starts = (top - 6..top).map(|y| Piece::new(kind, facing, 3, y as i8));
                for start in starts.filter(|&start| board.fits(start)) {
                    let fall = core::iter::successors(Some(start), |&piece| board.step(piece, 0, -1));
                    assert_eq!(Some(board.landing(start)), fall.take(HEIGHT + 1).last());
                }
            }
        }
    }
}
