//! The Super Rotation System: turns, wall kicks and T-spins.

use crate::{Board, Facing, Kind, Piece};

/// A quarter turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// North to east.
    Clockwise,
    /// North to west.
    Anticlockwise,
}

/// How a T was turned into its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spin {
    /// Not a T-spin.
    None,
    /// Three corners are blocked, but only one beside the point.
    Mini,
    /// Three corners are blocked, and either both beside the point are or the turn took the last kick.
    Full,
}

/// The result of a turn that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turned {
    /// The piece after the turn.
    pub piece: Piece,
    /// The first of the five tests that fitted; 0 is a turn on the spot.
    pub kick: u8,
    /// What the piece scores as if it locks there.
    pub spin: Spin,
}

type Kicks = [[(i8, i8); 5]; 4];

const LAST_KICK: u8 = 4;

// The shifts tried for a clockwise turn from north, east, south and west. An anticlockwise turn tries the
// opposites of the clockwise turn that it undoes.
static KICKS: Kicks = [
    [(0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)],
    [(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],
    [(0, 0), (1, 0), (1, 1), (0, -2), (1, -2)],
    [(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],
];
static I_KICKS: Kicks = [
    [(0, 0), (-2, 0), (1, 0), (-2, -1), (1, 2)],
    [(0, 0), (-1, 0), (2, 0), (-1, 2), (2, -1)],
    [(0, 0), (2, 0), (-1, 0), (2, 1), (-1, -2)],
    [(0, 0), (1, 0), (-2, 0), (1, -2), (-2, 1)],
];

/// The corners of a T's box, clockwise from the top left: facing `n` points between corners `n` and `n + 1`.
const CORNERS: [(i8, i8); 4] = [(0, 2), (2, 2), (2, 0), (0, 0)];

impl Board {
    /// Turns `piece`, taking the first kick that fits; `None` if none does.
    pub fn turn(&self, piece: Piece, turn: Turn) -> Option<Turned> {
        let from = piece.facing as usize;
        let (to, table_row, sign) = match turn {
            Turn::Clockwise => ((from + 1) % 4, from, 1),
            Turn::Anticlockwise => ((from + 3) % 4, (from + 3) % 4, -1),
        };
        let turned = Piece { facing: Facing::ALL[to], ..piece };
        let kicks = if piece.kind == Kind::I { &I_KICKS } else { &KICKS };
        kicks[table_row].iter().zip(0..=LAST_KICK).find_map(|(&(dx, dy), kick)| {
            let piece = self.step(turned, dx * sign, dy * sign)?;
            Some(Turned { piece, kick, spin: self.spin(piece, kick) })
        })
    }

    fn spin(&self, piece: Piece, kick: u8) -> Spin {
        let blocked = |corner: usize| {
            let (dx, dy) = CORNERS[(piece.facing as usize + corner) % 4];
            u8::from(self.is_blocked(piece.x + dx, piece.y + dy))
        };
        let (front, back) = (blocked(0) + blocked(1), blocked(2) + blocked(3));
        if piece.kind != Kind::T || front + back < 3 {
            Spin::None
        } else if front == 2 || kick == LAST_KICK {
            Spin::Full
        } else {
            Spin::Mini
        }
    }
}
