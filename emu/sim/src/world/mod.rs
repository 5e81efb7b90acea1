//! The state of one simulated board, which all of its parts share.

mod buzzer;
mod chip;
mod cues;
mod display_wires;
mod finger;
mod frame_end;
mod frames;
mod log;
mod marks;
mod samples;
pub(crate) mod schedule;
mod shorts;
mod striding;

use std::time::Duration;

use mino_panel::{Check, Mark, Nanos, Panel, Start};

pub(crate) use self::buzzer::{BuzzerState, MAX_DUTY};
pub(crate) use self::chip::{
    Asked, I2cTransfer, Kept, Listener, Next, Party, PinState, SoftI2c, SoftSpi, Source,
};
pub use self::chip::{Cause, WAITING_FOR, Wake};
use self::display_wires::DisplayWires;
pub use self::display_wires::SpiError;
pub(crate) use self::finger::Finger;
pub(crate) use self::log::{LogLines, LogStream};
use self::samples::Sampler;
use self::schedule::Schedule;
use self::striding::Striding;
use crate::input::{Change, Inputs, opposite};
use crate::part::Slot;
use crate::span::NANOS_PER_MS;
use crate::{ButtonState, Controls, Crash, Event, EventKind, Hardware, Values};

pub(crate) struct World {
    pub(crate) hardware: Hardware,
    pub(crate) seed: u64,
    /// The clock. It counts from the first boot, and runs on across a power cycle.
    pub(crate) wire: Nanos,
    pub(crate) schedule: Schedule,
    pub(crate) display: DisplayWires,
    /// When the settled picture goes out of date by itself.
    pub(crate) next_movement: Option<Nanos>,
    pub(crate) inputs: Inputs,
    pub(crate) parts: Vec<Slot>,
    /// How many of them have their chip select low.
    pub(crate) selected_parts: usize,
    pub(crate) chip: chip::Chip,
    pub(crate) controls: Controls,
    pub(crate) finger: Finger,
    /// The chip's random number generator.
    pub(crate) random: fastrand::Rng,
    /// How a boot with a process of its own ends when a part cuts the power.
    pub(crate) hand_over: Option<fn(&mut Self) -> !>,
    pub(crate) buzzer: BuzzerState,
    pub(crate) log: LogLines,
    pub(crate) log_stream: Option<LogStream>,
    pub(crate) values: Values,
    pub(crate) sampler: Option<Sampler>,
    /// The last that a check asked for.
    pub(crate) striding: Option<Striding>,
    pub(crate) events: Vec<Event>,
    /// Where to take backtraces.
    pub(crate) awaited_marks: Vec<Mark>,
}

impl World {
    pub(crate) fn new(hardware: &Hardware, seed: u64) -> Self {
        Self::with_panel(hardware, seed, Panel::new(&hardware.profile, Start::Cold { seed }))
    }

    pub(crate) fn with_panel(hardware: &Hardware, seed: u64, panel: Panel) -> Self {
        let mut parts = hardware.make_parts(seed);
        let buttons = hardware.buttons.iter().map(|button| (button.name.clone(), opposite(button.pressed)));
        let part_pins = parts
            .iter()
            .flat_map(|slot| slot.pins().map(|(pin, level)| (format!("{}.{pin}", slot.name), level)));
        let lines = hardware.matrices.iter().flat_map(|(name, matrix)| matrix.lines(name));
        let mut inputs = Inputs::new(buttons.chain(part_pins).chain(lines), hardware.bounce, seed);
        let matrices =
            hardware.matrices.iter().map(|(name, matrix)| matrix.wired(name, |pin| inputs.find(pin)));
        inputs.matrices = matrices.collect();
        Self {
            hardware: hardware.clone(),
            seed,
            wire: Nanos(0),
            schedule: Schedule::starting_at(0, Nanos(0)),
            display: DisplayWires::new(panel, hardware),
            next_movement: None,
            inputs,
            controls: Controls::of(hardware.profile.size(), &mut parts),
            chip: Default::default(),
            finger: Finger::default(),
            random: fastrand::Rng::with_seed(seed),
            hand_over: None,
            parts,
            selected_parts: 0,
            buzzer: BuzzerState::default(),
            log: LogLines::default(),
            log_stream: None,
            values: Values::new(),
            sampler: None,
            striding: None,
            events: Vec::new(),
            awaited_marks: Vec::new(),
        }
    }

