//! What follows a lock: scoring, line clears, garbage and the end of the game.

use super::{Falling, Game, Outcome, Phase};
use crate::{Row, VISIBLE_HEIGHT};

/// The most garbage rows that rise after one piece.
const MAX_RISE: u8 = 10;

impl Game {
    pub(super) fn lock(&mut self, falling: Falling) {
        self.stack.place(falling.piece);
        self.hold_used = false;
        self.events.locked = true;
        let lines = self.stack.full_rows();
        self.score_lock(lines, falling);

        let goal = u32::from(self.settings.line_goal);
        if goal > 0 && self.lines() >= goal {
            self.end(Outcome::GoalReached);
        } else if falling.piece.lowest_row() >= VISIBLE_HEIGHT as i8 {
            self.end(Outcome::LockOut);
        } else if lines > 0 {
            self.phase = Phase::Clearing(self.settings.clear_delay_ms);
        } else if self.raise_garbage() {
            self.end(Outcome::GarbageOut);
        } else {
            self.phase = Phase::Clearing(0);
        }
    }

    pub(super) fn finish_clear(&mut self) {
        self.stack.remove_full_rows();
        let kind = self.bag.deal();
        self.spawn(kind);
    }

    pub(super) fn end(&mut self, outcome: Outcome) {
        self.stack.remove_full_rows();
        self.phase = Phase::Over(outcome);
        self.events.ended = Some(outcome);
    }

    fn score_lock(&mut self, lines: u8, falling: Falling) {
        let (level, perfect) = (self.level(), self.stack.clears_perfectly());
        let Some(clear) = self.tally.add_lock(lines, falling.spin, perfect, &self.settings) else { return };
        let cancelled = clear.garbage().min(self.pending_garbage);
        self.pending_garbage -= cancelled;
        self.events.garbage_sent = self.events.garbage_sent.saturating_add(clear.garbage() - cancelled);
        self.events.level_up |= self.level() > level;
        self.events.clear = Some(clear);
    }

    /// Lets waiting garbage rise, and says whether it pushed a block out of the well.
    fn raise_garbage(&mut self) -> bool {
        let rows = self.pending_garbage.min(MAX_RISE);
        self.pending_garbage -= rows;
        self.events.garbage_rose |= rows > 0;
        (0..rows).any(|_| !self.stack.raise(Row::garbage(self.bag.garbage_gap())).is_empty())
    }
}
