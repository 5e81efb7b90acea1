//! Frames over a transport, sent again until they are answered.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use mino_link::wire::{self, Deframer, Incoming, MAX_FRAME, ToBoard, ToHost};
use mino_scenario::Fault;

use super::Transport;
use super::timers::{DamageGauge, Timers};

const NOISE_SHOWN: usize = 60;
const TOO_NOISY: &str =
    "most frames from the board arrive damaged: check its cable, its ground and the baud rate";

/// What has crossed the link.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Traffic {
    pub(super) bytes_in: u64,
    pub(super) damaged_frames: u64,
}

/// What a frame from the board meant to an exchange.
pub(super) enum Heard<T> {
    /// Nothing: it is old, or another's.
    Nothing,
    /// The board is at work.
    Alive,
    /// The answer is coming in.
    Progress,
    Answer(T),
}

/// One thing said to the board, as often as it takes, and its answer.
pub(super) trait Exchange {
    type Answer;

    fn question(&self) -> ToBoard<'_>;

    /// May ask for more to be said at once, through `outbox`.
    fn hear(&mut self, message: ToHost<'_>, outbox: &mut Outbox) -> Result<Heard<Self::Answer>, Breakdown>;
}

/// Why an exchange came to nothing.
pub(super) enum Breakdown {
    Fault(Fault),
    /// The board says that the session is over.
    Ended(super::ending::Ended),
    /// No answer came. The text tells what came instead.
    Silent(String),
}

impl From<Fault> for Breakdown {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Frames to be sent.
#[derive(Default)]
pub(super) struct Outbox(Vec<u8>);

impl Outbox {
    pub(super) fn push(&mut self, message: &ToBoard<'_>) {
        self.0.extend(wire::encode(message, &mut [0; MAX_FRAME]).unwrap_or_default());
    }
}

pub(super) struct Connection {
    pub(super) transport: Box<dyn Transport>,
    pub(super) traffic: Traffic,
    /// Whether the transport has vanished since this was last cleared.
    pub(super) has_vanished: bool,
    /// Why the transport is gone, while it is.
    gone: Option<io::Error>,
    deframer: Deframer,
    gauge: DamageGauge,
    unread: VecDeque<u8>,
    /// The first bytes since the exchange last moved on, and how many there were in all.
    noise: (Vec<u8>, usize),
}

impl Connection {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            transport,
            traffic: Traffic::default(),
            has_vanished: false,
            gone: None,
            deframer: Deframer::default(),
            gauge: DamageGauge::default(),
            unread: VecDeque::new(),
            noise: (Vec::new(), 0),
        }
    }

    /// Asks until there is an answer, the board has been silent for `limit`, or `go_on` fails.
    pub(super) fn exchange<E: Exchange>(
        &mut self,
        exchange: &mut E,
        limit: Option<Duration>,
        go_on: fn() -> Result<(), Fault>,
    ) -> Result<E::Answer, Breakdown> {
        let mut timers = Timers::new(self.transport.now());
        let mut outbox = Outbox::default();
        outbox.push(&exchange.question());
        self.noise = (Vec::new(), 0);
        loop {
            go_on()?;
            self.send(std::mem::take(&mut outbox))?;
            let arrived = self.receive(timers.interval)?;
            let now = self.transport.now();
            while let Some(heard) = self.hear_next(exchange, &mut outbox)? {
                match heard {
                    Heard::Nothing => continue,
                    Heard::Alive => timers.heard = now,
                    Heard::Progress => timers = Timers::new(now),
                    Heard::Answer(answer) => return Ok(answer),
                }
                self.noise = (Vec::new(), 0);
            }
            if limit.is_some_and(|limit| now - timers.heard >= limit) && timers.has_asked_enough() {
                return Err(self.give_up(now - timers.heard));
            }
            if timers.retry(now, arrived) {
                outbox.push(&exchange.question());
            }
        }
    }

    fn hear_next<E: Exchange>(
        &mut self,
        exchange: &mut E,
        outbox: &mut Outbox,
    ) -> Result<Option<Heard<E::Answer>>, Breakdown> {
        while let Some(byte) = self.unread.pop_front() {
            match self.deframer.push(byte) {
                Some(Incoming::Message(message)) => {
                    self.gauge.whole();
                    return exchange.hear(message, outbox).map(Some);
                }
                Some(Incoming::Noise) => {
                    self.traffic.damaged_frames += 1;
                    if self.gauge.damaged(self.transport.now()) {
                        return Err(Fault::Rig(TOO_NOISY.into()).into());
                    }
                }
                None => {}
            }
        }
        Ok(None)
    }

    fn send(&mut self, Outbox(bytes): Outbox) -> Result<(), Fault> {
        if bytes.is_empty() || self.gone.is_some() {
            return Ok(());
        }
        self.transport.write(&bytes).or_else(|error| self.look_again(error))
    }

    /// Says whether any bytes arrived.
    fn receive(&mut self, timeout: Duration) -> Result<bool, Fault> {
        if let Some(error) = self.gone.take() {
            std::thread::sleep(timeout);
            return self.look_again(error).map(|()| false);
        }
        let mut buffer = [0; 4096];
        let count = match self.transport.read(&mut buffer, timeout) {
            Ok(count) => count,
            Err(error) => return self.look_again(error).map(|()| false),
        };
        let (shown, total) = &mut self.noise;
        shown.extend(buffer[..count].iter().take(NOISE_SHOWN - shown.len()));
        *total += count;
        self.traffic.bytes_in += count as u64;
        self.unread.extend(&buffer[..count]);
        Ok(count > 0)
    }

    fn look_again(&mut self, error: io::Error) -> Result<(), Fault> {
        match self.transport.find_again() {
            Ok(found) => self.gone = (!found).then_some(error),
            Err(_) => return Err(lost(&error)),
        }
        self.has_vanished = true;
        Ok(())
    }

    fn give_up(&mut self, waited: Duration) -> Breakdown {
        if let Some(error) = &self.gone {
            return lost(error).into();
        }
        let seconds = waited.as_secs();
        Breakdown::Silent(match &self.noise {
            (_, 0) if self.has_vanished => format!("was lost, and then silent for {seconds} s"),
            (_, 0) => format!("was silent for {seconds} s"),
            (shown, total) => {
                let shown = shown.escape_ascii();
                format!(
                    "was silent for {seconds} s, but for {total} bytes of noise or damaged frames: \"{shown}\""
                )
            }
        })
    }
}

fn lost(error: &io::Error) -> Fault {
    Fault::Rig(format!("the connection to the board was lost ({error}): check its cable and its power"))
}
