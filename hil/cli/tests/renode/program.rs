//! Starting `mino-hil` with arguments that may hold spaces, and watching the processes that it starts.

use std::fs;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{Desk, MINO_HIL, Outcome, Running};

/// A step that keeps drawing and saving until it is stopped.
pub(crate) const ENDLESS: &str = "repeat: { times: 20000, steps: [press: [start, left, right]] }";

impl Desk {
    /// A desk with one scenario on it.
    pub(crate) fn with(steps: &[&str]) -> Self {
        let desk = Self::new();
        desk.scenario("first", steps);
        desk
    }

    /// Starts the scenarios on the desk.
    pub(crate) fn start_on(&self, target: &str, more: &[&str]) -> Running {
        Running::start(self.command(MINO_HIL, "run .").args(["--target", target]).args(more))
    }

    pub(crate) fn run_on(&self, target: &str, more: &[&str]) -> Outcome {
        self.start_on(target, more).finish()
    }
}

/// A process that `mino-hil` started, as its folder in `/proc`.
pub(crate) struct Descendant(PathBuf);

impl Descendant {
    pub(crate) fn all_of(running: &Running) -> Vec<Self> {
        let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| Self(entry.path()));
        all.filter(|process| process.status().is_some_and(|(_, parent)| parent == running.process.0.id()))
            .collect()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.status().is_some_and(|(state, _)| state != "Z")
    }

    pub(crate) fn kill(&self) {
        let id = self.0.file_name().unwrap().to_str().unwrap().parse().unwrap();
        kill_process(Pid::from_raw(id).unwrap(), Signal::KILL).unwrap();
    }

    /// Its state and its parent.
    fn status(&self) -> Option<(String, u32)> {
        let stat = fs::read_to_string(self.0.join("stat")).ok()?;
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        Some((fields.next()?.to_owned(), fields.next()?.parse().ok()?))
    }
}
