//! What firmware's work costs, in nanoseconds: a transfer its bits, a delay its length, and a read a fixed time.
//!
//! Costs are calculated and never measured. The emulator and a board in lockstep both count with this crate, so
//! their clocks agree without a word between them.

#![no_std]

use serde::{Deserialize, Serialize};

/// A millisecond.
pub const NANOS_PER_MS: u64 = 1_000_000;
/// What reading a pin, a part or the clock costs, and yielding.
pub const READ_NANOS: u64 = 100;
/// The step of a spin that can see the clock. A longer step ends at whatever the firmware may be waiting for.
pub const SHORT_STEP_NANOS: u64 = 100_000;

/// This many looks in a row are a spin, and move the clock one step.
const LOOKS_IN_A_STEP: u32 = 1_000;
/// Short steps must come cheaply. One busy-wait's last reading and the next one's first must still fit in a step, or
/// each would come out a step too long.
const CLOCK_READS_IN_A_STEP: u32 = 4;
const LOOKS_IN_A_TIMED_STEP: u32 = 32;
/// A spin that cannot see the clock takes steps of this share of its age.
const BLIND_STEP_SHARE: u64 = 8;
const LONGEST_STEP_NANOS: u64 = 60_000 * NANOS_PER_MS;

/// How long so many bits take at this clock rate, rounded up.
pub fn nanos_for_bits(bits: u64, hz: u32) -> u64 {
    bits.saturating_mul(1_000_000_000).div_ceil(hz.max(1).into())
}

/// What firmware does when it is at the top of a loop, or waiting for something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// It reads the clock.
    Clock,
    /// It reads a pin or a part, or yields.
    Other,
    /// It publishes a value. That is for the test's sake, so it is free.
    Publish,
}

impl Look {
    /// What it costs.
    #[inline]
    pub fn nanos(self) -> u64 {
        if self == Self::Publish { 0 } else { READ_NANOS }
    }
}

/// Looks with no transfer or wait between them. Firmware that only looks is skipped ahead in steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spin {
    looks: u32,
    clock_reads: u32,
    /// How far it has been skipped since it last read the clock.
    age_nanos: u64,
}

impl Spin {
    /// No looks yet.
    pub const NONE: Self = Self { looks: 0, clock_reads: 0, age_nanos: 0 };

    /// Counts a look, and returns the step that the clock is to take first, if any.
    #[inline]
    pub fn count(&mut self, look: Look) -> Option<u64> {
        self.looks += 1;
        self.clock_reads += u32::from(look == Look::Clock);
        (self.looks >= self.looks_in_step()).then(|| self.step())
    }

    /// How many more looks, at anything but the clock, can be made before one takes a step.
    #[inline]
    pub fn looks_before_step(&self) -> u32 {
        (self.looks_in_step() - 1).saturating_sub(self.looks)
    }

    /// Counts at most [that many](Self::looks_before_step).
    #[inline]
    pub fn add_looks(&mut self, looks: u32) {
        self.looks += looks;
    }

    /// Something has ended a long step, so the next is of a millisecond at most.
    pub fn wake(&mut self) {
        self.age_nanos = self.age_nanos.min(BLIND_STEP_SHARE * NANOS_PER_MS);
    }

    #[inline]
    fn looks_in_step(&self) -> u32 {
        match (self.age_nanos, self.clock_reads) {
            (0, _) | (_, 0) => LOOKS_IN_A_STEP,
            (_, CLOCK_READS_IN_A_STEP..) => 1,
            _ => LOOKS_IN_A_TIMED_STEP,
        }
    }

    fn step(&mut self) -> u64 {
        let age = if self.clock_reads > 0 { 0 } else { self.age_nanos };
        let step = (age / BLIND_STEP_SHARE).clamp(SHORT_STEP_NANOS, LONGEST_STEP_NANOS);
        *self = Self { age_nanos: age.saturating_add(step), ..Self::NONE };
        step
    }
}

#[cfg(test)]
mod tests;
