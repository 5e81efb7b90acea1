//! The MIPI Display Command Set, as the ILI9341, ST7735 and ST7789 share it.
//!
//! Parameters and pixels run on across CS. Reads, tearing, gamma and brightness are accepted and have no
//! effect. 12-bit pixels are not implemented.

use super::counter::{Axis, Counter};
use super::pixel_port::{Format, PixelPort};
use super::scrolled_row;
use crate::{Blank, Check, Chip, Controller, Glass, Limit, Limits, Nanos, Scan};

const SWRESET: u8 = 0x01;
const SLPIN: u8 = 0x10;
const SLPOUT: u8 = 0x11;
const PTLON: u8 = 0x12; // partial mode
const NORON: u8 = 0x13; // leaves partial and scroll modes
const INVOFF: u8 = 0x20;
const INVON: u8 = 0x21;
const DISPOFF: u8 = 0x28;
const DISPON: u8 = 0x29;
const CASET: u8 = 0x2a; // window columns
const RASET: u8 = 0x2b; // window rows
const RAMWR: u8 = 0x2c;
const PTLAR: u8 = 0x30; // partial area
const VSCRDEF: u8 = 0x33; // scroll area
const MADCTL: u8 = 0x36;
const VSCSAD: u8 = 0x37; // the row at the top of the scroll area
const IDMOFF: u8 = 0x38;
const IDMON: u8 = 0x39; // eight colours
const COLMOD: u8 = 0x3a;
const RAMWRC: u8 = 0x3c; // goes on from the last pixel

// MADCTL.
const MY: u8 = 0x80; // mirrors the memory's rows
const MX: u8 = 0x40; // mirrors the memory's columns
const MV: u8 = 0x20; // exchanges the two addresses
const ML: u8 = 0x10; // counts scroll and partial areas from the bottom
const BGR: u8 = 0x08;

/// What sets one controller of the family apart.
pub(crate) struct Model {
    pub(super) name: &'static str,
    pub(super) limits: Limits,
    pub(super) software_reset_wait: Limit<Nanos>,
    pub(super) sleep_wait: Limit<Nanos>,
    /// The maker's own commands, which are accepted and have no effect.
    pub(super) vendor_commands: &'static [(u8, &'static str)],
    pub(super) assumptions: &'static [Assumption],
}

/// Bits of a vendor command that alter a real picture, and the value that the model takes them to have.
pub(super) struct Assumption {
    pub(super) command: u8,
    pub(super) parameter: usize,
    pub(super) mask: u8,
    pub(super) usual: u8,
}

pub(crate) struct Dcs {
    model: &'static Model,
    memory_size: (u32, u32),
    command: u8,
    parameters: [u8; 6],
    parameter_count: usize,
    port: PixelPort,
    madctl: u8,
    /// The window as addressed, where one has been set.
    columns: Option<Axis>,
    rows: Option<Axis>,
    asleep: bool,
    display_on: bool,
    inverted: bool,
    idle: bool,
    partial_mode: bool,
    partial_area: (u32, u32),
    /// The first line of the scroll area, and its height.
    scroll_area: (u32, u32),
    scroll_start: Option<u32>,
}

impl Dcs {
    pub(crate) fn new(model: &'static Model, memory_size: (u32, u32)) -> Self {
        Self {
            model,
            memory_size,
            command: 0,
            parameters: [0; 6],
            parameter_count: 0,
            port: PixelPort::new(memory_size, Format::Rgb666),
            madctl: 0,
            columns: None,
            rows: None,
            asleep: true,
            display_on: false,
            inverted: false,
            idle: false,
            partial_mode: false,
            partial_area: (0, memory_size.1 - 1),
            scroll_area: (0, memory_size.1),
            scroll_start: None,
        }
    }

    /// Unlike the reset pin, it keeps MADCTL and COLMOD.
    fn software_reset(&mut self, chip: &mut Chip) {
        let (madctl, format) = (self.madctl, self.port.format);
        self.reset();
        self.set_madctl(madctl);
        self.port.format = format;
        chip.rescan();
        chip.require_wait(Check::ResetWait, "SWRESET", self.model.software_reset_wait);
    }

