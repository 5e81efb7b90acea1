//! Every subcommand.

pub(crate) mod bringup;
pub(crate) mod check;
pub(crate) mod doctor;
pub(crate) mod explore;
pub(crate) mod flash;
#[cfg(all(unix, feature = "board-file"))]
pub(crate) mod init;
#[cfg(unix)]
pub(crate) mod install;
pub(crate) mod list;
pub(crate) mod review;
pub(crate) mod run;
pub(crate) mod screenshot;
pub(crate) mod soak;
#[cfg(feature = "window")]
pub(crate) mod window;

mod flags;
mod selection;
mod watch;

use std::path::Path;
use std::time::Duration;

use mino_scenario::{DurationError, Fault, Problem, Report, files, parse_duration_ms};

use crate::terminal::{self, shown};

const DEFAULT_OUT: &str = "mino-out";

fn duration(text: &str) -> Result<Duration, DurationError> {
    parse_duration_ms(text).map(Duration::from_millis)
}

fn some_duration(text: &str) -> Result<Duration, String> {
    let time = duration(text).map_err(|error| error.to_string())?;
    if time.is_zero() { Err("nothing can be tested in no time".into()) } else { Ok(time) }
}

/// An earlier finding may have been worked on since.
fn keep_earlier(path: &Path) -> Result<(), Fault> {
    if let Some(kept) = files::keep_earlier(path)? {
        terminal::say(format!("the earlier {} is now {}", shown(path), shown(&kept)));
    }
    Ok(())
}

/// Random play goes on after a verdict on the firmware, or a timer, and after nothing else.
fn unless_stopped(report: Report) -> Result<Report, Fault> {
    match report.failures.first().map(|failure| &failure.problem) {
        Some(Problem::Fault(fault @ (Fault::Rig(_) | Fault::Input(_)))) => Err(fault.clone()),
        _ => Ok(report),
    }
}
