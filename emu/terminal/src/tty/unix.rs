//! Keys, signals, hang-ups and job control.

use std::time::Duration;
use std::{io, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
use rustix::termios::{OptionalActions, tcgetattr, tcgetpgrp, tcsetattr};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;

use super::decoder::Decoder;
use super::events::spawn;
use super::{HANG_UP, Message, Output, Tty};

/// The kitty protocol's flags, and then the device's attributes, which every terminal answers.
const ASK_ABOUT_KEYBOARD: &str = "\x1b[?u\x1b[c";

/// Turns signals into messages.
pub(crate) fn watch(deliver: impl Fn(Message) + Send + 'static) -> io::Result<()> {
    // A job started in the background stops here, where a signal can still end it.
    tcsetattr(io::stdin(), OptionalActions::Now, &tcgetattr(io::stdin())?)?;
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH])?;
    spawn(deliver, move |deliver| {
        signals.forever().for_each(|signal| {
            deliver(match signal {
                SIGTSTP => Message::Stop,
                SIGCONT => Message::Continue,
                SIGWINCH => Message::Resized,
                _ => Message::End(signal as u8),
            })
        })
    });
    Ok(())
}

/// Reads the terminal, which must be in raw mode, until it goes away. SIGHUP does not reach every process.
pub(crate) fn listen(deliver: impl Fn(Message) + Send + 'static) {
    let _ = Output::send(ASK_ABOUT_KEYBOARD);
    spawn(deliver, |deliver| {
        let (stdin, mut decoder, mut bytes) = (io::stdin(), Decoder::default(), [0; 4096]);
        loop {
            let patience = decoder.patience().and_then(|patience| Timespec::try_from(patience).ok());
            let inputs = match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], patience.as_ref()) {
                Ok(0) => decoder.give_up(),
                Err(Errno::INTR) => continue,
                // Those keys are the shell's, and reading them would stop the process.
                _ if is_in_background() => {
                    thread::sleep(Duration::from_millis(20));
                    continue;
                }
                _ => match rustix::io::read(&stdin, &mut bytes) {
                    Err(Errno::INTR | Errno::AGAIN) => continue,
                    Ok(0) | Err(_) => return deliver(Message::End(HANG_UP)),
                    Ok(count) => decoder.feed(&bytes[..count]),
                },
            };
            deliver(Message::Inputs(inputs));
        }
    });
}

pub(crate) fn is_in_background() -> bool {
    tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != getpgrp())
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
