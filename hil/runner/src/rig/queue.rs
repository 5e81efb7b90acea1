//! The jobs that are left, shared between the boards' threads.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::interrupt::{self, GLANCE};
use crate::report::{Outcome, Retry};

/// A job's place in the run, and the attempts at it that the rig spoiled.
pub(super) struct Ticket {
    pub(super) index: usize,
    pub(super) retries: Vec<Retry>,
}

pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    waiting: VecDeque<Ticket>,
    outcomes: Vec<Option<Outcome>>,
    /// Waiting or running.
    unfinished: usize,
    open_boards: usize,
    /// How many outcomes [`Queue::show_in_order`] has shown.
    shown: usize,
}

/// Counts a board as able to take a job, for as long as this lives.
pub(super) struct OpenBoard<'a>(&'a Queue);

impl Drop for OpenBoard<'_> {
    fn drop(&mut self) {
        self.0.change(|state| {
            state.open_boards -= 1;
            // The job that this thread held will never finish, and the others must not wait for it.
            if std::thread::panicking() {
                state.unfinished = state.unfinished.saturating_sub(1);
            }
        });
    }
}

impl Queue {
    pub(super) fn new(jobs: usize) -> Self {
        let waiting = (0..jobs).map(|index| Ticket { index, retries: Vec::new() }).collect();
        let outcomes = (0..jobs).map(|_| None).collect();
        Self {
            state: Mutex::new(State { waiting, outcomes, unfinished: jobs, open_boards: 0, shown: 0 }),
            changed: Condvar::new(),
        }
    }

    pub(super) fn open_board(&self) -> OpenBoard<'_> {
        self.change(|state| state.open_boards += 1);
        OpenBoard(self)
    }

    /// Waits for a job, since one that is running elsewhere may yet come back. `None` once the run is over.
    ///
    /// A job that has just failed on `board` is left to another, if another is open.
    pub(super) fn take(&self, board: &str) -> Option<Ticket> {
        let mut state = self.lock();
        while !state.is_over() {
            let is_alone = state.open_boards <= 1;
            let suits =
                |ticket: &Ticket| is_alone || ticket.retries.last().is_none_or(|retry| retry.board != board);
            if let Some(position) = state.waiting.iter().position(suits) {
                return state.waiting.remove(position);
            }
            state = self.wait(state, GLANCE);
        }
        None
    }

    pub(super) fn put_back(&self, ticket: Ticket) {
        self.change(|state| state.waiting.push_front(ticket));
    }

    pub(super) fn finish(&self, index: usize, outcome: Outcome) {
        self.change(|state| {
            state.outcomes[index] = Some(outcome);
            state.unfinished = state.unfinished.saturating_sub(1);
        });
    }

    /// Shows each outcome once, when all those before it have been.
    pub(super) fn show_in_order(&self, show: impl Fn(&Outcome)) {
        let mut state = self.lock();
        while let Some(Some(outcome)) = state.outcomes.get(state.shown) {
            show(outcome);
            state.shown += 1;
        }
    }

    /// Waits for `time`, or until the run is over. Returns whether it still goes on.
    pub(super) fn rest(&self, time: Duration) -> bool {
        let started = Instant::now();
        let mut state = self.lock();
        while !state.is_over() && started.elapsed() < time {
            state = self.wait(state, GLANCE);
        }
        !state.is_over()
    }

    /// For each job its outcome or, if it never got one, its spoiled attempts.
    pub(super) fn into_results(self) -> Vec<Result<Outcome, Vec<Retry>>> {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut results: Vec<_> =
            state.outcomes.into_iter().map(|outcome| outcome.ok_or(Vec::new())).collect();
        for ticket in state.waiting {
            results[ticket.index] = Err(ticket.retries);
        }
        results
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'a>(&self, state: MutexGuard<'a, State>, time: Duration) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, time).unwrap_or_else(PoisonError::into_inner).0
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }
}

impl State {
    fn is_over(&self) -> bool {
        self.unfinished == 0 || interrupt::check().is_err()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spoil_first_job_on(board: &str, queue: &Queue) {
        let mut ticket = queue.take(board).unwrap();
        ticket.retries.push(Retry { board: board.into(), cause: "cable pulled".into() });
        queue.put_back(ticket);
    }

    #[test]
    fn a_spoiled_job_is_left_to_another_board() {
        let queue = Queue::new(2);
        let _both = [queue.open_board(), queue.open_board()];
        spoil_first_job_on("a", &queue);
        assert_eq!(queue.take("a").unwrap().index, 1);
        assert_eq!(queue.take("b").unwrap().index, 0);
    }

    #[test]
    fn the_last_board_takes_its_own_spoiled_job() {
        let queue = Queue::new(2);
        let _only = queue.open_board();
        spoil_first_job_on("a", &queue);
        assert_eq!(queue.take("a").unwrap().index, 0);
    }
}
