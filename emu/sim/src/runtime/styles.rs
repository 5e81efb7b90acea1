//! The three ways in which firmware is written.

use mino_clock::NANOS_PER_MS;
use mino_panel::Nanos;

use super::{executor, pace, turns};
use crate::world::schedule::{Goal, Wait};
use crate::{Board, Crash, Values};

const MOST_POLLS_IN_A_MILLISECOND: u32 = 1_000;

/// Firmware that is told the time and answers with its next deadline.
pub trait Firmware {
    /// Does whatever is due at `now_ms`, and returns when to be called again. It is also called
    /// after every change on an input pin, so `None` means "not until then".
    fn poll(&mut self, now_ms: u64) -> Option<u64>;

    /// Publishes the values that scenarios can `expect`. How often it is called varies, so it should only look.
    fn values(&self, _values: &mut Values) {}
}

/// A closure is a poll function. It can publish values through [`Board::publish`].
impl<F: FnMut(u64) -> Option<u64>> Firmware for F {
    fn poll(&mut self, now_ms: u64) -> Option<u64> {
        self(now_ms)
    }
}

pub(crate) fn run_polled(board: &Board, mut firmware: impl Firmware) {
    let (mut last_ms, mut repeats) = (None, 0);
    loop {
        let mut world = board.lock();
        let (now, now_ms, edges) = (world.wire, world.clock() / NANOS_PER_MS, world.inputs.edges);
        let is_awaited = world.schedule.goal == Goal::FrameEnd;
        world.schedule.frames.begin_work(now);
        world.schedule.owes_values = false;
        drop(world);
        repeats = if last_ms == Some(now_ms) { repeats + 1 } else { 0 };
        if repeats == MOST_POLLS_IN_A_MILLISECOND {
            crate::baton::crash(Crash::TimeNeverAdvances { at_ms: now_ms });
        }
        let deadline_ms = firmware.poll(now_ms);
        // Polls that the host asks for, by moving buttons, are no sign of being stuck.
        last_ms = deadline_ms.filter(|&deadline| deadline <= now_ms).map(|_| now_ms);
        if board.lock().schedule.owes_values {
            publish(board, &firmware);
        }

        let mut world = board.lock();
        let has_edge = world.inputs.edges != edges;
        // A check that came in the middle of this poll also waits for the answer to an edge that did.
        if has_edge && !is_awaited {
            world.settle();
            continue;
        }
        let (now, schedule) = (world.wire, &mut world.schedule);
        schedule.end_start_up();
        schedule.frames.pause_at = Nanos(0);
        let deadline = deadline_ms.map(|ms| schedule.booted_at + Nanos::from_millis(ms));
        let wait = Wait {
            until: if has_edge { Some(now) } else { deadline },
            ends_on_edge: true,
            ..Wait::default()
        };
        drop(world);
        turns::rest(board, wait, &|| publish(board, &firmware));
    }
}

/// The host asks for values when it likes, so doing so must leave no trace on the clock.
fn publish(board: &Board, firmware: &impl Firmware) {
    let mut world = board.lock();
    let mut values = std::mem::take(&mut world.values);
    let before = (world.schedule.spin, world.schedule.frames.pause_at, world.schedule.frames.working_since);
    drop(world);
    pace::unclocked(board, || firmware.values(&mut values));
    let world = &mut *board.lock();
    let schedule = &mut world.schedule;
    (world.values, (schedule.spin, schedule.frames.pause_at, schedule.frames.working_since)) =
        (values, before);
}

pub(crate) fn run_looping(board: &Board, main: impl FnOnce(&Board)) {
    board.lock().schedule.frames.are_found = true;
    main(board);
    // Firmware that has returned leaves its picture on the glass, and its tasks, threads and handlers running.
    if executor::has_tasks() {
        executor::block_on(std::future::pending())
    }
    turns::rest(board, Wait::default(), &|| ());
}

pub(crate) fn run_async(board: &Board, main: impl Future<Output = ()>) {
    run_looping(board, |_| executor::block_on(main));
}
