//! Letting time pass: for so long, or until a check holds.

use std::time::Duration;

use super::Session;
use crate::units::whole_ms;
use crate::{Fault, Input, Problem};

/// A long wait is cut into slices, so that events do not pile up and a request to stop is heard.
pub(crate) const SLICE_MS: u64 = 2_000;
/// Few displays show frames more often, and a firmware that is always busy is not stopped at every millisecond.
const SAMPLE_MS: u64 = 10;

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl Session<'_> {
    /// Lets firmware time pass, in whole milliseconds.
    pub fn wait(&mut self, time: Duration) -> Result<(), Problem> {
        self.wait_ms(whole_ms(time))
    }

    pub(crate) fn wait_ms(&mut self, ms: u64) -> Result<(), Problem> {
        let end = self.evidence.game_ms.saturating_add(ms);
        let slice = self.slice_ms();
        while self.evidence.game_ms < end {
            self.advance(slice, end)?;
        }
        Ok(())
    }

    /// Moves on by `at_least` ms, or to the firmware's next deadline if that is later, but not past `end`.
    fn advance(&mut self, at_least: u64, end: u64) -> Result<(), Problem> {
        let soonest = self.evidence.game_ms.saturating_add(at_least);
        let until = self.target.deadline().unwrap_or(end).max(soonest).min(end);
        self.evidence.game_ms = until;
        self.send(&Input::RunUntil(until))
    }

    pub(crate) fn is_filmed(&self) -> bool {
        self.slice_ms() < SLICE_MS
    }

    /// How much time may pass in one call to the target, if the firmware has deadlines meanwhile.
    fn slice_ms(&self) -> u64 {
        match &self.watcher {
            Some(watcher) if watcher.wants_pictures() => 1,
            Some(watcher) if watcher.wants_samples() => SAMPLE_MS,
            _ => SLICE_MS,
        }
    }

    /// How long a check waits on this target, if it asks for `within`.
    pub(crate) fn patience(&self, within: Duration) -> Duration {
        within.max(self.free_running.unwrap_or_default())
    }

    /// Asks now, and after each of the firmware's deadlines, until there is an answer or the time is up.
    pub(crate) fn poll<T>(
        &mut self,
        within_ms: u64,
        mut ask: impl FnMut(&mut Self) -> Result<Option<T>, Fault>,
    ) -> Result<Option<T>, Problem> {
        let end = self.evidence.game_ms.saturating_add(within_ms);
        self.finish_frame()?;
        loop {
            match ask(self)? {
                None if self.evidence.game_ms < end => {
                    self.advance(1, end)?;
                    self.finish_frame()?;
                }
                None if within_ms > 0 => {
                    let waiting = self.target.values()?.remove(mino_sim::chip::WAITING_FOR);
                    self.evidence
                        .hints
                        .extend(waiting.map(|what| format!("the firmware is waiting: {what}")));
                    return Ok(None);
                }
                answer => return Ok(answer),
            }
        }
    }
}
