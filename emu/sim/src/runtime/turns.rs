//! Waiting: where the firmware's threads, its handlers and the host take turns.

use super::pace::{Look, look};
use super::schedule::{Clock, Wait};
use super::{handlers, thread};
use crate::Board;

/// A wait that the firmware asked for. `publish` brings its values up to date for whoever runs meanwhile.
pub(super) fn rest(board: &Board, wait: Wait, publish: &dyn Fn()) {
    let mut world = board.lock();
    let rests = world.schedule.rests;
    world.weigh_wait(wait.until);
    drop(world);
    pause(board, wait, publish);
    let mut world = board.lock();
    if world.schedule.rests != rests {
        return world.schedule.pace.rested();
    }
    drop(world);
    // Threads that only wake one another are spinning too.
    drop(look(board, Look::Other));
}

/// Blocks the calling thread until `wait` ends, serving its interrupts meanwhile. A wait for more than a time
/// may end early.
pub(super) fn pause(board: &Board, wait: Wait, publish: &dyn Fn()) {
    loop {
        let Some(shortened) = handlers::shorten(board, wait) else { return take_turns(board, wait, publish) };
        take_turns(board, shortened, publish);
        handlers::serve(board);
        let is_over = wait.until.is_some_and(|until| until <= board.lock().schedule.clock());
        if is_over || wait.ends_on_edge || wait.ends_on_work {
            return;
        }
    }
}

/// Blocks until `attempt` succeeds, trying again whenever another thread or a handler has worked.
pub(crate) fn block_until<T>(
    board: &Board,
    until: Option<Clock>,
    mut attempt: impl FnMut() -> Option<T>,
) -> Option<T> {
    let mut wait = Wait { until, ends_on_work: true, ..Wait::default() };
    loop {
        let outcome = attempt();
        if outcome.is_some() || until.is_some_and(|until| until <= board.lock().schedule.clock()) {
            return outcome;
        }
        rest(board, wait, &|| ());
        wait.is_retry = true;
    }
}

/// Gives a turn to each thread that can run now.
pub(crate) fn yield_turn(board: &Board) {
    let mut world = look(board, Look::Other);
    world.schedule.begin_wait(Wait::default());
    let running = world.schedule.running;
    world.schedule.strands[running].is_due = true;
    drop(world);
    switch(board, &|| ());
}

pub(super) fn take_turns(board: &Board, wait: Wait, publish: &dyn Fn()) {
    board.lock().schedule.begin_wait(wait);
    switch(board, publish);
}

/// Passes the turn on for the last time.
pub(super) fn leave(board: &Board) {
    board.lock().schedule.begin_wait(Wait::default());
    let next = find_next(board, &|| ());
    let schedule = &mut board.lock().schedule;
    let last = std::mem::replace(&mut schedule.running, next);
    schedule.strands[last].baton = None;
    schedule.strands[next].baton.iter().for_each(thread::Baton::pass);
}

fn switch(board: &Board, publish: &dyn Fn()) {
    let next = find_next(board, publish);
    if next == board.lock().schedule.running {
        return;
    }
    publish();
    let mut world = board.lock();
    let pace = std::mem::take(&mut world.schedule.pace);
    world.schedule.running = next;
    world.schedule.strands[next].baton.iter().for_each(thread::Baton::pass);
    drop(world);
    thread::await_baton();
    board.lock().schedule.pace = pace;
}

/// Lets time pass until some thread can run, with turns for the host on the way.
fn find_next(board: &Board, publish: &dyn Fn()) -> usize {
    board.count_progress();
    let mut world = board.lock();
    world.schedule.is_exclusive = world.schedule.strands.len() > 1 && handlers::is_in_critical_section();
    loop {
        if let Some(next) = world.schedule.next_due() {
            return next;
        }
        world.schedule.rests += 1;
        if world.absorb_start_up_wait() {
            continue;
        }
        if !world.schedule.is_mid_frame() {
            world.settle();
            world.schedule.has_settled = true;
        }
        if !world.advance() {
            drop(world);
            thread::give_host_a_turn(board, publish);
            world = board.lock();
        }
    }
}
