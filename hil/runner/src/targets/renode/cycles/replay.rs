//! Runs a trace again, against the clock of a real chip and its wire.
//!
//! Under the tracer the wire is ready whenever it is looked at, so a loop that waits for it goes round once. Here, that one look at the
//! bus's or the DMA's status lasts until the wire would really have been ready.

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;
use std::time::Duration;

use super::bounds::{Bounds, between, exactly};
use super::i2c::I2c;
use super::registers::{APB, DMA, FLASH, GPIO, I2C1, Registers, SPI2_DR, SPI2_SR};
use super::thumb::{Instruction, TAKEN};
use super::trace::{Access, Record};

/// Arm's figure for the Cortex-M0's interrupt latency, in cycles.
const ENTER_HANDLER: Bounds = exactly(16);

// No figures are published for the rest, so the range is meant to hold the truth. They are in cycles.
const LEAVE_HANDLER: Bounds = between(8, 16);
/// A jump or a load in flash, for each wait state. It may first have to let a fetch finish.
const FLASH_MISS: Bounds = between(1, 2);
/// Crossing the bridge to the peripheral bus, in that bus's cycles.
const BRIDGE: Bounds = between(0, 2);
/// From a write to the SPI, or from starting DMA, to the first bit.
const WIRE_START: Bounds = between(0, 8);
/// How late a loop sees what it waits for.
const ONE_MORE_LOOK: Bounds = between(0, 12);
/// How long DMA keeps the core off the bus, for each byte.
const DMA_THEFT: Bounds = between(0, 2);

/// The bytes that the SPI has yet to send when it takes one more.
const QUEUED: Bounds = between(4, 3);

const SECOND: u64 = 1_000_000_000_000;

/// Times are in picoseconds, which hold a cycle at 48 MHz well enough.
#[derive(Default)]
pub(super) struct Replay {
    /// The time from each press that drew something to its last bit.
    pub(super) answers: Vec<RangeInclusive<Duration>>,
    code: HashMap<u32, u32>,
    registers: Registers,
    i2c: I2c,
    /// Those of the block that is to come.
    accesses: VecDeque<Access>,
    /// Where the core goes on unless it has jumped, and the instruction before that.
    next: Option<(u32, Instruction)>,
    now: Bounds,
    wire_idle: Bounds,
    dma_done: Bounds,
    /// Whether the SPI's status has been read since it was last given a byte.
    has_asked: bool,
    /// When the press that is being answered came, and the end of the last byte for the display since.
    press: Option<(Bounds, Option<Bounds>)>,
}

impl Replay {
    pub(super) fn follow(&mut self, record: Record) {
        match record {
            Record::Reset => *self = Self { answers: std::mem::take(&mut self.answers), ..Self::default() },
            Record::Code { address, word } => _ = self.code.insert(address, word),
            Record::Setting { address, value } => {
                self.registers.write(address, value);
                self.i2c.configure(address, value);
            }
            Record::Access(access) => self.accesses.push_back(access),
            Record::Block { start, instructions } => self.run(start, instructions),
            Record::EnterHandler => self.switch(ENTER_HANDLER + exactly(self.registers.wait_states())),
            Record::LeaveHandler => self.switch(LEAVE_HANDLER),
            Record::Slept(time) => self.now += picoseconds(time),
            Record::Reached(time) => self.now = self.now.max(picoseconds(time)),
            Record::Drained => self.has_asked = true,
            Record::Edge => self.press = Some((self.now, None)),
            Record::Pressed(due) => self.press = Some((picoseconds(due), None)),
            Record::Answered => {
                if let Some((pressed_at, Some(drawn_at))) = self.press.take() {
                    let Bounds { least, most } = drawn_at - pressed_at;
                    // Part way through a frame, the slow run's press may find less of it left.
                    let [quick, slow] = [least, most].map(|time| Duration::from_nanos(time / 1000));
                    self.answers.push(quick.min(slow)..=quick.max(slow));
                }
            }
        }
    }

    fn run(&mut self, start: u32, instructions: u32) {
        let mut pc = start;
        for _ in 0..instructions {
            let word = self.code.get(&(pc & !3)).copied().unwrap_or_default();
            let instruction = Instruction((word >> (8 * (pc & 2))) as u16);
            self.spend(self.fetching(pc, instruction) + instruction.cycles());
            while let Some(access) = self.accesses.pop_front_if(|access| access.pc == pc) {
                self.access(access, instruction);
            }
            pc = pc.wrapping_add(instruction.size());
            self.next = Some((pc, instruction));
        }
        // Such as the core's own, when it reads a vector.
        self.accesses.clear();
    }