    fn set_asleep(&mut self, asleep: bool, chip: &mut Chip) {
        if std::mem::replace(&mut self.asleep, asleep) != asleep {
            chip.require_wait(
                Check::SleepWait,
                if asleep { "SLPIN" } else { "SLPOUT" },
                self.model.sleep_wait,
            );
        }
    }

    fn set_madctl(&mut self, value: u8) {
        self.madctl = value;
        self.port.mirror_x = value & MX != 0;
        self.port.mirror_y = value & MY != 0;
        self.port.bgr = value & BGR != 0;
    }

    fn set_colmod(&mut self, value: u8, chip: &mut Chip) {
        match value & 0x07 {
            5 => self.port.format = Format::Rgb565,
            6 => self.port.format = Format::Rgb666,
            _ => {
                let detail =
                    format_args!("the {} model does not implement COLMOD {value:02X}h", self.model.name);
                chip.report(Check::UnknownCommand, detail);
            }
        }
    }

    #[inline]
    fn rewind_counter(&mut self) {
        let y_moves_first = self.madctl & MV != 0;
        let (x, y) = if y_moves_first { (self.rows, self.columns) } else { (self.columns, self.rows) };
        let whole = Counter::covering(self.memory_size);
        self.port.counter = Counter { x: x.unwrap_or(whole.x), y: y.unwrap_or(whole.y), y_moves_first };
    }

    fn set_window(&mut self, [a, b, c, d]: [u8; 4]) {
        let axis = if self.command == CASET { &mut self.columns } else { &mut self.rows };
        *axis = Some(Axis::new(u16::from_be_bytes([a, b]).into(), u16::from_be_bytes([c, d]).into()));
    }

    #[inline(never)]
    fn take_parameter(&mut self, byte: u8, chip: &mut Chip) {
        let Some(slot) = self.parameters.get_mut(self.parameter_count) else { return };
        *slot = byte;
        self.parameter_count += 1;
        let word =
            |index: usize| u32::from(self.parameters[index]) << 8 | u32::from(self.parameters[index + 1]);
        match (self.command, self.parameter_count) {
            (CASET | RASET, 4) => self.set_window(std::array::from_fn(|index| self.parameters[index])),
            (CASET | RASET, _) => {}
            (PTLAR, 4) => self.partial_area = (word(0), word(2)),
            (VSCRDEF, 6) => self.scroll_area = (word(0), word(2)),
            (VSCSAD, 2) => self.scroll_start = Some(word(0)),
            (MADCTL, 1) => self.set_madctl(byte),
            (COLMOD, 1) => self.set_colmod(byte, chip),
            _ => self.check_assumptions(byte, chip),
        }
        if matches!(self.command, PTLAR | VSCRDEF | VSCSAD | MADCTL) {
            chip.rescan();
        }
    }

    fn check_assumptions(&self, byte: u8, chip: &mut Chip) {
        for &Assumption { command, parameter, mask, usual } in self.model.assumptions {
            if (command, parameter) == (self.command, self.parameter_count) && byte & mask != usual {
                let detail = format_args!(
                    "the {} model does not implement {byte:02X}h as parameter {parameter} of {command:02X}h",
                    self.model.name
                );
                chip.report(Check::UnknownCommand, detail);
            }
        }
    }

    #[inline]
    fn name(&self, command: u8) -> Option<&'static str> {
        let vendor = || self.model.vendor_commands.iter().find(|(code, _)| *code == command);
        standard_name(command).or_else(|| vendor().map(|(_, name)| *name))
    }
}

