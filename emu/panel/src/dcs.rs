//! The MIPI Display Command Set, which most colour LCD controllers share. One of them is a [`Model`]: a few facts.
//!
//! ```
//! use mino_panel::dcs::{Dcs, Effect, Model, Switch};
//! use mino_panel::{Glass, Profile};
//!
//! const SWITCHES: &[Switch] = &[Switch::when_set(0xb6, 2, 0x20, Effect::MirrorColumns)];
//! let mut model = Model::new("ILI9486");
//! model.vendor_commands = &[(0xb6, "DISCTRL"), (0xc0, "PWCTRL1")];
//! model.switches = SWITCHES;
//!
//! let mut glass = Glass::new(320, 480);
//! glass.bgr = true;
//! let profile = Profile::custom("ili9486", glass, move || Dcs::new(model, &glass))?;
//! # Ok::<(), mino_panel::ProfileError>(())
//! ```
//!
//! Parameters and pixels run on across CS. Gamma, brightness and frame rates are accepted and have no effect.

mod commands;
mod judge;
mod lock;
mod model;
mod read;
mod window;

use serde::{Deserialize, Serialize};

use self::commands::*;
pub(crate) use self::lock::Lock;
pub use self::model::{Effect, Model, Switch};
use self::window::Span;
use crate::controller::pixel_port::{Format, PixelPort};
use crate::controller::scrolled_row;
use crate::controller::tearing::Tearing;
use crate::{Blank, Cause, Check, Chip, Controller, Glass, Level, Limits, Nanos, Order, Output, Scan, Short};

/// What the supplies take a while to settle after.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Upset {
    SleepIn,
    SleepOut,
    ResetWhileAwake,
}

fn unnamed() -> Model {
    Model::new("")
}

/// A controller with the common command set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Dcs {
    #[serde(skip, default = "unnamed")]
    pub(crate) model: Model,
    memory_size: (u32, u32),
    /// How many lines reach to the end of the glass.
    lines: u32,
    /// How many are driven, if those are fewer.
    lines_driven: Option<u32>,
    /// Whether the settings have yet to be held against the module.
    is_unjudged: bool,
    /// How much of the lock's key has come.
    turns: usize,
    upset: Option<(Nanos, Upset)>,
    /// Whether only a reset, or a burst of pulses on CS, would wake it.
    in_deep_standby: bool,
    command: u8,
    parameters: [u8; 6],
    parameter_count: usize,
    port: PixelPort,
    madctl: u8,
    colmod: u8,
    /// Whether the last COLMOD asked for 16-bit pixels, which this bus lacks.
    refused_565: bool,
    /// One bit for each of the model's switches that is in effect.
    thrown: u32,
    /// One bit for each [`Effect`] that comes of them.
    effects: u32,
    columns: Span,
    rows: Span,
    asleep: bool,
    display_on: bool,
    inverted: bool,
    idle: bool,
    partial_mode: bool,
    partial_area: (u32, u32),
    /// The heights of the fixed top, the scrolling middle and the fixed bottom.
    scroll_areas: [u32; 3],
    scroll_start: Option<u32>,
    tearing_on: bool,
    tearing: Tearing,
    answering: bool,
    /// How many bytes of the answer have gone.
    answered: usize,
    answer_index: Option<usize>,
    pixel_read: [u8; 3],
}

impl Dcs {
    /// As it is after a reset, with the memory that `glass` gives it.
    pub fn new(model: Model, glass: &Glass) -> Self {
        Self::with_memory(model, glass.memory, glass.visible.y + glass.visible.height)
    }

    fn with_memory(model: Model, memory_size: (u32, u32), lines: u32) -> Self {
        Self {
            model,
            memory_size,
            lines,
            lines_driven: None,
            is_unjudged: false,
            turns: 0,
            upset: None,
            in_deep_standby: false,
            command: 0,
            parameters: [0; 6],
            parameter_count: 0,
            port: PixelPort::new(memory_size, Format::Rgb666),
            madctl: 0,
            colmod: 0x66,
            refused_565: false,
            thrown: 0,
            effects: 0,
            columns: Span::default(),
            rows: Span::default(),
            asleep: true,
            display_on: false,
            inverted: false,
            idle: false,
            partial_mode: false,
            partial_area: (0, memory_size.1 - 1),
            scroll_areas: [0, memory_size.1, 0],
            scroll_start: None,
            tearing_on: false,
            tearing: Tearing::default(),
            answering: false,
            answered: 0,
            answer_index: None,
            pixel_read: [0; 3],
        }
    }

