//! A module on its wires.

mod account;
mod deliver;
mod judge;
mod kept;
mod remains;

pub use remains::Remains;

use crate::changes::Stock;
use crate::frame::Tally;
use crate::memory::Memory;
use crate::trace::Traffic;
use crate::view::View;
use crate::wire::Levels;
use crate::{
    Blank, Check, Chip, Controller, Detail, Finding, Hint, Level, Limits, Line, Nanos, Output, Picture,
    Profile, Repeats, SpiSettings, Trace,
};

/// In the control byte of an I2C transfer: one byte follows, and then another control byte.
const CONTINUATION: u8 = 0x80;

/// The state in which a panel begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// Just powered: registers as after a reset, and noise in memory.
    Cold {
        /// Decides the noise.
        seed: u64,
    },
    /// As `Cold`, but pixels that have never been written are shown black.
    Black,
    /// Already set up for an upright picture in true colours, with RGB565 pixels and a black screen.
    Warm,
}

/// A display module, driven by its wires alone.
///
/// It begins deselected, out of reset, with D/C low and the backlight on.
pub struct Panel {
    profile: Profile,
    controller: Box<dyn Controller>,
    limits: Limits,
    chip: Chip,
    view: View,
    levels: Levels,
    spi: Option<SpiSettings>,
    /// Settings are judged when first used, so that the finding has a time and bytes.
    spi_judged: bool,
    /// Whether CS has ever risen, or has been remarked on for not doing so.
    cs_is_driven: bool,
    /// Whether the commands have shown the driver to be for another controller.
    is_mistaken: bool,
    /// Pixels that the controller has yet to be given. It takes many at once much faster than a few at a time.
    gathered: Vec<u8>,
    reset_since: Nanos,
    tally: Tally,
    detail: Detail,
    /// The colours that the frames' changes have named.
    stock: Option<Stock>,
    /// Whether any pixel has been written since power-on.
    drawn: bool,
    /// Whether memory may have come on show since the last search for unwritten pixels.
    may_show_unwritten: bool,
    start: Start,
    hint: Option<Hint>,
    hinted: bool,
}

impl Panel {
    /// Powers up a module.
    pub fn new(profile: &Profile, start: Start) -> Self {
        let glass = *profile.glass();
        let mut controller = profile.new_controller();
        if start == Start::Warm {
            controller.warm_up(&glass);
        }
        Self {
            profile: profile.clone(),
            limits: controller.limits(),
            controller,
            chip: Chip::new(Memory::at_power_on(profile, start)),
            view: View::new(
                glass,
                profile.rotation().unwrap_or_default(),
                !matches!(start, Start::Cold { .. }),
            ),
            levels: Levels::IDLE,
            spi: None,
            spi_judged: true,
            cs_is_driven: false,
            is_mistaken: false,
            gathered: Vec::new(),
            reset_since: Nanos(0),
            tally: Tally::default(),
            detail: Detail::Counts,
            stock: None,
            drawn: false,
            may_show_unwritten: false,
            start,
            hint: None,
            hinted: profile.rotation().is_some(),
        }
    }

    /// Cuts the power and restores it. The lines return to their first levels and `seed` decides the new
    /// noise. Settings, findings and any recording go on, and the next frame is measured against the last.
    pub fn power_cycle(&mut self, seed: u64, at: Nanos) {
        let remains = self.remains(at);
        *self = Self::resume(&self.profile, remains, seed);
    }

    /// The module.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Switches off the checks that a tap cannot observe, which are those that need time or the clock.
    pub fn untimed(&mut self) {
        self.chip.timed = false;
    }

    /// Says how later bytes are clocked. Until it is called, clock and mode are not checked.
    pub fn set_spi(&mut self, settings: SpiSettings) {
        if self.spi.replace(settings) != Some(settings) {
            self.spi_judged = false;
            self.note(self.chip.now, Traffic::Settings(settings));
        }
    }

    /// Says that bytes come over an 8-bit parallel bus, on which some controllers take more pixel formats.
    pub fn use_parallel_bus(&mut self) {
        self.chip.parallel = true;
    }

    /// Gives the level of a real module's BUSY pin. From the first call on, it overrules the model's own times.
    pub fn observe_busy(&mut self, level: Level) {
        self.chip.busy_seen = Some(level);
    }

    /// Drives a control wire.
    #[inline]
    pub fn set_line(&mut self, line: Line, level: Level, at: Nanos) {
        if !self.drive(line, level, at) {
            return;
        }
        match (line, level) {
            (Line::ChipSelect, Level::High) => self.cs_is_driven = true,
            (Line::Reset, Level::Low) => self.enter_reset(at),
            (Line::Reset, Level::High) => self.leave_reset(at),
            _ => {}
        }
    }

