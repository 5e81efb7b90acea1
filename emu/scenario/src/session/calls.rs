//! Calls to the target, and taking in what comes of them.

use mino_panel::Finding;
use mino_sim::{Event, EventKind};

use super::Session;
use crate::{Fault, Input, Problem, Sighting, Target};

impl Session<'_> {
    /// Comes before every check. The time that it takes counts towards the waits that follow, so a check moves only an
    /// input that would have come meanwhile. Any wire fault on the way is left for the step's end.
    pub(super) fn finish_frame(&mut self) -> Result<(), Fault> {
        if !self.target.is_mid_frame() {
            return Ok(());
        }
        self.call(|target, _| target.give(&Input::FinishFrame).map(drop))
    }

    /// Fails if a wire check has fired since the last call.
    pub(crate) fn judge_wires(&mut self) -> Result<(), Problem> {
        if self.faults.is_empty() { Ok(()) } else { Err(Problem::Wire(std::mem::take(&mut self.faults))) }
    }

    /// Gives an input that the watcher need not be told of.
    pub(crate) fn send(&mut self, input: &Input) -> Result<(), Problem> {
        self.drive(|target| target.give(input).map(drop))
    }

    /// Makes one call to the target, and takes in what came of it.
    pub(super) fn drive(
        &mut self,
        call: impl FnOnce(&mut dyn Target) -> Result<(), Fault>,
    ) -> Result<(), Problem> {
        self.unread.firmware_runs();
        self.call(|target, _| call(target))?;
        self.judge_wires()
    }

    /// `call` may move the scenario's clock.
    pub(super) fn call(
        &mut self,
        call: impl FnOnce(&mut dyn Target, &mut u64) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.watcher.as_ref().is_some_and(|watcher| watcher.wants_to_stop()) {
            return Err(Fault::Interrupted);
        }
        let result = call(&mut **self.target, &mut self.evidence.game_ms);
        let events = self.target.take_events();
        let glass_changed = self.take_in(events);
        // A refused input leaves the firmware running.
        self.is_unfinished = matches!(result, Ok(()) | Err(Fault::Input(_)));
        result?;
        if let Some(watcher) =
            self.watcher.as_mut().filter(|watcher| glass_changed && watcher.wants_pictures())
        {
            watcher.picture(self.evidence.game_ms, &self.target.picture()?);
        }
        Ok(())
    }

    /// Returns whether the glass may have changed.
    fn take_in(&mut self, events: Vec<Event>) -> bool {
        let mut drew = false;
        for event in events {
            if let Some(watcher) = &mut self.watcher {
                watcher.event(&event);
            }
            match event.kind {
                EventKind::Frame(frame) => {
                    self.evidence.add_frame(event.at_ms, &frame);
                    self.spent.add(event.at_ms, &frame);
                    drew = true;
                }
                EventKind::Log(line) => {
                    self.unread.add(&line);
                    self.evidence.add_log(event.at_ms, line);
                }
                EventKind::Boot => self
                    .unread
                    .restart(self.evidence.log.back().is_some_and(|&(at_ms, _)| at_ms == event.at_ms)),
                EventKind::Levels(name, levels) => drop(self.evidence.levels.insert(name, levels)),
                EventKind::Tone(tone) => self.tone = tone,
                EventKind::Finding(finding) => {
                    self.latest.retain(|other| {
                        (other.check, other.is_warning()) != (finding.check, finding.is_warning())
                    });
                    self.latest.push(finding.clone());
                    self.sight(event.at_ms, finding, 1);
                }
                EventKind::Repeats(repeats) => {
                    let is_repeated = |finding: &&Finding| {
                        (finding.check, finding.is_warning()) == (repeats.check, repeats.is_warning)
                    };
                    if let Some(finding) = self.latest.iter().find(is_repeated) {
                        self.sight(event.at_ms, finding.clone(), repeats.times);
                    }
                }
                EventKind::Hint(hint) if !self.evidence.hints.contains(&hint) => {
                    self.evidence.hints.push(hint)
                }
                _ => {}
            }
        }
        drew
    }

    fn sight(&mut self, at_ms: u64, finding: Finding, times: u64) {
        let only_warns = finding.passes(|check| self.allowed.contains(&check));
        let sightings = if only_warns { &mut self.evidence.warnings } else { &mut self.faults };
        Sighting::add(sightings, at_ms, finding, times);
    }
}
