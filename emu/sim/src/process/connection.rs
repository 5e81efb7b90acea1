//! The parent's hold on one boot's process.

use std::io::{self, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;

use super::defmt_table::decode;
use super::pipe::Watched;
use super::protocol::{Answer, Boot, DEFMT_PANIC, Message, Reply};
use super::stream::{self, Item};
use crate::device::Isolation;
use crate::orders::Standing;
use crate::role::{Role, apart_from_ctrl_c, this_program};
use crate::world::LogLines;
use crate::{Crash, Event, EventKind, Fatal};

/// For the user's `main` to come as far as the firmware. From there on, the process watches itself.
const LONGEST_START: Duration = Duration::from_secs(60);

/// A nap is over before the replies that it waits for, unless they are quicker than this.
const QUICKEST_REPLY: Duration = Duration::from_micros(4);
const FEWEST_WORTH_A_NAP: usize = 12;
/// Or they would fill the pipe.
const MOST_IN_A_NAP: usize = 100;

static OPEN: AtomicUsize = AtomicUsize::new(0);

/// Whether the ends of the open connections cannot each have a core.
pub(super) fn is_crowded() -> bool {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    2 * OPEN.load(Ordering::Relaxed) > *CORES
}

/// A running process, which is ended when this is dropped.
pub(super) struct Connection {
    child: Arc<Mutex<Child>>,
    input: ChildStdin,
    output: BufReader<Watched<ChildStdout>>,
    /// Dropped when the firmware starts.
    start_timer: Option<mpsc::Sender<()>>,
    log: Printed,
    /// Whose symbols hold the strings of defmt's frames.
    program: std::path::PathBuf,
    /// The line of the last such frame.
    defmt_line: String,
}

/// What the firmware has printed.
#[derive(Default)]
struct Printed {
    at_ms: u64,
    /// The start of a character whose end is still to come.
    undecoded: Vec<u8>,
    lines: LogLines,
    events: Vec<Event>,
}

impl Connection {
    /// Starts a process, and its firmware at this firmware time.
    pub(super) fn open(isolation: &Isolation, boot: &Boot, at_ms: u64) -> Result<Self, Crash> {
        let program = isolation.program.clone().map_or_else(this_program, Ok).map_err(failed)?;
        let mut command = Role::Firmware(isolation.call).command(&program, &isolation.arguments);
        apart_from_ctrl_c(&mut command).envs(isolation.environment.iter().cloned());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(failed)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| failed(io::ErrorKind::BrokenPipe.into()))?;
        OPEN.fetch_add(1, Ordering::Relaxed);
        let (id, (start_timer, started)) = (child.id(), mpsc::channel());
        let mut this = Self {
            child: Arc::new(Mutex::new(child)),
            input,
            output: BufReader::with_capacity(1 << 16, Watched::new(output)),
            start_timer: Some(start_timer),
            log: Printed { at_ms, ..Printed::default() },
            program,
            defmt_line: DEFMT_PANIC.into(),
        };
        let child = this.child.clone();
        let timer = move || {
            if started.recv_timeout(LONGEST_START) == Err(RecvTimeoutError::Timeout) {
                let _ = lock(&child).kill();
            }
        };
        match boot.options.hang_timeout {
            Some(_) => drop(std::thread::Builder::new().spawn(timer).map_err(failed)?),
            None => drop(writeln!(io::stderr(), "the firmware runs in process {id}")),
        }
        this.send(boot);
        Ok(this)
    }

    pub(super) fn send(&mut self, message: &impl Serialize) {
        // If the process is gone, `receive` finds out why.
        let _ = stream::encode(&[], message).and_then(|bytes| self.input.write_all(&bytes));
    }

    /// Watching for each reply, or being woken for it, would slow the firmware. So many more are to come.
    pub(super) fn let_replies_gather(&self, coming: usize) {
        if coming >= FEWEST_WORTH_A_NAP && self.output.buffer().is_empty() {
            std::thread::sleep(QUICKEST_REPLY.saturating_mul(coming.min(MOST_IN_A_NAP) as u32));
        }
    }

    /// The next reply, with the lines that were printed before it among its events.
    pub(super) fn receive(&mut self) -> Reply {
        let mut reply = self.read_reply().unwrap_or_else(Reply::lost);
        reply.standing.get_or_insert(Standing { now_ms: self.log.at_ms, ..Standing::default() });
        reply.events.splice(..0, self.log.events.drain(..));
        if let Answer::Crashed(Crash::Panic { message, location: None }) = &mut reply.answer
            && message == DEFMT_PANIC
        {
            *message = self.defmt_line.trim_start_matches("ERROR ").into();
        }
        reply
    }

    fn read_reply(&mut self) -> Result<Reply, Crash> {
        loop {
            let (log, has_started) = (&mut self.log, self.start_timer.is_none());
            let message = stream::read_item(&mut self.output, |item| {
                match item {
                    Item::Text(text) if has_started => log.add(text),
                    Item::Time(at_ms) => log.move_to(at_ms),
                    Item::Message(message) => return Some(message),
                    Item::Text(_) | Item::Heartbeat => {}
                }
                None
            });
            match message {
                Ok(None) => {}
                Ok(Some(Message::Started)) => self.start_timer = None,
                Ok(Some(Message::Defmt { anchor, frame })) => {
                    self.defmt_line = decode(&self.program, anchor, &frame);
                    self.log.add(format!("{}\n", self.defmt_line).as_bytes());
                }
                Ok(Some(Message::Reply(reply))) => {
                    self.log.lines.start_frame();
                    return Ok(*reply);
                }
                Err(_) => return Err(self.cause_of_death()),
            }
        }
    }

    fn cause_of_death(&mut self) -> Crash {
        let mut child = lock(&self.child);
        // A process that has died already keeps its own status.
        let _ = child.kill();
        match child.wait() {
            Ok(status) if self.start_timer.is_none() => Crash::Fatal { cause: fatal(status), location: None },
            Ok(status) => Crash::NoProcess(format!(
                "started again, the program ended ({status}) before it came to the firmware; up to the `Session`, \
                 `test_folder` or `main`, it must do the same each time, within {LONGEST_START:?}"
            )),
            Err(error) => failed(error),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        OPEN.fetch_sub(1, Ordering::Relaxed);
        let mut child = lock(&self.child);
        // Either fails only if the process is gone.
        let _ = child.kill().and_then(|()| child.wait());
    }
}

fn failed(error: io::Error) -> Crash {
    Crash::NoProcess(error.to_string())
}

fn lock(child: &Mutex<Child>) -> MutexGuard<'_, Child> {
    child.lock().unwrap_or_else(PoisonError::into_inner)
}

fn fatal(status: ExitStatus) -> Fatal {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Fatal::Killed(signal);
    }
    // Windows ends a process that faults with the exception's code.
    match status.code().unwrap_or_default().cast_unsigned() {
        0xC000_0005 => Fatal::BadAddress,
        0xC000_001D => Fatal::IllegalInstruction,
        0xC000_00FD => Fatal::StackOverflow,
        0xC000_0409 => Fatal::Abort,
        code => Fatal::Exited(code.cast_signed()),
    }
}

impl Printed {
    fn move_to(&mut self, at_ms: u64) {
        self.at_ms = at_ms;
        self.lines.start_frame();
    }

    fn add(&mut self, bytes: &[u8]) {
        self.undecoded.extend_from_slice(bytes);
        let whole = match str::from_utf8(&self.undecoded) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => self.undecoded.len(),
        };
        for character in String::from_utf8_lossy(&self.undecoded[..whole]).chars() {
            let line = self.lines.push(character);
            self.events.extend(line.map(|line| Event { at_ms: self.at_ms, kind: EventKind::Log(line) }));
        }
        self.undecoded.drain(..whole);
    }
}
