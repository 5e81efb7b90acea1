//! Blocks, drawn when compiled so that they go from flash to the wire with no work for each pixel.

use mino_core::Kind;

use super::colour::{Colour, HUES, WELL, WELL_HUE, blend, rgb};

const CELL: usize = 9;
const MINI: usize = 6;
const STONE_HUE: u32 = 0x606880;

/// A square of pixels, column by column.
type Square<const SIDE: usize> = [[Colour; SIDE]; SIDE];

static EMPTY: Square<CELL> = [[WELL; CELL]; CELL];
static FLASH: Square<CELL> = [[rgb(0xFFFFFF); CELL]; CELL];
static STONE: Square<CELL> = bevelled(STONE_HUE);
static BLOCKS: [Square<CELL>; 7] = blocks();
static MINIS: [Square<MINI>; 7] = blocks();
static GHOSTS: [Square<CELL>; 7] = ghosts();

/// One square picture.
#[derive(Clone, Copy)]
pub(crate) struct Sprite {
    pub(crate) side: i32,
    pub(crate) pixels: &'static [Colour],
}

impl Sprite {
    pub(crate) const EMPTY: Self = Self::of(&EMPTY);
    /// A block of a row that is being cleared.
    pub(crate) const FLASH: Self = Self::of(&FLASH);
    /// A block of a game that is lost.
    pub(crate) const STONE: Self = Self::of(&STONE);

    pub(crate) fn block(kind: Kind) -> Self {
        Self::of(&BLOCKS[kind as usize])
    }

    pub(crate) fn ghost(kind: Kind) -> Self {
        Self::of(&GHOSTS[kind as usize])
    }

    pub(crate) fn mini(kind: Kind) -> Self {
        Self::of(&MINIS[kind as usize])
    }

    const fn of<const SIDE: usize>(square: &'static Square<SIDE>) -> Self {
        Self { side: SIDE as i32, pixels: square.as_flattened() }
    }
}

/// A block lit from the top left.
const fn bevelled<const SIDE: usize>(hue: u32) -> Square<SIDE> {
    let mut square = [[rgb(hue); SIDE]; SIDE];
    let mut i = 0;
    while i < SIDE - 1 {
        square[0][i] = blend(hue, 0xFFFFFF, 30);
        square[i + 1][0] = blend(hue, 0xFFFFFF, 50);
        square[SIDE - 1][i + 1] = blend(hue, 0, 25);
        square[i][SIDE - 1] = blend(hue, 0, 40);
        i += 1;
    }
    square[0][0] = blend(hue, 0xFFFFFF, 75);
    square
}

const fn blocks<const SIDE: usize>() -> [Square<SIDE>; 7] {
    let mut squares = [[[WELL; SIDE]; SIDE]; 7];
    let mut kind = 0;
    while kind < squares.len() {
        squares[kind] = bevelled(HUES[kind]);
        kind += 1;
    }
    squares
}

/// Solid, so that every pixel sent for one is a pixel that changes.
const fn ghosts() -> [Square<CELL>; 7] {
    let mut squares = [[[WELL; CELL]; CELL]; 7];
    let mut kind = 0;
    while kind < squares.len() {
        squares[kind] = [[blend(WELL_HUE, HUES[kind], 36); CELL]; CELL];
        kind += 1;
    }
    squares
}
