//! A board's power-cycle command.

use std::path::PathBuf;
use std::process::{self, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use mino_scenario::Fault;

use crate::interrupt;
use crate::terminal::shown;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);

/// A program and its arguments. No shell reads them.
#[derive(Clone)]
pub(crate) struct PowerSwitch {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
    /// The rig file's folder.
    pub(crate) folder: PathBuf,
}

impl PowerSwitch {
    /// Runs the command to its end.
    pub(super) fn cycle(&self) -> Result<(), Fault> {
        let failed = |error| format!("the power-cycle command {} failed: {error}", shown(&self.program));
        run(self).map_err(|error| interrupt::check().err().unwrap_or_else(|| Fault::Rig(failed(error))))
    }
}

fn run(PowerSwitch { program, arguments, folder }: &PowerSwitch) -> io::Result<()> {
    let mut command = process::Command::new(program);
    let mut child =
        command.args(arguments).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null()).spawn()?;
    let started = Instant::now();
    while started.elapsed() < TIME_LIMIT && interrupt::check().is_ok() {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(io::Error::other(status.to_string())),
            None => thread::sleep(POLL),
        }
    }
    child.kill()?;
    child.wait()?;
    Err(io::Error::other(format!("it was stopped after {} s", started.elapsed().as_secs())))
}
