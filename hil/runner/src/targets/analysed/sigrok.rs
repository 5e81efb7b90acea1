//! A real analyser, through `sigrok-cli`.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use mino_board::Analyser;
use mino_scenario::{Fault, printable};

use super::glass::Samples;
use crate::interrupt;
use crate::targets::apart_from_ctrl_c;

const INSTALL: &str = cfg_select! {
    target_os = "macos" => "brew install sigrok-cli",
    windows => "the installer at https://sigrok.org/wiki/Downloads",
    _ => "sudo apt install sigrok-cli sigrok-firmware-fx2lafw",
};
/// Enough that a driver which rounds up to a whole transfer still gives the size of a sample.
const TRIAL_SAMPLES: u64 = 1 << 20;
/// Some analysers are given their firmware first.
const START_LIMIT: Duration = Duration::from_secs(20);
const STOP_LIMIT: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(5);

/// A run of the program, which ends when this is dropped. Should this process be killed, its closed pipes end it.
pub(super) struct Sigrok {
    child: Child,
    complaints: File,
}

impl Sigrok {
    pub(super) fn start(analyser: &Analyser) -> Result<(Self, Samples), Fault> {
        let driver = format!("--driver={}", analyser.driver);
        let names = channels(analyser, &String::from_utf8_lossy(&output(&[&driver, "--scan"])?))?;
        let watched = analyser.channels.iter().map(|(_, wanted)| {
            names.iter().find(|name| name.eq_ignore_ascii_case(wanted)).cloned().ok_or_else(|| {
                let (wanted, names) = (printable(wanted), names.join(", "));
                Fault::Input(format!("the analyser has no channel `{wanted}`, but {}", printable(&names)))
            })
        });
        let watched = watched.collect::<Result<Vec<_>, _>>()?;
        let (rate, channels) =
            (format!("--config=samplerate={}", analyser.rate), format!("--channels={}", watched.join(",")));
        let capture = |length| [&driver, &rate, &channels, "--output-format=binary", length];
        // It depends on the driver and the channels, and nothing tells it.
        let trial = format!("--samples={}", TRIAL_SAMPLES.min(analyser.rate.into()));
        let size = output(&capture(&trial))?.len() as f64 / TRIAL_SAMPLES.min(analyser.rate.into()) as f64;
        if size < 0.5 {
            return Err(Fault::Rig(format!(
                "the analyser `{}` gives no samples",
                printable(&analyser.driver)
            )));
        }
        let mut sigrok = Self::spawn(&capture("--continuous"), Stdio::piped())?;
        let from = Box::new(sigrok.child.stdout.take().expect("it is piped"));
        Ok((sigrok, Samples { from, size: size.round() as usize, names }))
    }

    fn spawn(arguments: &[&str], output: Stdio) -> Result<Self, Fault> {
        let mut command = Command::new("sigrok-cli");
        let spawned = tempfile::tempfile().and_then(|complaints| {
            // A capture ends at any input, or at the end of it.
            command.args(arguments).stdin(Stdio::piped()).stdout(output).stderr(complaints.try_clone()?);
            Ok(Self { child: apart_from_ctrl_c(&mut command).spawn()?, complaints })
        });
        spawned.map_err(|error| {
            Fault::Rig(match error.kind() {
                ErrorKind::NotFound => format!("the analyser needs sigrok-cli: install it with {INSTALL}"),
                _ => format!("cannot start sigrok-cli: {error}"),
            })
        })
    }

    /// Its last lines, to follow a message.
    pub(super) fn last_words(&mut self) -> String {
        let mut bytes = Vec::new();
        let _ = self.complaints.rewind().and_then(|()| self.complaints.read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().collect();
        lines[lines.len().saturating_sub(4)..]
            .iter()
            .map(|line| format!("\n  | {}", printable(line)))
            .collect()
    }

    /// Whether it went well, if it ends in time.
    fn wait(&mut self, limit: Duration, is_stopping: bool) -> Option<bool> {
        let started = Instant::now();
        while started.elapsed() < limit && (is_stopping || interrupt::check().is_ok()) {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status.success());
            }
            thread::sleep(GLANCE);
        }
        None
    }
}

impl Drop for Sigrok {
    /// An analyser that is not told to stop may have to be plugged in again.
    fn drop(&mut self) {
        let _ = self.child.stdin.take().map(|mut keyboard| keyboard.write_all(b"\n"));
        if self.wait(STOP_LIMIT, true).is_none() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

fn output(arguments: &[&str]) -> Result<Vec<u8>, Fault> {
    let no_room =
        |error| Fault::Rig(format!("cannot keep sigrok-cli's output in the temporary folder: {error}"));
    let (mut file, mut bytes) = (tempfile::tempfile().map_err(no_room)?, Vec::new());
    let mut sigrok = Sigrok::spawn(arguments, file.try_clone().map_err(no_room)?.into())?;
    let outcome = sigrok.wait(START_LIMIT, false);
    interrupt::check()?;
    if outcome != Some(true) {
        let (what, asked) =
            (if outcome.is_some() { "refused" } else { "did not finish" }, arguments.join(" "));
        return Err(Fault::Rig(format!("sigrok-cli {what} `{}`{}", printable(&asked), sigrok.last_words())));
    }
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes).map_err(no_room)
}

/// The names of the channels, from a line such as `fx2lafw - Saleae Logic with 8 channels: D0 D1 ...`.
fn channels(analyser: &Analyser, scan: &str) -> Result<Vec<String>, Fault> {
    let driver = printable(&analyser.driver);
    match scan.lines().filter_map(|line| line.split_once(" channels: ")).collect::<Vec<_>>()[..] {
        [(_, names)] => Ok(names.split_whitespace().map(String::from).collect()),
        [] => Err(Fault::Rig(format!("no analyser `{driver}` is plugged in, or this user may not use it"))),
        _ => Err(Fault::Rig(format!(
            "several analysers are `{driver}`: choose one with `:conn=`, as `sigrok-cli --scan` lists them"
        ))),
    }
}
