//! The rule for time, for firmware that runs on a real board: its waits, and how far it can go before the rule
//! would move its clock.

use std::pin::pin;
use std::task::{Context, Waker};

use mino_link::wire::{Allowance, Lease};
use mino_panel::Level;

use super::super::frame_end::FrameEnds;
use super::super::schedule::{Clock, Wait};
use super::super::turns;
use super::{CLOCK_READS_IN_A_STEP, FREE_LOOP_NANOS, FREE_NANOS, LOOKS_IN_A_TIMED_STEP, Pace};
use crate::Board;
use crate::world::{NANOS_PER_MS, World};

/// More than can be in the SPI peripheral, and so not yet charged.
const BYTES_IN_FLIGHT: u64 = 8;

impl World {
    /// The part of a lease that is about time.
    pub(crate) fn lease(&self) -> Lease {
        let (schedule, mut lease) = (&self.schedule, Lease::NONE);
        let pace = &schedule.pace;
        let is_foreseeable = !schedule.starting_up && schedule.spun_nanos == 0 && !self.is_bus_timed(pace);
        lease.clock_ns = u64::try_from(schedule.clock()).unwrap_or(u64::MAX);
        lease.free_ms = self.free_ms().try_into().unwrap_or(u32::MAX);
        lease.owed_ns = is_foreseeable.then_some(pace.owed_nanos as u32);
        lease.allowance = self.allowance(pace);
        lease.is_starting = schedule.starting_up;
        lease.owes_yield = pace.stretch.owes_yield;
        lease
    }

    pub(crate) fn rested_allowance(&self) -> Allowance {
        self.allowance(&Pace { is_by_delays: self.schedule.pace.is_by_delays, ..Pace::default() })
    }

    /// How long no input moves, as far as the host has let time run.
    fn free_ms(&self) -> u64 {
        let schedule = &self.schedule;
        let ends = [
            Some(schedule.horizon_ms),
            schedule.release.map(|(_, at_ms)| at_ms),
            self.inputs.next_driven_ms().map(|at_ms| at_ms.saturating_sub(1)),
            self.inputs.next_change().map(|_| 0),
        ];
        ends.into_iter().flatten().min().unwrap_or(0).saturating_sub(schedule.now_ms)
    }

    fn allowance(&self, pace: &Pace) -> Allowance {
        let (spin, mut allowance) = (&pace.spin, Allowance::default());
        let left = |limit: u32, used: u32| (limit - 1).saturating_sub(used) as u16;
        (allowance.timed_looks, allowance.clock_reads) = if spin.age_nanos > 0 {
            (left(LOOKS_IN_A_TIMED_STEP, spin.looks), left(CLOCK_READS_IN_A_STEP, spin.clock_reads))
        } else {
            (u16::MAX, u16::MAX)
        };
        allowance.looks = pace.looks_before_step() as u16;
        let bytes = if !pace.is_by_delays {
            u64::MAX
        } else if self.is_bus_timed(pace) {
            self.bytes_within(NANOS_PER_MS - pace.owed_nanos)
        } else {
            self.bytes_within(FREE_LOOP_NANOS - pace.stretch.bus_nanos)
        };
        allowance.bytes = bytes.try_into().unwrap_or(u32::MAX);
        allowance
    }

    /// Whether the next transfer may take firmware time.
    fn is_bus_timed(&self, pace: &Pace) -> bool {
        self.hardware.bus_takes_time
            || self.bytes_within(FREE_LOOP_NANOS.saturating_sub(pace.stretch.bus_nanos)) == 0
    }

    fn bytes_within(&self, nanos: u64) -> u64 {
        let is_on_i2c = self.hardware.profile.i2c_address().is_some();
        let byte_nanos = if is_on_i2c { self.i2c_byte_nanos() } else { self.display.nanos_for(1) };
        (nanos / byte_nanos).saturating_sub(BYTES_IN_FLIGHT)
    }
}

/// The wait of an executor with nothing to poll. It may end early.
pub(crate) fn idle(board: &Board, until_ns: Option<u64>) {
    let wait = Wait { until: until_ns.map(Clock::from), ends_on_edge: true, ..Wait::default() };
    turns::rest(board, wait, &|| ());
}

/// Keeps a spin from stepping past the firmware's next timer.
pub(crate) fn set_timer(board: &Board, at_ns: u64) {
    let schedule = &mut board.lock().schedule;
    schedule.fire_timers();
    schedule.wake_at(at_ns.into(), Waker::noop());
}

/// Whether other tasks are to run, after an async transfer.
pub(crate) fn takes_yield(board: &Board) -> bool {
    pin!(super::share_bus_time(board)).poll(&mut Context::from_waker(Waker::noop())).is_pending()
}

/// The frames and the time of firmware that keeps its own clock, to which the rule does not apply.
#[derive(Default)]
pub(crate) struct OwnPace {
    /// The wire's time in traffic since the firmware last paused.
    bus_nanos: u64,
    is_mid_frame: bool,
    /// Whether a frame has ended with something drawn.
    pub(crate) has_shown: bool,
    frame_ends: FrameEnds,
}

impl OwnPace {
    pub(crate) fn new(board: &Board) -> Self {
        let mut world = board.lock();
        world.schedule.pace = Pace::default();
        world.schedule.end_start_up();
        world.display.panel.untimed();
        Self::default()
    }

    /// Ends a frame before these bytes if the firmware never pauses, and is drawing it all again.
    pub(crate) fn before_display(&mut self, world: &mut World, dc: Level, bytes: &[u8]) {
        let (width, height) = world.hardware.profile.size();
        let ends = self.frame_ends.before(dc, bytes, self.bus_nanos, u64::from(width * height));
        if (ends && self.bus_nanos >= FREE_LOOP_NANOS)
            || self.frame_ends.is_overdue(self.bus_nanos, FREE_NANOS)
        {
            self.frame_ends.shown_at(self.bus_nanos);
            self.show(world);
        }
        self.is_mid_frame = true;
    }

    pub(crate) fn spend(&mut self, bus_nanos: u64) {
        self.bus_nanos = self.bus_nanos.saturating_add(bus_nanos);
    }

    /// The firmware has paused in its drawing.
    pub(crate) fn end_frame(&mut self, world: &mut World) {
        *self = Self { has_shown: self.has_shown, ..Self::default() };
        self.show(world);
    }

    fn show(&mut self, world: &mut World) {
        world.settle();
        self.has_shown |= world.display.panel.shows_drawing();
    }

    /// Lets the time pass that the firmware has run for, unless an input moves first.
    pub(crate) fn pass(&self, board: &Board, ms: u32) {
        let mut world = board.lock();
        world.schedule.pace.rested();
        let wait = Wait::until(world.schedule.clock_after(ms.into()));
        drop(world);
        turns::pause(board, Wait { ends_on_edge: true, is_mid_frame: self.is_mid_frame, ..wait }, &|| ());
    }
}