    #[inline]
    fn has(&self, effect: Effect) -> bool {
        self.effects >> effect as u32 & 1 != 0
    }

    /// Unlike the reset pin, it keeps MADCTL and COLMOD.
    fn software_reset(&mut self, chip: &mut Chip) {
        let (madctl, colmod, format) = (self.madctl, self.colmod, self.port.format);
        self.interrupt(chip);
        self.reset();
        self.set_madctl(madctl);
        (self.colmod, self.port.format) = (colmod, format);
        chip.rescan();
        if let Some(least) = self.model.software_reset_wait {
            chip.require_wait(Check::ResetWait, "SWRESET", least);
        }
    }

    fn set_asleep(&mut self, asleep: bool, chip: &mut Chip) {
        if std::mem::replace(&mut self.asleep, asleep) != asleep
            && let Some(least) = self.model.sleep_wait
        {
            self.judge_settling(least.value, chip);
            self.upset = Some((chip.now, if asleep { Upset::SleepIn } else { Upset::SleepOut }));
            chip.require_wait(Check::SleepWait, if asleep { "SLPIN" } else { "SLPOUT" }, least);
        }
    }

    fn set_madctl(&mut self, value: u8) {
        self.madctl = value;
        self.port.mirror_x = (value & MX != 0) != self.has(Effect::MirrorColumns);
        self.port.mirror_y = (value & MY != 0) != self.has(Effect::MirrorRows);
        self.port.bgr = (value & BGR != 0) != self.has(Effect::SwapRedAndBlue);
    }

    fn set_colmod(&mut self, value: u8, chip: &mut Chip) {
        let code = value & 0x07;
        self.refused_565 = code == 5 && !self.takes_565(chip);
        if !self.model.pixel_formats.contains(&code)
            || (self.model.parallel_formats.contains(&code) && !chip.parallel)
        {
            return self.refuse_format(value, chip);
        }
        chip.suspicion.take_if(|suspicion| suspicion.cause == Cause::PixelFormat && value != self.colmod);
        self.colmod = value;
        self.port.format = match code {
            1 => Format::Rgb111,
            3 => Format::Rgb444,
            5 => Format::Rgb565,
            _ => Format::Rgb666,
        };
    }

    fn takes_565(&self, chip: &Chip) -> bool {
        self.model.pixel_formats.contains(&5) && (chip.parallel || !self.model.parallel_formats.contains(&5))
    }

    fn set_lines_driven(&mut self, parameter: u8, chip: &mut Chip) {
        let driven = Some(8 * (u32::from(parameter & 0x3f) + 1)).filter(|&driven| driven < self.lines);
        if driven != self.lines_driven && !self.is_refused(chip) {
            (self.lines_driven, self.is_unjudged) = (driven, true);
            chip.rescan();
        }
    }

    fn set_switches(&mut self, byte: u8, chip: &mut Chip) {
        let (mut thrown, mut effects) = (self.thrown, 0);
        for (index, switch) in (0..u32::BITS).zip(self.model.switches) {
            if let Some(is_thrown) = switch.is_thrown_by(self.command, self.parameter_count, byte) {
                thrown = thrown & !(1 << index) | u32::from(is_thrown) << index;
            }
            let effect = (thrown >> index & 1) << switch.effect as u32;
            effects = if switch.effect.cancels_itself() { effects ^ effect } else { effects | effect };
        }
        if thrown == self.thrown || self.is_refused(chip) {
            return;
        }
        let was_modelled = !self.has(Effect::Unmodelled);
        (self.thrown, self.effects, self.is_unjudged) = (thrown, effects, true);
        chip.rescan();
        if was_modelled && self.has(Effect::Unmodelled) {
            let (place, command) = (self.parameter_count, self.command);
            chip.report_unmodelled(format_args!(
                "what {byte:02X}h does as parameter {place} of {command:02X}h"
            ));
        }
        if self.has(Effect::DeepStandby) {
            self.reset();
            self.in_deep_standby = true;
            return chip.memory.forget(false);
        }
        self.port.low_byte_first = self.has(Effect::LowByteFirst);
        self.set_madctl(self.madctl);
    }

