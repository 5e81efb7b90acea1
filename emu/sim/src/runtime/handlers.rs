//! Interrupt handlers. Each belongs to the thread that added it, and runs there, inside a wait.

use std::cell::{Cell, RefCell};

use super::schedule::{Clock, Wait};
use super::{thread, turns};
use crate::Board;
use crate::interrupt::Edge;

/// Handlers that keep asking to be run at once are put off to the next millisecond after this many rounds.
const MOST_ROUNDS_AT_ONE_TIME: u32 = 1_000;

pub(crate) enum Trigger {
    Edge { input: usize, edge: Edge, seen: u64 },
    Time { at: Clock, period: Option<Clock> },
}

struct Handler {
    id: u64,
    trigger: Trigger,
    /// Taken out while it runs.
    body: Option<Box<dyn FnMut()>>,
}

thread_local! {
    static HANDLERS: RefCell<Vec<Handler>> = const { RefCell::new(Vec::new()) };
    static NEXT_ID: Cell<u64> = const { Cell::new(0) };
    static IS_SERVING: Cell<bool> = const { Cell::new(false) };
    static ROUNDS: Cell<(Clock, u32)> = const { Cell::new((0, 0)) };
}

pub(crate) fn add_handler(trigger: Trigger, body: Box<dyn FnMut()>) -> u64 {
    let id = NEXT_ID.replace(NEXT_ID.get() + 1);
    HANDLERS.with_borrow_mut(|handlers| handlers.push(Handler { id, trigger, body: Some(body) }));
    id
}

pub(crate) fn remove_handler(id: u64) -> Option<Trigger> {
    let removed =
        HANDLERS.with_borrow_mut(|handlers| handlers.extract_if(.., |handler| handler.id == id).next());
    removed.map(|handler| handler.trigger)
}

/// Sleeps until a handler has run. A critical section does not keep it out: on a chip it would run as soon as
/// that ended, which cannot be seen from here.
pub(crate) fn wait_for_interrupt(board: &Board) {
    while !serve_all(board) {
        turns::take_turns(board, with_triggers(board, Wait::default()), &|| ());
    }
    board.lock().schedule.pace.rested();
}

/// `wait`, ending at the next interrupt too. `None` if there can be none.
pub(super) fn shorten(board: &Board, wait: Wait) -> Option<Wait> {
    can_be_interrupted().then(|| with_triggers(board, wait))
}

/// Runs the handlers that are due.
pub(super) fn serve(board: &Board) {
    if can_be_interrupted() {
        serve_all(board);
    }
}

fn can_be_interrupted() -> bool {
    HANDLERS.with_borrow(|handlers| !handlers.is_empty()) && !IS_SERVING.get() && !is_in_critical_section()
}

fn with_triggers(board: &Board, mut wait: Wait) -> Wait {
    let world = board.lock();
    let (now, next_ms) = (world.schedule.clock(), world.schedule.clock_after(1));
    let soonest = if is_flooded(now) { next_ms } else { now };
    HANDLERS.with_borrow(|handlers| {
        for handler in handlers {
            let at = match handler.trigger {
                Trigger::Time { at, .. } => Some(at.max(soonest)),
                Trigger::Edge { input, edge, seen } => {
                    wait.ends_on_edge = true;
                    (world.inputs.pin(input).edges(edge) > seen).then_some(soonest)
                }
            };
            wait.until = wait.until.into_iter().chain(at).min();
        }
    });
    wait
}

fn is_flooded(now: Clock) -> bool {
    ROUNDS.get() == (now, MOST_ROUNDS_AT_ONE_TIME)
}

/// Returns whether any ran. Those that are added meanwhile wait for the next round.
fn serve_all(board: &Board) -> bool {
    let now = board.lock().schedule.clock();
    if is_flooded(now) || !thread::can_stop() {
        return false;
    }
    let (newer, was_serving) = (NEXT_ID.get(), IS_SERVING.replace(true));
    let mut any_ran = false;
    while let Some((id, mut body)) = take_due(board, now, newer) {
        // What a handler reads and sends is no part of the loop that it interrupts.
        let pace = board.lock().schedule.pace.interrupt();
        body();
        board.lock().schedule.pace = pace;
        HANDLERS.with_borrow_mut(|handlers| {
            if let Some(handler) = handlers.iter_mut().find(|handler| handler.id == id) {
                handler.body = Some(body);
            }
        });
        any_ran = true;
    }
    IS_SERVING.set(was_serving);
    if any_ran {
        let (at, rounds) = ROUNDS.get();
        ROUNDS.set((now, if at == now { rounds + 1 } else { 1 }));
        board.lock().schedule.announce_work();
    }
    any_ran
}

/// The handler that has been due the longest, with pins before timers.
fn take_due(board: &Board, now: Clock, newer: u64) -> Option<(u64, Box<dyn FnMut()>)> {
    let world = board.lock();
    HANDLERS.with_borrow_mut(|handlers| {
        let due_since = |handler: &Handler| match handler.trigger {
            _ if handler.id >= newer || handler.body.is_none() => None,
            Trigger::Edge { input, edge, seen } => (world.inputs.pin(input).edges(edge) > seen).then_some(0),
            Trigger::Time { at, .. } => (at <= now).then_some(at),
        };
        let (_, index) =
            (0..handlers.len()).filter_map(|index| Some((due_since(&handlers[index])?, index))).min()?;
        let handler = &mut handlers[index];
        let due = (handler.id, handler.body.take()?);
        match &mut handler.trigger {
            Trigger::Edge { input, edge, seen } => *seen = world.inputs.pin(*input).edges(*edge),
            Trigger::Time { at, period: Some(period) } => *at += *period,
            Trigger::Time { period: None, .. } => drop(handlers.remove(index)),
        }
        Some(due)
    })
}

/// Whether the calling thread is inside `critical_section::with`.
#[cfg(feature = "critical-section")]
#[expect(unsafe_code)]
pub(super) fn is_in_critical_section() -> bool {
    // SAFETY: each `acquire` is paired with a `release` of its own state, and they nest properly.
    let (outer, inner) = unsafe {
        let (outer, inner) = (critical_section::acquire(), critical_section::acquire());
        critical_section::release(inner);
        critical_section::release(outer);
        (outer, inner)
    };
    // A state says whether its section is nested, which the inner one is. Only `Debug` shows it.
    format!("{outer:?}") == format!("{inner:?}")
}

#[cfg(not(feature = "critical-section"))]
pub(super) fn is_in_critical_section() -> bool {
    false
}
