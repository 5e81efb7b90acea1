//! A search for the shifts and turns that make the handheld work hardest.

use std::collections::BTreeMap;

use fastrand::Rng;
use mino_core::{Board, Game, HEIGHT, Input, Kind, Row, SAVE_LEN, Settings, VISIBLE_HEIGHT, WIDTH};

use crate::nucleo::GAME_SLOT;

const STACKS: usize = 400;
const PLACES_ON_EACH: usize = 100;
const MOVES: [(Input, &str); 4] =
    [(Input::Left, "left"), (Input::Right, "right"), (Input::Clockwise, "a"), (Input::Anticlockwise, "b")];

// Places in a saved game.
const LINE_GOAL: usize = 7;
const DEALT: usize = 27;
const SCORE: usize = 31;
const HOLD: usize = 45;
const PIECE: usize = 209;
const LOWEST_ROW: usize = 215;

/// A saved game, and the button to press in it.
#[derive(Clone)]
pub(super) struct Case {
    saved: [u8; SAVE_LEN],
    pub(super) button: &'static str,
    pub(super) name: String,
    /// The cells and the rows that change, then the rows that the ghost has to be dropped through.
    pub(super) work: [usize; 3],
}

/// The most work that random stacks and places give, for a shift and for a turn of each piece. With `falls`, the
/// piece first falls a row, and that counts too.
pub(super) fn search(falls: bool) -> Vec<Case> {
    let (mut random, mut worst) = (Rng::with_seed(1), BTreeMap::<String, Case>::new());
    // A button that the test is slow to let go of must not repeat.
    let settings = Settings { das_ms: u16::MAX, ..Settings::default() };
    for _ in 0..STACKS {
        let mut saved = Game::with_stack(settings, 1, 0, jagged_stack(&mut random)).save();
        // The queue spans two bags, a piece is held, and a soft drop cannot change the score.
        (saved[DEALT], saved[HOLD], saved[LOWEST_ROW]) = (6, 1, 0);
        saved[SCORE..][..4].fill(0xFF);
        for _ in 0..PLACES_ON_EACH {
            let place = [random.u8(1..=7), random.u8(..4), random.i8(-2..9) as u8, random.u8(8..19)];
            saved[PIECE..][..4].copy_from_slice(&place);
            let Ok(game) = Game::restore(&saved, 0) else { continue };
            let (game, fall) = if falls { after(&game, Input::SoftDrop) } else { (game, [0; 3]) };
            for (input, button) in MOVES {
                let verb = if matches!(input, Input::Left | Input::Right) { "shift" } else { "turn" };
                let name = format!("{verb} of {:?}", game.piece().unwrap().kind());
                let [cells, rows, depth] = after(&game, input).1;
                let case = Case {
                    saved,
                    button,
                    name: name.clone(),
                    work: [cells + fall[0], rows + fall[1], depth],
                };
                if worst.get(&name).is_none_or(|worst| worst.work < case.work) {
                    worst.insert(name, case);
                }
            }
        }
    }
    worst.into_values().filter(|case| case.work[0] > 0).collect()
}

/// Towers and shafts of every colour, up to nearly the top.
fn jagged_stack(random: &mut Rng) -> Board {
    let mut rows = [Row::EMPTY; HEIGHT];
    let shaft = random.usize(..WIDTH);
    for x in (0..WIDTH).filter(|&x| x != shaft) {
        for row in &mut rows[..random.usize(..VISIBLE_HEIGHT - 2)] {
            *row = row.with_block(x, random.choice(Kind::ALL).unwrap());
        }
    }
    Board::new(rows)
}

/// The game after `input`, and the work of showing it.
fn after(before: &Game, input: Input) -> (Game, [usize; 3]) {
    let mut after = before.clone();
    after.resume(0);
    after.tap(input, 0);
    let (old, new) = (before.view(), after.view());
    let rows = (0..VISIBLE_HEIGHT).map(|y| (old.row(y), new.row(y))).filter(|(old, new)| old != new);
    let changes = rows.map(|(old, new)| {
        (0..WIDTH)
            .filter(|&x| (old.solid.cell(x), old.ghost.cell(x)) != (new.solid.cell(x), new.ghost.cell(x)))
            .count()
    });
    let changes: Vec<_> = changes.collect();
    let piece_at = after.piece().unwrap().cells()[0].1 as usize;
    let ghost_at = (0..VISIBLE_HEIGHT).find(|&y| !new.row(y).ghost.is_empty()).unwrap_or(piece_at);
    let work = [changes.iter().sum(), changes.len(), piece_at.saturating_sub(ghost_at)];
    (after, work)
}

impl Case {
    /// The same in a sprint, whose clock is more to work out than a score.
    pub(super) fn in_a_sprint(&self) -> Self {
        let mut case = Self { name: format!("{} in a sprint", self.name), ..self.clone() };
        case.saved[LINE_GOAL] = 40;
        case
    }

    /// An EEPROM in which this is the suspended game.
    pub(super) fn eeprom(&self) -> Vec<u8> {
        let slot = [&[1, 0, SAVE_LEN as u8], &self.saved[..]].concat();
        let sum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC)
            .checksum(&[&GAME_SLOT.to_le_bytes(), &slot[..]].concat());
        [vec![0xFF; GAME_SLOT.into()], slot, sum.to_le_bytes().into()].concat()
    }
}
