//! Every subcommand.

pub(crate) mod bringup;
pub(crate) mod check;
pub(crate) mod doctor;
pub(crate) mod explore;
pub(crate) mod flash;
pub(crate) mod list;
pub(crate) mod review;
pub(crate) mod run;
pub(crate) mod screenshot;
pub(crate) mod soak;

mod flags;
mod selection;

use std::time::Duration;

use mino_scenario::{DurationError, Fault, Problem, Report, parse_duration_ms};

const DEFAULT_OUT: &str = "mino-out";

fn duration(text: &str) -> Result<Duration, DurationError> {
    parse_duration_ms(text).map(Duration::from_millis)
}

/// Random play goes on after a verdict on the firmware, or a timer, and after nothing else.
fn unless_stopped(report: Report) -> Result<Report, Fault> {
    match report.failures.first().map(|failure| &failure.problem) {
        Some(Problem::Fault(fault @ (Fault::Rig(_) | Fault::Input(_)))) => Err(fault.clone()),
        _ => Ok(report),
    }
}
