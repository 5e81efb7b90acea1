//! What a parent and the firmware's process say to each other. Both are the same program, so it has no version.

use std::collections::{BTreeMap, VecDeque};

use mino_panel::{Blank, Picture, Trace};
use serde::{Deserialize, Serialize};

use crate::{ButtonState, Crash, Event, EventKind, Memories, Move, Options, StepError, Values};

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
}

/// Each of its further ones.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub(super) order: Order,
    pub(super) wants_values: bool,
    /// Whether the parent has more processes than cores to run them on.
    pub(super) is_crowded: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Nothing,
    Button(String, ButtonState),
    /// Answered one by one, for as long as each reply is [uneventful](Reply::is_uneventful).
    Moves(VecDeque<Move>),
    Step(String, Values),
    Picture,
    Trace,
    SavePart(String),
    ChangedMemories,
    ExpectShown,
    Finish,
    PowerOff,
}

/// What the firmware's process sends, amid whatever it prints.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// The firmware is about to start. What was printed before is none of its doing.
    Started,
    /// A defmt frame, and where in memory the program lies.
    #[cfg(feature = "defmt")]
    Defmt { anchor: u64, frame: Vec<u8> },
    /// One for the boot, and one for each request.
    Reply(Box<Reply>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reply {
    pub(super) answer: Answer,
    /// `None` if the firmware died with the world in its hands.
    pub(super) state: Option<State>,
    /// Whether the `log` crate had a logger. If not, it has ours from now on.
    pub(super) has_logger: bool,
}

impl Reply {
    /// Whether it holds nothing that could make the caller stop, so that the firmware may run on unasked.
    pub(super) fn is_uneventful(&self) -> bool {
        let is_finding = |event: &Event| matches!(event.kind, EventKind::Finding(_) | EventKind::Repeats(_));
        matches!(self.answer, Answer::Done)
            && self.state.as_ref().is_some_and(|state| !state.events.iter().any(is_finding))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) now_ms: u64,
    pub(super) deadline: Option<u64>,
    pub(super) blank: Option<Blank>,
    pub(super) events: Vec<Event>,
    pub(super) values: Option<Values>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Done,
    /// The order was wrong, and the firmware goes on.
    Refused(Crash),
    Stepped(Result<u64, StepError>),
    Picture(Picture),
    Trace(Trace),
    Saved(#[serde(with = "serde_bytes")] Option<Vec<u8>>),
    Memories(Vec<(String, serde_bytes::ByteBuf)>),
    /// A part has cut the power, and the process has ended, leaving this.
    PowerCut(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The process has ended with this.
    Crashed(Crash, Option<Wreck>),
}

/// What can still be looked at after a crash.
#[derive(Serialize, Deserialize)]
pub(super) struct Wreck {
    pub(super) picture: Picture,
    pub(super) trace: Trace,
    pub(super) parts: BTreeMap<String, Vec<u8>>,
    pub(super) memories: Memories,
}
