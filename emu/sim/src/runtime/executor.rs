//! Async firmware: one future, whose timers are game time.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use super::schedule::{Schedule, Wait};
use super::{styles, thread};
use crate::Board;
use crate::world::NANOS_PER_MS;

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(crate) fn run_future(board: &Board, future: impl Future<Output = ()>) {
    board.lock().schedule.paced_by_delays = true;
    let woken = Arc::new(Woken::default());
    let waker = Waker::from(woken.clone());
    let mut future = pin!(future);
    while future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
        loop {
            let next_timer = board.lock().schedule.fire_timers();
            if woken.0.swap(false, Ordering::Relaxed) {
                break;
            }
            idle(board, next_timer);
        }
    }
    styles::rest(board);
}

/// Waits for the next timer, which is `next_timer` nanoseconds away, or for an edge.
fn idle(board: &Board, next_timer: Option<u64>) {
    let mut world = board.lock();
    if next_timer.is_some_and(|nanos| world.absorb_start_up_wait(nanos)) {
        return;
    }
    let now_ms = world.schedule.firmware_ms();
    let deadline_ms = next_timer.map(|nanos| now_ms.saturating_add(nanos.div_ceil(NANOS_PER_MS)));
    drop(world);
    thread::wait(board, Wait { deadline_ms, ends_on_edge: true }, || ());
}

/// An async delay.
pub(crate) async fn sleep_for(board: &Board, nanos: u64) {
    // A driver's pause of a few microseconds must not end the frame.
    if nanos < NANOS_PER_MS || !board.lock().schedule.paced_by_delays {
        return styles::block_for(board, nanos);
    }
    let until = board.lock().schedule.clock_nanos().saturating_add(nanos);
    poll_fn(|context| {
        let schedule = &mut board.lock().schedule;
        if schedule.clock_nanos() >= until {
            return Poll::Ready(());
        }
        schedule.wake_at(until, context.waker());
        Poll::Pending
    })
    .await;
}

impl Schedule {
    /// Keeps one timer for each waker, the earliest: a woken future asks again for the later ones.
    pub(super) fn wake_at(&mut self, at: u64, waker: &Waker) {
        match self.timers.iter_mut().find(|(_, other)| other.will_wake(waker)) {
            Some((earlier, _)) => *earlier = at.min(*earlier),
            None => self.timers.push((at, waker.clone())),
        }
    }

    /// Wakes the timers that are due, and returns the nanoseconds until the next.
    fn fire_timers(&mut self) -> Option<u64> {
        let now = self.clock_nanos();
        self.timers.extract_if(.., |(at, _)| *at <= now).for_each(|(_, waker)| waker.wake());
        self.timers.iter().map(|(at, _)| at - now).min()
    }
}
