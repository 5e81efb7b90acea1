//! Signals, hang-ups and job control.

use std::io;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use super::events::spawn;
use super::{HANG_UP, Message, Tty};

/// Turns signals, and the terminal going away, into messages.
pub(crate) fn watch(deliver: impl Fn(Message) + Clone + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT])?;
    spawn(deliver.clone(), move |deliver| {
        signals.forever().for_each(|signal| {
            deliver(match signal {
                SIGTSTP => Message::Stop,
                SIGCONT => Message::Continue,
                _ => Message::End(signal as u8),
            })
        })
    });

    // SIGHUP does not reach every process, and crossterm reads a closed terminal for ever without saying so.
    spawn(deliver, |deliver| {
        let stdin = io::stdin();
        let mut hang_up = [PollFd::new(&stdin, PollFlags::empty())];
        if retry_on_intr(|| poll(&mut hang_up, None)).is_ok() && hang_up[0].revents().contains(PollFlags::HUP)
        {
            deliver(Message::End(HANG_UP));
        }
    });
    Ok(())
}

/// Does what Ctrl-Z does outside raw mode: stops the whole job, unless there is no shell to bring it back.
pub(crate) fn suspend_job(tty: &Tty) -> io::Result<()> {
    if getsid(None)? != getpgrp() {
        // The shell takes the terminal as soon as any other process of the job has stopped.
        tty.lend();
        kill_current_process_group(Signal::TSTP)?;
    }
    Ok(())
}

/// Gives the terminal back and returns when the process is continued.
pub(crate) fn stop(tty: &Tty) -> io::Result<()> {
    tty.lend();
    signal_hook::low_level::raise(SIGSTOP)
}