impl Controller for Dcs {
    fn command(&mut self, byte: u8, chip: &mut Chip) {
        self.port.close(chip);
        (self.command, self.parameter_count) = (byte, 0);
        let name = self.name(byte);
        chip.log_command(byte, name.unwrap_or("unknown"));
        match byte {
            SWRESET => self.software_reset(chip),
            SLPIN | SLPOUT => self.set_asleep(byte == SLPIN, chip),
            PTLON | NORON => {
                (self.partial_mode, self.scroll_start) = (byte == PTLON, None);
                chip.rescan();
            }
            INVOFF | INVON => self.inverted = byte == INVON,
            DISPOFF | DISPON => self.display_on = byte == DISPON,
            IDMOFF | IDMON => self.idle = byte == IDMON,
            RAMWR => self.rewind_counter(),
            _ if name.is_none() => {
                let detail = format_args!("the {} model has no command {byte:02X}h", self.model.name);
                chip.report(Check::UnknownCommand, detail);
            }
            _ => {}
        }
    }

    fn data(&mut self, bytes: &[u8], chip: &mut Chip) {
        if matches!(self.command, RAMWR | RAMWRC) {
            return self.port.write(bytes, chip);
        }
        chip.log_parameters(bytes);
        // Every glyph and line of a drawing has a window, and it nearly always comes in one piece.
        if let (CASET | RASET, 0, &[a, b, c, d]) = (self.command, self.parameter_count, bytes) {
            self.parameter_count = bytes.len();
            return self.set_window([a, b, c, d]);
        }
        for &byte in bytes.iter().take(self.parameters.len()) {
            self.take_parameter(byte, chip);
        }
    }

    fn reset(&mut self) {
        *self = Self::new(self.model, self.memory_size);
    }

    fn scan(&self) -> Scan {
        let display_off = (!self.display_on).then_some(Blank::DisplayOff);
        let blank = self.asleep.then_some(Blank::Asleep).or(display_off);
        Scan { blank, inverted: self.inverted, eight_colours: self.idle, all_lit: false }
    }

    fn row_on_line(&self, line: u32) -> Option<u32> {
        let height = self.memory_size.1;
        let counted = |line: u32| if self.madctl & ML == 0 { line } else { height - 1 - line };
        let line = counted(line);
        let (first, last) = self.partial_area;
        let in_area =
            if first <= last { (first..=last).contains(&line) } else { line >= first || line <= last };
        let (top, rows) = self.scroll_area;
        let step = self.scroll_start.map_or(0, |start| i64::from(start) - i64::from(top));
        (in_area || !self.partial_mode)
            .then(|| counted(scrolled_row(line, top, height.min(top + rows), step)))
    }

    fn limits(&self) -> Limits {
        self.model.limits
    }

    fn warm_up(&mut self, glass: &Glass) {
        let bit = |set: bool, bit: u8| if set { bit } else { 0 };
        self.set_madctl(bit(glass.mirror_x, MX) | bit(glass.mirror_y, MY) | bit(glass.bgr, BGR));
        self.port.format = Format::Rgb565;
        (self.asleep, self.display_on, self.inverted) = (false, true, glass.inverted);
    }
}

#[inline]
fn standard_name(command: u8) -> Option<&'static str> {
    Some(match command {
        0x00 => "NOP",
        SWRESET => "SWRESET",
        0x04 | 0x09..=0x0f | 0x2e | 0x3e | 0x45 | 0xda..=0xdc => "read",
        SLPIN => "SLPIN",
        SLPOUT => "SLPOUT",
        PTLON => "PTLON",
        NORON => "NORON",
        INVOFF => "INVOFF",
        INVON => "INVON",
        0x26 => "GAMSET",
        DISPOFF => "DISPOFF",
        DISPON => "DISPON",
        CASET => "CASET",
        RASET => "RASET",
        RAMWR => "RAMWR",
        PTLAR => "PTLAR",
        VSCRDEF => "VSCRDEF",
        0x34 => "TEOFF",
        0x35 => "TEON",
        MADCTL => "MADCTL",
        VSCSAD => "VSCSAD",
        IDMOFF => "IDMOFF",
        IDMON => "IDMON",
        COLMOD => "COLMOD",
        RAMWRC => "RAMWRC",
        0x44 => "TESCAN",
        0x51 | 0x53 | 0x55 | 0x5e => "brightness",
        _ => return None,
    })
}
