//! Waiting: where the firmware's threads, its handlers and the host take turns.

use mino_clock::{Look, Spin};
use mino_panel::Nanos;

use super::pace::look;
use super::{handlers, thread};
use crate::Board;
use crate::board::WorldGuard;
use crate::world::schedule::Wait;

/// A wait that the firmware asked for. `publish` brings its values up to date for whoever runs meanwhile.
pub(super) fn rest(board: &Board, wait: Wait, publish: &dyn Fn()) {
    let rests = board.lock().schedule.rests;
    pause(board, wait, publish);
    let mut world = board.lock();
    if world.schedule.rests != rests {
        world.schedule.spin = Spin::NONE;
        return;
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
        let is_over = wait.until.is_some_and(|until| until <= board.wire_time());
        if is_over || wait.ends_on_edge || wait.ends_on_work {
            return;
        }
    }
}

/// Blocks until `attempt` succeeds, trying again whenever another thread or a handler has worked.
pub(crate) fn block_until<T>(
    board: &Board,
    until: Option<Nanos>,
    mut attempt: impl FnMut() -> Option<T>,
) -> Option<T> {
    let mut wait = Wait { until, ends_on_work: true, ..Wait::default() };
    loop {
        let outcome = attempt();
        if outcome.is_some() || until.is_some_and(|until| until <= board.wire_time()) {
            return outcome;
        }
        rest(board, wait, &|| ());
        wait.is_retry = true;
    }
}

/// Gives a turn to each thread that can run now.
pub(crate) fn yield_turn(board: &Board) {
    let mut world = look(board, Look::Other);
    world.begin_wait(Wait::default());
    let running = world.schedule.running;
    world.schedule.strands[running].is_due = true;
    drop(world);
    switch(board, &|| ());
}

pub(super) fn take_turns(board: &Board, wait: Wait, publish: &dyn Fn()) {
    board.lock().begin_wait(wait);
    switch(board, publish);
}

/// Passes the turn on for the last time.
pub(super) fn leave(board: &Board) {
    board.lock().begin_wait(Wait::default());
    let next = find_next(board, &|| ());
    let schedule = &mut board.lock().schedule;
    let last = std::mem::replace(&mut schedule.running, next);
    schedule.strands[last].baton = None;
    schedule.strands[next].baton.iter().for_each(crate::baton::Baton::pass);
}

fn switch(board: &Board, publish: &dyn Fn()) {
    let next = find_next(board, publish);
    let mut world = board.lock();
    if next != world.schedule.running {
        drop(world);
        publish();
        world = board.lock();
        let spin = std::mem::take(&mut world.schedule.spin);
        world.schedule.running = next;
        world.schedule.strands[next].baton.iter().for_each(crate::baton::Baton::pass);
        drop(world);
        thread::await_baton();
        world = board.lock();
        world.schedule.spin = spin;
    }
    world.begin_slice();
}

/// Lets time pass until some thread can run, with turns for the host on the way.
fn find_next(board: &Board, publish: &dyn Fn()) -> usize {
    board.count_progress();
    let mut world = board.lock();
    world.schedule.is_exclusive = world.schedule.strands.len() > 1 && handlers::is_in_critical_section();
    world.emit_tone();
    world.sampler.iter_mut().for_each(|sampler| sampler.is_behind = true);
    loop {
        if world.schedule.next_due().is_none() {
            world.schedule.rests += 1;
            let until = world.schedule.next_deadline();
            world.judge_wait(until);
            if world.is_sample_due() {
                world = published(board, world, publish);
                world.sample();
            }
        }
        // Even if a thread is due, its reads may have brought the clock to someone else's turn.
        if world.advance()
            && let Some(next) = world.schedule.next_due()
        {
            return next;
        }
        world.schedule.owes_values = true;
        if world.awaits_values() {
            world = published(board, world, publish);
        }
        if world.stride_on() {
            continue;
        }
        if world.sampler.as_ref().is_some_and(|sampler| sampler.is_behind) {
            world = published(board, world, publish);
        }
        world.sample();
        drop(world);
        thread::give_host_a_turn(board, publish);
        world = board.lock();
    }
}

fn published<'a>(board: &'a Board, world: WorldGuard<'a>, publish: &dyn Fn()) -> WorldGuard<'a> {
    drop(world);
    publish();
    board.lock()
}
