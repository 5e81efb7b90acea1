//! The board's end of a pseudo-terminal.

#[cfg(not(unix))]
pub(crate) use self::other::Pty;
#[cfg(unix)]
pub(crate) use self::unix::Pty;

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io::{self, Read, Write};
    use std::os::fd::OwnedFd;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec};
    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{self, OpenptFlags};
    use rustix::termios::{self, OptionalActions};

    pub(crate) struct Pty {
        pub(crate) path: String,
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
            let slave =
                rustix::fs::open(&path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
            let mut settings = termios::tcgetattr(&slave)?;
            settings.make_raw();
            termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
            Ok(Self { path: path.to_string_lossy().into_owned(), master: master.into(), slave })
        }

        pub(crate) fn read(&self, buffer: &mut [u8]) -> usize {
            (&self.master).read(buffer).unwrap_or(0)
        }

        /// What nobody reads is lost, as it is from a UART.
        pub(crate) fn write(&self, bytes: &[u8]) {
            let _ = (&self.master).write_all(bytes);
        }

        /// Waits for bytes. It may end early.
        pub(crate) fn wait(&self, timeout: Duration) {
            let timeout = Timespec::try_from(timeout).ok();
            let _ = rustix::event::poll(&mut [PollFd::new(&self.master, PollFlags::IN)], timeout.as_ref());
        }

        /// A real port forgets `TIOCEXCL` when its host is killed. This one is still open, and would not.
        pub(crate) fn forget_exclusion(&self) {
            let _ = termios::ioctl_tiocnxcl(&self.slave);
        }
    }
}

#[cfg(not(unix))]
mod other {
    use std::io;
    use std::time::Duration;

    /// Never made.
    #[allow(dead_code)]
    pub(crate) struct Pty {
        pub(crate) path: String,
    }

    impl Pty {
        pub(crate) fn open() -> io::Result<Self> {
            Err(io::Error::new(io::ErrorKind::Unsupported, "this system has no pseudo-terminals"))
        }

        pub(crate) fn read(&self, _: &mut [u8]) -> usize {
            0
        }

        pub(crate) fn write(&self, _: &[u8]) {}

        pub(crate) fn wait(&self, _: Duration) {}

        pub(crate) fn forget_exclusion(&self) {}
    }
}
