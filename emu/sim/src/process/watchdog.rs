//! The main thread of the firmware's process. It reports hangs and faults, and ends the process if the parent has
//! gone while the firmware is busy.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::child::{self, BOARD, SENDING};
#[cfg(unix)]
use super::signals;
use super::stream;
use crate::{Board, Crash, Fatal};

const BEAT: Duration = Duration::from_millis(100);

/// Odd while the process waits for its parent.
static PAUSES: AtomicU64 = AtomicU64::new(0);

/// Call it on the thread that will [`watch`], before any other starts.
pub(super) fn prepare() {
    #[cfg(unix)]
    signals::install();
}

/// Says that the calling thread is the one to ask where the firmware is.
pub(super) fn follow_this_thread() {
    #[cfg(unix)]
    signals::follow_this_thread();
}

/// Runs something that may rightly take for ever.
pub(super) fn paused<T>(wait: impl FnOnce() -> T) -> T {
    PAUSES.fetch_add(1, Ordering::Relaxed);
    let outcome = wait();
    PAUSES.fetch_add(1, Ordering::Relaxed);
    outcome
}

pub(super) fn watch(hang_timeout: Option<Duration>) -> ! {
    let Ok(mut output) = own_output() else { child::exit() };
    let progress = || (PAUSES.load(Ordering::Relaxed), BOARD.get().map(Board::progress));
    let (mut seen, mut stuck_for) = (progress(), Duration::ZERO);
    let (cause, location) = loop {
        let began = Instant::now();
        std::thread::park_timeout(hang_timeout.map_or(BEAT, |timeout| timeout.min(BEAT)));
        #[cfg(unix)]
        if let Some(fault) = signals::fault() {
            break (fault, signals::location());
        }
        let now = progress();
        let is_paused = now.0 % 2 == 1;
        let is_stuck = std::mem::replace(&mut seen, now) == now && !is_paused;
        // Time for which the whole process was stopped, or the machine asleep, is not the firmware's.
        stuck_for = if is_stuck { stuck_for + began.elapsed().min(2 * BEAT) } else { Duration::ZERO };
        if let Some(timeout) = hang_timeout.filter(|&timeout| is_stuck && stuck_for >= timeout) {
            break (Fatal::Hang(timeout), stop_firmware());
        }
        // The write fails once nobody reads. While paused, the end of the input says the same.
        if !is_paused
            && SENDING.try_lock().is_ok_and(|_sending| stream::write_heartbeat(&mut output).is_err())
        {
            child::exit();
        }
    };
    // The parent is gone if this fails.
    let _ = stream::write_message(&mut output, &child::last_words(Crash::Fatal { cause, location }));
    child::exit()
}

/// Returns where it was.
fn stop_firmware() -> Option<String> {
    #[cfg(unix)]
    return signals::stop_firmware();
    #[cfg(not(unix))]
    None
}

/// Standard output past its lock and buffer, which the firmware may have died holding.
fn own_output() -> io::Result<File> {
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    copy.map(File::from)
}