    #[inline(never)]
    fn take_parameter(&mut self, byte: u8, chip: &mut Chip) {
        let Some(slot) = self.parameters.get_mut(self.parameter_count) else { return };
        *slot = byte;
        self.parameter_count += 1;
        self.turn_key(byte, chip);
        let words: [u32; 3] =
            std::array::from_fn(|index| u16::from_be_bytes(self.parameters.as_chunks().0[index]).into());
        match (self.command, self.parameter_count) {
            // Some drivers move only the start.
            (CASET | RASET, 2) => self.span().first = words[0],
            (CASET | RASET, 4) => self.span().last = Some(words[1]),
            (CASET | RASET, _) => {}
            (PTLAR, 4) => self.partial_area = (words[0], words[1]),
            (VSCRDEF, 6) => self.scroll_areas = words,
            (VSCSAD, 2) => {
                self.scroll_start = Some(words[0]);
                self.judge_scroll(chip);
            }
            (MADCTL, 1) => {
                self.set_madctl(byte);
                self.set_switches(byte, chip);
            }
            (COLMOD, 1) => self.set_colmod(byte, chip),
            (TESCAN, 2) => self.tearing = Tearing::at_line(words[0], self.memory_size.1),
            (command, 1) if Some(command) == self.model.answer_index_command => {
                self.answer_index = byte.checked_sub(0x10).map(usize::from);
            }
            place if Some(place) == self.model.lines_driven => self.set_lines_driven(byte, chip),
            _ => self.set_switches(byte, chip),
        }
        if matches!(self.command, PTLAR | VSCRDEF | VSCSAD | MADCTL) {
            chip.rescan();
        }
    }

    #[inline]
    fn name(&self, command: u8) -> Option<&'static str> {
        let vendor = || self.model.vendor_commands.iter().find(|(code, _)| *code == command);
        standard_name(command).or_else(|| vendor().map(|(_, name)| *name))
    }

    fn tearing(&self, output: Output) -> Option<Tearing> {
        (output == Output::Tearing && self.tearing_on && !self.asleep).then_some(self.tearing)
    }
}

impl Controller for Dcs {
    fn command(&mut self, byte: u8, chip: &mut Chip) {
        if self.answering {
            // Some drivers leave D/C low while they clock an answer out.
            if matches!(byte, 0x00 | 0xff) {
                return;
            }
            (self.answering, self.answer_index) = (false, None);
        }
        // With RAMWRC more of the same window is to come.
        if matches!(self.command, RAMWR | RAMWRC) && byte != RAMWRC {
            self.judge_pixel_bytes(chip);
        }
        self.port.close(chip);
        (self.command, self.parameter_count) = (byte, 0);
        let name = self.name(byte);
        chip.log_command(byte, name.unwrap_or("unknown"));
        if byte != 0 && std::mem::take(&mut self.in_deep_standby) {
            self.report_deep_standby(chip);
        }
        match byte {
            CASET | RASET | MADCTL | COLMOD => chip.require_parameter(byte),
            RAMWR => self.rewind_counter(),
            SWRESET => self.software_reset(chip),
            SLPIN | SLPOUT => self.set_asleep(byte == SLPIN, chip),
            PTLON | NORON => {
                (self.partial_mode, self.scroll_start) = (byte == PTLON, None);
                chip.rescan();
            }
            INVOFF | INVON => self.inverted = byte == INVON,
            DISPOFF | DISPON => self.display_on = byte == DISPON,
            TEOFF | TEON => self.tearing_on = byte == TEON,
            IDMOFF | IDMON => self.idle = byte == IDMON,
            _ if self.is_read(byte) => {
                (self.answering, self.answered) = (true, 0);
                if byte == RAMRD {
                    self.rewind_counter();
                }
            }
            _ if name.is_none() => self.report_unknown(byte, chip),
            _ => self.turn_key(0, chip),
        }
    }

    fn data(&mut self, bytes: &[u8], chip: &mut Chip) {
        if matches!(self.command, RAMWR | RAMWRC) {
            return self.write_pixels(bytes, chip);
        }
        chip.log_parameters(bytes);
        if self.command == RGBSET {
            return self.judge_colour_table(bytes, chip);
        }
        // Every glyph and line of a drawing has a window, and it nearly always comes in one piece.
        if let (CASET | RASET, 0, &[a, b, c, d]) = (self.command, self.parameter_count, bytes) {
            self.parameter_count = bytes.len();
            *self.span() = [a, b, c, d].into();
            return;
        }
        for &byte in bytes.iter().take(self.parameters.len()) {
            self.take_parameter(byte, chip);
        }
    }

