//! The firmware's threads: how they start, hand over and end.

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::{OnceCell, RefCell};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Once};

use super::inbox::Inbox;
use super::outermost::outermost;
use super::turns;
use crate::baton::{Baton, IS_FIRMWARE, PowerOff, stop};
use crate::{Board, Crash};

/// Debug builds of drawing code use far more stack than they do on a chip.
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// Whoever owns the clock and the buttons. It is called on whichever of the firmware's threads has the turn.
pub(crate) trait Host: Send + Sync {
    /// The clock has come as far as the host lets it. Returns once the firmware has a turn again, or false if it never
    /// will. `publish` brings the firmware's values up to date.
    fn take_turn(&self, board: &Board, publish: &dyn Fn()) -> bool;

    /// The firmware has crashed, or else has lost its power.
    fn ended(&self, crash: Option<Crash>);

    /// The firmware has panicked in a program that cannot unwind, so the process is about to abort.
    fn aborting(&self, crash: Crash) {
        let _ = writeln!(io::stderr(), "{}", crash.to_string().escape_debug());
    }

    /// The calling thread has got the turn from another.
    fn thread_resumed(&self) {}
}

struct Context {
    board: Board,
    turn: Inbox<()>,
}

/// Unwinds a thread because another has ended the firmware.
struct Dismissed;

thread_local! {
    /// Set before there is a board, since making its parts may panic too.
    static HOST: OnceCell<Arc<dyn Host>> = const { OnceCell::new() };
    static CONTEXT: OnceCell<Context> = const { OnceCell::new() };
    static PANIC_LOCATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Starts the firmware's first thread, which has the turn. `power_on` runs there too.
pub(crate) fn start(
    host: Arc<dyn Host>,
    power_on: impl FnOnce() -> Board + Send + 'static,
    program: impl FnOnce(&Board) + Send + 'static,
) -> io::Result<()> {
    note_panic_locations();
    // embassy-sync's `ThreadModeRawMutex` knows thread mode by this name.
    builder("main".to_owned())
        .spawn(move || {
            host.thread_resumed();
            run(&host, || {
                let (baton, turn, _alive) = new_baton();
                let board = power_on();
                board.lock().add_strand(baton);
                enter(&board, turn);
                program(&board);
                Some(Crash::Returned)
            });
        })
        .map(drop)
}

/// Starts a further thread for the calling firmware. It first runs when the caller waits.
pub(crate) fn spawn(name: String, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let (board, host) = current_board()
        .zip(host())
        .ok_or_else(|| io::Error::other("only a Device's firmware can start a thread that takes turns"))?;
    let (baton, turn, alive) = new_baton();
    let own_board = board.clone();
    builder(name).spawn(move || {
        let _alive = alive;
        run(&host, || {
            enter(&own_board, turn);
            await_baton();
            own_board.lock().begin_slice();
            body();
            turns::leave(&own_board);
            None
        });
    })?;
    board.lock().add_strand(baton);
    Ok(())
}

fn builder(name: String) -> std::thread::Builder {
    std::thread::Builder::new().name(name).stack_size(STACK_BYTES)
}

/// A baton, the thread's own end of it, and something for the thread to keep while it lives.
fn new_baton() -> (Baton, Inbox<()>, Sender<()>) {
    let ((turn, turns), (alive, gone)) = (mpsc::channel(), mpsc::channel());
    (Baton { turn, gone }, Inbox::new(turns), alive)
}

fn run(host: &Arc<dyn Host>, body: impl FnOnce() -> Option<Crash>) {
    HOST.with(|cell| drop(cell.set(host.clone())));
    let (mut body, mut outcome) = (Some(body), Ok(None));
    outermost(&mut || outcome = panic::catch_unwind(AssertUnwindSafe(|| body.take()?())));
    match outcome {
        Ok(None) => {}
        Ok(crash) => host.ended(crash),
        Err(payload) if payload.is::<Dismissed>() => {}
        Err(payload) => host.ended((!payload.is::<PowerOff>()).then(|| crash_from(&*payload))),
    }
}

fn enter(board: &Board, turn: Inbox<()>) {
    IS_FIRMWARE.set(true);
    CONTEXT.with(|cell| drop(cell.set(Context { board: board.clone(), turn })));
}

pub(super) fn await_baton() {
    match with_context(|context| context.turn.receive(None)).zip(host()) {
        Some((Ok(()), host)) => host.thread_resumed(),
        _ => panic::resume_unwind(Box::new(Dismissed)),
    }
}

pub(super) fn give_host_a_turn(board: &Board, publish: &dyn Fn()) {
    if !host().is_some_and(|host| host.take_turn(board, publish)) || !board.is_powered() {
        stop();
    }
}

/// Unwinds every thread of the firmware but the caller's, and waits until they are gone.
pub(crate) fn stop_other_threads(board: &Board) {
    let mut world = board.lock_unpowered();
    let schedule = &mut world.schedule;
    schedule.strands.get_mut(schedule.running).and_then(|own| own.baton.take());
    let others: Vec<_> = schedule.strands.iter_mut().filter_map(|strand| strand.baton.take()).collect();
    drop(world);
    others.into_iter().for_each(Baton::stop);
}

/// The board whose firmware is calling.
pub(crate) fn current_board() -> Option<Board> {
    with_context(|context| context.board.clone())
}

#[track_caller]
pub(crate) fn expect_board() -> Board {
    with_board(Board::clone)
}

/// Lends out the board whose firmware is calling.
#[track_caller]
pub(crate) fn with_board<T>(work: impl FnOnce(&Board) -> T) -> T {
    with_context(|context| work(&context.board))
        .expect("only a Device's firmware can call this, on its first thread or one from mino's `thread`")
}

fn host() -> Option<Arc<dyn Host>> {
    HOST.try_with(|host| host.get().cloned()).ok().flatten()
}

fn with_context<T>(look: impl FnOnce(&Context) -> T) -> Option<T> {
    CONTEXT.try_with(|context| context.get().map(look)).ok().flatten()
}

fn crash_from(payload: &(dyn Any + Send)) -> Crash {
    payload.downcast_ref::<Crash>().cloned().unwrap_or_else(|| {
        let text = payload.downcast_ref::<&str>().copied();
        let message = text.or(payload.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message");
        Crash::Panic { message: message.to_owned(), location: PANIC_LOCATION.take() }
    })
}

/// Only a panic hook learns where a panic happened. Other threads' panics go on as before.
fn note_panic_locations() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let Some(host) = host() else {
                return previous(info);
            };
            PANIC_LOCATION.set(info.location().map(ToString::to_string));
            // The message is left to the report, which keeps its control characters from the terminal.
            let backtrace = Backtrace::capture();
            if backtrace.status() == BacktraceStatus::Captured {
                let _ = writeln!(io::stderr(), "the firmware's backtrace:\n{backtrace}");
            }
            if cfg!(panic = "abort") {
                host.aborting(crash_from(info.payload()));
            }
        }));
    });
}
