//! Letting time pass: for so long, or until a check holds.

use std::time::Duration;

use mino_sim::{Awaited, Strides};

use super::Session;
use crate::units::whole_ms;
use crate::{Fault, Input, Problem};

/// A long wait is cut into slices, so that events do not pile up and a request to stop is heard.
pub(crate) const SLICE_MS: u64 = 2_000;

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl Session<'_> {
    /// Lets firmware time pass, in whole milliseconds.
    pub fn wait(&mut self, time: Duration) -> Result<(), Problem> {
        self.wait_ms(whole_ms(time))
    }

    pub(crate) fn wait_ms(&mut self, ms: u64) -> Result<(), Problem> {
        let end = self.evidence.game_ms.saturating_add(ms);
        let slice = if self.is_filmed() { 1 } else { SLICE_MS };
        while self.evidence.game_ms < end {
            let soonest = self.evidence.game_ms.saturating_add(slice);
            self.evidence.game_ms = self.target.deadline().unwrap_or(end).max(soonest).min(end);
            self.send(&Input::RunUntil(self.evidence.game_ms))?;
        }
        Ok(())
    }

    pub(crate) fn is_filmed(&self) -> bool {
        self.watcher.as_ref().is_some_and(|watcher| watcher.wants_pictures())
    }

    /// How long a check waits on this target, if it asks for `within`.
    pub(crate) fn patience(&self, within: Duration) -> Duration {
        within.max(self.free_running.unwrap_or_default())
    }

    /// Asks now, and after each of the firmware's deadlines that brings what is `awaited`, until there is an answer or the
    /// time is up.
    pub(crate) fn poll<T>(
        &mut self,
        within_ms: u64,
        awaited: Awaited,
        mut ask: impl FnMut(&mut Self) -> Result<Option<T>, Fault>,
    ) -> Result<Option<T>, Problem> {
        let end = self.evidence.game_ms.saturating_add(within_ms);
        self.finish_frame()?;
        loop {
            match ask(self)? {
                None if self.evidence.game_ms < end => self.stride(end, awaited)?,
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

    fn stride(&mut self, end: u64, awaited: Awaited) -> Result<(), Problem> {
        let awaited = if self.is_filmed() || !self.faults.is_empty() { Awaited::Anything } else { awaited };
        let mut strides = Strides::new(self.evidence.game_ms, end, SLICE_MS, awaited);
        self.unread.firmware_runs();
        self.call(|target, game_ms| {
            let result = target.stride(&mut strides);
            *game_ms = strides.at_ms;
            result
        })?;
        if !strides.is_past_frame {
            self.judge_wires()?;
        }
        Ok(self.finish_frame()?)
    }
}
