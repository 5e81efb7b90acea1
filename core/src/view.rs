//! The well as a player sees it.

use crate::{Board, Piece, Row};

/// One row of a [`View`]: two words, so a renderer can skip a row that has not changed with two comparisons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ViewRow {
    /// The stack and the falling piece.
    pub solid: Row,
    /// Where the piece would land, less any cell that the piece itself covers.
    pub ghost: Row,
}

/// The stack, the falling piece and its ghost.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    stack: &'a Board,
    piece_and_ghost: Option<(Piece, Piece)>,
}

impl<'a> View<'a> {
    pub(crate) fn new(stack: &'a Board, piece: Option<Piece>) -> Self {
        Self { stack, piece_and_ghost: piece.map(|piece| (piece, stack.landing(piece))) }
    }

    /// Row `y`, counted from the floor; empty above the well.
    pub fn row(&self, y: usize) -> ViewRow {
        let mut row = ViewRow { solid: self.stack.row(y), ghost: Row::EMPTY };
        let Some((piece, ghost)) = self.piece_and_ghost else { return row };
        for x in columns(piece, y) {
            row.solid = row.solid.with_block(x, piece.kind);
        }
        for x in columns(ghost, y) {
            if row.solid.code(x) == 0 {
                row.ghost = row.ghost.with_block(x, piece.kind);
            }
        }
        row
    }
}

/// The columns that `piece` covers in `row`.
fn columns(piece: Piece, row: usize) -> impl Iterator<Item = usize> {
    piece.cells().into_iter().filter(move |&(_, y)| y as usize == row).map(|(x, _)| x as usize)
}
