//! What wakes the program, and the threads that wait for it.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use crossterm::event::{self, Event};
use crossterm::terminal;

use crate::app::Keyboard;

/// The number of SIGHUP, which also stands for a terminal that has gone without sending it.
pub(crate) const HANG_UP: u8 = 1;
/// The number of SIGINT, which also stands for Ctrl-C.
pub(crate) const INTERRUPT: u8 = 2;

pub(crate) enum Message {
    /// The answer to asking about the keyboard; it comes before any event.
    Keyboard(Keyboard),
    Event(Event),
    /// This signal asks the program to end.
    End(u8),
    #[cfg(unix)]
    Stop,
    #[cfg(unix)]
    Continue,
    /// The sending thread has panicked.
    Panic(Box<dyn Any + Send>),
}

/// Reads the terminal, which must be in raw mode, for as long as the process lives.
pub(crate) fn listen(deliver: impl Fn(Message) + Send + 'static) {
    spawn(deliver, |deliver| {
        let releases = cfg!(windows) || terminal::supports_keyboard_enhancement().unwrap_or(false);
        deliver(Message::Keyboard(if releases { Keyboard::Releases } else { Keyboard::Taps }));
        while let Ok(event) = event::read() {
            deliver(Message::Event(event));
        }
        deliver(Message::End(HANG_UP));
    });
}

pub(super) fn spawn<D: Fn(Message) + Send + 'static>(deliver: D, work: impl FnOnce(&D) + Send + 'static) {
    thread::spawn(move || {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| work(&deliver))) {
            deliver(Message::Panic(payload));
        }
    });
}
