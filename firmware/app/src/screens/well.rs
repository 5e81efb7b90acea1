//! The well: ten by twenty cells of 9 x 9 pixels at a pitch of ten.

use mino_core::{Cell, Game, Outcome, Row, VISIBLE_HEIGHT, ViewRow, WIDTH};

use crate::area::Area;
use crate::render::{Drawn, Glass, Sprite, Tile, colour};

const PITCH: i32 = 10;
/// The cells and the grid lines between and around them.
const GRID: Area = Area::new(5, 15, WIDTH as i32 * PITCH + 1, VISIBLE_HEIGHT as i32 * PITCH + 1);
pub(super) const FRAME: Area = GRID.inset(-1, -1);

/// What one cell shows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    Block(Cell),
    Ghost(Cell),
    Flash,
    Stone,
}

/// How the blocks of a row are shown.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Finish {
    #[default]
    Coloured,
    /// White, with this many cells gone on each side of the middle.
    Clearing(u8),
    Stone,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct WellRow {
    cells: ViewRow,
    finish: Finish,
}

impl WellRow {
    fn look(&self, x: usize) -> Look {
        const EMPTY: Look = Look::Block(Cell::Empty);
        match (self.cells.solid.cell(x), self.finish) {
            (Cell::Empty, _) => match self.cells.ghost.cell(x) {
                Cell::Empty => EMPTY,
                ghost => Look::Ghost(ghost),
            },
            (block, Finish::Coloured) => Look::Block(block),
            (_, Finish::Stone) => Look::Stone,
            (_, Finish::Clearing(gone)) => {
                let gap = WIDTH / 2 - usize::from(gone)..WIDTH / 2 + usize::from(gone);
                if gap.contains(&x) { EMPTY } else { Look::Flash }
            }
        }
    }
}

impl Look {
    fn sprite(self) -> Sprite {
        match self {
            Self::Block(Cell::Block(kind)) => Sprite::block(kind),
            Self::Ghost(Cell::Block(kind)) => Sprite::ghost(kind),
            Self::Block(_) | Self::Ghost(_) => Sprite::EMPTY,
            Self::Flash => Sprite::FLASH,
            Self::Stone => Sprite::STONE,
        }
    }
}

/// The rows on show, the top one first.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Well([WellRow; VISIBLE_HEIGHT]);

impl Well {
    /// A clear flashes its rows white, then opens them from the middle by a cell each way at each step.
    pub(crate) const CLEAR_STEP_MS: u16 = 48;
    pub(crate) const CLEAR_MS: u16 = Self::CLEAR_STEP_MS * (WIDTH as u16 / 2);

    pub(crate) fn of(game: &Game, with_ghost: bool) -> Self {
        let view = game.view();
        let is_lost = game.outcome().is_some_and(|outcome| outcome != Outcome::GoalReached);
        let gone = game.clearing().map(|ms| (ms.min(Self::CLEAR_MS) / Self::CLEAR_STEP_MS) as u8);
        let mut rows = [WellRow::default(); VISIBLE_HEIGHT];
        for (y, row) in rows.iter_mut().rev().enumerate() {
            row.cells = view.row(y);
            if !with_ghost {
                row.cells.ghost = Row::EMPTY;
            }
            row.finish = match gone {
                Some(gone) if row.cells.solid.is_full() => Finish::Clearing(gone),
                _ if is_lost => Finish::Stone,
                _ => Finish::Coloured,
            };
        }
        Self(rows)
    }

    pub(super) fn paint(&self, tile: &mut Tile) {
        if !tile.touches(&FRAME) {
            return;
        }
        tile.card(&FRAME, colour::BORDER, colour::GRID);
        for (y, row) in self.0.iter().enumerate() {
            if tile.touches(&Area { top: top(y), bottom: top(y + 1), ..GRID }) {
                for x in 0..WIDTH {
                    if tile.touches(&Area { left: left(x), right: left(x + 1), ..GRID }) {
                        tile.sprite(left(x), top(y), row.look(x).sprite());
                    }
                }
            }
        }
    }

    /// Draws the cells that differ, top row first, until input is waiting.
    pub(super) fn update(&mut self, wanted: &Self, glass: &mut dyn Glass) -> Drawn {
        for (y, (shown, wanted)) in self.0.iter_mut().zip(&wanted.0).enumerate() {
            if shown == wanted {
                continue;
            }
            if glass.is_input_waiting() {
                break;
            }
            for x in 0..WIDTH {
                let look = wanted.look(x);
                if shown.look(x) != look {
                    glass.sprite(left(x), top(y), look.sprite())?;
                }
            }
            *shown = *wanted;
        }
        Ok(())
    }
}

fn left(x: usize) -> i32 {
    GRID.left + 1 + x as i32 * PITCH
}

fn top(y: usize) -> i32 {
    GRID.top + 1 + y as i32 * PITCH
}
