//! Writing that never waits, so that a terminal which has stopped reading cannot hold up the game's end.

use std::io::{self, ErrorKind, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// How soon to offer a terminal again what it did not take.
pub(crate) const RETRY: Duration = Duration::from_millis(10);
const LAST_PATIENCE: Duration = Duration::from_millis(250);

/// What the terminal has yet to take. It is global because the panic hook needs it.
static BACKLOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Standard output. A flush is one write, and keeps for later whatever the terminal does not take at once.
pub(crate) struct Output;

impl Output {
    pub(crate) fn is_behind() -> bool {
        !backlog().is_empty()
    }

    /// Sends `codes` as the last thing. If the terminal is stuck, they take the place of all that it has not shown.
    pub(super) fn finish_with(codes: &str) -> io::Result<()> {
        let give_up = Instant::now() + LAST_PATIENCE;
        Self::send(codes)?;
        while Self::is_behind() && Instant::now() < give_up {
            thread::sleep(RETRY);
            Self.flush()?;
        }
        if Self::is_behind() {
            backlog().clear();
            #[cfg(unix)]
            rustix::termios::tcflush(io::stdout(), rustix::termios::QueueSelector::OFlush)?;
            Self::send(codes)?;
        }
        Ok(())
    }

    pub(super) fn send(codes: &str) -> io::Result<()> {
        Self.write_all(codes.as_bytes())?;
        Self.flush()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        backlog().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut backlog = backlog();
        while !backlog.is_empty() {
            match write_now(&backlog) {
                Ok(0) => break,
                Ok(taken) => drop(backlog.drain(..taken)),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

fn backlog() -> MutexGuard<'static, Vec<u8>> {
    BACKLOG.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The shell shares these flags, so they are changed only for the moment.
#[cfg(unix)]
fn write_now(bytes: &[u8]) -> io::Result<usize> {
    use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
    let out = io::stdout();
    let flags = fcntl_getfl(&out)?;
    fcntl_setfl(&out, flags | OFlags::NONBLOCK)?;
    let taken = rustix::io::write(&out, bytes);
    fcntl_setfl(&out, flags)?;
    Ok(taken?)
}

#[cfg(not(unix))]
fn write_now(bytes: &[u8]) -> io::Result<usize> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).map(|()| bytes.len())
}
