//! embassy-time's driver, on the clock of whichever firmware calls it.

use std::task::Waker;

use embassy_time_driver::{Driver, TICK_HZ};

use super::thread;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

struct VirtualTime;

impl Driver for VirtualTime {
    fn now(&self) -> u64 {
        let nanos = thread::current_board().map_or(0, |board| board.lock().schedule.clock_nanos());
        saturate(u128::from(nanos) * u128::from(TICK_HZ) / NANOS_PER_SECOND)
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        if let Some(board) = thread::current_board() {
            let nanos = (u128::from(at) * NANOS_PER_SECOND).div_ceil(TICK_HZ.into());
            board.lock().schedule.wake_at(saturate(nanos), waker);
        }
    }
}

fn saturate(number: u128) -> u64 {
    u64::try_from(number).unwrap_or(u64::MAX)
}

embassy_time_driver::time_driver_impl!(static DRIVER: VirtualTime = VirtualTime);
