//! What more cores and more work do to the time and the memory.

use std::fs;
use std::process::Command;

use anyhow::Context;
use tempfile::TempDir;

use crate::programs::{Cost, cost, in_turns, reference_game, release};
use crate::table::Row;

pub(crate) fn over_two_cores() -> anyhow::Result<Vec<Row>> {
    let folder = folder_of(&vec![presses(100)?; 200])?;
    let [one, two] =
        in_turns([(command("mino-hil", &folder, 1)?, 0), (command("mino-hil", &folder, 2)?, 0)], 9)?;
    let row = Row::new(
        "200 scenarios with `--jobs 2`, against `--jobs 1`",
        one.seconds / two.seconds,
        "times faster",
    );
    // One job is two processes, and so has part of the second core already.
    let limit = Row::new(
        "The same, were both cores never idle",
        2.0 * one.seconds / two.processor_seconds,
        "times faster",
    );
    let [used_by_one, used_by_two] = [one, two].map(|cost| cost.processor_seconds / cost.seconds);
    Ok(vec![
        row.from(format!("{:.2} s and {:.2} s", two.seconds, one.seconds)),
        limit.from(format!("two jobs keep {used_by_two:.2} cores busy, and one {used_by_one:.2}")),
    ])
}

pub(crate) fn ten_times_the_work() -> anyhow::Result<Vec<Row>> {
    let (short, game) = (presses(20)?, steps()?.concat() + "  - power-cycle\n");
    let game = |times| {
        format!("{}{}", short.split_inclusive("steps:\n").next().unwrap_or_default(), game.repeat(times))
    };
    let touch = |times| {
        format!("steps:\n{}", "  - swipe: { from: [230, 37], to: [106, 37], for: 1s }\n".repeat(20 * times))
    };
    Ok(vec![
        compare("scenarios, 50 to 500", "mino-hil", |times| vec![short.clone(); 50 * times])?,
        compare("frames, one game to ten", "mino-hil", |times| vec![game(times)])?,
        compare("touch events, 20 swipes to 200", "dimmer", |times| vec![touch(times)])?,
    ])
}

fn compare(what: &str, program: &str, scenarios: impl Fn(usize) -> Vec<String>) -> anyhow::Result<Row> {
    let (few, many) = (run(program, &scenarios(1))?, run(program, &scenarios(10))?);
    let (time, memory) = (many.seconds / few.seconds, many.peak_mib / few.peak_mib);
    let [few, many] =
        [few, many].map(|cost| format!("{:.0} ms in {:.1} MiB", cost.seconds * 1_000.0, cost.peak_mib));
    let figure = format!("{time:.1} times the time, {memory:.2} times the memory");
    Ok(Row::in_words(&format!("Ten times the {what}"), &figure).from(format!("{few} and {many}")))
}

/// The steps of the reference game that can be played anywhere and again.
fn steps() -> anyhow::Result<Vec<String>> {
    let game = fs::read_to_string(reference_game())?;
    let (_, steps) = game.split_once("steps:\n").context("the reference game has no steps")?;
    let is_repeatable = |line: &&str| !line.contains("budget:") && !line.contains("snapshot:");
    Ok(steps.split_inclusive('\n').filter(is_repeatable).map(str::to_owned).collect())
}

/// The reference game's first lines.
fn presses(lines: usize) -> anyhow::Result<String> {
    let game = fs::read_to_string(reference_game())?;
    let head = game.split_inclusive("steps:\n").next().unwrap_or_default();
    let head = head.split_inclusive('\n').filter(|line| !line.starts_with("name:")).map(str::to_owned);
    Ok(head.chain(steps()?.into_iter().take(lines)).collect())
}

fn run(program: &str, scenarios: &[String]) -> anyhow::Result<Cost> {
    let folder = folder_of(scenarios)?;
    cost(&mut command(program, &folder, 1)?, if scenarios.len() == 1 { 9 } else { 3 })
}

fn folder_of(scenarios: &[String]) -> anyhow::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for (number, scenario) in scenarios.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.yaml")), scenario)?;
    }
    Ok(folder)
}

fn command(program: &str, folder: &TempDir, jobs: u32) -> anyhow::Result<Command> {
    let mut command = release(program)?;
    command.current_dir(folder).args(["run", "."]).arg(format!("--jobs={jobs}"));
    Ok(command)
}
