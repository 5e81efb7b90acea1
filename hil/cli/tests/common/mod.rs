//! Running `mino-hil` as its user does, in a folder of the test's own.

#![allow(dead_code, reason = "each test program uses a part of this")]

mod served;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

#[allow(unused_imports, reason = "each test program uses a part of this")]
pub(crate) use self::served::{Served, mino_emu};

pub(crate) const MINO_HIL: &str = env!("CARGO_BIN_EXE_mino-hil");

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A temporary working directory.
pub(crate) struct Desk(TempDir);

impl Desk {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Writes `NAME.yaml`. Its first step is on line 3.
    pub(crate) fn scenario(&self, name: &str, steps: &[&str]) -> &Self {
        let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
        self.write(&format!("{name}.yaml"), format!("seed: 7\nsteps:\n{steps}"))
    }

    /// `arguments` are split at spaces. `run` also writes the report that [`Outcome`] holds.
    pub(crate) fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("MINO_LOCK_DIR", self.0.path());
        if arguments.starts_with("run ") {
            command.args(["--json", "report.json"]);
        }
        command
    }

    pub(crate) fn start(&self, arguments: &str) -> Running {
        Running::start(&mut self.command(MINO_HIL, arguments))
    }

    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        self.start(arguments).finish()
    }
}

/// A child process, which is killed if the test ends first.
pub(crate) struct Process(pub(crate) Child);

impl Process {
    #[cfg(unix)]
    pub(crate) fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A program at work, with both its outputs in one file.
pub(crate) struct Running {
    pub(crate) process: Process,
    output: NamedTempFile,
    report: Option<PathBuf>,
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self::start_with_input(command, Stdio::null())
    }

    pub(crate) fn start_with_input(command: &mut Command, input: impl Into<Stdio>) -> Self {
        let output = NamedTempFile::new().unwrap();
        let append = || File::options().append(true).open(&output).unwrap();
        command.stdin(input).stdout(append()).stderr(append()).env_remove("CLICOLOR_FORCE");
        let report = command.get_current_dir().map(|folder| folder.join("report.json"));
        Self { process: Process(command.spawn().unwrap()), output, report }
    }

    pub(crate) fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.output).unwrap()).into()
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, phrase: &str) {
        wait_until(phrase, || self.process.has_ended() || self.output().contains(phrase));
        assert!(self.output().contains(phrase), "no {phrase:?} in:\n{}", self.output());
    }

    #[track_caller]
    pub(crate) fn finish(mut self) -> Outcome {
        wait_until("the program to end", || self.process.has_ended());
        let report = self.report.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        Outcome {
            code: self.process.0.wait().unwrap().code(),
            output: self.output(),
            report: serde_json::from_slice(&report).unwrap_or_default(),
        }
    }
}

pub(crate) struct Outcome {
    pub(crate) code: Option<i32>,
    pub(crate) output: String,
    pub(crate) report: Value,
}

impl Outcome {
    #[track_caller]
    pub(crate) fn expect(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.output);
        for phrase in phrases {
            assert!(self.output.contains(phrase), "no {phrase:?} in:\n{}", self.output);
        }
        self
    }

    pub(crate) fn scenarios(&self) -> &[Value] {
        self.report["scenarios"].as_array().unwrap()
    }

    /// One text field of every scenario in the report.
    pub(crate) fn column(&self, field: &str) -> Vec<&str> {
        self.scenarios().iter().map(|scenario| scenario[field].as_str().unwrap_or("")).collect()
    }
}

/// Polls for something that another process does. The limit only turns a hang into a failure.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(600), "waited in vain for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Builds the board image with these arguments for `firmware/build`, and returns its path.
pub(crate) fn board_image(arguments: &[&str]) -> String {
    let mut build = Command::new(repository().join("firmware/build"));
    let output = build.args(arguments).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "firmware/build failed");
    String::from_utf8(output.stdout).unwrap().lines().last().unwrap().into()
}
