//! One pass through a scenario's steps.

use std::ops::ControlFlow;
use std::path::PathBuf;

use mino_panel::Mark;

use crate::foresight::Foresight;
use crate::format::{MAX_MS, too_long};
use crate::{
    Action, Boot, Failure, Fault, Look, Problem, Report, Scenario, Session, Shot, Status, Step, StepRecord,
    Target, Watcher,
};

const KEPT_STEPS: usize = 200;
/// A budget inside a `repeat` could otherwise fail millions of times.
const MAX_FAILURES: usize = 1_000;

/// How to run a scenario.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Where `screenshot` steps save; with `None` they do not.
    pub out: Option<PathBuf>,
    /// What becomes of a snapshot that does not match.
    pub mismatches: Mismatches,
    /// Stop after this many steps.
    pub until: Option<usize>,
    /// After a wrong picture or a wire fault on the emulator, run again to find the line of the firmware behind it.
    pub find_callers: bool,
}

/// What becomes of a snapshot that is missing or different.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatches {
    /// It fails, and its picture is left pending.
    #[default]
    Fail,
    /// Its picture is stored, if the scenario otherwise passes.
    Accept,
    /// It is listed in the report for the caller to judge, and nothing is written.
    Report,
}

/// What a run that repeats another takes from it.
#[derive(Default)]
pub(crate) struct Again<'a> {
    pub(crate) shots: &'a [Shot],
    pub(crate) backtrace_at: Vec<Mark>,
}

impl Scenario {
    /// Writes no snapshot.
    pub(crate) fn run_once(
        &self,
        target: &mut (dyn Target + 'static),
        options: &RunOptions,
        Again { shots, backtrace_at }: Again<'_>,
        watcher: &mut dyn Watcher,
    ) -> Report {
        let mut boot = Boot::seeded(self.seed());
        (boot.before_boot, boot.detail, boot.backtrace_at) = (self.set_up(), watcher.detail(), backtrace_at);
        boot.tells_values = watcher.wants_samples();
        let mut session = Session::new(target, self.allowed());
        session.watcher = Some(watcher);
        session.earlier_shots = shots;
        let mut run = Run {
            scenario: self,
            options,
            session,
            report: Report::default(),
            foresight: Foresight::default(),
        };
        run.all_steps(&boot);
        Report {
            evidence: std::mem::take(&mut run.session.evidence),
            timing: run.session.target.take_timing(),
            ..run.report
        }
    }
}

struct Run<'a> {
    scenario: &'a Scenario,
    options: &'a RunOptions,
    session: Session<'a>,
    report: Report,
    foresight: Foresight,
}

