//! The SSD1306: a 128x64 OLED driver, whose memory is eight pages of one byte for each column.
//!
//! Parameters travel as commands do, with D/C low. Contrast and timing are accepted and have no effect.
//! Continuous scrolling, fading and zoom are not implemented.

use super::counter::{Axis, Counter};
use crate::memory::WHITE;
use crate::trace::Unit;
use crate::{Blank, Check, Chip, Controller, Glass, Limit, Limits, Nanos, Rect, Scan, Source};

const COLUMNS: u32 = 128;
const PAGES: u32 = 8;
const LINES: u32 = 64;

// COM pins, DAh.
const ALTERNATIVE: u8 = 0x10; // even lines on the first half of the pins, odd on the second
const LEFT_RIGHT_REMAP: u8 = 0x20; // exchanges the halves

pub(crate) struct Ssd1306 {
    /// The command in hand and its parameters so far.
    pending: [u8; 7],
    pending_length: usize,
    /// Columns in x and pages in y.
    counter: Counter,
    page_mode: bool,
    segment_remap: bool,
    scans_upwards: bool,
    lines_driven: u32,
    start_line: u32,
    offset: u32,
    com_pins: u8,
    charge_pump: bool,
    scan: Scan,
}

impl Ssd1306 {
    pub(crate) fn new() -> Self {
        Self {
            pending: [0; 7],
            pending_length: 0,
            counter: Counter::covering((COLUMNS, PAGES)),
            page_mode: true,
            segment_remap: false,
            scans_upwards: false,
            lines_driven: LINES,
            start_line: 0,
            offset: 0,
            com_pins: ALTERNATIVE,
            charge_pump: false,
            scan: Scan { blank: Some(Blank::DisplayOff), ..Scan::default() },
        }
    }

    fn execute(&mut self, chip: &mut Chip) {
        let [command, first, second, ..] = self.pending;
        let column = &mut self.counter.x.at;
        match command {
            0x00..=0x0f => *column = *column & 0xf0 | u32::from(command),
            0x10..=0x1f => *column = *column & 0x0f | u32::from(command & 0x0f) << 4,
            0x20 if first & 3 != 3 => {
                (self.page_mode, self.counter.y_moves_first) = (first & 3 == 2, first & 3 == 1)
            }
            0x21 => self.counter.x = window(first, second, COLUMNS, "columns", chip),
            0x22 => self.counter.y = window(first, second, PAGES, "pages", chip),
            0x40..=0x7f => self.start_line = u32::from(command) % LINES,
            0x8d => self.charge_pump = first & 0x04 != 0,
            0xa0 | 0xa1 => self.segment_remap = command == 0xa1,
            0xa4 | 0xa5 => self.scan.all_lit = command == 0xa5,
            0xa6 | 0xa7 => self.scan.inverted = command == 0xa7,
            0xa8 => self.lines_driven = u32::from(first) % LINES + 1,
            0xae => self.scan.blank = Some(Blank::DisplayOff),
            0xaf => self.scan.blank = None,
            0xb0..=0xb7 => self.counter.y.at = u32::from(command) % PAGES,
            0xc0..=0xcf => self.scans_upwards = command & 0x08 != 0,
            0xd3 => self.offset = u32::from(first) % LINES,
            0xda => self.com_pins = first,
            0x23 if first & 0x20 == 0 => {}
            0xd6 if first & 0x01 == 0 => {}
            0x26 | 0x27 | 0x29 | 0x2a | 0x2e | 0x81 | 0xa3 | 0xad | 0xd5 | 0xd9 | 0xdb | 0xe3 => {}
            _ => {
                let name = describe(command).0;
                let detail = format_args!("the SSD1306 model does not implement {command:02X}h ({name})");
                chip.report(Check::UnknownCommand, detail);
            }
        }
        if matches!(command, 0x40..=0x7f | 0xa8 | 0xc0..=0xcf | 0xd3 | 0xda) {
            chip.rescan();
        }
    }

    fn store(&self, byte: u8, chip: &mut Chip) {
        let column = self.counter.x.at;
        if column >= COLUMNS {
            let detail = format_args!("data was sent to column {column}, and the last is {}", COLUMNS - 1);
            return chip.report(Check::WindowOutsideMemory, detail);
        }
        let x = if self.segment_remap { COLUMNS - 1 - column } else { column };
        let cells = Rect { x, y: self.counter.y.at * 8, width: 1, height: 8 };
        chip.memory.store(cells, false, (0..8).map(|bit| u32::from(byte >> bit & 1) * WHITE));
    }
}

