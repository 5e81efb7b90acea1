//! The one flag that says the user wants to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{io, process, thread};

use mino_scenario::{Fault, Watcher};
use signal_hook::consts::{SIGINT, SIGTERM};

/// A signal cannot wake a waiting thread, so each looks at the flag this often.
pub(crate) const GLANCE: Duration = Duration::from_millis(100);
/// How long tidying up may take. Firmware under `--no-hang-timers` may never come back to be stopped.
const GRACE: Duration = Duration::from_secs(10);

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Turns Ctrl-C, termination and hang-up into a request to stop, so that boards are given back and reports
/// written. A second Ctrl-C ends the program at once.
pub(crate) fn watch() -> io::Result<()> {
    signal_hook::flag::register_conditional_default(SIGINT, flag())?;
    signal_hook::flag::register(SIGINT, flag())?;
    signal_hook::flag::register(SIGTERM, flag())?;
    #[cfg(unix)]
    if !ignores_hang_up() {
        signal_hook::flag::register(libc::SIGHUP, flag())?;
    }
    thread::Builder::new().spawn(|| {
        while check().is_ok() {
            thread::sleep(GLANCE);
        }
        thread::sleep(GRACE);
        process::exit(130);
    })?;
    Ok(())
}

/// As under `nohup`, which is how a night's soak is left running.
#[cfg(unix)]
#[allow(unsafe_code, reason = "nothing safe reads a signal's disposition")]
fn ignores_hang_up() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

pub(crate) fn flag() -> Arc<AtomicBool> {
    Arc::clone(&REQUESTED)
}

/// Every loop that waits calls this.
pub(crate) fn check() -> Result<(), Fault> {
    if REQUESTED.load(Ordering::Relaxed) { Err(Fault::Interrupted) } else { Ok(()) }
}

/// Stops a run at Ctrl-C, or once its time is up.
#[derive(Clone, Copy)]
pub(crate) struct Timer {
    started: Instant,
    time: Duration,
}

impl Timer {
    pub(crate) fn new(time: Duration) -> Self {
        Self { started: Instant::now(), time }
    }

    pub(crate) fn is_up(self) -> bool {
        check().is_err() || self.started.elapsed() >= self.time
    }
}

impl Watcher for Timer {
    fn wants_to_stop(&self) -> bool {
        self.is_up()
    }
}
