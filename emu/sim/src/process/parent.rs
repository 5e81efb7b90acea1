//! A device whose every boot runs in a process of its own.

use std::collections::VecDeque;
use std::sync::Arc;

use super::connection::{Connection, is_crowded};
use super::pipe;
use super::protocol::{Answer, Boot, Reply, Request};
use super::transcript::Transcript;
use crate::device::Isolation;
use crate::orders::{Given, Look, Order, Seen, Standing};
use crate::role::Role;
use crate::{Crash, Device, Event, EventKind, Input, Options, StepError};

pub(crate) struct Isolated {
    name: String,
    isolation: Arc<Isolation>,
    options: Options,
    /// `None` after a crash, and while the transcript is heard.
    process: Option<Connection>,
    pub(crate) crash: Option<Crash>,
    transcript: Transcript,
    /// As of the last reply, as is `seen`.
    pub(crate) standing: Standing,
    seen: Seen,
    /// Those that have not been taken.
    pub(crate) events: Vec<Event>,
    /// Whether the values were looked at since the firmware last ran. If so, they probably will be again.
    wants_values: bool,
    /// Inputs that the process has been given, and whose replies are still to be read.
    foreseen: VecDeque<Order>,
}

impl Isolated {
    pub(crate) fn power_on(device: &Device, isolation: &Arc<Isolation>, options: Options) -> Self {
        let mut this = Self {
            name: device.name().to_owned(),
            isolation: isolation.clone(),
            options,
            process: None,
            crash: None,
            transcript: match Role::current() {
                Some(Role::Firmware(_)) => Transcript::hear(),
                _ if isolation.earlier.is_some() => Transcript::keep(),
                _ => Transcript::Unwanted,
            },
            standing: Standing::default(),
            seen: Seen::default(),
            events: Vec::new(),
            wants_values: false,
            foreseen: VecDeque::new(),
        };
        // A crash is kept.
        let _ = this.boot(None);
        this
    }

    pub(crate) fn give(&mut self, order: &Order) -> Result<Given, StepError> {
        self.standing.strides = None;
        if self.foreseen.pop_front_if(|foreseen| foreseen == order).is_none() {
            let look = std::mem::take(&mut self.wants_values).then_some(Look::Values);
            self.send([order.clone()].into(), look)?;
        }
        self.receive()
    }

    pub(crate) fn foresee(&mut self, inputs: &[Input]) {
        // One alone gains nothing, and would lose the values that come with its reply.
        let orders: VecDeque<_> = inputs.iter().cloned().map(Order::Give).collect();
        if orders.len() > 1 && self.send(orders.clone(), None).is_ok() {
            (self.foreseen, self.wants_values) = (orders, false);
        }
    }

    /// Asks the process, unless its last reply or its crash has shown it.
    pub(crate) fn look<T>(&mut self, look: Look, pick: fn(&mut Seen) -> Option<T>) -> Option<T> {
        self.wants_values |= look == Look::Values;
        pick(&mut self.seen).or_else(|| {
            // A crash is kept.
            let _ = self.send(VecDeque::new(), Some(look)).and_then(|()| self.receive());
            pick(&mut self.seen)
        })
    }

    fn boot(&mut self, remains: Option<Vec<u8>>) -> Result<(), StepError> {
        let reply = self.transcript.next().unwrap_or_else(|| {
            // Our logger has to be there before the firmware's first line, and then keeps any other out. Firmware that
            // reaches for its own is started again without it, and with it once more if it installs none after all.
            let mut takes_log = !self.isolation.has_logger.get().copied().unwrap_or(false);
            let mut reply = self.start(takes_log, &remains);
            for _ in 0..2 {
                if self.isolation.has_logger.get().is_none() && reply.has_logger == takes_log {
                    takes_log ^= true;
                    reply = self.start(takes_log, &remains);
                }
            }
            self.isolation.has_logger.get_or_init(|| !takes_log);
            reply
        });
        self.take_in(reply).map(drop)
    }

    fn start(&mut self, takes_log: bool, remains: &Option<Vec<u8>>) -> Reply {
        // Two boots must not overlap, in case the firmware holds a file or a port.
        self.process = None;
        let earlier = self.isolation.earlier.iter().flatten().map(|replies| replies.clone().into()).collect();
        let (device, options, remains) = (self.name.clone(), self.options.clone(), remains.clone());
        let boot = Boot { device, options, remains, takes_log, earlier };
        Connection::open(&self.isolation, &boot, self.standing.now_ms)
            .map_or_else(Reply::lost, |process| self.process.insert(process).receive())
    }

    fn send(&mut self, orders: VecDeque<Order>, look: Option<Look>) -> Result<(), StepError> {
        // Only a caller that was interrupted leaves any.
        while self.foreseen.pop_front().is_some() {
            self.receive()?;
        }
        let request = Request { orders, look, is_crowded: is_crowded() };
        pipe::set_crowded(request.is_crowded);
        self.process.iter_mut().for_each(|process| process.send(&request));
        self.crash.clone().map_or(Ok(()), |crash| Err(crash.into()))
    }

    fn receive(&mut self) -> Result<Given, StepError> {
        self.process.iter().for_each(|process| process.let_replies_gather(self.foreseen.len()));
        let reply = self.transcript.next().or_else(|| Some(self.process.as_mut()?.receive()));
        self.take_in(reply.ok_or(Crash::NotBooted)?)
    }

    fn take_in(&mut self, mut reply: Reply) -> Result<Given, StepError> {
        self.transcript.add(&reply);
        if !reply.is_uneventful() {
            self.foreseen.clear();
        }
        reply.events.sort_by_key(|event| (event.at_ms, !matches!(event.kind, EventKind::Boot)));
        let Reply { answer, standing, events, seen, .. } = reply;
        let standing = standing.unwrap_or_default();
        // A new boot knows nothing of the strides in which the last one ended.
        let strides = standing.strides.or(self.standing.strides);
        (self.standing, self.seen) = (Standing { strides, ..standing }, seen);
        self.events.extend(events);
        match answer {
            Answer::Done { takes_ms } => Ok(Given::Done { takes_ms }),
            Answer::Refused(refusal) => Err(refusal),
            Answer::Crashed(crash) => {
                (self.process, self.crash) = (None, Some(crash.clone()));
                Err(crash.into())
            }
            Answer::PowerCut(remains) => {
                // The remains hold the parts' memories from here on.
                self.options.memories.clear();
                self.boot(Some(remains)).map(|()| Given::Rebooted)
            }
        }
    }
}