impl Controller for Ssd1306 {
    fn command(&mut self, byte: u8, chip: &mut Chip) {
        self.pending[self.pending_length] = byte;
        let (name, parameters) = describe(self.pending[0]);
        match self.pending_length {
            0 => chip.log_command(byte, name),
            _ => chip.log_parameters(&[byte]),
        }
        self.pending_length += 1;
        if self.pending_length > parameters {
            self.pending_length = 0;
            self.execute(chip);
        }
    }

    fn data(&mut self, bytes: &[u8], chip: &mut Chip) {
        chip.log_values(Unit::Column, bytes);
        // Drivers switch on the pump and the display in either order, so they are judged once there is a picture.
        if self.scan.blank.is_none() && !self.charge_pump {
            chip.report(Check::ChargePumpOff, format_args!("the display is on and its charge pump is not"));
        }
        for &byte in bytes {
            self.store(byte, chip);
            if self.page_mode {
                self.counter.x.advance(1);
            } else {
                self.counter.advance(1);
            }
        }
    }

    fn reset(&mut self) {
        *self = Self::new();
    }

    fn scan(&self) -> Scan {
        self.scan
    }

    fn row_on_line(&self, pin: u32) -> Option<u32> {
        let half = LINES / 2;
        let pin = if self.com_pins & LEFT_RIGHT_REMAP != 0 { pin ^ half } else { pin };
        let line = if self.com_pins & ALTERNATIVE != 0 { pin % half * 2 + pin / half } else { pin };
        let line = if self.scans_upwards { LINES + self.lines_driven - 1 - line } else { line };
        let scanned = (line + self.offset) % LINES;
        (scanned < self.lines_driven).then_some((scanned + self.start_line) % LINES)
    }

    fn limits(&self) -> Limits {
        Limits {
            clock_hz: Some(Limit {
                value: 10_000_000,
                source: Source::Datasheet("SSD1306 datasheet, table 13-4: a clock cycle of 100 ns"),
            }),
            rising_edge: Some(Source::Datasheet("SSD1306 datasheet, 8.1.3")),
            idle_high_without_cs: None,
            reset_pulse: Some(Limit {
                value: Nanos::from_micros(3),
                source: Source::Datasheet("SSD1306 datasheet, 8.9"),
            }),
            reset_wait: None,
        }
    }

    fn warm_up(&mut self, glass: &Glass) {
        (self.segment_remap, self.scans_upwards) = (glass.mirror_x, glass.mirror_y);
        self.com_pins = if glass.interlaced { ALTERNATIVE } else { 0 };
        self.lines_driven = glass.visible.y + glass.visible.height;
        (self.page_mode, self.charge_pump) = (false, true);
        self.scan = Scan { inverted: glass.inverted, ..Scan::default() };
    }
}

/// The chip ignores the high bits, and drivers rely on that: Adafruit's gives FFh as the last page.
fn window(first: u8, last: u8, size: u32, what: &str, chip: &mut Chip) -> Axis {
    let axis = Axis::new(u32::from(first) % size, u32::from(last) % size);
    if !axis.fits(size) || u32::from(first) >= size || (u32::from(last) >= size && axis.last != size - 1) {
        let detail = format_args!("the window has {what} {first} to {last}, of a memory with {size}");
        chip.report(Check::WindowOutsideMemory, detail);
    }
    axis
}

/// A command's name, and how many parameters it takes.
fn describe(command: u8) -> (&'static str, usize) {
    match command {
        0x00..=0x0f => ("column, low half", 0),
        0x10..=0x1f => ("column, high half", 0),
        0x20 => ("addressing mode", 1),
        0x21 => ("column window", 2),
        0x22 => ("page window", 2),
        0x23 => ("fade", 1),
        0x26 | 0x27 => ("scroll set-up", 6),
        0x29 | 0x2a => ("scroll set-up", 5),
        0x2e => ("stop scrolling", 0),
        0x2f => ("start scrolling", 0),
        0x40..=0x7f => ("start line", 0),
        0x81 => ("contrast", 1),
        0x8d => ("charge pump", 1),
        0xa0 | 0xa1 => ("segment remap", 0),
        0xa3 => ("scroll area", 2),
        0xa4 => ("show memory", 0),
        0xa5 => ("all lit", 0),
        0xa6 => ("normal", 0),
        0xa7 => ("inverse", 0),
        0xa8 => ("multiplex ratio", 1),
        0xad => ("current reference", 1),
        0xae => ("display off", 0),
        0xaf => ("display on", 0),
        0xb0..=0xb7 => ("page", 0),
        0xc0..=0xcf => ("COM direction", 0),
        0xd3 => ("display offset", 1),
        0xd5 => ("clock divider", 1),
        0xd6 => ("zoom", 1),
        0xd9 => ("precharge", 1),
        0xda => ("COM pins", 1),
        0xdb => ("VCOMH level", 1),
        0xe3 => ("NOP", 0),
        _ => ("unknown", 0),
    }
}
