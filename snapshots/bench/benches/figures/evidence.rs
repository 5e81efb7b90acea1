//! What a page, a wrong picture and a check that waits add to a run.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Context;
use mino_sim::panel::Picture;
use tempfile::TempDir;

use crate::programs::{checkout, cost, in_turns, release};
use crate::table::Row;

const RUNS: usize = 31;
/// What each is called in the table, its program and its file.
const SCENARIOS: [(&str, &str, &str); 3] = [
    ("The reference game", "mino-hil", "snapshots/scenarios/reference-game.yaml"),
    ("The menus", "mino-hil", "snapshots/scenarios/menus.yaml"),
    ("The dimmer", "dimmer", "hil/examples/dimmer/scenarios/dim.yaml"),
];

pub(crate) fn with_a_page() -> anyhow::Result<Vec<Row>> {
    let measure = |(what, program, file)| {
        let folder = passing(program, file)?;
        let commands = [(run(program, &folder, &["--html=a.html"])?, 0), (run(program, &folder, &[])?, 0)];
        Ok(Row::over(&format!("{what} with `--html`, over the same without"), in_turns(commands, RUNS)?))
    };
    SCENARIOS.into_iter().map(measure).collect()
}

pub(crate) fn with_a_wrong_picture() -> anyhow::Result<Vec<Row>> {
    let measure = |(what, program, file)| {
        let (wrong, right) = (passing(program, file)?, passing(program, file)?);
        spoil_last_picture(wrong.path())?;
        let commands = [(run(program, &wrong, &[])?, 1), (run(program, &right, &[])?, 0)];
        Ok(Row::over(&format!("{what} with its last picture wrong, over a pass"), in_turns(commands, RUNS)?))
    };
    SCENARIOS.into_iter().map(measure).collect()
}

pub(crate) fn on_a_still_screen() -> anyhow::Result<Vec<Row>> {
    let measure = |(what, check): (&str, &str)| {
        let (within, after) = (TempDir::new()?, TempDir::new()?);
        let steps = |wait, limit| format!("steps: [wait: {wait}, {}]", check.replace("LIMIT", limit));
        fs::write(within.path().join("a.yaml"), steps("0s", "10min"))?;
        fs::write(after.path().join("a.yaml"), steps("10min", "1ms"))?;
        let commands = [(run("dimmer", &within, &[])?, 1), (run("dimmer", &after, &[])?, 1)];
        Ok(Row::over(
            &format!("Ten minutes `within` {what} on the dimmer, over `wait`"),
            in_turns(commands, 9)?,
        ))
    };
    let checks = [
        ("for a text", "expect-text: { text: Never, within: LIMIT }"),
        ("for a value", "wait-until: { lamp: high, within: LIMIT }"),
    ];
    checks.into_iter().map(measure).collect()
}

fn run(program: &str, folder: &TempDir, flags: &[&str]) -> anyhow::Result<Command> {
    let mut command = release(program)?;
    command.current_dir(folder).args(["run", "a.yaml"]).args(flags);
    Ok(command)
}

/// A folder with a copy of the scenario, and its pictures.
fn passing(program: &str, file: &str) -> anyhow::Result<TempDir> {
    let folder = TempDir::new()?;
    fs::copy(checkout().join(file), folder.path().join("a.yaml"))?;
    cost(&mut run(program, &folder, &["--update"])?, 1).map(|_| folder)
}

/// Inverts a band across it, which no mistake of a driver's explains.
fn spoil_last_picture(folder: &Path) -> anyhow::Result<()> {
    let text = fs::read_to_string(folder.join("a.yaml"))?;
    let name = text.rsplit_once("snapshot: ").and_then(|(_, rest)| rest.split_whitespace().next());
    let path = folder.join(format!("snapshots/{}.snap.png", name.context("the scenario has no snapshot")?));
    let mut picture = Picture::from_png(&fs::read(&path)?)?;
    let count = picture.pixels().len();
    picture.pixels_mut()[count / 2..][..count / 10].iter_mut().for_each(|pixel| *pixel ^= 0xff_ffff);
    Ok(fs::write(path, picture.to_png())?)
}