impl Run<'_> {
    fn all_steps(&mut self, boot: &Boot) {
        let booted = self.session.boot(boot);
        if self.note(None, booted).is_break() {
            return;
        }
        let steps = self.scenario.steps();
        let steps = &steps[..steps.len().min(self.options.until.unwrap_or(usize::MAX))];
        for (index, step) in steps.iter().enumerate() {
            self.foresight.before(&mut self.session, steps[index..].iter());
            if self.recorded_step(index + 1, step.clone()).is_break() {
                break;
            }
        }
        if self.report.failures.is_empty() && self.options.until.is_none() {
            let finished = self.session.finish();
            let _ = self.note(None, finished);
        }
    }

    fn repeat(&mut self, number: usize, times: u64, steps: &[Step]) -> ControlFlow<()> {
        let mut coming = (0..times).flat_map(|_| steps);
        loop {
            self.foresight.before(&mut self.session, coming.clone());
            let Some(step) = coming.next() else { return ControlFlow::Continue(()) };
            self.step(number, step)?;
        }
    }

    fn recorded_step(&mut self, number: usize, step: Step) -> ControlFlow<()> {
        let (bytes_before, failures_before) = (self.session.evidence.spi_bytes, self.report.failures.len());
        let flow = self.step(number, &step);
        if self.report.steps.len() == KEPT_STEPS {
            self.report.steps.pop_front();
        }
        self.report.steps.push_back(StepRecord {
            number,
            step,
            at_ms: self.session.evidence.game_ms,
            spi_bytes: self.session.evidence.spi_bytes - bytes_before,
            failed: self.report.failures.len() > failures_before,
        });
        flow
    }

    fn step(&mut self, number: usize, step: &Step) -> ControlFlow<()> {
        let session = &mut self.session;
        if let Some(watcher) = &mut session.watcher {
            watcher.step(session.evidence.game_ms, number, step);
        }
        let result = match &step.action {
            Action::Press(buttons) => buttons.iter().try_for_each(|button| session.press(button)),
            Action::Hold(buttons) => buttons.iter().try_for_each(|button| session.hold(button)),
            Action::Release(buttons) => buttons.iter().try_for_each(|button| session.release(button)),
            Action::Wait { ms } => session.wait_ms(*ms),
            Action::WaitUntil { conditions, within_ms } => session.wait_for(conditions, *within_ms),
            Action::Expect(conditions) => session.expect_all(conditions),
            Action::Budget(budget) => session.budget(*budget),
            Action::PowerCycle => session.power_cycle(),
            Action::Part { name, arguments } => session.part_step(name, arguments),
            Action::Screenshot(path) => {
                self.options.out.as_ref().map_or(Ok(()), |out| session.screenshot(out.join(path)))
            }
            Action::Snapshot { name, look } => self.snapshot(name, look),
            Action::ExpectText { text, look } => session.expect_text_with(text, look).map(drop),
            Action::ExpectLog { text, within } => session.expect_log(text, *within),
            Action::Repeat { times, steps } => return self.repeat(number, *times, steps),
        };
        let result = result.and_then(|()| self.session.judge_wires());
        self.note(Some(step.line), result)?;
        // Only its part knows how long a part's step takes.
        if self.session.evidence.game_ms > MAX_MS {
            return self.note(Some(step.line), Err(Fault::Input(too_long()).into()));
        }
        let shown = self.show_values(step);
        self.note(Some(step.line), shown)
    }

    fn snapshot(&mut self, name: &str, look: &Look) -> Result<(), Problem> {
        let shot = self.session.shoot(self.scenario.snapshots(), name, look)?;
        let verdict = if self.options.mismatches == Mismatches::Fail { shot.verdict() } else { Ok(()) };
        let is_accepted = self.options.mismatches == Mismatches::Accept;
        let explained = if is_accepted { Ok(()) } else { self.session.explain(&shot) };
        self.session.watcher.iter_mut().for_each(|watcher| watcher.shot(&shot));
        self.report.shots.push(shot);
        explained.and(verdict)
    }

    fn show_values(&mut self, step: &Step) -> Result<(), Problem> {
        if self.session.watcher.as_ref().is_some_and(|watcher| watcher.wants_values()) {
            let values = self.session.last_values()?;
            if let Some(watcher) = &mut self.session.watcher {
                watcher.values(self.session.evidence.game_ms, step, &values);
            }
        }
        Ok(())
    }

    fn fail(&mut self, failure: Failure) {
        self.session.watcher.iter_mut().for_each(|watcher| watcher.failure(&failure));
        self.report.failures.push(failure);
    }

    /// Records a problem, and says whether the run can go on after it.
    fn note(&mut self, line: Option<usize>, result: Result<(), Problem>) -> ControlFlow<()> {
        let Err(problem) = result else { return ControlFlow::Continue(()) };
        let at_ms = self.session.evidence.game_ms;
        let goes_on = matches!(problem, Problem::Snapshot(_) | Problem::Budget(_));
        // Wire faults that led up to a crash may explain it. After a rig fault, nothing seen can be trusted.
        if problem.status() == Status::Failed && !goes_on {
            let faults = std::mem::take(&mut self.session.faults);
            if !faults.is_empty() {
                self.fail(Failure { line, at_ms, problem: Problem::Wire(faults) });
            }
            let blank = self.session.target.blank().map(|reason| reason.to_string());
            self.report.last_screen = self.session.target.picture().ok().map(|picture| (picture, blank));
        }
        self.fail(Failure { line, at_ms, problem });
        if goes_on && self.report.failures.len() < MAX_FAILURES {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}
