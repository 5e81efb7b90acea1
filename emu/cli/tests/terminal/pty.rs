//! A terminal for the program to run in.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, Signal, ioctl_tiocsctty, kill_process, pidfd_open, setsid};
use rustix::pty::{OpenptFlags, grantpt, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{Winsize, tcgetattr, tcsetwinsize};

pub(crate) const EMU: &str = env!("CARGO_BIN_EXE_mino-emu");
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
const KEYBOARD_QUERY: &str = "\x1b[?u\x1b[c";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Xterm,
    Kitty,
    /// Not the program's controlling terminal, so closing it sends no signal.
    Detached,
}

/// `program` with nothing inherited, which also makes it draw in ASCII with no colour: blocks are `[]`, and the
/// ghost is `::`.
pub(crate) fn command(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home).env("TERM", "xterm").env("NO_COLOR", "1").current_dir(home);
    command
}

pub(crate) fn data_file(home: &Path, name: &str) -> PathBuf {
    home.join(".local/share/mino").join(name)
}

pub(crate) struct Pty {
    /// Everything that the program has written.
    pub(crate) output: String,
    emulator: vt100::Parser,
    master: Option<File>,
    child: Child,
    kind: Kind,
    first_modes: String,
}

impl Pty {
    pub(crate) fn game(kind: Kind, home: &Path, args: &[&str]) -> Self {
        let mut game = command(EMU, home);
        game.args(["terminal", "--seed", "7"]).args(args);
        Self::spawn(kind, game)
    }

    pub(crate) fn spawn(kind: Kind, mut command: Command) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = File::from(openpt(flags).unwrap());
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        tcsetwinsize(&master, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let slave = || ioctl_tiocgptpeer(&master, flags).unwrap();
        command.stdin(slave()).stdout(slave()).stderr(slave());
        let own_session = move || {
            setsid()?;
            if kind == Kind::Detached { Ok(()) } else { Ok(ioctl_tiocsctty(std::io::stdin())?) }
        };
        // SAFETY: the closure only makes two system calls, and standard input's handle is set up before the fork.
        #[expect(unsafe_code)]
        unsafe {
            let _ = std::io::stdin();
            command.pre_exec(own_session)
        };
        let first_modes = modes(&master);
        let (child, emulator) = (command.spawn().unwrap(), vt100::Parser::default());
        Self { output: String::new(), emulator, master: Some(master), child, kind, first_modes }
    }

    pub(crate) fn send(&mut self, keys: &str) {
        self.master().write_all(keys.as_bytes()).unwrap();
    }

    pub(crate) fn resize(&mut self, ws_col: u16, ws_row: u16) {
        self.emulator.screen_mut().set_size(ws_row.try_into().unwrap(), ws_col.try_into().unwrap());
        tcsetwinsize(self.master(), Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Takes no more output, as after Ctrl-S or over a connection that has stalled.
    pub(crate) fn stall(&mut self) {
        let slave = ioctl_tiocgptpeer(self.master(), OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::termios::tcflow(slave, rustix::termios::Action::OOff).unwrap();
    }

    pub(crate) fn close(&mut self) {
        self.master = None;
    }

    pub(crate) fn screen(&self) -> String {
        self.emulator.screen().contents()
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, text: &str) {
        self.wait_until(|pty| pty.screen().contains(text));
    }

    #[track_caller]
    pub(crate) fn wait_until(&mut self, done: impl Fn(&Self) -> bool) {
        let give_up = Instant::now() + PATIENCE;
        while !done(self) {
            assert!(self.read(give_up), "the program ended, showing:\n{}", self.screen());
        }
    }

    /// Waits for the program to end, and returns its exit code.
    pub(crate) fn finish(&mut self) -> Option<i32> {
        let give_up = Instant::now() + PATIENCE;
        while self.master.is_some() && self.read(give_up) {}
        let ended = pidfd_open(Pid::from_child(&self.child), PidfdFlags::empty()).unwrap();
        assert!(is_readable(&ended, give_up), "the program did not end");
        self.child.wait().unwrap().code()
    }

    #[track_caller]
    pub(crate) fn assert_restored(&mut self) {
        assert_eq!(modes(self.master()), self.first_modes);
        let screen = self.emulator.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bold());
        for (on, off) in [
            ("\x1b[>11u", "\x1b[<u"),
            ("\x1b[?1004h", "\x1b[?1004l"),
            ("\x1b[?7l", "\x1b[?7h"),
            ("\x1b[?2004h", "\x1b[?2004l"),
        ] {
            assert_eq!(self.output.matches(on).count(), self.output.matches(off).count(), "{on:?}");
        }
    }

    fn master(&mut self) -> &mut File {
        self.master.as_mut().unwrap()
    }

    /// Takes in more output and answers the query in it; false once the program has let go of the terminal.
    #[track_caller]
    fn read(&mut self, give_up: Instant) -> bool {
        assert!(is_readable(self.master(), give_up), "gave up waiting, with this shown:\n{}", self.screen());
        let mut bytes = [0; 4096];
        let Ok(count @ 1..) = self.master().read(&mut bytes) else { return false };
        let asked = self.output.contains(KEYBOARD_QUERY);
        self.emulator.process(&bytes[..count]);
        self.output += &String::from_utf8_lossy(&bytes[..count]);
        if !asked && self.output.contains(KEYBOARD_QUERY) {
            self.send(if self.kind == Kind::Kitty { "\x1b[?0u\x1b[?62c" } else { "\x1b[?62c" });
        }
        true
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn modes(master: &File) -> String {
    format!("{:?}", tcgetattr(master).unwrap())
}

fn is_readable(file: &impl std::os::fd::AsFd, give_up: Instant) -> bool {
    let Some(left) = give_up.checked_duration_since(Instant::now()) else { return false };
    poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&Timespec::try_from(left).unwrap())).unwrap() > 0
}
