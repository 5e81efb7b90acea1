//! The serial line between the simulated chip and its host, faults and all. It outlasts resets.

use std::collections::VecDeque;
use std::fmt;

use mino_link::wire::{Deframer, Incoming, ToBoard};

use crate::plug::Plug;
use crate::{Direction, Halt, Injector};

#[derive(Default)]
pub(crate) struct FaultyLine {
    pub(crate) injectors: Vec<Injector>,
    /// What a fault has done, for the chip to suffer.
    pub(crate) halt: Option<Halt>,
    pub(crate) counts: Counts,
    pub(crate) arrived: VecDeque<u8>,
}

impl FaultyLine {
    pub(crate) fn read(&mut self, plug: &dyn Plug, buffer: &mut [u8]) -> usize {
        if self.arrived.is_empty() {
            let count = plug.read(buffer);
            self.counts.count_from_host(&buffer[..count]);
            self.arrived = self.pass(Direction::ToBoard, &buffer[..count]).into();
        }
        std::io::Read::read(&mut self.arrived, buffer).unwrap_or(0)
    }

    pub(crate) fn write(&mut self, plug: &dyn Plug, bytes: &[u8]) {
        self.counts.to_host += bytes.len();
        plug.write(&self.pass(Direction::ToHost, bytes));
    }

    fn pass(&mut self, direction: Direction, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        for injector in &mut self.injectors {
            self.halt = injector.pass(direction, &mut bytes).or(self.halt);
        }
        bytes
    }
}

/// What was sent, before any fault.
#[derive(Default)]
pub(crate) struct Counts {
    to_host: usize,
    to_board: usize,
    /// Frames from the host that wait for an answer: all but acknowledgements.
    round_trips: usize,
    deframer: Deframer,
}

impl Counts {
    fn count_from_host(&mut self, bytes: &[u8]) {
        self.to_board += bytes.len();
        for &byte in bytes {
            if let Some(Incoming::Message(message)) = self.deframer.push(byte) {
                self.round_trips += usize::from(!matches!(message, ToBoard::Ack { .. }));
            }
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { to_host, to_board, round_trips, .. } = self;
        write!(f, "bytes-to-host={to_host} bytes-to-board={to_board} round-trips={round_trips}")
    }
}
