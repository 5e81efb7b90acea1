//! A player for demos and tests.
//!
//! It tries each facing and column that the piece can reach before gravity stops it, and rates the stack that each
//! leaves by Pierre Dellacherie's features: landing height, lines, row and column transitions, holes and wells.

use crate::{Board, Game, Input, Piece, Row, Turn, VISIBLE_HEIGHT, WIDTH};

const FULL: u16 = (1 << WIDTH) - 1;
/// The rows that are rated: those on show, and room for a piece above them.
const ROWS: usize = VISIBLE_HEIGHT + 4;

/// Chooses inputs for a game. It keeps no plan, so it can take over any game at any moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bot {
    pace_ms: u16,
}

impl Bot {
    /// A bot whose inputs will be tapped about `pace_ms` apart, which tells it how far a piece falls between them.
    pub const fn new(pace_ms: u16) -> Self {
        Self { pace_ms }
    }

    /// The control to tap now; `None` while no piece is falling.
    pub fn next_input(self, game: &Game) -> Option<Input> {
        let start = Route { piece: game.piece()?, first: Input::HardDrop, inputs: 0 };
        let stack = game.stack();
        let mut search = Search {
            stack,
            outline: core::array::from_fn(|y| outline(stack.row(y))),
            rows_per_input: self.pace_ms.checked_div(game.gravity_ms()).unwrap_or(u16::MAX),
            best: ((i32::MAX, 0), Input::HardDrop),
        };
        let once = search.follow(start, Input::Clockwise);
        let twice = once.and_then(|route| search.follow(route, Input::Clockwise));
        let back = search.follow(start, Input::Anticlockwise);
        for turned in [Some(start), once, back, twice] {
            search.sweep(turned);
        }
        Some(search.best.1)
    }
}

/// Where some inputs take the piece.
#[derive(Clone, Copy)]
struct Route {
    piece: Piece,
    first: Input,
    inputs: u8,
}

struct Search<'a> {
    stack: &'a Board,
    outline: [u16; ROWS],
    rows_per_input: u16,
    /// The least cost and then the fewest inputs, which keeps the bot from dithering between equals; and how that
    /// route starts.
    best: ((i32, u8), Input),
}

impl Search<'_> {
    /// Rates a drop from every column that shifts can reach.
    fn sweep(&mut self, from: Option<Route>) {
        let Some(from) = from else { return };
        self.rate(from);
        for shift in [Input::Left, Input::Right] {
            let mut route = from;
            while let Some(further) = self.follow(route, shift) {
                route = further;
                self.rate(route);
            }
        }
    }

    /// `route` with one more input and the fall that follows it, unless that input is blocked.
    fn follow(&self, route: Route, input: Input) -> Option<Route> {
        let mut piece = match input {
            Input::Left => self.stack.step(route.piece, -1, 0)?,
            Input::Right => self.stack.step(route.piece, 1, 0)?,
            Input::Clockwise => self.stack.turn(route.piece, Turn::Clockwise)?.piece,
            _ => self.stack.turn(route.piece, Turn::Anticlockwise)?.piece,
        };
        for _ in 0..self.rows_per_input {
            let Some(lower) = self.stack.step(piece, 0, -1) else { break };
            piece = lower;
        }
        Some(Route {
            piece,
            first: if route.inputs == 0 { input } else { route.first },
            inputs: route.inputs + 1,
        })
    }

    fn rate(&mut self, route: Route) {
        let rating = (cost(self.outline, self.stack.landing(route.piece)), route.inputs);
        if rating < self.best.0 {
            self.best = (rating, route.first);
        }
    }
}

/// One bit for each column that holds a block.
fn outline(row: Row) -> u16 {
    (0..WIDTH).filter(|&x| row.code(x) != 0).map(|x| 1 << x).sum()
}

/// How bad the stack is once `piece` has locked in it.
fn cost(mut rows: [u16; ROWS], piece: Piece) -> i32 {
    const HEIGHT: i32 = 1;
    const LINE: i32 = -3;
    const ROW_TRANSITION: i32 = 3;
    const COLUMN_TRANSITION: i32 = 9;
    const HOLE: i32 = 8;
    const WELL: i32 = 3;

    let mut cost = 0;
    for (x, y) in piece.cells() {
        cost += HEIGHT * i32::from(y);
        if let Some(row) = rows.get_mut(y as usize) {
            *row += 1 << x;
        }
    }
    let (mut above, mut covered, mut wells_above) = (0, 0, 0);
    for &row in rows.iter().rev() {
        if row == FULL {
            cost += LINE;
        } else if row != 0 {
            let walled = (1 << (WIDTH + 1)) + (row << 1) + 1;
            let wells = !row & walled & (walled >> 2) & FULL;
            // An empty row has two transitions too, at its walls.
            cost += ROW_TRANSITION * (count((walled ^ (walled >> 1)) & ((FULL << 1) + 1)) - 2)
                + COLUMN_TRANSITION * count(row ^ above)
                + HOLE * count(covered & !row)
                + WELL * (count(wells) + 2 * count(wells & wells_above));
            (above, covered, wells_above) = (row, covered | row, wells);
        }
    }
    cost + COLUMN_TRANSITION * count(FULL - above)
}

fn count(bits: u16) -> i32 {
    bits.count_ones() as i32
}
