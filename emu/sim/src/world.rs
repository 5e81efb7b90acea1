//! The state of one simulated board, which all of its parts share.

use std::time::Duration;

use mino_panel::{Check, Level, Nanos, Panel, Start};

use crate::bus::{BuzzerState, DisplayWires, LogLines};
use crate::input::{Change, Inputs};
use crate::runtime::Schedule;
use crate::{ButtonState, Event, EventKind, Hardware, Part, Step, StepError, Value, Values};

pub(crate) const NANOS_PER_MS: u64 = 1_000_000;

pub(crate) fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

pub(crate) struct World {
    pub(crate) hardware: Hardware,
    pub(crate) seed: u64,
    /// Wire time: how far the processor has come.
    pub(crate) wire: Nanos,
    pub(crate) schedule: Schedule,
    pub(crate) display: DisplayWires,
    pub(crate) inputs: Inputs,
    pub(crate) parts: Vec<(String, Box<dyn Part>)>,
    pub(crate) buzzer: BuzzerState,
    pub(crate) log: LogLines,
    pub(crate) values: Values,
    pub(crate) events: Vec<Event>,
}

impl World {
    pub(crate) fn new(hardware: &Hardware, seed: u64) -> Self {
        let parts: Vec<_> = hardware.parts.iter().map(|(name, make)| (name.clone(), make(seed))).collect();
        let buttons = hardware.buttons.iter().map(|button| (button.name.clone(), Level::High));
        let part_pins = parts.iter().flat_map(|(name, part)| {
            part.pins().iter().map(move |&(pin, level)| (format!("{name}.{pin}"), level))
        });
        Self {
            hardware: hardware.clone(),
            seed,
            wire: Nanos(0),
            schedule: Schedule::starting_at(0),
            display: DisplayWires::new(Panel::new(&hardware.profile, Start::Cold { seed }), hardware.spi),
            inputs: Inputs::new(buttons.chain(part_pins), hardware.bounce, seed),
            parts,
            buzzer: BuzzerState::default(),
            log: LogLines::default(),
            values: Values::new(),
            events: Vec::new(),
        }
    }

    /// Forgets what a power failure loses. Storage, the clocks and held buttons stay.
    pub(crate) fn power_cycle(&mut self) {
        self.schedule = Schedule::starting_at(self.schedule.now_ms);
        self.display.power_cycle(self.seed, self.wire);
        self.inputs.wakers.clear();
        self.buzzer.switch_off();
        self.log = LogLines::default();
        self.values.clear();
        for (_, part) in &mut self.parts {
            part.power_cycled(self.wire);
        }
    }

    pub(crate) fn pass(&mut self, nanos: u64) {
        self.wire.0 = self.wire.0.saturating_add(nanos);
    }

    pub(crate) fn move_button(&mut self, index: usize, state: ButtonState) {
        self.inputs.schedule(index, Change::Button(state), self.wire);
    }

    pub(crate) fn emit(&mut self, kind: EventKind) {
        self.events.push(Event { at_ms: self.schedule.now_ms, kind });
    }

    pub(crate) fn part_index(&self, name: &str) -> Option<usize> {
        self.parts.iter().position(|(other, _)| other == name)
    }

    /// Ends a frame: lets the bus run dry, and turns what has happened since the last into events.
    pub(crate) fn settle(&mut self) {
        self.display.flush(&mut self.wire);
        self.inputs.catch_up(self.wire);
        let frame = self.display.panel.settle(self.wire);
        if frame.bytes > 0 || frame.changed_pixels > 0 {
            self.emit(EventKind::Frame(frame));
        }
        self.emit_findings();
        if let Some(tone) = self.buzzer.take_change() {
            self.emit(EventKind::Tone(tone));
        }
        self.log.start_frame();
    }

    pub(crate) fn emit_findings(&mut self) {
        for press in self.inputs.missed.drain(..) {
            let lasted = Duration::from_nanos(press.until.0.saturating_sub(press.from.0));
            let detail = format!("`{}` was down for {lasted:?} and its pin was not read", press.button);
            self.display.panel.report(Check::PressNeverSampled, press.until, detail);
        }
        for finding in self.display.panel.take_findings() {
            if !self.hardware.allowed.contains(&finding.check) {
                self.emit(EventKind::Finding(finding));
            }
        }
    }

    /// Hands one entry of a scenario step to its part, and returns how many milliseconds it takes.
    pub(crate) fn step(&mut self, name: &str, key: &str, value: &Value) -> Result<u64, StepError> {
        let (part_name, field) = key.split_once('.').map_or((key, None), |(part, field)| (part, Some(field)));
        let answers = |part: &dyn Part| part.steps().contains(&name);
        let Some(index) = self.part_index(part_name).filter(|&index| answers(&*self.parts[index].1)) else {
            let known = self.parts.iter().filter(|(_, part)| answers(&**part)).map(|(name, _)| name.clone());
            let (step, part) = (name.to_owned(), part_name.to_owned());
            return Err(StepError::UnknownPart { step, part, known: known.collect() });
        };
        let refused = |reason| StepError::Refused { key: key.to_owned(), reason };
        let mut step = Step { name, field, value, edges: Vec::new() };
        self.parts[index].1.step(&mut step).map_err(refused)?;

        let mut lasts_ms = 0;
        for (pin, level, after) in step.edges {
            let input = self.inputs.find(&format!("{part_name}.{pin}"));
            let input =
                input.ok_or_else(|| refused(format!("the part drove `{pin}`, which it does not list")))?;
            let after_ms = nanos(after).div_ceil(NANOS_PER_MS);
            self.inputs.drive(input, level, self.schedule.now_ms.saturating_add(after_ms));
            lasts_ms = lasts_ms.max(after_ms);
        }
        Ok(lasts_ms)
    }
}
