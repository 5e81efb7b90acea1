//! The bench's side of the stand-in firmware: the tap, the jobs and the pace.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use mino_sim::Board;
use mino_sim::chip::{Pin, replay};
use mino_sim::panel::{Level, Nanos};

use super::Signal;
use crate::protocol::{Kind, NO_PIN, Order, Orders, Record};
use crate::replay::Replay;

const SLICE: Duration = Duration::from_millis(1);
/// A chip that waits, and runs fewer instructions than this in a slice, is idle.
const IDLE_INSTRUCTIONS: u64 = 2_000;
/// One that runs this many is stopped less often, since each stop wakes two processes.
const BUSY_INSTRUCTIONS: u64 = 10_000;
const BUSY_SLICE: Duration = Duration::from_millis(4);

pub(super) type Job = Box<dyn FnOnce(&mut Turn<'_, '_>) + Send>;
type Tap = Box<dyn FnMut(Nanos, Signal<'_>) + Send>;

pub(crate) struct Surroundings {
    jobs: Receiver<Job>,
    tap: Option<Tap>,
    levels: BTreeMap<Pin, Option<Level>>,
    /// For each of the chip's pins, that of the board which it is wired to.
    jumpers: [u8; 256],
    /// The times that callers of `run_for` are waiting for.
    hurried: Vec<(u64, Sender<()>)>,
    instructions: u64,
    /// Whether anything has gone in or out in this slice.
    is_busy: bool,
    slice_began: Instant,
}

impl Surroundings {
    pub(super) fn new(jobs: Receiver<Job>) -> Self {
        Self {
            jobs,
            tap: None,
            levels: BTreeMap::new(),
            jumpers: std::array::from_fn(|pin| pin as u8),
            hurried: Vec::new(),
            instructions: 0,
            is_busy: false,
            slice_began: Instant::now(),
        }
    }

    /// Gives a record the board's pins in place of the chip's.
    pub(crate) fn reroute(&self, record: &mut Record) {
        let count = match record.kind {
            Kind::Pin | Kind::Wave => 1,
            Kind::I2cStart => 2,
            Kind::Spi | Kind::SpiExchange => 3,
            _ => 0,
        };
        let mut pins = record.first.to_le_bytes();
        pins[..count].iter_mut().for_each(|pin| *pin = self.jumpers[usize::from(*pin)]);
        record.first = u32::from_le_bytes(pins);
    }

    pub(crate) fn tell(&mut self, signal: Signal<'_>) {
        match signal {
            Signal::Level(pin, level) => _ = self.levels.insert(pin, level),
            Signal::Still => {}
            _ => self.is_busy = true,
        }
        if let Some(tap) = &mut self.tap {
            tap(Nanos(replay::now()), signal);
        }
    }

    /// Does the jobs that have come, or waits for some while the chip is idle. Returns the time to run to.
    pub(crate) fn take_turn(session: &mut Replay<'_>, sync: &Record) -> u64 {
        let (now, mut turn) = (replay::now(), Turn { session, is_woken: false });
        let this = turn.surroundings();
        this.tell(Signal::Still);
        this.hurried.extract_if(.., |(end, _)| *end <= now).for_each(|(_, done)| _ = done.send(()));
        let count = sync.bytes.first_chunk().map_or(this.instructions, |count| u64::from_le_bytes(*count));
        let work = count.wrapping_sub(std::mem::replace(&mut this.instructions, count));
        let is_idle = !std::mem::take(&mut this.is_busy) && sync.first != 0 && work < IDLE_INSTRUCTIONS;
        let rest = if is_idle && this.hurried.is_empty() { SLICE } else { Duration::ZERO };
        let end = this.slice_began + rest;
        while !turn.is_woken {
            match turn.surroundings().jobs.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(job) => job(&mut turn),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => replay::stop("its bench has gone".into()),
            }
        }
        // Oversleeping is made up for, but no more.
        let this = turn.surroundings();
        this.slice_began = end.clamp(Instant::now() - SLICE, Instant::now());
        let slice = if work < BUSY_INSTRUCTIONS { SLICE } else { BUSY_SLICE }.as_nanos() as u64;
        this.hurried.iter().map(|&(end, _)| end).min().unwrap_or((now / slice + 1) * slice)
    }
}

/// What a job can do.
pub(super) struct Turn<'a, 'b> {
    session: &'a mut Replay<'b>,
    /// Whether the chip is to go on at once.
    is_woken: bool,
}

impl Turn<'_, '_> {
    fn surroundings(&mut self) -> &mut Surroundings {
        self.session.surroundings.as_mut().expect("only a chip on a bench takes turns")
    }

    pub(super) fn ask(&mut self, order: Order, nanos: u64, numbers: [u32; 2], bytes: &[u8]) -> Vec<u8> {
        let mut orders = Orders::default();
        orders.add_timed(order, nanos, numbers, bytes);
        let (reply, _) = self.session.exchange(&orders);
        self.is_woken |= reply.first != 0;
        reply.bytes
    }

    pub(super) fn send(&mut self, pin: Pin, bytes: &[u8]) {
        self.session.orders.add(Order::Receive, pin.0.into(), 0, bytes);
        self.is_woken = true;
    }

    pub(super) fn hurry(&mut self, time: Duration, done: Sender<()>) {
        let end = replay::now().saturating_add(time.as_nanos().try_into().unwrap_or(u64::MAX));
        self.surroundings().hurried.push((end, done));
        self.is_woken = true;
    }

    pub(super) fn set_tap(&mut self, mut tap: Tap) {
        let this = self.surroundings();
        this.levels.iter().for_each(|(&pin, &level)| tap(Nanos(replay::now()), Signal::Level(pin, level)));
        this.tap = Some(tap);
    }

    pub(super) fn rewire(&mut self, Pin(wired): Pin, Pin(pin): Pin) {
        let jumpers = &mut self.surroundings().jumpers;
        jumpers.iter_mut().filter(|to| u16::from(**to) == wired).for_each(|to| *to = NO_PIN);
        jumpers[usize::from(pin as u8)] = wired as u8;
    }

    pub(super) fn instructions(&mut self) -> u64 {
        self.surroundings().instructions
    }

    pub(super) fn board(&self) -> &Board {
        &self.session.board
    }
}
