//! A part on a board, and how it outlives the firmware's process.
//!
//! A part that can [`save`](Part::save) itself does. Any other is made afresh and given again, in order, every call
//! that it has had.

use std::any::Any;
use std::borrow::Cow;
use std::time::Duration;

use mino_panel::{Level, Nanos};
use serde::{Deserialize, Serialize};

use super::{Ack, Direction, I2cPart, Line, Part, Plan, SpiPart, Step};
use crate::crash::LONGEST_JOURNAL_BYTES;
use crate::part::Point;
use crate::span::whole_ms;
use crate::{Value, Values};

/// High while a UART has something to read.
const RX: (&str, Level) = ("rx", Level::Low);

pub(crate) struct Slot {
    pub(crate) name: String,
    part: Box<dyn Part>,
    journal: Option<Vec<u8>>,
    /// If it sits on a UART.
    pub(crate) line: Option<Line>,
    /// Whether its chip select is low.
    pub(crate) is_selected: bool,
    /// The place of its first pin among the inputs.
    pub(crate) first_pin: usize,
    /// A part is woken once in a millisecond at most, whatever it asks for.
    may_wake_at_ms: u64,
    memory_seen: Vec<u8>,
}

/// What a power cut leaves of a part.
#[derive(Serialize, Deserialize)]
pub(crate) enum Kept {
    State(#[serde(with = "serde_bytes")] Vec<u8>),
    Calls(#[serde(with = "serde_bytes")] Vec<u8>),
}

#[derive(Serialize, Deserialize)]
enum Call<'a> {
    Start(u8, Direction, Nanos),
    Write(u8),
    Read,
    Stop(Nanos),
    Select(Nanos),
    Exchange(u8),
    Deselect(Nanos),
    PinSet(&'a str, Level, Nanos),
    Step(&'a str, Option<&'a str>, Cow<'a, Value>, Cow<'a, Values>, Duration),
    Hear(&'a [u8], Duration),
    Sense(Option<Point>, Duration),
    Wake(Duration),
    TakeLog,
    PowerCycled(Nanos),
}

impl Slot {
    pub(crate) fn new(name: String, mut part: Box<dyn Part>, first_pin: usize) -> Self {
        Self {
            name,
            line: part.uart().map(|uart| Line::to(uart)),
            part,
            journal: None,
            is_selected: false,
            first_pin,
            may_wake_at_ms: 0,
            memory_seen: Vec::new(),
        }
    }

    pub(crate) fn part(&self) -> &dyn Part {
        &*self.part
    }

    /// The pins that the firmware can read, with their resting levels.
    pub(crate) fn pins(&self) -> impl Iterator<Item = (&'static str, Level)> {
        self.part.pins().iter().copied().chain(self.line.as_ref().map(|_| RX))
    }

    pub(crate) fn level(&self, pin: &str) -> Option<Level> {
        match &self.line {
            Some(line) if pin == RX.0 => Some(Level::from(!line.received.is_empty())),
            _ => self.part.level(pin),
        }
    }

    pub(crate) fn values(&mut self) -> impl Iterator<Item = (String, Value)> {
        self.part.values().into_iter().map(|(name, value)| (format!("{}.{name}", self.name), value))
    }

    pub(crate) fn downcast<P: Part>(&mut self) -> Option<&mut P> {
        (&mut *self.part as &mut dyn Any).downcast_mut()
    }

    pub(crate) fn is_on_i2c(&mut self) -> bool {
        self.part.i2c().is_some()
    }

    pub(crate) fn has_address(&mut self, address: u8) -> bool {
        self.part.i2c().is_some_and(|part| part.is_at(address))
    }

    pub(crate) fn is_on_spi(&mut self) -> bool {
        self.part.spi().is_some()
    }

    pub(crate) fn pin_set(&mut self, pin: &str, level: Level, at: Nanos) {
        self.note(|| Call::PinSet(pin, level, at));
        self.part.pin_set(pin, level, at);
    }

    pub(crate) fn step(
        &mut self,
        name: &str,
        field: Option<&str>,
        value: &Value,
        keys: &Values,
        now: Duration,
    ) -> Result<Plan, String> {
        self.note(|| Call::Step(name, field, Cow::Borrowed(value), Cow::Borrowed(keys), now));
        let mut step = Step { name, field, value, keys, now, plan: Plan::default() };
        self.part.step(&mut step)?;
        if let Some(arrival) = self.let_speak(now) {
            step.last_for(arrival - now);
        }
        Ok(step.plan)
    }

    /// The firmware has sent these bytes through the part's UART.
    pub(crate) fn transmit(&mut self, bytes: &[u8], now: Duration) {
        if let Some(bytes) = self.line.as_mut().map(|line| line.carry(bytes.to_vec())) {
            self.hear(&bytes, now);
        }
    }

    fn hear(&mut self, bytes: &[u8], now: Duration) {
        self.note(|| Call::Hear(bytes, now));
        if let Some(part) = self.part.uart() {
            part.hear(bytes, now);
        }
        self.let_speak(now);
    }

    /// Returns when the last byte that it says will have come.
    fn let_speak(&mut self, now: Duration) -> Option<Duration> {
        self.line.as_mut()?.send(self.part.uart()?.say(), now)
    }

    pub(crate) fn senses_touch(&mut self) -> bool {
        self.part.touch().is_some()
    }

    pub(crate) fn sense(&mut self, finger: Option<Point>, now: Duration) {
        if let Some(sensor) = self.part.touch() {
            sensor.sense(finger, now);
            self.note(|| Call::Sense(finger, now));
        }
    }

    pub(crate) fn has_reported_touch(&mut self) -> bool {
        self.part.touch().is_some_and(|sensor| sensor.has_reported())
    }

    pub(crate) fn next_wake_ms(&self) -> Option<u64> {
        let arrival = self.line.as_ref().and_then(Line::next_arrival);
        Some(whole_ms(self.part.next_wake().into_iter().chain(arrival).min()?).max(self.may_wake_at_ms))
    }

    pub(crate) fn wake_if_due(&mut self, now_ms: u64) {
        if self.next_wake_ms().is_some_and(|at_ms| at_ms <= now_ms) {
            let now = Duration::from_millis(now_ms);
            self.may_wake_at_ms = now_ms.saturating_add(1);
            if self.part.next_wake().is_some_and(|at| at <= now) {
                self.wake(now);
            }
            self.line.iter_mut().for_each(|line| line.catch_up(now));
        }
    }

    fn wake(&mut self, now: Duration) {
        self.note(|| Call::Wake(now));
        self.part.wake(now);
        self.let_speak(now);
    }

    pub(crate) fn take_log(&mut self) -> Option<String> {
        let complaint = self.line.as_mut().and_then(|line| line.complaints.pop_front());
        complaint.or_else(|| self.part.take_log().inspect(|_| self.note(|| Call::TakeLog)))
    }

    pub(crate) fn memory(&mut self) -> Option<&mut [u8]> {
        self.part.memory()
    }

    pub(crate) fn changed_memory(&mut self) -> Option<Vec<u8>> {
        self.memory_seen = self.part.memory().filter(|memory| **memory != self.memory_seen)?.to_vec();
        Some(self.memory_seen.clone())
    }

    pub(crate) fn power_cycled(&mut self, at: Nanos) {
        self.is_selected = false;
        self.line = self.part.uart().map(|uart| Line::to(uart));
        self.note(|| Call::PowerCycled(at));
        self.part.power_cycled(at);
    }

    /// Starts noting calls, unless the part can do without.
    pub(crate) fn prepare_to_be_kept(&mut self) {
        self.journal = self.part.save().is_none().then(Vec::new);
    }

    /// `None` if it has had too many calls to note.
    pub(crate) fn keep(&mut self) -> Option<Kept> {
        match self.journal.take() {
            Some(calls) => (calls.len() < LONGEST_JOURNAL_BYTES).then_some(Kept::Calls(calls)),
            None => self.part.save().map(Kept::State),
        }
    }

    pub(crate) fn restore(&mut self, kept: Kept) {
        let calls = match kept {
            Kept::State(state) => return self.part.restore(&state),
            Kept::Calls(calls) => calls,
        };
        self.journal = None;
        let mut rest = &calls[..];
        while let Ok((call, after)) = postcard::take_from_bytes(rest) {
            self.repeat(call);
            rest = after;
        }
        self.journal = Some(calls);
    }

    fn repeat(&mut self, call: Call<'_>) {
        match call {
            Call::Start(address, direction, at) => _ = self.start(address, direction, at),
            Call::Write(byte) => _ = self.write(byte),
            Call::Read => _ = self.read(),
            Call::Stop(at) => self.stop(at),
            Call::Select(at) => self.select(at),
            Call::Exchange(byte) => _ = self.exchange(byte),
            Call::Deselect(at) => self.deselect(at),
            Call::PinSet(pin, level, at) => self.pin_set(pin, level, at),
            Call::Step(name, field, value, keys, now) => _ = self.step(name, field, &value, &keys, now),
            Call::Hear(bytes, now) => self.hear(bytes, now),
            Call::Sense(finger, now) => self.sense(finger, now),
            Call::Wake(now) => self.wake(now),
            Call::TakeLog => _ = self.part.take_log(),
            Call::PowerCycled(at) => self.power_cycled(at),
        }
    }

    #[inline]
    fn note<'a>(&mut self, call: impl FnOnce() -> Call<'a>) {
        if let Some(journal) = self.journal.as_mut().filter(|journal| journal.len() < LONGEST_JOURNAL_BYTES) {
            // Writing to a vector cannot fail.
            let _ = postcard::to_io(&call(), journal);
        }
    }
}

impl I2cPart for Slot {
    fn start(&mut self, address: u8, direction: Direction, at: Nanos) -> Ack {
        self.note(|| Call::Start(address, direction, at));
        self.part.i2c().map_or(Ack::Refused, |part| part.start(address, direction, at))
    }

    fn write(&mut self, byte: u8) -> Ack {
        self.note(|| Call::Write(byte));
        self.part.i2c().map_or(Ack::Refused, |part| part.write(byte))
    }

    fn read(&mut self) -> u8 {
        self.note(|| Call::Read);
        self.part.i2c().map_or(0xFF, |part| part.read())
    }

    fn stop(&mut self, at: Nanos) {
        self.note(|| Call::Stop(at));
        if let Some(part) = self.part.i2c() {
            part.stop(at);
        }
    }
}

impl SpiPart for Slot {
    fn select(&mut self, at: Nanos) {
        self.note(|| Call::Select(at));
        self.is_selected = true;
        if let Some(part) = self.part.spi() {
            part.select(at);
        }
    }

    fn exchange(&mut self, byte: u8) -> u8 {
        self.note(|| Call::Exchange(byte));
        self.part.spi().map_or(0, |part| part.exchange(byte))
    }

    fn deselect(&mut self, at: Nanos) {
        self.note(|| Call::Deselect(at));
        self.is_selected = false;
        if let Some(part) = self.part.spi() {
            part.deselect(at);
        }
    }
}
