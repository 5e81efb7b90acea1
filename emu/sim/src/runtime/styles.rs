//! Polled firmware and `loop { ...; delay }` firmware.

use super::schedule::Wait;
use super::thread;
use crate::world::NANOS_PER_MS;
use crate::{Board, Crash, Firmware};

const MOST_POLLS_IN_A_MILLISECOND: u32 = 1_000;

pub(crate) fn run_polled(board: &Board, mut firmware: impl Firmware) {
    let (mut last_ms, mut repeats) = (None, 0);
    loop {
        let now_ms = board.lock().schedule.firmware_ms();
        repeats = if last_ms == Some(now_ms) { repeats + 1 } else { 0 };
        if repeats == MOST_POLLS_IN_A_MILLISECOND {
            thread::crash(Crash::TimeNeverAdvances { at_ms: now_ms });
        }
        let deadline_ms = firmware.poll(now_ms);
        // Polls that the host asks for, by moving buttons, are no sign of being stuck.
        last_ms = deadline_ms.filter(|&deadline| deadline <= now_ms).map(|_| now_ms);
        thread::wait(board, Wait { deadline_ms, ends_on_edge: true }, || publish(board, &firmware));
    }
}

fn publish(board: &Board, firmware: &impl Firmware) {
    let mut values = std::mem::take(&mut board.lock().values);
    firmware.values(&mut values);
    board.lock().values = values;
}

pub(crate) fn run_looping(board: &Board, main: impl FnOnce(&Board)) {
    board.lock().schedule.paced_by_delays = true;
    main(board);
    rest(board);
}

/// Firmware that has returned leaves its picture on the glass, as it would in a final `loop {}`.
pub(super) fn rest(board: &Board) {
    thread::wait(board, Wait { deadline_ms: None, ends_on_edge: false }, || ());
}

/// A blocking delay.
pub(crate) fn block_for(board: &Board, nanos: u64) {
    let mut world = board.lock();
    if !world.schedule.paced_by_delays || !thread::can_stop() {
        return world.pass(nanos);
    }
    if world.absorb_start_up_wait(nanos) {
        return;
    }
    let owed = world.schedule.owed_nanos + nanos;
    let whole_ms = owed / NANOS_PER_MS;
    world.schedule.owed_nanos = owed % NANOS_PER_MS;
    // Game time brings the whole milliseconds to the wire as it passes.
    world.pass(nanos.saturating_sub(whole_ms * NANOS_PER_MS));
    if whole_ms > 0 {
        let deadline_ms = Some(world.schedule.firmware_ms().saturating_add(whole_ms));
        drop(world);
        thread::wait(board, Wait { deadline_ms, ends_on_edge: false }, || ());
    }
}
