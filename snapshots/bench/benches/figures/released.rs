//! Today's runner against that of the last release.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::programs::{built, checkout, in_turns, output, reference_game, release};
use crate::table::Row;

pub(crate) fn measure() -> anyhow::Result<Vec<Row>> {
    let programs = [release("mino-hil")?.get_program().into(), runner(&tree()?)?];
    let (game, folder) = (fs::read_to_string(reference_game())?, tempfile::tempdir()?);
    let is_shared = |line: &&str| !line.starts_with("name:") && !line.contains("snapshot:");
    let game: String = game.split_inclusive('\n').filter(is_shared).collect();
    (0..10).try_for_each(|number| fs::write(folder.path().join(format!("{number}.yaml")), &game))?;
    Ok(vec![
        compare("`mino-hil run`, over the last release's", &programs, &reference_game(), 301)?,
        compare("Ten games in one command, the same way", &programs, folder.path(), 51)?,
    ])
}

fn compare(what: &str, programs: &[PathBuf; 2], scenarios: &Path, runs: usize) -> anyhow::Result<Row> {
    let out = tempfile::tempdir()?;
    let commands = programs.each_ref().map(|program| {
        let mut run = Command::new(program);
        run.current_dir(&out).args(["run", "--jobs=1"]).arg(scenarios);
        (run, 0)
    });
    Ok(Row::over(what, in_turns(commands, runs)?))
}

/// The last release's source, unpacked.
pub(crate) fn tree() -> anyhow::Result<PathBuf> {
    let promises = fs::read_to_string(checkout().join(".ci/promises"))?;
    let commit = promises.lines().find_map(|line| line.strip_prefix("release="));
    let commit = commit.context(".ci/promises names no release")?;
    let tree = Path::new(env!("CARGO_TARGET_TMPDIR")).join(commit);
    let archive = tree.join("source.tar");
    fs::create_dir_all(&tree)?;
    output(Command::new("git").args(["archive", commit, "--output"]).arg(&archive))?;
    output(Command::new("tar").arg("-xf").arg(&archive).arg("-C").arg(&tree))?;
    Ok(tree)
}

pub(crate) fn runner(tree: &Path) -> anyhow::Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "-p", "mino-hil", "--manifest-path"]).arg(tree.join("Cargo.toml"));
    built(cargo.arg("--target-dir").arg(tree.join("target")))
}
