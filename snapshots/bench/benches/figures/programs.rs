//! The builds of the programs, and how they are timed.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use wait4::Wait4;

pub(crate) fn checkout() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

pub(crate) fn reference_game() -> PathBuf {
    checkout().join("snapshots/scenarios/reference-game.yaml")
}

/// Builds one of the workspace's programs for release.
pub(crate) fn release(program: &str) -> anyhow::Result<Command> {
    Ok(Command::new(built(Command::new(env!("CARGO")).args(["build", "--release", "-p", program]))?))
}

/// Runs a `cargo build`, and returns the program that it made.
pub(crate) fn built(cargo: &mut Command) -> anyhow::Result<PathBuf> {
    let messages = output(cargo.args(["--quiet", "--message-format=json-render-diagnostics"]))?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let path = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).next_back();
    path.with_context(|| format!("{cargo:?} built no program"))
}

/// Runs a command in the checkout, and returns its standard output.
pub(crate) fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.current_dir(checkout()).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stdout));
    Ok(String::from_utf8(output.stdout)?)
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// With that of its children.
    pub(crate) processor_seconds: f64,
    pub(crate) peak_mib: f64,
}

/// The median run of a command whose output is thrown away.
pub(crate) fn cost(command: &mut Command, runs: usize) -> anyhow::Result<Cost> {
    let costs = (0..runs).map(|_| once(command, 0)).collect::<anyhow::Result<_>>()?;
    Ok(median(costs, |cost: &Cost| cost.seconds))
}

/// The median runs of two commands, each with its exit code. They take turns, since the machine's own speed drifts.
pub(crate) fn in_turns(mut commands: [(Command, i32); 2], runs: usize) -> anyhow::Result<[Cost; 2]> {
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for ((command, code), costs) in commands.iter_mut().zip(&mut costs) {
            costs.push(once(command, *code)?);
        }
    }
    Ok(costs.map(|costs| median(costs, |cost| cost.seconds)))
}

fn once(command: &mut Command, code: i32) -> anyhow::Result<Cost> {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).spawn();
    let ended = child.with_context(|| format!("cannot run {}", command.get_program().display()))?.wait4()?;
    ensure!(ended.status.code() == Some(code), "{command:?} ended with {}", ended.status);
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        processor_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        peak_mib: ended.rusage.maxrss as f64 / 1_048_576.0,
    })
}

pub(crate) fn median_seconds(
    runs: usize,
    mut work: impl FnMut() -> anyhow::Result<()>,
) -> anyhow::Result<f64> {
    let mut time = || {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64())
    };
    Ok(median((0..runs).map(|_| time()).collect::<Result<_, _>>()?, |&seconds| seconds))
}

pub(crate) fn median<T>(mut samples: Vec<T>, measure: impl Fn(&T) -> f64) -> T {
    samples.sort_by(|one, other| measure(one).total_cmp(&measure(other)));
    samples.swap_remove(samples.len() / 2)
}
