//! The one flag that says the user wants to stop.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use mino_scenario::{Fault, Watcher};
use signal_hook::consts::{SIGINT, SIGTERM};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Turns Ctrl-C, termination and hang-up into a request to stop, so that boards are given back and reports
/// written. A second Ctrl-C ends the program at once.
pub(crate) fn watch() -> io::Result<()> {
    signal_hook::flag::register_conditional_default(SIGINT, flag())?;
    signal_hook::flag::register(SIGINT, flag())?;
    signal_hook::flag::register(SIGTERM, flag())?;
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, flag())?;
    Ok(())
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
