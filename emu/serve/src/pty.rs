//! The board's end of a pseudo-terminal.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use crate::plug::Plug;

pub(crate) struct Pty {
    path: String,
    master: File,
    /// Kept open, or the master would report a hang-up between hosts.
    slave: OwnedFd,
}

impl Pty {
    pub(crate) fn open() -> io::Result<Self> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY;
        #[cfg(target_os = "linux")]
        let flags = flags | OpenptFlags::CLOEXEC;
        let master = pty::openpt(flags)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;

        let path = pty::ptsname(&master, Vec::new())?;
        let slave = rustix::fs::open(&path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        let mut settings = termios::tcgetattr(&slave)?;
        settings.make_raw();
        termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
        Ok(Self { path: path.to_string_lossy().into_owned(), master: master.into(), slave })
    }
}

impl Plug for Pty {
    fn address(&self) -> (&str, &str) {
        ("serial", &self.path)
    }

    fn read(&self, buffer: &mut [u8]) -> usize {
        (&self.master).read(buffer).unwrap_or(0)
    }

    fn write(&self, bytes: &[u8]) {
        let _ = (&self.master).write_all(bytes);
    }

    fn wait(&self, timeout: Duration) {
        let timeout = Timespec::try_from(timeout).ok();
        let _ = rustix::event::poll(&mut [PollFd::new(&self.master, PollFlags::IN)], timeout.as_ref());
    }

    /// A real port forgets `TIOCEXCL` when its host is killed. This one is still open, and would not.
    fn forget_exclusion(&self) {
        let _ = termios::ioctl_tiocnxcl(&self.slave);
    }
}
