//! Backtraces at the places in the traffic that were asked for.

use mino_panel::Mark;

use super::World;
use crate::EventKind;
use crate::caller::Caller;

impl World {
    pub(crate) fn await_marks(&mut self, marks: &[Mark]) {
        self.awaited_marks = marks.iter().copied().filter(|&mark| !self.display.has_reached(mark)).collect();
        self.awaited_marks.sort();
        self.awaited_marks.dedup();
    }

    /// To be called before a call of the firmware's returns, if it can have come to a mark.
    #[inline]
    pub(crate) fn note_caller(&mut self) {
        if !self.awaited_marks.is_empty() {
            self.answer_marks();
        }
    }

    #[cold]
    fn answer_marks(&mut self) {
        if !self.awaited_marks.iter().any(|&mark| self.display.has_reached(mark)) {
            return;
        }
        let reached: Vec<_> =
            self.awaited_marks.extract_if(.., |&mut mark| self.display.has_reached(mark)).collect();
        for mark in reached {
            self.emit(EventKind::Caller(Caller::here(mark)));
        }
    }
}