    /// The level of a control wire.
    pub fn level(&self, line: Line) -> Level {
        self.levels.get(line)
    }

    /// Ends, at `at`, a reset pulse whose start was not seen and whose length therefore cannot be checked.
    pub fn pulse_reset(&mut self, at: Nanos) {
        let shortest = self.limits.reset_pulse.take();
        self.set_line(Line::Reset, Level::Low, at);
        self.set_line(Line::Reset, Level::High, at);
        self.limits.reset_pulse = shortest;
    }

    /// Takes bytes from the SPI bus. `at` is when the first of them began.
    #[inline]
    pub fn write(&mut self, bytes: &[u8], at: Nanos) {
        if bytes.is_empty() {
            return;
        }
        self.chip.now = at;
        if let Some(trace) = &mut self.chip.trace {
            trace.push_spi(at, bytes);
        }
        if !self.spi_judged {
            self.judge_spi();
        }
        let dc = self.levels.get(Line::DataCommand);
        if self.levels.get(Line::ChipSelect) == Level::High {
            self.ignore(Check::Deselected, "CS was high", dc, bytes);
        } else {
            self.deliver(dc, bytes);
        }
    }

    /// Lowers CS at `began`, [`write`](Self::write)s, and raises CS at `ended`.
    #[inline]
    pub fn transaction(&mut self, bytes: &[u8], began: Nanos, ended: Nanos) {
        // With no trace to show them, the two edges undo each other.
        if self.chip.trace.is_none() && self.spi_judged {
            self.levels.set(Line::ChipSelect, Level::High);
            self.cs_is_driven = true;
            if !bytes.is_empty() {
                self.chip.now = began;
                self.deliver(self.levels.get(Line::DataCommand), bytes);
            }
            return;
        }
        self.transaction_by_edges(bytes, began, ended);
    }

    #[cold]
    fn transaction_by_edges(&mut self, bytes: &[u8], began: Nanos, ended: Nanos) {
        self.set_line(Line::ChipSelect, Level::Low, began);
        self.write(bytes, began);
        self.set_line(Line::ChipSelect, Level::High, ended);
    }

    /// Gives the bytes that the controller clocks out on MISO or SDA from `at`, which are zeros unless it was asked
    /// for something. For a transfer in both directions, call this and then [`write`](Self::write).
    pub fn read(&mut self, into: &mut [u8], at: Nanos) {
        self.chip.now = at;
        into.fill(0);
        // The monochrome OLEDs have no wire to answer on but SDA.
        let on_spi = self.level(Line::ChipSelect) == Level::Low && !self.profile.is_monochrome();
        let selected = on_spi || self.profile.i2c_address().is_some();
        if selected && self.level(Line::Reset) == Level::High {
            self.controller.read(into, &mut self.chip);
        }
    }

    /// Whether the last command was a read, so that what is clocked now only drives the clock.
    pub fn is_answering(&self) -> bool {
        self.controller.is_answering()
    }

    /// The first time later than `after` at which the picture changes by itself, as a scrolling OLED's does.
    pub fn next_movement(&self, after: Nanos) -> Option<Nanos> {
        self.controller.next_movement(after)
    }

    /// The level of a wire that the module drives. One that it does not have is low.
    pub fn output(&self, output: Output, at: Nanos) -> Level {
        self.controller.output(output, at)
    }

    /// The first time later than `after` at which an output changes, if nothing more is sent.
    pub fn next_change(&self, output: Output, after: Nanos) -> Option<Nanos> {
        self.controller.next_change(output, after)
    }

    /// Takes one I2C transfer, from the byte after the address: control bytes, each with what it governs.
    pub fn write_i2c(&mut self, mut bytes: &[u8], at: Nanos) {
        self.chip.now = at;
        if let Some(trace) = &mut self.chip.trace {
            trace.push_i2c(at, bytes);
        }
        while let Some(&control) = bytes.split_off_first() {
            let dc = Level::of_control_byte(control);
            if dc == Level::Low {
                self.end_run();
            }
            self.tally.count(1);
            let (governed, rest) =
                bytes.split_at(if control & CONTINUATION == 0 { bytes.len() } else { bytes.len().min(1) });
            self.chip.note_control_byte(control, governed.len());
            self.deliver(dc, governed);
            bytes = rest;
        }
    }

