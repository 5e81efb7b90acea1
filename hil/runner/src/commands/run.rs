//! `run`: scenarios on one target, or on a rig.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use mino_scenario::{Fault, Problem, Report, Status, Suite};
use mino_sim::Device;

use super::flags::Targets;
use super::selection::Selection;
use super::watch;
use crate::report::{Console, Files, Outcome};
use crate::rig::{Extras, Job, JobRunner, Rig};
use crate::setup::Setup;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  mino-hil run scenarios                            on the emulator
  mino-hil run scenarios --update                   and store the pictures that changed
  mino-hil run scenarios --watch                    again at each change
  mino-hil run menu.yaml --trace --gif              values after each step, and a film
  mino-hil run scenarios --target serial:/dev/ttyACM0 --elf firmware.elf
  mino-hil run scenarios --rig rig.toml --repeat 20 --html report.html";

/// Runs scenarios and compares their snapshots
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Scenario files, or folders to search for .yaml and .yml files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where screenshots and the pictures of failures go
    #[arg(long, value_name = "DIR", default_value = super::DEFAULT_OUT)]
    out: PathBuf,
    /// Store new and changed pictures, from scenarios that otherwise pass
    #[arg(long)]
    update: bool,
    /// Run on the board's own clock, and report press-to-last-byte time and missed deadlines
    #[arg(long, conflicts_with = "update")]
    live: bool,
    /// Run this many scenarios at once, on the emulator or Renode [default: every core on the emulator, else 1]
    #[arg(long, short, value_name = "N", conflicts_with = "rig")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    watch: watch::Flags,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    reports: Files,
    #[command(flatten)]
    extras: Extras,
}

impl Args {
    /// Every file that the run reads, but for the stored pictures.
    fn inputs(&self, suite: &Suite) -> Vec<PathBuf> {
        let scenarios = suite.scenarios.iter().map(|scenario| scenario.path().into());
        scenarios
            .chain(suite.errors.iter().map(|error| error.path.clone()))
            .chain(self.targets.inputs())
            .collect()
    }

    /// Lines printed as they come, and a debugger, are easier to follow one scenario at a time.
    fn jobs(&self, rig: &Rig) -> usize {
        let is_followed = self.extras.narrate() || self.targets.setup().no_hang_timers;
        let cores =
            || thread::available_parallelism().ok().filter(|_| rig.is_lone_emulator() && !is_followed);
        self.jobs.or_else(cores).map_or(1, NonZeroUsize::get)
    }
}

pub(crate) fn run(args: &Args, device: &Device) -> Result<Status, Fault> {
    let (started, controls) = (Instant::now(), device.controls());
    if args.watch.is_on() {
        return args
            .watch
            .run(|| [args.paths.clone(), args.inputs(&Suite::load(&args.paths, &controls))].concat());
    }
    let mut suite = Suite::load(&args.paths, &controls);
    args.reports.clear(&args.inputs(&suite))?;
    let rig = args.targets.rig()?;
    if let Some(target) = rig.known_target(device) {
        super::check::on_target(&mut suite, device, &target);
    }
    suite.scenarios.iter_mut().for_each(|scenario| scenario.allow(&args.targets.allow));
    if args.update {
        suite.check_owners();
    }
    suite.errors.iter().for_each(terminal::complain);
    let jobs = args.selection.jobs(&suite.scenarios);

    let outcomes = if suite.errors.is_empty() {
        args.selection.check(&suite.scenarios)?;
        let copies = args.jobs(&rig);
        let rig = rig.multiplied(copies, jobs.len())?;
        let console = Console::new(jobs.len(), rig.is_shared());
        let outcomes = run_jobs(args, device, &rig, &jobs, &console);
        console.summarise(&outcomes, started.elapsed());
        outcomes
    } else {
        let unrun = jobs.iter().map(|job| job.outcome(Report::stopped_by(Fault::Interrupted)));
        suite.errors.iter().map(Outcome::invalid).chain(unrun).collect()
    };
    args.reports.write(&outcomes)?;
    Ok(outcomes.iter().map(Outcome::status).max().unwrap_or(Status::Passed))
}

fn run_jobs(args: &Args, device: &Device, rig: &Rig, jobs: &[Job], console: &Console) -> Vec<Outcome> {
    let setup = Setup { live: args.live, record_trace: args.extras.need_trace(), ..args.targets.setup() };
    let runner = JobRunner {
        out: &args.out,
        update: args.update,
        is_reported: args.reports.are_wanted(),
        is_live: args.live,
        timelines: args.reports.want_timelines().then_some(jobs.len()),
        extras: &args.extras,
        console,
    };
    let (outcomes, stopped_by) = rig.run(jobs, device, &setup, &runner);
    if let Some(fault) = stopped_by {
        console.above_progress(|| terminal::complain(Problem::from(fault)));
    }
    outcomes
}
