//! The firmware's log.

use std::fmt;

use crate::{Board, EventKind};

/// Longer lines are cut. Both limits keep a runaway loop from filling the memory.
const LONGEST_LINE_BYTES: usize = 1_024;
const MOST_LINES_IN_A_FRAME: usize = 1_000;

#[derive(Default)]
pub(crate) struct LogLines {
    unfinished: String,
    lines_in_frame: usize,
}

impl LogLines {
    pub(crate) fn start_frame(&mut self) {
        self.lines_in_frame = 0;
    }

    fn push(&mut self, character: char) -> Option<String> {
        match character {
            '\n' => return self.end_line(),
            '\r' => {}
            _ if self.unfinished.len() >= LONGEST_LINE_BYTES => {}
            _ => self.unfinished.push(character),
        }
        None
    }

    fn end_line(&mut self) -> Option<String> {
        let line = std::mem::take(&mut self.unfinished);
        self.lines_in_frame += 1;
        match self.lines_in_frame.checked_sub(MOST_LINES_IN_A_FRAME + 1) {
            None => Some(line),
            Some(0) => Some("(the rest of this frame's log is left out)".to_owned()),
            Some(_) => None,
        }
    }
}

/// Takes `write!` and `writeln!`. Each whole line becomes an [`EventKind::Log`].
#[derive(Clone)]
pub struct Log(Board);

impl Log {
    pub(crate) fn new(board: &Board) -> Self {
        Self(board.clone())
    }
}

impl fmt::Write for Log {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut world = self.0.lock();
        for character in text.chars() {
            if let Some(line) = world.log.push(character) {
                world.emit(EventKind::Log(line));
            }
        }
        Ok(())
    }
}
