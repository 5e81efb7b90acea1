//! A board's power-cycle command.

use std::path::PathBuf;
use std::process::{self, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::interrupt;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);

/// A program and its arguments. No shell reads them.
#[derive(Clone)]
pub(crate) struct Command {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<String>,
    /// The rig file's folder.
    pub(super) folder: PathBuf,
}

/// Runs the command to its end.
pub(super) fn cycle(command: &Command) -> Result<(), String> {
    run(command)
        .map_err(|error| format!("the power-cycle command {} failed: {error}", command.program.display()))
}

fn run(Command { program, arguments, folder }: &Command) -> io::Result<()> {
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
