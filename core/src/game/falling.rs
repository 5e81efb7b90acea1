//! The piece in play: spawning, moving, gravity and lock delay.

use super::{Game, Outcome, Phase};
use crate::{Input, Kind, Piece, Spin, Turn};

pub(super) const LOCK_DELAY_MS: u16 = 500;
pub(super) const LOCK_RESETS: u8 = 15;
const SOFT_DROP_FACTOR: u16 = 20;
const SOFT_DROP_POINTS: u32 = 1;
const HARD_DROP_POINTS: u32 = 2;

/// Milliseconds a row from level 1, rounded from (0.8 - 0.007 (level - 1)) ^ (level - 1) seconds. At the levels
/// beyond, pieces fall all the way at once.
pub(super) static GRAVITY_MS: [u16; 18] =
    [1000, 793, 618, 473, 355, 262, 190, 135, 94, 64, 43, 28, 18, 11, 7, 4, 3, 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Falling {
    pub(super) piece: Piece,
    /// What the last movement earned, if it was a turn.
    pub(super) spin: Spin,
    /// Counts down while the piece is in the air.
    pub(super) fall_in: u16,
    /// Counts down while the piece rests.
    pub(super) lock_in: u16,
    pub(super) resets_left: u8,
    pub(super) lowest_row: i8,
}

impl Falling {
    /// How much longer the piece may rest.
    pub(super) fn lock_wait(self) -> u16 {
        if self.resets_left == 0 { 0 } else { self.lock_in }
    }

    fn move_to(&mut self, piece: Piece, spin: Spin) {
        (self.piece, self.spin) = (piece, spin);
        if piece.lowest_row() < self.lowest_row {
            (self.lowest_row, self.lock_in, self.resets_left) =
                (piece.lowest_row(), LOCK_DELAY_MS, LOCK_RESETS);
        }
    }
}

impl Game {
    /// Milliseconds a row with no soft drop.
    pub(crate) fn gravity_ms(&self) -> u16 {
        GRAVITY_MS.get(usize::from(self.level()) - 1).copied().unwrap_or(0)
    }

    pub(super) fn is_resting(&self, falling: Falling) -> bool {
        self.stack.step(falling.piece, 0, -1).is_none()
    }

    /// The held direction, if the piece can go that way.
    pub(super) fn repeat_direction(&self, falling: Falling) -> Option<i8> {
        self.keys.direction.filter(|&dx| self.stack.step(falling.piece, dx, 0).is_some())
    }

    pub(super) fn spawn(&mut self, kind: Kind) {
        let piece = Piece::spawn(kind);
        if !self.stack.fits(piece) {
            return self.end(Outcome::BlockOut);
        }
        let piece = self.stack.step(piece, 0, -1).unwrap_or(piece);
        self.phase = Phase::Falling(Falling {
            piece,
            spin: Spin::None,
            fall_in: self.fall_interval(),
            lock_in: LOCK_DELAY_MS,
            resets_left: LOCK_RESETS,
            lowest_row: piece.lowest_row(),
        });
    }

    pub(super) fn shift(&mut self, dx: i8) {
        if let Some(piece) = self.piece().and_then(|piece| self.stack.step(piece, dx, 0)) {
            self.steer(piece, Spin::None);
            self.events.shifted = true;
        }
    }

    pub(super) fn turn(&mut self, turn: Turn) {
        if let Some(turned) = self.piece().and_then(|piece| self.stack.turn(piece, turn)) {
            self.steer(turned.piece, turned.spin);
            self.events.turned = true;
        }
    }

    /// Moves the piece down one row, if it can go.
    pub(super) fn fall(&mut self) {
        if let Phase::Falling(falling) = &mut self.phase
            && let Some(lower) = self.stack.step(falling.piece, 0, -1)
        {
            falling.move_to(lower, Spin::None);
            if self.keys.is_held(Input::SoftDrop) {
                self.tally.add_drop(SOFT_DROP_POINTS, &self.settings);
            }
        }
        self.restart_fall();
    }

    pub(super) fn restart_fall(&mut self) {
        let interval = self.fall_interval();
        if let Phase::Falling(falling) = &mut self.phase {
            falling.fall_in = interval;
        }
    }

    pub(super) fn hard_drop(&mut self) {
        let Phase::Falling(mut falling) = self.phase else { return };
        while let Some(lower) = self.stack.step(falling.piece, 0, -1) {
            falling.move_to(lower, Spin::None);
            self.tally.add_drop(HARD_DROP_POINTS, &self.settings);
        }
        self.events.hard_dropped = true;
        self.lock(falling);
    }

    pub(super) fn swap_hold(&mut self) {
        let Some(piece) = self.piece().filter(|_| self.can_hold()) else { return };
        let kind = self.hold.replace(piece.kind).unwrap_or_else(|| self.bag.deal());
        self.hold_used = true;
        self.events.held = true;
        self.spawn(kind);
    }

    fn fall_interval(&self) -> u16 {
        let gravity_ms = self.gravity_ms();
        if self.keys.is_held(Input::SoftDrop) { gravity_ms.div_ceil(SOFT_DROP_FACTOR) } else { gravity_ms }
    }

    /// Applies a shift or a turn. From the first one made while resting, each spends a reset of the lock delay.
    fn steer(&mut self, piece: Piece, spin: Spin) {
        let Phase::Falling(mut falling) = self.phase else { return };
        if self.is_resting(falling) || falling.resets_left < LOCK_RESETS {
            falling.resets_left = falling.resets_left.saturating_sub(1);
        }
        falling.lock_in = LOCK_DELAY_MS;
        falling.move_to(piece, spin);
        self.phase = Phase::Falling(falling);
    }
}