    /// Forgets what a power failure loses. Storage, the clocks and held buttons stay.
    pub(crate) fn power_cycle(&mut self) {
        if !self.chip.kept.is_resetting {
            self.display.power_cycle(self.seed, self.wire);
        }
        self.restart(self.schedule.now_ms);
    }

    /// The part of a power cycle that is not the display's.
    pub(crate) fn restart(&mut self, now_ms: u64) {
        // The firmware's milliseconds, the parts' and the host's all begin together.
        self.wire = Nanos::from_millis(self.wire.0.div_ceil(NANOS_PER_MS));
        self.schedule = Schedule::starting_at(now_ms, self.wire);
        self.emit(EventKind::Boot);
        self.inputs.power_cycle();
        self.buzzer.switch_off();
        self.log = LogLines::default();
        self.values.clear();
        self.striding.iter_mut().for_each(Striding::end);
        if !self.chip.kept.is_resetting {
            self.selected_parts = 0;
            self.parts.iter_mut().for_each(|slot| slot.power_cycled(self.wire));
        }
        self.restart_chip();
        self.follow_parts();
    }

    pub(crate) fn wire_ms(&self) -> u64 {
        self.wire.0 / NANOS_PER_MS
    }

    #[inline]
    pub(crate) fn pass(&mut self, nanos: u64) {
        self.wire.0 = self.wire.0.saturating_add(nanos);
    }

    pub(crate) fn move_button(&mut self, index: usize, state: ButtonState) {
        self.inputs.schedule(index, Change::Button(state), self.wire);
    }

    pub(crate) fn emit(&mut self, kind: EventKind) {
        self.striding.iter_mut().for_each(|striding| striding.hear(&kind));
        self.events.push(Event { at_ms: self.schedule.now_ms, kind });
    }

    /// To be called before a pin's level is published. Only the first time tells.
    pub(crate) fn tell_levels(&mut self, name: &str, levels: &[&str]) {
        if !self.values.contains_key(name) {
            self.emit(EventKind::Levels(name.into(), levels.iter().map(|&level| level.into()).collect()));
        }
    }

    pub(crate) fn part_index(&self, name: &str) -> Option<usize> {
        self.parts.iter().position(|slot| slot.name == name)
    }

    pub(crate) fn button_index(&self, name: &str) -> Result<usize, Crash> {
        self.inputs.find(name).ok_or_else(|| Crash::UnknownButton(name.to_owned()))
    }

    /// Ends a frame: lets the bus run dry, and turns what has happened since the last into events.
    pub(crate) fn settle(&mut self) {
        self.display.flush();
        self.inputs.catch_up(self.wire);
        let frame = self.display.panel.settle(self.wire);
        self.next_movement = self.display.panel.next_movement(self.wire);
        if !frame.is_empty() {
            self.emit(EventKind::Frame(frame));
        }
        self.emit_findings();
        if let Some(hint) = self.display.panel.take_hint() {
            self.emit(EventKind::Hint(hint.to_string()));
        }
        self.emit_tone();
        self.log.start_frame();
    }

    pub(crate) fn emit_tone(&mut self) {
        if let Some(tone) = self.buzzer.take_change() {
            self.emit(EventKind::Tone(tone));
        }
    }

    pub(crate) fn emit_findings(&mut self) {
        for press in self.inputs.missed.drain(..) {
            let lasted = Duration::from_nanos(press.until.0.saturating_sub(press.from.0));
            let detail = format!("`{}` was down for {lasted:?} and its pin was not read", press.button);
            self.display.panel.report(Check::PressNeverSampled, press.until, detail);
        }
        for finding in self.display.panel.take_findings() {
            for finding in finding.without(|it| self.hardware.allowed.contains(&it.check)) {
                self.emit(EventKind::Finding(finding));
            }
        }
        for repeats in self.display.panel.take_repeats() {
            if !self.hardware.allowed.contains(&repeats.check) {
                self.emit(EventKind::Repeats(repeats));
            }
        }
    }

    /// Reports a drawing that has been left unfinished or unshown.
    pub(crate) fn expect_shown(&mut self) {
        self.display.panel.finish(self.wire);
        self.emit_findings();
    }

    /// Reports all that has been left undone.
    pub(crate) fn finish(&mut self) {
        self.judge_touch();
        self.report_waiting_cuts();
        self.follow_parts();
        self.expect_shown();
    }
}
