//! A device whose every boot runs in a process of its own.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use mino_panel::{Blank, Detail, Picture, Trace};

use super::connection::{Connection, is_crowded};
use super::protocol::{Answer, Boot, Order, Reply, Request, State, Wreck};
use super::{Isolation, pipe};
use crate::machine::resume_press;
use crate::{ButtonState, Crash, Device, Event, Machine, Memories, Move, Options, StepError, Values};

/// A hang is to be reported by the real boot, and need not be waited out in the trial too.
const TRIAL_HANG_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Isolated {
    device: Device,
    isolation: Arc<Isolation>,
    options: Options,
    process: Result<Connection, Crash>,
    /// As of the last reply, with the events that have not been taken.
    state: State,
    /// Whether the values were looked at since the firmware last ran. If so, they probably will be again.
    wants_values: bool,
    /// Moves that the process has been given, and whose replies are still to be read.
    foreseen: VecDeque<Move>,
    wreck: Option<Wreck>,
}

impl Isolated {
    pub(crate) fn power_on(device: &Device, isolation: &Arc<Isolation>, options: Options) -> Self {
        let mut this = Self {
            device: device.clone(),
            isolation: isolation.clone(),
            options,
            process: Err(Crash::Returned),
            state: State::default(),
            wants_values: false,
            foreseen: VecDeque::new(),
            wreck: None,
        };
        // A crash is kept for `Machine::crash`.
        let _ = this.boot(None);
        this
    }

    fn boot(&mut self, remains: Option<Vec<u8>>) -> Result<(), Crash> {
        // It gets ready while any trial runs.
        let process = Connection::open(&self.isolation, false);
        let takes_log = !self.isolation.has_logger.get_or_init(|| self.installs_logger());
        let boot =
            Boot { device: self.device.name().to_owned(), options: self.options.clone(), remains, takes_log };
        self.process = process.and_then(|process| process.boot(&boot, self.state.now_ms));
        if let (Ok(process), None) = (&self.process, self.options.hang_timeout) {
            let _ = writeln!(io::stderr(), "the firmware runs in process {}", process.id());
        }
        self.receive().map(drop)
    }

    fn reboot(&mut self, remains: Vec<u8>) -> Result<(), Crash> {
        // Two boots must not overlap, in case the firmware holds a file or a port.
        self.process = Err(Crash::Returned);
        // The remains hold the parts' memories from here on.
        (self.options.parts, self.options.memories) = Default::default();
        self.boot(Some(remains))
    }

    /// A program has one logger, the first, and a second attempt leaves no trace. So only a trial boot with none
    /// can tell whether the firmware brings its own.
    fn installs_logger(&self) -> bool {
        let options = Options {
            hang_timeout: Some(TRIAL_HANG_TIMEOUT),
            record_trace: false,
            detail: Detail::Counts,
            backtrace_at: Vec::new(),
            ..self.options.clone()
        };
        let boot = Boot { device: self.device.name().to_owned(), options, remains: None, takes_log: false };
        let trial =
            Connection::open(&self.isolation, true).and_then(|process| process.boot(&boot, 0)?.receive());
        trial.is_ok_and(|reply| reply.has_logger)
    }

    fn ask(&mut self, order: Order) -> Result<Answer, Crash> {
        self.send(order)?;
        self.receive()
    }

    fn send(&mut self, order: Order) -> Result<(), Crash> {
        // Only a caller that was interrupted leaves any.
        while self.foreseen.pop_front().is_some() {
            self.receive()?;
        }
        let request = Request { order, wants_values: self.wants_values, is_crowded: is_crowded() };
        pipe::set_crowded(request.is_crowded);
        self.process.as_mut().map_err(|crash| crash.clone())?.send(&request);
        Ok(())
    }

    /// Returns whether a part cut the power on the way, so that the firmware has only just booted.
    fn run(&mut self, order: Order) -> Result<bool, Crash> {
        let outcome = self.ask(order).map(|answer| matches!(answer, Answer::PowerCut(_)));
        self.wants_values = false;
        outcome
    }

    /// As [`run`](Self::run), for a move that the process may have been given already.
    fn make(&mut self, next: Move) -> Result<bool, Crash> {
        match self.foreseen.pop_front_if(|foreseen| *foreseen == next) {
            Some(_) => Ok(matches!(self.receive()?, Answer::PowerCut(_))),
            None => self.run(Order::Moves([next].into())),
        }
    }

    fn receive(&mut self) -> Result<Answer, Crash> {
        let process = self.process.as_mut().map_err(|crash| crash.clone())?;
        let reply = process.receive();
        if !reply.as_ref().is_ok_and(Reply::is_uneventful) {
            self.foreseen.clear();
        }
        let (answer, state) = match reply {
            Ok(Reply { answer, state, .. }) => (answer, state),
            Err(crash) => (Answer::Crashed(crash, None), None),
        };
        let state = state.unwrap_or_else(|| State { now_ms: process.at_ms(), ..State::default() });
        let mut events = std::mem::take(&mut self.state.events);
        let earlier = events.len();
        events.extend(process.take_log().into_iter().chain(state.events));
        events[earlier..].sort_by_key(|event| event.at_ms);
        self.state = State { events, ..state };
        match answer {
            Answer::Refused(crash) => Err(crash),
            Answer::Crashed(crash, wreck) => {
                (self.process, self.wreck) = (Err(crash.clone()), wreck);
                Err(crash)
            }
            Answer::PowerCut(remains) => self.reboot(remains).map(|()| Answer::PowerCut(Vec::new())),
            answer => Ok(answer),
        }
    }

