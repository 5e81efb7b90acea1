//! Game time, and when the firmware is to run next.

use std::task::Waker;

use crate::ButtonState;
use crate::world::{NANOS_PER_MS, World};

/// Start-up waits beyond this are game time after all, or firmware that shows nothing would never
/// finish booting.
const LONGEST_START_UP_NANOS: u64 = 5_000 * NANOS_PER_MS;

/// What ends a wait.
#[derive(Clone, Copy)]
pub(super) struct Wait {
    /// On the firmware's own clock.
    pub(super) deadline_ms: Option<u64>,
    pub(super) ends_on_edge: bool,
}

pub(crate) struct Schedule {
    /// Game time since the first boot.
    pub(crate) now_ms: u64,
    /// How far the host lets game time run before it wants its turn.
    pub(crate) horizon_ms: u64,
    /// A button to let go of on the way to the horizon, and when.
    pub(crate) release: Option<(usize, u64)>,
    booted_at_ms: u64,
    pub(super) wait: Wait,
    /// Whether delays set the firmware's pace, or only wait for a chip.
    pub(super) paced_by_delays: bool,
    starting_up: bool,
    start_up_nanos: u64,
    /// Pacing delays that do not add up to a millisecond yet.
    pub(super) owed_nanos: u64,
    /// Async timers, by [`clock_nanos`](Self::clock_nanos).
    pub(super) timers: Vec<(u64, Waker)>,
}

impl Schedule {
    pub(crate) fn starting_at(now_ms: u64) -> Self {
        Self {
            now_ms,
            horizon_ms: now_ms,
            release: None,
            booted_at_ms: now_ms,
            wait: Wait { deadline_ms: None, ends_on_edge: false },
            paced_by_delays: false,
            starting_up: true,
            start_up_nanos: 0,
            owed_nanos: 0,
            timers: Vec::new(),
        }
    }

    /// Game time since this boot.
    pub(super) fn firmware_ms(&self) -> u64 {
        self.now_ms - self.booted_at_ms
    }

    /// The clock that async timers read. Start-up waits have to move it too.
    pub(super) fn clock_nanos(&self) -> u64 {
        self.firmware_ms().saturating_mul(NANOS_PER_MS).saturating_add(self.start_up_nanos)
    }

    pub(crate) fn end_start_up(&mut self) {
        self.starting_up = false;
    }
}

impl World {
    /// Spends a delay on the wire's timeline alone, if the firmware is still starting up.
    pub(super) fn absorb_start_up_wait(&mut self, nanos: u64) -> bool {
        let total = self.schedule.start_up_nanos.saturating_add(nanos);
        self.schedule.starting_up = self.schedule.starting_up
            && total <= LONGEST_START_UP_NANOS
            && !self.display.panel.shows_drawing();
        if self.schedule.starting_up {
            self.schedule.start_up_nanos = total;
            self.pass(nanos);
        }
        self.schedule.starting_up
    }

    /// The game time at which the waiting firmware will run again, if left alone.
    pub(crate) fn next_turn_ms(&self) -> Option<u64> {
        let Schedule { now_ms, booted_at_ms, wait, .. } = self.schedule;
        let deadline = wait.deadline_ms.map(|deadline| deadline.saturating_add(booted_at_ms).max(now_ms));
        let next_change = if self.inputs.edge_pending { Some(self.wire) } else { self.inputs.next_change() };
        let button = next_change
            .map(|at| now_ms.saturating_add(at.0.saturating_sub(self.wire.0).div_ceil(NANOS_PER_MS)));
        let edges = button.into_iter().chain(self.inputs.next_driven_ms()).filter(|_| wait.ends_on_edge);
        edges.chain(deadline).min()
    }

    /// Moves both clocks to the firmware's next turn and returns true, or else to the horizon.
    pub(crate) fn advance(&mut self) -> bool {
        if let Some((index, at_ms)) = self.schedule.release {
            if self.advance_within(at_ms) {
                return true;
            }
            self.schedule.release = None;
            self.move_button(index, ButtonState::Released);
        }
        self.advance_within(self.schedule.horizon_ms)
    }

    fn advance_within(&mut self, last_ms: u64) -> bool {
        let turn = self.next_turn_ms().filter(|&turn| turn <= last_ms);
        let until = turn.unwrap_or(last_ms);
        self.pass((until - self.schedule.now_ms).saturating_mul(NANOS_PER_MS));
        self.schedule.now_ms = until;
        self.inputs.catch_up(self.wire);
        self.inputs.catch_up_driven(until);
        if turn.is_some() {
            self.inputs.edge_pending = false;
        }
        turn.is_some()
    }
}
