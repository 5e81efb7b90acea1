//! When to ask again, and when a line is past saving.

use std::time::{Duration, Instant};

const FIRST_RETRY: Duration = Duration::from_millis(25);
const SLOWEST_RETRY: Duration = Duration::from_millis(200);
/// Bytes that keep arriving put a retry off, since they may be a slow answer, but only for this long.
const RETRY_IN_NOISE: Duration = Duration::from_millis(500);
/// Longer than a silence is borne, so that a line with no whole frame at all is reported as that.
const BAD_SPELL_LIMIT: Duration = Duration::from_secs(8);
const WORST_LEVEL: u8 = 8;

pub(super) struct Timers {
    /// When the board last showed that it has the question.
    pub(super) heard: Instant,
    /// When it was last asked, or made progress.
    asked: Instant,
    pub(super) interval: Duration,
}

impl Timers {
    pub(super) fn new(now: Instant) -> Self {
        Self { heard: now, asked: now, interval: FIRST_RETRY }
    }

    /// A host that was itself held up must not take that for the board's silence.
    pub(super) fn has_asked_enough(&self) -> bool {
        self.interval == SLOWEST_RETRY
    }

    pub(super) fn retry(&mut self, now: Instant, bytes_arrived: bool) -> bool {
        let due = now - self.asked >= if bytes_arrived { RETRY_IN_NOISE } else { self.interval };
        if due {
            (self.asked, self.interval) = (now, SLOWEST_RETRY.min(self.interval * 2));
        }
        due
    }
}

/// Notices a line that damages most frames. Retries would get through it, but only at a crawl.
#[derive(Default)]
pub(super) struct DamageGauge {
    /// Rises with each damaged frame, and falls with each whole one.
    level: u8,
    /// When it last left 0.
    since: Option<Instant>,
}

impl DamageGauge {
    pub(super) fn whole(&mut self) {
        self.level = self.level.saturating_sub(1);
        self.since = self.since.filter(|_| self.level > 0);
    }

    /// Says whether it is time to give up.
    pub(super) fn damaged(&mut self, now: Instant) -> bool {
        self.level = WORST_LEVEL.min(self.level + 1);
        now - *self.since.get_or_insert(now) >= BAD_SPELL_LIMIT && self.level == WORST_LEVEL
    }
}