    /// Asks the process, or else looks at what its crash left.
    fn look<T>(
        &mut self,
        order: Order,
        in_answer: impl FnOnce(Answer) -> Option<T>,
        in_wreck: impl FnOnce(&mut Wreck) -> T,
    ) -> Result<T, Crash> {
        match self.ask(order) {
            Ok(answer) => in_answer(answer).ok_or_else(out_of_turn),
            Err(crash) => self.wreck.as_mut().map(in_wreck).ok_or(crash),
        }
    }
}

fn out_of_turn() -> Crash {
    Crash::NoProcess("it answered out of turn".to_owned())
}

impl Machine for Isolated {
    fn device(&self) -> &Device {
        &self.device
    }

    fn crash(&self) -> Option<&Crash> {
        self.process.as_ref().err()
    }

    fn now(&self) -> u64 {
        self.state.now_ms
    }

    fn deadline(&self) -> Option<u64> {
        self.state.deadline
    }

    fn blank(&self) -> Option<Blank> {
        self.state.blank
    }

    fn picture(&mut self) -> Result<Picture, Crash> {
        let in_answer = |answer| if let Answer::Picture(picture) = answer { Some(picture) } else { None };
        self.look(Order::Picture, in_answer, |wreck| wreck.picture.clone())
    }

    fn values(&mut self) -> Result<Values, Crash> {
        self.wants_values = true;
        if self.state.values.is_none() {
            self.ask(Order::Nothing)?;
        }
        self.state.values.clone().ok_or_else(out_of_turn)
    }

    fn save_part(&mut self, name: &str) -> Result<Option<Vec<u8>>, Crash> {
        let in_answer = |answer| if let Answer::Saved(state) = answer { Some(state) } else { None };
        self.look(Order::SavePart(name.to_owned()), in_answer, |wreck| wreck.parts.get(name).cloned())
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.state.events)
    }

    fn take_trace(&mut self) -> Result<Trace, Crash> {
        let in_answer = |answer| if let Answer::Trace(trace) = answer { Some(trace) } else { None };
        self.look(Order::Trace, in_answer, |wreck| wreck.trace.clone())
    }

    fn set_button(&mut self, name: &str, state: ButtonState) -> Result<(), Crash> {
        self.run(Order::Button(name.to_owned(), state)).map(drop)
    }

    fn press(&mut self, name: &str, release_ms: u64, until_ms: u64) -> Result<(), Crash> {
        if self.make(Move::Press { button: name.to_owned(), release_ms, until_ms })? {
            return resume_press(self, name, release_ms, until_ms);
        }
        Ok(())
    }

    fn foresee(&mut self, moves: &[Move]) {
        // One alone gains nothing, and would lose the values that come with its reply.
        if moves.len() > 1 {
            let moves: VecDeque<_> = moves.iter().cloned().collect();
            self.wants_values = false;
            // A crash is found by the first of them.
            if self.send(Order::Moves(moves.clone())).is_ok() {
                self.foreseen = moves;
            }
        }
    }

    fn run_until(&mut self, ms: u64) -> Result<(), Crash> {
        while self.make(Move::RunUntil(ms))? {}
        Ok(())
    }

    fn power_cycle(&mut self) -> Result<(), Crash> {
        let Answer::Saved(Some(remains)) = self.ask(Order::PowerOff)? else { return Err(out_of_turn()) };
        self.reboot(remains)
    }

    fn step(&mut self, name: &str, entries: &Values) -> Result<u64, StepError> {
        let Answer::Stepped(outcome) = self.ask(Order::Step(name.to_owned(), entries.clone()))? else {
            return Err(out_of_turn().into());
        };
        if self.state.deadline.is_some_and(|deadline| deadline <= self.state.now_ms) {
            self.run_until(0)?;
        }
        outcome
    }

    fn changed_memories(&mut self) -> Result<Memories, Crash> {
        let in_answer = |answer| match answer {
            Answer::Memories(all) => {
                Some(all.into_iter().map(|(name, bytes)| (name, bytes.into_vec())).collect())
            }
            _ => None,
        };
        self.look(Order::ChangedMemories, in_answer, |wreck| std::mem::take(&mut wreck.memories))
    }

    fn expect_shown(&mut self) -> Result<(), Crash> {
        self.ask(Order::ExpectShown).map(drop)
    }

    fn finish(&mut self) -> Result<(), Crash> {
        self.ask(Order::Finish).map(drop)
    }
}