    /// What it costs to get to the instruction at `pc` from the one before.
    fn fetching(&self, pc: u32, instruction: Instruction) -> Bounds {
        let wait_states = if FLASH.contains(&pc) { self.registers.wait_states() } else { 0 };
        // Flash is read a word at a time, and prefetching keeps up with that.
        let each_word = if self.registers.prefetches() { 0 } else { wait_states };
        let starts_a_word = pc.is_multiple_of(4);
        let second_word = exactly(if !starts_a_word && instruction.size() == 4 { each_word } else { 0 });
        let arrival = match self.next {
            Some((next, _)) if next == pc => exactly(if starts_a_word { each_word } else { 0 }),
            before => {
                let is_taken = before.is_some_and(|(_, branch)| branch.is_conditional_branch());
                // After a jump to the second half of a word, the next word is wanted at once.
                let hurry = between(0, if starts_a_word { 0 } else { wait_states - each_word });
                FLASH_MISS * wait_states + hurry + TAKEN * u64::from(is_taken)
            }
        };
        arrival + second_word
    }

    fn access(&mut self, Access { address, written, .. }: Access, instruction: Instruction) {
        if FLASH.contains(&address) {
            self.spend(FLASH_MISS * self.registers.wait_states());
        } else if APB.contains(&address) {
            self.spend(BRIDGE * self.registers.apb_cycles());
        }
        match (address, written) {
            _ if I2C1.contains(&address) => {
                written.into_iter().for_each(|value| self.i2c.configure(address, value));
                let effect = self.i2c.access(address, written, self.now, SECOND / self.registers.i2c_hz());
                self.wait_until(effect.done_at);
                if effect.draws {
                    self.draw_until(self.i2c.idle_at);
                }
            }
            // The trace does not say which flag is wanted. The slow run waits for the last bit, and the quick
            // one only for what is done next.
            (SPI2_SR, None) => {
                self.has_asked = true;
                self.wait_until(between(0, self.wire_idle.most));
            }
            (SPI2_DR, None) => self.wait_until(self.wire_idle),
            (SPI2_DR, Some(_)) => {
                self.wait_until(self.room_in_queue());
                self.send(if instruction.stores_a_byte() { 1 } else { 2 });
            }
            (_, Some(_)) if GPIO.contains(&address) && self.has_asked => self.wait_until(self.wire_idle),
            (_, None) if DMA.contains(&address) => self.wait_until(self.dma_done),
            (_, None) => {}
            (_, Some(value)) => {
                let bytes = self.registers.write(address, value);
                if bytes > 0 {
                    self.wait_until(self.dma_done);
                    self.send(bytes.into());
                    self.dma_done = self.room_in_queue();
                }
            }
        }
    }

    fn room_in_queue(&self) -> Bounds {
        self.wire_idle - self.on_the_wire(QUEUED)
    }

    fn send(&mut self, bytes: u64) {
        let start = self.wire_idle.max(self.now + self.time_of(WIRE_START));
        self.wire_idle = start + self.on_the_wire(exactly(bytes));
        self.has_asked = false;
        self.draw_until(self.wire_idle);
    }

    fn draw_until(&mut self, time: Bounds) {
        if let Some((_, drawn_at)) = &mut self.press {
            *drawn_at = Some(time);
        }
    }

    fn wait_until(&mut self, time: Bounds) {
        let is_early = self.now.most < time.most;
        self.now = self.now.max(time) + self.time_of(ONE_MORE_LOOK * u64::from(is_early));
    }

    fn switch(&mut self, cycles: Bounds) {
        self.spend(cycles);
        self.next = None;
    }

    fn spend(&mut self, cycles: Bounds) {
        let time = self.time_of(cycles);
        if self.now.most < self.dma_done.most {
            self.now.most += time.most * DMA_THEFT.most / self.registers.byte_cycles();
        }
        self.now += time;
    }

    fn on_the_wire(&self, bytes: Bounds) -> Bounds {
        self.time_of(bytes * self.registers.byte_cycles())
    }

    fn time_of(&self, cycles: Bounds) -> Bounds {
        cycles * (SECOND / self.registers.core_hz())
    }
}

fn picoseconds(time: Duration) -> Bounds {
    exactly(time.as_nanos() as u64 * 1000)
}
