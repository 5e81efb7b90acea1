//! The three ways in which firmware is written.

use super::pace::Pace;
use super::schedule::Wait;
use super::{executor, thread, turns};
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
        let mut world = board.lock();
        let schedule = &mut world.schedule;
        schedule.end_start_up();
        let until = deadline_ms.map(|ms| schedule.clock_after(ms.saturating_sub(schedule.firmware_ms())));
        drop(world);
        turns::rest(board, Wait { until, ends_on_edge: true, ..Wait::default() }, &|| {
            publish(board, &firmware)
        });
    }
}

fn publish(board: &Board, firmware: &impl Firmware) {
    let mut values = std::mem::take(&mut board.lock().values);
    firmware.values(&mut values);
    board.lock().values = values;
}

pub(crate) fn run_looping(board: &Board, main: impl FnOnce(&Board)) {
    board.lock().schedule.pace = Pace::by_delays();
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
