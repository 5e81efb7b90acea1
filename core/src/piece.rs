//! The seven pieces and their shapes.

use crate::VISIBLE_HEIGHT;

/// One of the seven pieces, named for the letter it resembles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the letters are the description")]
pub enum Kind {
    I,
    O,
    T,
    S,
    Z,
    J,
    L,
}

impl Kind {
    /// Every kind, in the order of their discriminants.
    pub const ALL: [Self; 7] = [Self::I, Self::O, Self::T, Self::S, Self::Z, Self::J, Self::L];

    /// The four `(x, y)` cells of the piece as it spawns, counted from its lowest row and leftmost column.
    pub fn preview(self) -> [(i8, i8); 4] {
        Piece::new(self, Facing::North, 0, -SHAPES[self as usize][0][0].1).cells()
    }

    /// The kind's three bits in a row, where 0 stands for no block.
    pub(crate) const fn code(self) -> u8 {
        self as u8 + 1
    }

    pub(crate) fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code).wrapping_sub(1)).copied()
    }
}

/// Which way a piece points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    /// As it spawns, long side down.
    North,
    /// One turn clockwise from north.
    East,
    /// Upside down.
    South,
    /// One turn anticlockwise from north.
    West,
}

impl Facing {
    /// Every facing, clockwise from north.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];
}

pub(crate) type Shape = [(i8, i8); 4];

/// Each kind's cells within its box, by facing. The first cell of a north shape is in its lowest row.
pub(crate) static SHAPES: [[Shape; 4]; 7] = [
    facings(4, [(0, 2), (1, 2), (2, 2), (3, 2)]),
    facings(2, [(0, 0), (1, 0), (0, 1), (1, 1)]),
    facings(3, [(0, 1), (1, 1), (2, 1), (1, 2)]),
    facings(3, [(0, 1), (1, 1), (1, 2), (2, 2)]),
    facings(3, [(1, 1), (2, 1), (0, 2), (1, 2)]),
    facings(3, [(0, 1), (1, 1), (2, 1), (0, 2)]),
    facings(3, [(0, 1), (1, 1), (2, 1), (2, 2)]),
];

/// `north` and its three clockwise turns inside a square box.
const fn facings(side: i8, north: Shape) -> [Shape; 4] {
    const fn turned(side: i8, [a, b, c, d]: Shape) -> Shape {
        let top = side - 1;
        [(a.1, top - a.0), (b.1, top - b.0), (c.1, top - c.0), (d.1, top - d.0)]
    }
    let east = turned(side, north);
    let south = turned(side, east);
    [north, east, south, turned(side, south)]
}

/// A piece at a place in the well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub(crate) kind: Kind,
    pub(crate) facing: Facing,
    pub(crate) x: i8,
    pub(crate) y: i8,
}

impl Piece {
    /// A piece with the lower left corner of the box that it turns in at `(x, y)`.
    pub const fn new(kind: Kind, facing: Facing, x: i8, y: i8) -> Self {
        Self { kind, facing, x, y }
    }

    /// A new piece: centred, and just above the rows on show.
    pub(crate) fn spawn(kind: Kind) -> Self {
        let x = if kind == Kind::O { 4 } else { 3 };
        Self::new(kind, Facing::North, x, VISIBLE_HEIGHT as i8 - SHAPES[kind as usize][0][0].1)
    }

    /// Which of the seven it is.
    pub const fn kind(self) -> Kind {
        self.kind
    }

    /// Which way it points.
    pub const fn facing(self) -> Facing {
        self.facing
    }

    /// The four `(x, y)` cells that it covers.
    pub fn cells(self) -> [(i8, i8); 4] {
        let mut cells = SHAPES[self.kind as usize][self.facing as usize];
        for (x, y) in &mut cells {
            // Wrapping lands below zero, so a piece placed absurdly far away still fits nowhere.
            (*x, *y) = (x.wrapping_add(self.x), y.wrapping_add(self.y));
        }
        cells
    }

    pub(crate) fn moved(self, dx: i8, dy: i8) -> Self {
        Self { x: self.x.saturating_add(dx), y: self.y.saturating_add(dy), ..self }
    }
}
