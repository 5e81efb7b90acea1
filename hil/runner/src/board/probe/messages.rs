//! What the runner and its probe helper say to each other: one line of JSON a message.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::board::elf::Segment;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    /// Comes first, and once.
    Attach {
        selector: Option<String>,
        chip: String,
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
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    /// Not the answer yet.
    Progress(Progress),
    Done,
    Unchanged,
    Bytes(Vec<u8>),
    Address(u32),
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

pub(super) fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.flush()
}
