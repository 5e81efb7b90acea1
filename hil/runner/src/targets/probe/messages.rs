//! What the runner and its probe helper say to each other: one line of JSON a message.

use std::io::{self, Write};

use mino_scenario::Fault;
use serde::{Deserialize, Serialize};

use super::fingers::Finger;
use crate::targets::elf::Segment;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Order {
    /// Only opens the probe and lets it go. Comes alone.
    Try {
        selector: Option<String>,
    },
    /// Comes first, and once.
    Attach {
        selector: Option<String>,
        chip: String,
        approach: Approach,
    },
    /// Leaves the core stopped.
    Flash {
        segments: Vec<Segment>,
        force: bool,
    },
    /// Wipes any RTT control block, at the address if that is known, and resets the chip.
    Restart {
        control_block: Option<u64>,
    },
    /// Waits for an RTT control block.
    Listen {
        control_block: Option<u64>,
    },
    Read {
        limit: usize,
        timeout_ms: u64,
    },
    Write(Vec<u8>),
    ProgramCounter,
    /// As `Restart`, for firmware with no link. It lets every button go, and leaves the core at its first instruction.
    Catch {
        control_block: Option<u64>,
    },
    Start,
    Press(String, Finger),
    /// Answered with `Unchanged` if the pin never followed.
    Release(String),
    Peek {
        address: u32,
        words: usize,
    },
    Look,
}

/// How firmware with no link has stopped.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Stopped {
    pub(crate) cause: Stop,
    /// The 16 registers as they were, and what lies above the stack pointer.
    pub(crate) stack: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stop {
    HardFault,
    LockedUp,
    Breakpoint,
}

/// What may be done to a chip to reach it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Approach {
    /// Nothing: it must be running, and goes on running.
    AsItRuns,
    /// It is about to be reset anyway.
    EvenUnderReset,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    /// Not the answer yet.
    Progress(Progress),
    Done,
    Unchanged,
    Bytes(Vec<u8>),
    Address(u32),
    Seen {
        log: Vec<u8>,
        stopped: Option<Stopped>,
    },
    /// The probe is there, and cannot be had.
    Taken(String),
    BadInput(String),
    Failed(String),
}

/// How many bytes a stage of flashing has dealt with.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) stage: String,
    pub(super) done: u64,
    pub(super) total: u64,
}

/// The helper's answer.
pub(super) fn reply(result: Result<Reply, Fault>) -> Result<(), Fault> {
    let reply = result.unwrap_or_else(|fault| match fault {
        Fault::Input(message) => Reply::BadInput(message),
        fault => Reply::Failed(fault.to_string()),
    });
    send(io::stdout().lock(), &reply).map_err(|_| Fault::Interrupted)
}

pub(super) fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.flush()
}
