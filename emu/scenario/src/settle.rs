//! A whole run, and what it leaves among the stored pictures.
//!
//! A snapshot with `within` waits out its time while its picture is new, and ends sooner once that is stored, which
//! moves every later step. So `--update` drafts such pictures in turn, and stores only what a last run passes with.

use crate::run::Again;
use crate::{
    Failure, Fault, Mismatches, Problem, Report, RunOptions, Scenario, Status, Target, Watcher, blame,
};

impl Scenario {
    /// Boots `target` and runs the steps.
    pub fn run(
        &self,
        target: &mut (dyn Target + 'static),
        options: &RunOptions,
        watcher: &mut dyn Watcher,
    ) -> Report {
        if let Err(error) = self.check(&target.describe()) {
            let failure = Failure { line: error.line, at_ms: 0, problem: Fault::Input(error.cause).into() };
            return Report { failures: vec![failure], ..Report::default() };
        }
        let emulator = target.spare().filter(|_| options.find_callers);
        let scenario = self.settled(options, watcher, |scenario, options, watcher| {
            scenario.run_once(target, options, Again::default(), watcher)
        });
        let mut report = scenario.run_once(target, options, Again::default(), watcher);
        if let Some(emulator) = emulator {
            blame::find_callers(self, emulator, options, watcher, &mut report);
        }
        if let Err(fault) = scenario.store_pictures(&mut report, options.mismatches) {
            report.add_fault(fault);
        }
        report
    }

    /// This scenario, with drafts of the pictures that it waits for in vain, if they are to be accepted.
    fn settled(
        &self,
        options: &RunOptions,
        watcher: &dyn Watcher,
        mut run: impl FnMut(&Self, &RunOptions, &mut dyn Watcher) -> Report,
    ) -> Self {
        let mut scenario = self.clone();
        if options.mismatches == Mismatches::Accept && self.survey.waits_for_picture {
            let options = RunOptions { out: None, ..options.clone() };
            while let Some(shot) = (run(&scenario, &options, &mut Unseen(watcher)).shots.into_iter())
                .find(|shot| !shot.matches() && !shot.look.within.is_zero())
                && !shot.was_moving
                && !scenario.snapshots.drafts.contains_key(&shot.name)
            {
                scenario.snapshots.drafts.insert(shot.name, shot.png);
            }
        }
        scenario
    }

    fn store_pictures(&self, report: &mut Report, mismatches: Mismatches) -> Result<(), Fault> {
        let snapshots = self.snapshots();
        if mismatches == Mismatches::Report {
            return Ok(());
        } else if mismatches == Mismatches::Accept {
            let is_drafted = |name| snapshots.drafts.contains_key(name);
            for shot in report
                .shots
                .iter()
                .filter(|shot| shot.was_moving || !shot.matches() && is_drafted(&shot.name))
            {
                let problem =
                    Problem::Snapshot(format!("nothing was stored, since no two runs agree: {shot}"));
                let line = self.survey.snapshots.get(&shot.name).copied();
                report.failures.push(Failure { line, at_ms: report.evidence.game_ms, problem });
            }
            if report.status() == Status::Passed {
                return report.shots.iter_mut().try_for_each(|shot| snapshots.accept(shot));
            }
        }
        report.shots.iter().try_for_each(|shot| snapshots.keep_pending(shot))
    }
}

/// Stops when the watcher of the last run wants to, and tells it nothing.
struct Unseen<'a>(&'a dyn Watcher);

impl Watcher for Unseen<'_> {
    fn wants_to_stop(&self) -> bool {
        self.0.wants_to_stop()
    }
}
