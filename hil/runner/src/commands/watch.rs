//! `run --watch`: the same command again whenever a file that it reads changes.
//!
//! Each run is a process of its own, so that a program that has been rebuilt is the one that runs.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Instant, SystemTime};
use std::{env, fs, thread};

use mino_scenario::{Fault, Status};

use crate::interrupt::{self, GLANCE};
use crate::terminal::{self, counted, shown};

/// Tells a run that it is one of those of a watch.
const WATCHED: &str = "MINO_WATCHED";

#[derive(clap::Args)]
#[group(id = "watching")]
pub(super) struct Flags {
    /// Run again when a scenario or another input changes. Under `cargo run`, also rebuild when the source does
    #[arg(long)]
    watch: bool,
    /// The Cargo features to rebuild with, if `cargo run` was given any
    #[arg(long, value_name = "LIST", requires = "watch")]
    features: Option<String>,
}

/// When each file was last written, and its length. `None` if it is not there.
type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

impl Flags {
    pub(super) fn is_on(&self) -> bool {
        self.watch && env::var_os(WATCHED).is_none()
    }

    /// Goes on until it is interrupted.
    pub(super) fn run(&self, inputs: impl Fn() -> Vec<PathBuf>) -> Result<Status, Fault> {
        let program =
            env::current_exe().map_err(|error| Fault::Rig(format!("cannot find this program: {error}")))?;
        let package = Package::of(&program);
        let sources = || stamps(package.iter().flat_map(Package::sources));
        let mut built_from = Some(sources());
        loop {
            // Taken first, so that a change during the build or the run counts.
            let before = (stamps(inputs()), sources());
            if let Some(package) = package.as_ref().filter(|_| built_from.as_ref() != Some(&before.1)) {
                built_from = succeeds(package.build(self.features.as_deref()))?.then(|| before.1.clone());
            }
            if built_from.is_some() {
                let mut run = Command::new(&program);
                run.args(env::args_os().skip(1)).env(WATCHED, "1");
                succeeds(run)?;
            }
            terminal::say(format!(
                "\nwatching {}; Ctrl-C ends it",
                counted(before.0.len() + before.1.len(), "file")
            ));
            wait_for_change(&before, || (stamps(inputs()), sources()))?;
        }
    }
}

fn stamps(paths: impl IntoIterator<Item = PathBuf>) -> Stamps {
    let stamp = |path: &Path| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
    // A folder changes with every report that is written into it.
    paths.into_iter().filter(|path| !path.is_dir()).map(|path| (path.clone(), stamp(&path))).collect()
}

/// Returns once things have changed and then held still, since an editor saves in several steps.
fn wait_for_change<T: PartialEq>(before: &T, look: impl Fn() -> T) -> Result<(), Fault> {
    let mut last = None;
    loop {
        let started = Instant::now();
        let now = look();
        if now != *before && last.as_ref() == Some(&now) {
            return Ok(());
        }
        last = Some(now);
        // A long scenario is slow to look at, and must not keep a core busy.
        for _ in 0..=started.elapsed().as_millis() / 10 {
            interrupt::check()?;
            thread::sleep(GLANCE);
        }
    }
}

fn succeeds(mut command: Command) -> Result<bool, Fault> {
    let name = shown(command.get_program().as_ref());
    let failed = |error| Fault::Rig(format!("cannot run {name}: {error}"));
    let mut child = command.spawn().map_err(failed)?;
    while interrupt::check().is_ok() {
        match child.try_wait().map_err(failed)? {
            Some(status) => return Ok(status.success()),
            None => thread::sleep(GLANCE / 5),
        }
    }
    // A terminal's Ctrl-C has reached the child too, but a signal to this process has not.
    #[cfg(unix)]
    let _ = rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::TERM,
    );
    child.wait().map_err(failed)?;
    Err(Fault::Interrupted)
}

/// The package that `cargo run` built this program from.
struct Package {
    cargo: OsString,
    manifest: PathBuf,
    program: PathBuf,
}

impl Package {
    fn of(program: &Path) -> Option<Self> {
        let (cargo, manifest) = (env::var_os("CARGO")?, env::var_os("CARGO_MANIFEST_PATH")?.into());
        program.with_extension("d").is_file().then(|| Self { cargo, manifest, program: program.into() })
    }

    /// Beside a program, Cargo lists the files that went into it, in the form of a rule for `make`.
    fn sources(&self) -> Vec<PathBuf> {
        let rule = fs::read_to_string(self.program.with_extension("d")).unwrap_or_default();
        prerequisites(&rule).chain([self.manifest.clone()]).collect()
    }

    fn build(&self, features: Option<&str>) -> Command {
        let mut folders = self.program.ancestors().skip(1).peekable();
        let kind = folders.next_if(|folder| folder.ends_with("examples")).map_or("--bin", |_| "--example");
        let profile = folders.next().and_then(Path::file_name).filter(|&name| name != "debug");
        let mut command = Command::new(&self.cargo);
        command.args(["build", "--manifest-path"]).arg(&self.manifest);
        command.arg(kind).args(self.program.file_stem());
        command.arg("--profile").arg(profile.unwrap_or(OsStr::new("dev")));
        command.arg("--target-dir").args(folders.next());
        command.args(features.map(|list| format!("--features={list}")));
        command
    }
}

fn prerequisites(rule: &str) -> impl Iterator<Item = PathBuf> {
    let list = rule.lines().next().and_then(|line| line.split_once(": ")).map_or("", |(_, list)| list);
    let paths: Vec<_> =
        list.replace("\\ ", "\0").split(' ').map(|path| path.replace('\0', " ").into()).collect();
    paths.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_may_have_spaces_in_its_path() {
        let found: Vec<_> =
            prerequisites("/my\\ work/target/debug/a: /my\\ work/src/lib.rs /b.rs\n").collect();
        assert_eq!(found, ["/my work/src/lib.rs", "/b.rs"].map(PathBuf::from));
    }
}
