//! The ILI9225: 176x220, with 16-bit registers behind an index.
//!
//! Each byte sent with D/C low replaces the index, so it may come as one byte or as two. Data bytes are paired
//! from the last index on, whatever CS does. The registers for supplies, timing and gamma are accepted and
//! have no effect. No datasheet was to hand: the behaviour is inferred from published drivers.

use super::pixel_port::{Format, PixelPort};
use super::scrolled_row;
use crate::trace::Unit;
use crate::{Blank, Check, Chip, Controller, Glass, Limit, Limits, Nanos, Scan, Source};

const WIDTH: u32 = 176;
const HEIGHT: u32 = 220;

const DRIVER_OUTPUT: u8 = 0x01;
const ENTRY_MODE: u8 = 0x03;
const DISPLAY_CONTROL: u8 = 0x07;
const POWER_CONTROL: u8 = 0x10;
const COUNTER_X: u8 = 0x20;
const COUNTER_Y: u8 = 0x21;
const PIXEL_PORT: u8 = 0x22;
const SOFTWARE_RESET: u8 = 0x28;
const GATE_SCAN: u8 = 0x30;
const SCROLL_LAST: u8 = 0x31;
const SCROLL_FIRST: u8 = 0x32;
const SCROLL_STEP: u8 = 0x33;
const PARTIAL_LAST: u8 = 0x34;
const PARTIAL_FIRST: u8 = 0x35;
const WINDOW_LAST_X: u8 = 0x36;
const WINDOW_FIRST_X: u8 = 0x37;
const WINDOW_LAST_Y: u8 = 0x38;
const WINDOW_FIRST_Y: u8 = 0x39;

// Driver output.
const SM_AND_NL: u16 = 0x041f; // gate order, and lines driven
const ALL_LINES_IN_ORDER: u16 = 0x001c;
const SS: u16 = 0x0100; // mirrors later writes, left to right
const GS: u16 = 0x0200; // mirrors the scan, top to bottom
// Entry mode.
const AM: u16 = 0x0008; // y moves first
const ID0: u16 = 0x0010; // x counts up
const ID1: u16 = 0x0020; // y counts up
const MDT: u16 = 0x0300; // both clear for two bytes a pixel, both set for three
const BGR: u16 = 0x1000;
// Display control.
const D_AND_GON: u16 = 0x0013; // a picture needs all three
const REV: u16 = 0x0004; // inverts
const CL: u16 = 0x0008; // eight colours
// Power control.
const STB_AND_DSTB: u16 = 0x0003; // standby and deep standby
// Gate scan.
const SCN: u16 = 0x001f; // first line scanned

const RESET_KEY: u16 = 0x00ce;

pub(crate) struct Ili9225 {
    index: u8,
    high_byte: Option<u8>,
    port: PixelPort,
    display_control: u16,
    standby: bool,
    scans_upwards: bool,
    scroll: Rows,
    scroll_step: u32,
    partial: Rows,
}

struct Rows {
    first: u32,
    last: u32,
}

impl Rows {
    const ALL: Self = Self { first: 0, last: HEIGHT - 1 };
}

impl Ili9225 {
    pub(crate) fn new() -> Self {
        Self {
            index: 0,
            high_byte: None,
            port: PixelPort::new((WIDTH, HEIGHT), Format::Rgb565),
            display_control: 0,
            standby: false,
            scans_upwards: false,
            scroll: Rows::ALL,
            scroll_step: 0,
            partial: Rows::ALL,
        }
    }

    fn write_register(&mut self, value: u16, chip: &mut Chip) {
        let address = u32::from(value & 0xff);
        match self.index {
            DRIVER_OUTPUT => self.set_driver_output(value, chip),
            ENTRY_MODE => self.set_entry_mode(value, chip),
            DISPLAY_CONTROL => self.display_control = value,
            POWER_CONTROL => self.standby = value & STB_AND_DSTB != 0,
            COUNTER_X => self.port.counter.x.at = address,
            COUNTER_Y => self.port.counter.y.at = address,
            SOFTWARE_RESET if value == RESET_KEY => self.reset(),
            GATE_SCAN if value & SCN != 0 => report_setting(GATE_SCAN, value, "SCN", chip),
            SCROLL_LAST => self.scroll.last = address,
            SCROLL_FIRST => self.scroll.first = address,
            SCROLL_STEP => self.scroll_step = address,
            PARTIAL_LAST => self.partial.last = address,
            PARTIAL_FIRST => self.partial.first = address,
            WINDOW_LAST_X => self.port.counter.x.last = address,
            WINDOW_FIRST_X => self.port.counter.x.first = address,
            WINDOW_LAST_Y => self.port.counter.y.last = address,
            WINDOW_FIRST_Y => self.port.counter.y.first = address,
            index if register_name(index).is_none() => {
                chip.report(
                    Check::UnknownCommand,
                    format_args!("the ILI9225 model has no register {index:02X}h"),
                );
            }
            _ => {}
        }
    }

    fn set_driver_output(&mut self, value: u16, chip: &mut Chip) {
        self.port.mirror_x = value & SS != 0;
        self.scans_upwards = value & GS != 0;
        if value & SM_AND_NL != ALL_LINES_IN_ORDER {
            report_setting(DRIVER_OUTPUT, value, "SM or NL", chip);
        }
    }