    fn aim(&mut self, shorts: &[Short], chip: &mut Chip) -> usize {
        self.take_window(shorts, chip)
    }

    fn reset(&mut self) {
        *self = Self { upset: self.upset, ..Self::with_memory(self.model, self.memory_size, self.lines) };
    }

    fn interrupt(&mut self, chip: &mut Chip) {
        let earlier = self.upset.filter(|(_, upset)| matches!(upset, Upset::ResetWhileAwake));
        self.upset = if self.asleep { earlier } else { Some((chip.now, Upset::ResetWhileAwake)) };
    }

    fn scan(&self) -> Scan {
        let display_off = (!self.display_on || self.has(Effect::GatesHeld)).then_some(Blank::DisplayOff);
        let unclocked = self.has(Effect::RgbClock).then_some(Blank::OtherInterface);
        let blank = self.asleep.then_some(Blank::Asleep).or(display_off).or(unclocked);
        Scan {
            blank,
            inverted: self.inverted != self.has(Effect::Invert),
            eight_colours: self.idle,
            all_lit: false,
        }
    }

    fn row_on_line(&self, gate: u32) -> Option<u32> {
        let height = self.memory_size.1;
        let reversed = |line: u32, is_reversed| if is_reversed { height - 1 - line } else { line };
        let gate = reversed(gate, self.has(Effect::ReverseGates));
        if self.lines_driven.is_some_and(|driven| gate >= driven) {
            return None;
        }
        let line =
            if self.has(Effect::InterlaceGates) { gate / 2 + gate % 2 * height.div_ceil(2) } else { gate };
        let counted = |line| reversed(line, self.madctl & ML != 0);
        let line = counted(line);
        let (first, last) = self.partial_area;
        let in_area =
            if first <= last { (first..=last).contains(&line) } else { line >= first || line <= last };
        let [top, rows, _] = self.scroll_areas;
        let step = self.scroll_start.map_or(0, |start| i64::from(start) - i64::from(top));
        (in_area || !self.partial_mode)
            .then(|| counted(scrolled_row(line, top, height.min(top + rows), step)))
    }

    fn read(&mut self, into: &mut [u8], chip: &mut Chip) {
        if self.answering {
            into.fill_with(|| self.next_answer_byte(chip));
        }
    }

    fn is_answering(&self) -> bool {
        self.answering
    }

    fn catch_up(&mut self, chip: &mut Chip) {
        // More pixels may yet come, so this is kept only to explain what else goes wrong.
        if matches!(self.command, RAMWR | RAMWRC)
            && let Some(diagnosis) = self.other_format(chip)
        {
            chip.suspicion = Some(diagnosis);
        }
        if self.display_on && !self.asleep && std::mem::take(&mut self.is_unjudged) {
            self.judge_set_up(chip);
        }
    }

    fn finish(&mut self, chip: &mut Chip) {
        if matches!(self.command, RAMWR | RAMWRC) {
            self.judge_pixel_bytes(chip);
        }
    }

    fn order(&self) -> Option<Order> {
        let order = self.port.order();
        Some(Order { upwards: order.upwards != self.has(Effect::ReverseGates), ..order })
    }

    fn output(&self, output: Output, at: Nanos) -> Level {
        self.tearing(output).map_or(Level::Low, |tearing| tearing.level(at))
    }

    fn next_change(&self, output: Output, after: Nanos) -> Option<Nanos> {
        self.tearing(output).map(|tearing| tearing.next_change(after))
    }

    fn limits(&self) -> Limits {
        self.model.limits
    }

    fn warm_up(&mut self, glass: &Glass) {
        let bit = |set: bool, bit: u8| if set { bit } else { 0 };
        self.set_madctl(bit(glass.mirror_x, MX) | bit(glass.mirror_y, MY) | bit(glass.bgr, BGR));
        if !self.model.parallel_formats.contains(&5) {
            (self.colmod, self.port.format) = (0x55, Format::Rgb565);
        }
        (self.asleep, self.display_on, self.inverted) = (false, true, glass.inverted);
        self.turns = self.model.lock.map_or(0, |lock| lock.key.len());
    }
}
