//! Everything that wakes the program, gathered into one channel by threads that block.

use std::sync::mpsc::Sender;
use std::{panic, thread};

use crossterm::event::{self, Event};
use crossterm::terminal;

use crate::app::Keyboard;

/// The number of SIGHUP, which also stands for a terminal that has gone without sending it.
pub(crate) const HANG_UP: u8 = 1;

#[derive(Debug)]
#[cfg_attr(not(unix), expect(dead_code, reason = "job control is Unix's"))]
pub(crate) enum Message {
    /// The answer to asking about the keyboard; it comes before any event.
    Keyboard(Keyboard),
    Event(Event),
    /// This signal asks the program to end.
    End(u8),
    Stop,
    Continue,
}

/// Reads the terminal, which must be in raw mode, until the receiver is dropped.
pub(crate) fn listen(messages: Sender<Message>) {
    thread::spawn(move || {
        let _ = panic::catch_unwind(|| read(&messages));
        let _ = messages.send(Message::End(HANG_UP));
    });
}

fn read(messages: &Sender<Message>) -> Option<()> {
    let releases = cfg!(windows) || terminal::supports_keyboard_enhancement().unwrap_or(false);
    messages.send(Message::Keyboard(if releases { Keyboard::Releases } else { Keyboard::Taps })).ok()?;
    loop {
        messages.send(Message::Event(event::read().ok()?)).ok()?;
    }
}