    fn set_entry_mode(&mut self, value: u16, chip: &mut Chip) {
        self.port.counter.y_moves_first = value & AM != 0;
        self.port.counter.x.counts_down = value & ID0 == 0;
        self.port.counter.y.counts_down = value & ID1 == 0;
        self.port.bgr = value & BGR != 0;
        match value & MDT {
            0 => self.port.format = Format::Rgb565,
            MDT => self.port.format = Format::Rgb666,
            _ => report_setting(ENTRY_MODE, value, "MDT", chip),
        }
    }
}

impl Controller for Ili9225 {
    fn command(&mut self, byte: u8, chip: &mut Chip) {
        self.port.close(chip);
        if self.high_byte.take().is_some() {
            let detail =
                format_args!("a new index came after 1 of the 2 bytes of register {:02X}h", self.index);
            chip.report(Check::HalfPixel, detail);
        }
        self.index = byte;
        // Zero is nearly always the first half of a two-byte index.
        if byte != 0 {
            chip.log_command(byte, register_name(byte).unwrap_or("unknown"));
        }
    }

    fn data(&mut self, bytes: &[u8], chip: &mut Chip) {
        if self.index == PIXEL_PORT {
            return self.port.write(bytes, chip);
        }
        for &byte in bytes {
            let Some(high) = self.high_byte.take() else {
                self.high_byte = Some(byte);
                continue;
            };
            match self.index {
                0 => chip.log_command(0, "driver code"),
                DRIVER_OUTPUT | SOFTWARE_RESET | SCROLL_LAST..=PARTIAL_FIRST => chip.rescan(),
                _ => {}
            }
            chip.log_values(Unit::Parameter(2), &[high, byte]);
            self.write_register(u16::from_be_bytes([high, byte]), chip);
        }
    }

    fn reset(&mut self) {
        *self = Self::new();
    }

    fn scan(&self) -> Scan {
        let display_off = (self.display_control & D_AND_GON != D_AND_GON).then_some(Blank::DisplayOff);
        Scan {
            blank: self.standby.then_some(Blank::Asleep).or(display_off),
            inverted: self.display_control & REV != 0,
            eight_colours: self.display_control & CL != 0,
            all_lit: false,
        }
    }

    fn row_on_line(&self, line: u32) -> Option<u32> {
        let line = if self.scans_upwards { (HEIGHT - 1).checked_sub(line)? } else { line };
        let scroll_end = HEIGHT.min(self.scroll.last + 1);
        // What a reversed area does is unknown, and drivers do confuse its ends, so it hides nothing.
        let area = self.partial.first..=self.partial.last;
        let shown = area.contains(&line) || area.is_empty();
        shown.then(|| scrolled_row(line, self.scroll.first, scroll_end, self.scroll_step.into()))
    }

    fn limits(&self) -> Limits {
        Limits {
            clock_hz: Some(Limit {
                value: 10_000_000,
                source: Source::Unconfirmed("the 100 ns write cycle of the ILI9325, a related chip"),
            }),
            rising_edge: Some(Source::Unconfirmed("published ILI9225 drivers use mode 0")),
            idle_high_without_cs: None,
            reset_pulse: Some(Limit {
                value: Nanos::from_millis(1),
                source: Source::Unconfirmed("the least that a published ILI9225 driver names"),
            }),
            reset_wait: Some(Limit {
                value: Nanos::from_millis(50),
                source: Source::Unconfirmed("the wait in most published ILI9225 drivers"),
            }),
        }
    }

    fn warm_up(&mut self, glass: &Glass) {
        self.port.mirror_x = glass.mirror_x;
        self.port.bgr = glass.bgr;
        self.scans_upwards = glass.mirror_y;
        self.display_control = if glass.inverted { D_AND_GON | REV } else { D_AND_GON };
    }
}

fn report_setting(index: u8, value: u16, field: &str, chip: &mut Chip) {
    let detail =
        format_args!("the ILI9225 model does not implement {field} as in {index:02X}h = {value:04X}h");
    chip.report(Check::UnknownCommand, detail);
}

fn register_name(index: u8) -> Option<&'static str> {
    Some(match index {
        0x00 => "driver code",
        DRIVER_OUTPUT => "driver output",
        0x02 => "AC drive",
        ENTRY_MODE => "entry mode",
        DISPLAY_CONTROL => "display control",
        0x08 => "blank period",
        0x0b => "frame cycle",
        0x0c => "interface",
        0x0f => "oscillator",
        POWER_CONTROL..=0x14 => "power control",
        0x15 => "VCI recycling",
        COUNTER_X => "counter x",
        COUNTER_Y => "counter y",
        PIXEL_PORT => "pixel port",
        SOFTWARE_RESET => "software reset",
        GATE_SCAN => "gate scan",
        SCROLL_LAST => "scroll last row",
        SCROLL_FIRST => "scroll first row",
        SCROLL_STEP => "scroll step",
        PARTIAL_LAST => "partial last row",
        PARTIAL_FIRST => "partial first row",
        WINDOW_LAST_X => "window last x",
        WINDOW_FIRST_X => "window first x",
        WINDOW_LAST_Y => "window last y",
        WINDOW_FIRST_Y => "window first y",
        0x50..=0x59 => "gamma",
        _ => return None,
    })
}
