//! What a parent and the firmware's process say to each other. Both are built from one source, so it has no version.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::orders::{Look, Order, Seen, Standing};
use crate::{Crash, Event, EventKind, Options, StepError};

/// Stands for the message of a panic that is in the last defmt frame.
pub(super) const DEFMT_PANIC: &str = "defmt logged no message";

/// The parent's first message.
#[derive(Serialize, Deserialize)]
pub(super) struct Boot {
    /// The device's name.
    pub(super) device: String,
    pub(super) options: Options,
    /// What the last boot left, after a power cycle. The parent only passes it on.
    #[serde(with = "serde_bytes")]
    pub(super) remains: Option<Vec<u8>>,
    /// Whether to install a logger for the `log` crate.
    pub(super) takes_log: bool,
    /// The [transcript](super::transcript) up to this device.
    pub(super) earlier: Vec<serde_bytes::ByteBuf>,
}

/// Each of its further ones.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Request {
    /// Answered one by one, for as long as each reply is [uneventful](Reply::is_uneventful). None is answered too.
    pub(super) orders: VecDeque<Order>,
    /// What each reply is to show.
    pub(super) look: Option<Look>,
    /// Whether the parent has more processes than cores to run them on.
    pub(super) is_crowded: bool,
}

/// What the firmware's process sends, amid whatever it prints.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// The firmware is about to start. What was printed before is none of its doing.
    Started,
    /// A defmt frame, and where in memory the program lies.
    Defmt { anchor: u64, frame: Vec<u8> },
    /// One for the boot, and those that each request asks for.
    Reply(Box<Reply>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reply {
    pub(super) answer: Answer,
    /// `None` if the firmware died with the world in its hands.
    pub(super) standing: Option<Standing>,
    pub(super) events: Vec<Event>,
    /// After a crash, all that there is to see.
    pub(super) seen: Seen,
    /// Whether the firmware has a logger of its own or, if ours came first, has reached for one.
    pub(super) has_logger: bool,
}

impl Reply {
    /// A crash that left nothing to look at.
    pub(super) fn lost(crash: Crash) -> Self {
        let answer = Answer::Crashed(crash);
        Self { answer, standing: None, events: Vec::new(), seen: Seen::default(), has_logger: false }
    }

    /// Whether it holds nothing that could make the caller stop, so that the firmware may run on unasked.
    pub(super) fn is_uneventful(&self) -> bool {
        let is_finding = |event: &Event| matches!(event.kind, EventKind::Finding(_) | EventKind::Repeats(_));
        matches!(self.answer, Answer::Done { .. }) && !self.events.iter().any(is_finding)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Done {
        takes_ms: u64,
    },
    /// The input was wrong, and the firmware goes on.
    Refused(StepError),
    /// The power has gone, and the process has ended, leaving this.
    PowerCut(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The process has ended with this.
    Crashed(Crash),
}
