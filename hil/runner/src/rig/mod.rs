//! Boards that share a run. A lone `--target` is a rig that never retries: of one board, or of `--jobs` emulators.

mod file;
mod film;
mod job;
mod queue;
mod worker;

use std::thread;
use std::time::Duration;

use mino_scenario::{Description, Fault, Report, unknown};
use mino_sim::Device;

pub(crate) use job::{Extras, Job, JobRunner};
use queue::Queue;
use worker::Worker;

use crate::interrupt;
use crate::report::Outcome;
use crate::setup::Setup;
use crate::targets::Station;

pub(crate) struct Rig {
    pub(crate) boards: Vec<Station>,
    /// `None` for a lone target.
    patience: Option<Patience>,
}

/// How much a rig puts up with.
#[derive(Clone, Copy, Default)]
struct Patience {
    /// How often a scenario is tried again after a rig fault, and a board after faults in a row.
    retries: usize,
    /// How long to wait for a board that another run holds.
    lock_wait: Duration,
}

impl Rig {
    pub(crate) fn of_one(board: Station) -> Self {
        Self { boards: vec![board], patience: None }
    }

    /// Keeps the boards named, or all of them if none is.
    pub(crate) fn only(mut self, names: &[String]) -> Result<Self, Fault> {
        let known = || self.boards.iter().map(|board| board.name.as_str());
        if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
            return Err(Fault::Input(unknown("board", name, known())));
        }
        self.boards.retain(|board| names.is_empty() || names.contains(&board.name));
        Ok(self)
    }

    /// A lone simulated target as many times as `wanted`, or as there are `jobs`.
    pub(crate) fn multiplied(mut self, wanted: usize, jobs: usize) -> Result<Self, Fault> {
        match &self.boards[..] {
            _ if wanted == 1 => {}
            [one] if one.is_simulated() => self.boards = vec![one.clone(); wanted.min(jobs)],
            _ => {
                return Err(Fault::Input(
                    "a board runs one scenario at a time; for several, give --rig and not --jobs".into(),
                ));
            }
        }
        Ok(self)
    }

    pub(crate) fn is_lone_emulator(&self) -> bool {
        !self.is_shared() && self.boards.iter().all(Station::is_emulator)
    }

    /// Whether this came from a rig file, so that reports name its boards.
    pub(crate) fn is_shared(&self) -> bool {
        self.patience.is_some()
    }

    /// What every board will turn out to be, where that is known without opening one.
    pub(crate) fn known_target(&self, device: &Device) -> Option<Description> {
        self.boards.iter().map(|board| board.foreseen(device)).collect::<Option<Vec<_>>>()?.pop()
    }

    /// Gives every job an outcome, in the jobs' order. The fault says why some never ran.
    pub(crate) fn run(
        &self,
        jobs: &[Job],
        device: &Device,
        setup: &Setup,
        runner: &JobRunner,
    ) -> (Vec<Outcome>, Option<Fault>) {
        let queue = Queue::new(jobs.len());
        let retired: Vec<Option<Fault>> = thread::scope(|scope| {
            let start = |board| {
                let worker =
                    Worker { board, patience: self.patience, jobs, queue: &queue, device, setup, runner };
                scope.spawn(move || worker.work().err())
            };
            let threads: Vec<_> = self.boards.iter().map(start).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let cause = self.cause_of_ending(retired);
        let mut any_unrun = false;
        let outcomes = jobs.iter().zip(queue.into_results()).map(|(job, result)| {
            result.unwrap_or_else(|retries| {
                any_unrun = true;
                Outcome { retries, ..job.outcome(Report::stopped_by(cause.clone())) }
            })
        });
        (outcomes.collect(), any_unrun.then_some(cause))
    }

    fn cause_of_ending(&self, retired: Vec<Option<Fault>>) -> Fault {
        if let Err(interrupted) = interrupt::check() {
            return interrupted;
        }
        if let (None, Some(fault)) = (self.patience, retired.iter().flatten().next()) {
            return fault.clone();
        }
        let causes = self
            .boards
            .iter()
            .zip(retired)
            .filter_map(|(board, fault)| Some(format!("\n{}: {}", board.name, fault?)));
        Fault::Rig(format!("no usable board is left{}", causes.collect::<String>()))
    }
}
