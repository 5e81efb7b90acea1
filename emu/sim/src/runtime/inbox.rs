//! One end of the hand-over between two threads that take turns.

use std::cell::Cell;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Most turns are shorter than this, and putting a thread to sleep and waking it takes about as long.
const SPIN: Duration = Duration::from_micros(100);
const MOST_MISSES: u32 = 8;

/// A receiver that spins briefly before it sleeps, for as long as that pays. On one core, on a busy
/// machine or behind a window it does not, and is then tried half as often after each miss.
pub(super) struct Inbox<T> {
    receiver: Receiver<T>,
    misses: Cell<u32>,
    sleeps_due: Cell<u32>,
}

impl<T> Inbox<T> {
    pub(super) fn new(receiver: Receiver<T>) -> Self {
        Self { receiver, misses: Cell::new(0), sleeps_due: Cell::new(0) }
    }

    pub(super) fn receive(&self, timeout: Option<Duration>) -> Result<T, RecvTimeoutError> {
        match (self.spin(), timeout) {
            (Some(message), _) => Ok(message),
            (None, Some(timeout)) => self.receiver.recv_timeout(timeout),
            (None, None) => Ok(self.receiver.recv()?),
        }
    }

    fn spin(&self) -> Option<T> {
        if let Some(left) = self.sleeps_due.get().checked_sub(1) {
            self.sleeps_due.set(left);
            return None;
        }
        let start = Instant::now();
        while start.elapsed() < SPIN {
            if let Ok(message) = self.receiver.try_recv() {
                self.misses.set(0);
                return Some(message);
            }
            std::hint::spin_loop();
        }
        // One long turn, such as a full redraw, says nothing about the next.
        self.sleeps_due.set((1 << self.misses.get()) - 1);
        self.misses.update(|misses| MOST_MISSES.min(misses + 1));
        None
    }
}