    /// Says that nothing more will be sent, so that what was left undone is reported, such as e-paper that was
    /// drawn to and not refreshed, or a screen that was switched on and never drawn to.
    pub fn finish(&mut self, at: Nanos) {
        self.deliver_gathered();
        self.chip.now = at;
        self.chip.findings.is_at_rest = true;
        self.controller.finish(&mut self.chip);
        self.judge_slip();
        self.judge_never_drawn();
        self.chip.findings.is_at_rest = false;
    }

    /// Advice that has come up since the last call. Each piece is given once.
    pub fn take_hint(&mut self) -> Option<Hint> {
        self.hint.take()
    }

    /// The glass, as it is mounted, at the last [`settle`](Self::settle). A blank screen is black.
    pub fn picture(&self) -> &Picture {
        self.view.picture()
    }

    /// Why the screen is blank, if it is. E-paper never is.
    pub fn blank(&self) -> Option<Blank> {
        if self.profile.glass().paper.is_some() {
            return None;
        }
        let low = |line| self.levels.get(line) == Level::Low;
        let unlit = low(Line::Backlight).then_some(Blank::BacklightOff);
        low(Line::Reset).then_some(Blank::InReset).or(self.controller.scan().blank).or(unlit)
    }

    /// Whether the screen is lit and has had a pixel written since power-on. It needs no settling.
    pub fn shows_drawing(&self) -> bool {
        (self.drawn || self.chip.memory.is_in_run()) && self.blank().is_none()
    }

    /// Reports a fault that only the bus can see, adding the bytes around it.
    pub fn report(&mut self, check: Check, at: Nanos, detail: String) {
        self.chip.findings.add(check, check.source(), None, at, format_args!("{detail}"));
    }

    /// The findings since the last call, each with its symptoms. Exact repeats are left out, and a check gives at
    /// most eight warnings and eight faults in all.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.chip.findings.take()
    }

    /// What has been left out of the findings since the last call. With the findings and their symptoms, it makes the whole count.
    pub fn take_repeats(&mut self) -> Vec<Repeats> {
        self.chip.findings.take_repeats()
    }

    /// How often a check has tripped, counting the findings that were left out.
    pub fn times_tripped(&self, check: Check) -> u64 {
        self.chip.findings.count(check)
    }

    /// Starts keeping a [`Trace`], which grows until it is taken.
    pub fn record(&mut self) {
        if self.chip.trace.is_none() {
            self.deliver_gathered();
            self.chip.trace = Some(self.empty_trace());
        }
    }

    /// What has been recorded since the last call. Recording goes on.
    pub fn take_trace(&mut self) -> Trace {
        let empty = self.empty_trace();
        match &mut self.chip.trace {
            Some(trace) => std::mem::replace(trace, empty),
            None => empty,
        }
    }

    fn empty_trace(&self) -> Trace {
        Trace::new(self.levels, self.spi, self.profile.i2c_address())
    }

    /// Says whether the line moved.
    #[inline]
    fn drive(&mut self, line: Line, level: Level, at: Nanos) -> bool {
        let moves = self.levels.get(line) != level;
        if moves {
            self.levels.set(line, level);
            self.note(at, Traffic::Line(line, level));
        }
        moves
    }

    #[inline]
    fn note(&mut self, at: Nanos, traffic: Traffic) {
        if let Some(trace) = &mut self.chip.trace {
            trace.push(at, traffic);
        }
    }

    #[cold]
    fn ignore(&mut self, check: Check, reason: &str, dc: Level, bytes: &[u8]) {
        self.tally.count(bytes.len());
        self.chip.report(check, format_args!("bytes were sent while {reason}, and were ignored"));
        self.chip.findings.saw(dc, bytes);
    }

    fn enter_reset(&mut self, at: Nanos) {
        self.deliver_gathered();
        (self.chip.now, self.reset_since, self.chip.suspicion) = (at, at, None);
        self.controller.interrupt(&mut self.chip);
        self.controller.reset();
        self.chip.require_command();
        self.chip.rescan();
    }

    fn leave_reset(&mut self, at: Nanos) {
        self.chip.now = at;
        let held = at - self.reset_since;
        if let Some(least) = self.limits.reset_pulse.filter(|least| held < least.value) {
            let detail = format_args!("reset was low for {held}, and needs {}", least.value);
            self.chip.report_from(Check::ResetPulse, least.source, detail);
        }
        if let Some(least) = self.limits.reset_wait {
            self.chip.require_wait(Check::ResetWait, "reset", least);
        }
    }
}
