//! One run of one scenario, with the evidence that was asked for.

use std::path::{Path, PathBuf};
use std::time::Instant;

use mino_panel::{Detail, Picture};
use mino_scenario::files::{self, Draft, Kind, WriteError};
use mino_scenario::{
    Failure, Fault, Input, Mismatches, Report, RunOptions, Scenario, Shot, Status, Step, Target, Watcher,
    printable,
};
use mino_sim::{Event, EventKind, Values};

use super::film::Film;
use crate::interrupt;
use crate::report::{Camera, Console, Outcome};

pub(crate) struct Job<'a> {
    pub(crate) scenario: &'a Scenario,
    /// Names its files in the output folder: safe for that, and unique.
    pub(crate) label: String,
    /// Which run this is, under `--repeat`.
    pub(crate) repetition: Option<u32>,
}

impl Job<'_> {
    pub(crate) fn outcome(&self, report: Report) -> Outcome {
        Outcome::new(self.scenario, self.repetition, report)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Evidence")]
pub(crate) struct Extras {
    /// Print the firmware's log lines as they come, with firmware time
    #[arg(long)]
    log: bool,
    /// Print the named values after each step, and the log lines
    #[arg(long)]
    trace: bool,
    /// Save the decoded display commands as OUT/SCENARIO.commands.txt
    #[arg(long)]
    command_log: bool,
    /// Save the display's wires as OUT/SCENARIO.vcd
    #[arg(long)]
    vcd: bool,
    /// Save an animation as OUT/SCENARIO.gif
    #[arg(long)]
    gif: bool,
    /// Enlarge the animation this many times
    #[arg(long, value_name = "N", default_value_t = 1, requires = "gif")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=8))]
    gif_scale: u8,
}

impl Extras {
    /// Whether lines are printed as a scenario runs.
    pub(crate) fn narrate(&self) -> bool {
        self.log || self.trace
    }

    pub(crate) fn need_trace(&self) -> bool {
        self.command_log || self.vcd
    }
}

/// What all the jobs of a run share.
pub(crate) struct JobRunner<'a> {
    pub(crate) out: &'a Path,
    pub(crate) update: bool,
    /// Whether any report is written to a file.
    pub(crate) is_reported: bool,
    pub(crate) is_live: bool,
    /// How many jobs share the page, if there is one.
    pub(crate) timelines: Option<usize>,
    pub(crate) extras: &'a Extras,
    pub(crate) console: &'a Console,
}

impl JobRunner<'_> {
    pub(crate) fn run(&self, job: &Job, target: &mut (dyn Target + 'static)) -> Outcome {
        let started = Instant::now();
        let mut options = RunOptions::default();
        options.out = Some(self.out.into());
        options.mismatches = if self.update { Mismatches::Accept } else { Mismatches::Fail };
        options.find_callers = true;
        let camera = self.timelines.map(|_| Camera::default());
        let film = self.extras.gif.then(|| Film::new(self.extras.gif_scale));
        let mut follower = Follower { runner: self, job, film, camera };
        let mut report = job.scenario.run(target, &options, &mut follower);
        let files = self.save_evidence(job, target, &report, follower.film).unwrap_or_else(|fault| {
            report.add_fault(fault);
            Vec::new()
        });
        // Passes would fill memory: the same ones through a night of repeats, or those that nothing will show.
        let is_shown = self.is_reported || report.shots.iter().any(|shot| shot.accepted);
        if (job.repetition > Some(1) || !is_shown) && report.status() == Status::Passed {
            report.forget_details();
            follower.camera = None;
        }
        let timeline = follower.camera.zip(self.timelines).and_then(|(camera, jobs)| camera.finish(jobs));
        Outcome {
            target: Some(target.describe()),
            files,
            timeline,
            took: started.elapsed(),
            ..job.outcome(report)
        }
    }

    fn save_evidence(
        &self,
        job: &Job,
        target: &mut dyn Target,
        report: &Report,
        film: Option<Film>,
    ) -> Result<Vec<PathBuf>, Fault> {
        let mut saved = report.save_pictures(&self.out.join(&job.label))?;
        let path = |extension: &str| self.out.join(format!("{}.{extension}", job.label));
        let mut save =
            |path: PathBuf, kind, bytes: &[u8]| files::write(&path, kind, bytes).map(|()| saved.push(path));
        if let Some(gif) = film.map(|film| film.finish(report.evidence.game_ms)).transpose()?.flatten() {
            save(path("gif"), Kind::GIF, &gif)?;
        }
        match self.extras.need_trace().then(|| target.take_trace()).flatten() {
            Some(trace) => {
                if self.extras.command_log {
                    save(path("commands.txt"), Kind::COMMAND_LOG, trace.command_log().as_bytes())?;
                }
                if self.extras.vcd {
                    // It takes hundreds of bytes for each byte on the wire, which is too much to build in memory.
                    let mut draft = Draft::new(&path("vcd"), Kind::VCD)?;
                    trace.write_vcd(&mut draft).map_err(|error| WriteError::new(&path("vcd"), error))?;
                    draft.commit()?;
                    saved.push(path("vcd"));
                }
            }
            None if self.extras.need_trace() && report.status() == Status::Passed => {
                return Err(Fault::Input("this target does not record its display traffic".into()));
            }
            None => {}
        }
        Ok(saved)
    }
}

struct Follower<'a> {
    runner: &'a JobRunner<'a>,
    job: &'a Job<'a>,
    film: Option<Film>,
    camera: Option<Camera>,
}

impl Watcher for Follower<'_> {
    fn wants_to_stop(&self) -> bool {
        interrupt::check().is_err()
    }

    fn wants_pictures(&self) -> bool {
        self.film.is_some()
    }

    fn wants_values(&self) -> bool {
        self.runner.extras.trace
    }

    /// Reading them would spoil the times that a live run is there to measure.
    fn wants_samples(&self) -> bool {
        self.camera.is_some() && !self.runner.is_live
    }

    fn detail(&self) -> Detail {
        if self.camera.is_some() { Detail::Patches } else { Detail::Totals }
    }

    fn step(&mut self, at_ms: u64, number: usize, step: &Step) {
        self.camera.iter_mut().for_each(|camera| camera.step(at_ms, number, step));
    }

    fn input(&mut self, at_ms: u64, input: &Input) {
        self.camera.iter_mut().for_each(|camera| camera.input(at_ms, input));
    }

    fn event(&mut self, event: &Event) {
        self.camera.iter_mut().for_each(|camera| camera.event(event));
        if let (EventKind::Log(line), true) = (&event.kind, self.runner.extras.narrate()) {
            self.runner.console.trace(&self.job.label, event.at_ms, &format!("log: {}", printable(line)));
        }
    }

    fn shot(&mut self, shot: &Shot) {
        self.camera.iter_mut().for_each(|camera| camera.shot(shot));
    }

    fn failure(&mut self, failure: &Failure) {
        self.camera.iter_mut().for_each(|camera| camera.failure(failure.at_ms));
    }

    fn picture(&mut self, at_ms: u64, picture: &Picture) {
        if let Some(film) = &mut self.film {
            film.add(at_ms, picture);
        }
    }

    fn values(&mut self, at_ms: u64, step: &Step, values: &Values) {
        let values: Vec<String> = values.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let line = format!("line {}: {} -> {}", step.line, step.action, values.join(" "));
        self.runner.console.trace(&self.job.label, at_ms, &printable(&line));
    }
}
