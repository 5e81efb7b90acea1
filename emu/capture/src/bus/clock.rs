//! The rate of an SPI clock, from the periods inside its bytes.

use mino_panel::Nanos;

/// Averaging over the periods of 32 bytes hides the analyser's sampling period.
const PERIODS_TO_MEASURE: u64 = 32 * 6;

/// How an edge follows the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    Kept,
    /// It begins a byte, after a gap.
    Resumed,
    /// It is inside a byte, and early or late.
    Stumbled,
}

/// Measures the clock while it runs steadily. Gaps, between bytes or inside one, are left out.
#[derive(Default)]
pub(super) struct ClockMeter {
    last_edge: Nanos,
    /// The latest period inside a byte.
    period: Nanos,
    /// The longest steady period since the rate last changed.
    longest: Nanos,
    periods: u64,
    time: Nanos,
}

impl ClockMeter {
    /// One that knows the period before it has seen any.
    pub(super) fn expecting(hz: u32) -> Self {
        Self { longest: Nanos(1_000_000_000 / u64::from(hz.max(1))), ..Self::default() }
    }

    /// Takes the edge that samples bit number `bit` of a byte.
    #[inline]
    pub(super) fn edge(&mut self, at: Nanos, bit: u8) -> Pace {
        let ran_on = self.runs_on_to(at);
        let period = at - std::mem::replace(&mut self.last_edge, at);
        if bit == 0 {
            return if ran_on { Pace::Kept } else { Pace::Resumed };
        }
        let before = std::mem::replace(&mut self.period, period);
        if bit > 1 {
            if !alike(period, before) {
                return Pace::Stumbled;
            }
            self.longest = if alike(period, self.longest) { period.max(self.longest) } else { period };
            self.periods += 1;
            self.time += period;
        }
        Pace::Kept
    }

    /// Whether an edge at `at` would follow the last with no gap.
    #[inline]
    pub(super) fn runs_on_to(&self, at: Nanos) -> bool {
        at - self.last_edge <= self.longest + Nanos(self.longest.0 / 8)
    }

    /// The rate, each time that enough has been seen.
    pub(super) fn take_reading(&mut self) -> Option<u32> {
        if self.periods < PERIODS_TO_MEASURE {
            return None;
        }
        let reading = self.rough_reading();
        (self.periods, self.time) = (0, Nanos(0));
        reading
    }

    /// The rate from however little has been seen, rounded down to two digits.
    pub(super) fn rough_reading(&self) -> Option<u32> {
        // Half a percent more, so that 9.99 MHz reads as 10.
        let hz = (1.005e9 * self.periods as f64 / self.time.0.max(1) as f64) as u32;
        hz.checked_ilog10().map(|digits| hz - hz % 10_u32.pow(digits.saturating_sub(1)))
    }
}

/// Sampling makes a steady period two samples long or three. A lost clock doubles it.
#[inline]
fn alike(a: Nanos, b: Nanos) -> bool {
    a.max(b).0.saturating_mul(5) <= a.min(b).0.saturating_mul(8)
}
