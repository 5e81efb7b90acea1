//! What passes between the parts and the rest of the world: steps, time, pins, and the power.

use std::time::Duration;

use mino_panel::Check;

use crate::part::split_key;
use crate::span::whole_ms;
use crate::world::World;
use crate::{EventKind, Memories, StepError, Value, Values};

impl World {
    /// Starts a step, and returns how many milliseconds it takes.
    pub(crate) fn step(&mut self, name: &str, entries: &Values) -> Result<u64, StepError> {
        let now_ms = self.wire_ms();
        let entries = &self.controls.spelt(name, entries)?;
        let lasts_ms = if let Some(gesture) = self.controls.gesture(name, entries).transpose()? {
            self.finger.begin(&gesture, now_ms);
            gesture.lasts_ms
        } else {
            self.controls.check(name, entries)?;
            if let Some(part) = self.controls.keys(name).map(|(part, _)| part.to_owned()) {
                self.step_entry(name, &part, &"".into(), entries)?
            } else {
                let mut each =
                    entries.iter().map(|(key, value)| self.step_entry(name, key, value, &Values::new()));
                each.try_fold(0, |longest_ms, ms| ms.map(|ms| ms.max(longest_ms)))?
            }
        };
        self.emit(EventKind::Step(name.to_owned(), entries.clone()));
        self.follow_parts();
        self.catch_up_driven(now_ms);
        Ok(lasts_ms)
    }

    fn step_entry(&mut self, name: &str, key: &str, value: &Value, keys: &Values) -> Result<u64, StepError> {
        let (part, field) = split_key(key);
        let Some(index) = self.part_index(part).filter(|_| self.controls.iter().next().is_some()) else {
            return Err(StepError::UnknownPart { step: name.into(), part: part.into(), known: Vec::new() });
        };
        let refused = |reason| StepError::Refused { key: key.to_owned(), reason };
        let now_ms = self.wire_ms();
        let plan = self.parts[index]
            .step(name, field, value, keys, Duration::from_millis(now_ms))
            .map_err(refused)?;
        for (pin, level, after) in plan.edges {
            let input = self.inputs.find(&format!("{part}.{pin}"));
            let input =
                input.ok_or_else(|| refused(format!("the part drove `{pin}`, which it does not list")))?;
            self.inputs.drive(input, level, now_ms.saturating_add(whole_ms(after)));
        }
        plan.unmet.map_or(Ok(whole_ms(plan.lasts)), |complaint| Err(StepError::Unmet(complaint)))
    }

    /// Carries out, in order, what steps and parts have made due by `now_ms`.
    pub(crate) fn catch_up_driven(&mut self, now_ms: u64) {
        while let Some(at_ms) = self.inputs.next_cue_ms.filter(|&at_ms| at_ms <= now_ms) {
            self.inputs.catch_up_driven(at_ms);
            self.move_finger(at_ms);
            self.parts.iter_mut().for_each(|slot| slot.wake_if_due(at_ms));
            self.follow_parts();
        }
        self.inputs.catch_up_driven(now_ms);
    }

    /// Takes up what the parts' last calls have changed.
    pub(crate) fn follow_parts(&mut self) {
        for index in 0..self.parts.len() {
            let slot = &self.parts[index];
            for (offset, (pin, _)) in slot.pins().enumerate() {
                if let Some(level) = slot.level(pin) {
                    self.inputs.set_level(slot.first_pin + offset, level);
                }
            }
            while let Some(line) = self.parts[index].take_log() {
                self.log_line(&format!("{}: {line}", self.parts[index].name));
            }
        }
        let wakes = self.parts.iter().filter_map(|slot| slot.next_wake_ms());
        self.inputs.next_cue_ms = wakes.chain(self.finger.next_ms()).min();
    }

    /// What the firmware has published, and what the parts have to tell.
    pub(crate) fn values(&mut self) -> Values {
        let mut values = self.values.clone();
        self.values_of_board().into_iter().for_each(|(name, value)| _ = values.entry(name).or_insert(value));
        values
    }

    pub(super) fn values_of_board(&mut self) -> Values {
        let waiting = self.waiting_for().map(|what| (super::WAITING_FOR.to_owned(), what.into()));
        self.parts.iter_mut().flat_map(|slot| slot.values()).chain(waiting).collect()
    }

    /// The parts' memories that are not what they were at the last call.
    pub(crate) fn changed_memories(&mut self) -> Memories {
        self.parts.iter_mut().filter_map(|slot| Some((slot.name.clone(), slot.changed_memory()?))).collect()
    }

    pub(crate) fn report_waiting_cuts(&mut self) {
        for slot in &self.parts {
            if let Some(bytes) = slot.part().bytes_before_cut() {
                let detail =
                    format!("`{}` had {bytes} more bytes to write before the power failed", slot.name);
                self.display.panel.report(Check::CutNeverCame, self.wire, detail);
            }
        }
    }
}
