//! Following the values, without a turn for the host at each reading.

use super::World;
use crate::{EventKind, Values};

/// Few displays show frames more often, and a firmware that is always busy is not asked at every millisecond.
const SAMPLE_MS: u64 = 10;

/// The values as they were, kept so that finding them unchanged copies nothing.
#[derive(Default)]
pub(super) struct Sample {
    published: Values,
    of_board: Values,
}

#[derive(Default)]
pub(crate) struct Sampler {
    told: Sample,
    next_ms: u64,
    /// Whether the firmware has run since the last sample.
    pub(crate) is_behind: bool,
}

impl Sample {
    /// Says whether anything has changed.
    pub(super) fn renew(&mut self, world: &mut World) -> bool {
        let of_board = world.values_of_board();
        let has_changed = self.published != world.values || self.of_board != of_board;
        if has_changed {
            *self = Self { published: world.values.clone(), of_board };
        }
        has_changed
    }
}

impl World {
    /// Whether the waiting firmware has values to tell, and no later chance before they are due.
    pub(crate) fn is_sample_due(&self) -> bool {
        self.sampler.as_ref().is_some_and(|sampler| {
            // A poll function publishes only once it has returned.
            let is_polling = !self.schedule.frames.are_found && self.schedule.is_mid_frame();
            sampler.is_behind && !is_polling && self.next_turn_ms().is_none_or(|ms| ms >= sampler.next_ms)
        })
    }

    pub(crate) fn sample(&mut self) {
        let Some(mut sampler) = self.sampler.take() else { return };
        if sampler.told.renew(self) {
            let values = self.values();
            self.emit(EventKind::Values(values));
        }
        let next_ms = self.schedule.now_ms.saturating_add(SAMPLE_MS);
        self.sampler = Some(Sampler { next_ms, is_behind: false, ..sampler });
    }
}
