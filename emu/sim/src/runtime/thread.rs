//! The firmware's thread, and the hand-over between it and the host.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::{OnceCell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use super::inbox::Inbox;
use super::schedule::Wait;
use crate::{Board, Crash, Device};

/// Debug builds of drawing code use far more stack than they do on a chip.
const STACK_BYTES: usize = 16 << 20;

/// The host's end of the hand-over.
pub(crate) struct FirmwareThread {
    board: Board,
    resume: Sender<()>,
    reports: Inbox<Result<(), Crash>>,
    hang_timeout: Option<Duration>,
}

/// The firmware's end.
struct Host {
    #[cfg_attr(not(feature = "embassy"), expect(dead_code))]
    board: Board,
    resumed: Inbox<()>,
    report: Sender<Result<(), Crash>>,
}

/// Unwinds firmware that has lost its power.
struct PowerOff;

thread_local! {
    static HOST: OnceCell<Host> = const { OnceCell::new() };
    static PANIC_LOCATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

impl FirmwareThread {
    /// Boots the firmware, which runs until it first waits for a later time.
    pub(crate) fn boot(
        device: &Device,
        board: &Board,
        hang_timeout: Option<Duration>,
    ) -> Result<Self, Crash> {
        note_panic_locations();
        let (resume, resumed) = mpsc::channel();
        let (report, reports) = mpsc::channel();
        let host = Host { board: board.clone(), resumed: Inbox::new(resumed), report: report.clone() };
        let (program, firmware_board) = (device.program.clone(), board.clone());
        let body = move || {
            HOST.with(|cell| drop(cell.set(host)));
            let crash = match panic::catch_unwind(AssertUnwindSafe(|| program(&firmware_board))) {
                Ok(()) => Some(Crash::Returned),
                Err(payload) => crash_from(&*payload),
            };
            // The host may be gone already.
            let _ = report.send(crash.map_or(Ok(()), Err));
        };
        let thread = std::thread::Builder::new().name("firmware".to_owned()).stack_size(STACK_BYTES);
        thread.spawn(body).map_err(|error| Crash::NoThread(error.to_string()))?;
        let this = Self { board: board.clone(), resume, reports: Inbox::new(reports), hang_timeout };
        this.await_report().map(|()| this)
    }

    /// Lets the firmware run up to the horizon.
    pub(crate) fn run(&self) -> Result<(), Crash> {
        // A thread that has ended has left its report.
        let _ = self.resume.send(());
        self.await_report()
    }

    /// Cuts the power and waits until the firmware is gone.
    pub(crate) fn power_off(&self) -> Result<(), Crash> {
        self.board.cut_power();
        self.run()
    }

    fn await_report(&self) -> Result<(), Crash> {
        loop {
            let waits = self.board.waits();
            match self.reports.receive(self.hang_timeout) {
                Ok(report) => return report,
                Err(RecvTimeoutError::Disconnected) => return Err(Crash::Returned),
                Err(RecvTimeoutError::Timeout) if self.board.waits() == waits => {
                    return Err(Crash::Hang(self.hang_timeout.unwrap_or_default()));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

/// Settles a frame, and blocks the firmware until `wait` ends. `before_host` runs first if the host
/// gets a turn meanwhile.
pub(super) fn wait(board: &Board, wait: Wait, before_host: impl FnOnce()) {
    let mut world = board.lock();
    world.settle();
    world.schedule.wait = wait;
    board.count_wait();
    if world.advance() {
        return;
    }
    drop(world);
    before_host();
    let resumed = HOST.with(|host| {
        host.get().is_some_and(|host| host.report.send(Ok(())).is_ok() && host.resumed.receive(None).is_ok())
    });
    if can_stop() && (!resumed || !board.is_powered()) {
        stop();
    }
}

/// Whether this is a firmware's thread, and is not unwinding yet.
pub(crate) fn can_stop() -> bool {
    is_firmware_thread() && !std::thread::panicking()
}

/// Ends the calling firmware.
pub(crate) fn stop() -> ! {
    panic::resume_unwind(Box::new(PowerOff))
}

/// Ends the calling firmware, and tells the host why.
pub(super) fn crash(crash: Crash) -> ! {
    panic::resume_unwind(Box::new(crash))
}

/// The board whose firmware is calling.
#[cfg(feature = "embassy")]
pub(super) fn current_board() -> Option<Board> {
    HOST.with(|host| host.get().map(|host| host.board.clone()))
}

fn is_firmware_thread() -> bool {
    HOST.try_with(|host| host.get().is_some()).unwrap_or(false)
}

fn crash_from(payload: &(dyn std::any::Any + Send)) -> Option<Crash> {
    if payload.is::<PowerOff>() {
        return None;
    }
    payload.downcast_ref::<Crash>().cloned().or_else(|| {
        let text = payload.downcast_ref::<&str>().copied();
        let message = text.or(payload.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message");
        Some(Crash::Panic { message: message.to_owned(), location: PANIC_LOCATION.take() })
    })
}

/// Only a panic hook learns where a panic happened. Other threads' panics go on as before.
fn note_panic_locations() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !is_firmware_thread() {
                return previous(info);
            }
            PANIC_LOCATION.set(info.location().map(ToString::to_string));
            // The message is left to the report, which keeps its control characters from the terminal.
            let backtrace = Backtrace::capture();
            if backtrace.status() == BacktraceStatus::Captured {
                eprintln!("the firmware's backtrace:\n{backtrace}");
            }
        }));
    });
}
