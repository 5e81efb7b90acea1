//! `mino-emu serve`, as a board for tests.

use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use super::Process;

/// Cargo hands a test only its own package's programs, so this asks it for the other's.
pub(crate) fn mino_emu() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::var_os("MINO_EMU").map_or_else(build, PathBuf::from));
    &PROGRAM
}

fn build() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    // With an example in it, the build has the features of `cargo test --workspace`, and after that is fresh.
    cargo.args([
        "build",
        "--quiet",
        "--workspace",
        "--bin=mino-emu",
        "--example=turn",
        "--message-format=json",
    ]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release"));
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "cannot build mino-emu");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let mut built = messages.flatten().filter(|message| message["target"]["name"] == "mino-emu");
    built.find_map(|message| message["executable"].as_str().map(PathBuf::from)).unwrap()
}

/// A `mino-emu serve` board.
pub(crate) struct Served {
    pub(crate) process: Process,
    pub(crate) port: String,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Served {
    /// `arguments` are split at spaces.
    pub(crate) fn start(arguments: &str) -> Self {
        let mut command = Command::new(mino_emu());
        command.args(["serve", "--stats"]).args(arguments.split_whitespace());
        let mut process = Process(command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        Self { port: lines.next().unwrap().unwrap(), process, lines }
    }

    pub(crate) fn target(&self) -> String {
        format!("{}:{}", if self.port.starts_with('/') { "serial" } else { "tcp" }, self.port)
    }

    /// Waits for the board's next reset. Gives the bytes to the host, those to the board, and the round trips.
    pub(crate) fn next_reset(&mut self) -> [u64; 3] {
        let line = self.lines.next().unwrap().unwrap();
        let counts = line.split(' ').map(|count| count.split_once('=').unwrap().1.parse().unwrap());
        counts.collect::<Vec<_>>().try_into().unwrap()
    }
}
