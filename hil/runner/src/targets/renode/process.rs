//! Finding, starting and ending the Renode process.
//!
//! Renode's monitor port, GDB server and socket terminal listen on every interface, so none is used. Its console
//! gets the start-up script on a pipe, and the platform then connects back to a loopback port.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use mino_scenario::Fault;
use tempfile::TempDir;

use crate::interrupt;
use crate::project::program;
use crate::targets::apart_from_ctrl_c;
use crate::terminal::shown;

pub(crate) const VERSION: &str = "1.16.1";
const CONFIG: (&str, &str) = ("config", "[general]\ncompiler-cache-enabled = True\n");
/// Start-up takes a few seconds, but many times that on a busy machine.
const START_LIMIT: Duration = Duration::from_secs(120);

/// A running Renode, ended when this is dropped. Should this process be killed instead, Renode ends by itself: at
/// the end of its console's input while it starts, and when its connection closes after that.
pub(super) struct Process {
    child: Child,
    listener: TcpListener,
    log: File,
    /// Needed only while it starts.
    folder: Option<TempDir>,
}

impl Process {
    /// Has Renode build the chip that `files` describe, and returns its connection.
    pub(super) fn start(files: &[(&str, &str)]) -> Result<(Arc<Self>, TcpStream), Fault> {
        let command = find()?;
        let program = command.get_program().to_owned();
        let mut process = Self::spawn(command, files).map_err(|error| {
            Fault::Rig(format!("cannot start Renode ({}): {error}", shown(program.as_ref())))
        })?;
        let stream = process.accept()?;
        // Removed now, so that not even a kill leaves it behind.
        process.folder = None;
        Ok((Arc::new(process), stream))
    }

    fn spawn(mut command: Command, files: &[(&str, &str)]) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("mino-renode-").tempdir()?;
        for (name, text) in files.iter().chain([&CONFIG]) {
            fs::write(folder.path().join(name), text)?;
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let script = format!("$port = {}\n{}", listener.local_addr()?.port(), mino_stm32::SCRIPT);
        let log = tempfile::tempfile()?;

        command.args(["--console", "--disable-gui", "--plain", "--config"]).arg(folder.path().join("config"));
        command.current_dir(&folder).env("TMPDIR", folder.path()).env("DOTNET_EnableDiagnostics", "0");
        // These would have .NET compile the hot code twice, and map each page of it twice.
        command.env("DOTNET_TieredPGO", "0").env("DOTNET_EnableWriteXorExecute", "0");
        // Renode keeps the compiled platform with its settings, and the user's own are not to be touched.
        command.env("XDG_CONFIG_HOME", cache().join("renode-settings"));
        command.stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let process =
            Self { child: apart_from_ctrl_c(&mut command).spawn()?, listener, log, folder: Some(folder) };
        // If Renode has already ended, `accept` says how.
        let _ = process.child.stdin.as_ref().map(|mut console| console.write_all(script.as_bytes()));
        Ok(process)
    }

    fn accept(&mut self) -> Result<TcpStream, Fault> {
        let started = Instant::now();
        loop {
            interrupt::check()?;
            let accepted = self.listener.accept().and_then(|(stream, _)| {
                stream.set_nonblocking(false)?;
                stream.set_nodelay(true)?;
                Ok(stream)
            });
            match accepted {
                Ok(stream) => return Ok(stream),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) => return Err(self.failure(&format!("could not connect ({error})"))),
            }
            // The console carries on after a command that fails.
            let refused = self.log().contains("There was an error executing command");
            if refused || started.elapsed() > START_LIMIT || !matches!(self.child.try_wait(), Ok(None)) {
                return Err(self.failure("did not start"));
            }
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Says what happened to Renode, with its last words.
    fn failure(&self, what: &str) -> Fault {
        let log = self.log();
        let lines: Vec<_> = log.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let last = lines[lines.len().saturating_sub(8)..].iter().map(|line| format!("\n  | {line}"));
        Fault::Rig(format!("Renode {what}{}", last.collect::<String>()))
    }

    fn log(&self) -> String {
        let length = self.log.metadata().map_or(0, |file| file.len());
        let mut tail = vec![0; length.min(16_384) as usize];
        let start = length - tail.len() as u64;
        self.log
            .read_exact_at(&mut tail, start)
            .map_or(String::new(), |()| String::from_utf8_lossy(&tail).into())
    }
}

/// Tells of Renode's failures without keeping it alive, since the firmware's thread may end after its target.
pub(super) fn explainer(process: &Arc<Process>) -> impl Fn(&str) -> String + Send + use<> {
    let process = Arc::downgrade(process);
    move |what| process.upgrade().map(|process| process.failure(what).to_string()).unwrap_or_default()
}

impl Drop for Process {
    fn drop(&mut self) {
        // An error only says that it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// `MINO_RENODE` is a conda environment that holds Renode, or the program of any other installation.
fn find() -> Result<Command, Fault> {
    let chosen = env::var_os("MINO_RENODE").filter(|place| !place.is_empty());
    let place = chosen.map_or_else(usual_place, PathBuf::from);
    let place = std::path::absolute(&place).unwrap_or(place);
    let (runtime, library) = (place.join("lib/dotnet/dotnet"), place.join("libexec/renode-cli/Renode.dll"));
    if library.is_file() {
        let mut command = Command::new(runtime);
        command.arg("exec").arg(library);
        Ok(command)
    } else if place.is_file() {
        Ok(Command::new(place))
    } else {
        let remedy = format!(
            "run `{} install-renode`, or set MINO_RENODE to the program of Renode {VERSION}",
            program()
        );
        Err(Fault::Rig(format!("there is no Renode in {}: {remedy}", shown(&place))))
    }
}

/// That of the Renode that is used if none is named.
pub(crate) fn usual_place() -> PathBuf {
    cache().join("renode")
}

fn cache() -> PathBuf {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty());
    let home = || set("HOME").map_or_else(env::temp_dir, |home| Path::new(&home).join(".cache"));
    set("XDG_CACHE_HOME").map_or_else(home, PathBuf::from).join("mino")
}
