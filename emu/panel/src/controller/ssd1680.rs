//! The SSD1680: e-paper of up to 176x296, after its datasheet, revision 0.14.
//!
//! Voltages, the border and the range of source lines are accepted and have no effect.

use crate::epaper::{Bits, Commands, Layout, Paper, Plane, Refresh};
use crate::{Chip, Level, Limit, Limits, Nanos, Source};

const WIDTH: u32 = 176;
const HEIGHT: u32 = 296;

const DRIVER_OUTPUT: u8 = 0x01;
const DEEP_SLEEP: u8 = 0x10;
const ENTRY_MODE: u8 = 0x11;
const SOFTWARE_RESET: u8 = 0x12;
const READ_TEMPERATURE: u8 = 0x1b;
const ACTIVATE: u8 = 0x20;
const RAM_OPTIONS: u8 = 0x21;
const SEQUENCE: u8 = 0x22;
const WRITE_BLACK: u8 = 0x24;
const WRITE_RED: u8 = 0x26;
const READ_RAM: u8 = 0x27;
const READ_STATUS: u8 = 0x2f;
const WAVEFORM: u8 = 0x32;
const READ_OPTION: u8 = 0x41;
const WINDOW_X: u8 = 0x44;
const WINDOW_Y: u8 = 0x45;
const PATTERN_RED: u8 = 0x46;
const PATTERN_BLACK: u8 = 0x47;
const COUNTER_X: u8 = 0x4e;
const COUNTER_Y: u8 = 0x4f;

// The stages of the sequence.
const DISPLAY: u8 = 0x04;
const MODE_2: u8 = 0x08; // the quick waveform
const LOAD_WAVEFORM: u8 = 0x10;

/// One coordinate of the address counter. Its start is the higher limit when it counts down.
struct Axis {
    start: u32,
    end: u32,
    at: u32,
    counts_up: bool,
    /// The register's bits.
    mask: u32,
}

impl Axis {
    /// Says whether it went back to its start.
    fn step(&mut self) -> bool {
        let wraps = self.at == self.end;
        self.at = if wraps {
            self.start
        } else {
            self.at.wrapping_add_signed(if self.counts_up { 1 } else { -1 }) & self.mask
        };
        wraps
    }
}

pub(crate) struct Ssd1680 {
    /// In bytes.
    x: Axis,
    y: Axis,
    y_moves_first: bool,
    gates: u32,
    scans_upwards: bool,
    ram_options: u8,
    sequence: u8,
    /// How long the firmware's own waveform lasts, while it is loaded.
    waveform: Option<Nanos>,
    plane_read: Plane,
}

impl Default for Ssd1680 {
    fn default() -> Self {
        let axis = |size: u32, mask| Axis { start: 0, end: size - 1, at: 0, counts_up: true, mask };
        Self {
            x: axis(WIDTH / 8, 0x3f),
            y: axis(HEIGHT, 0x1ff),
            y_moves_first: false,
            gates: HEIGHT,
            scans_upwards: false,
            ram_options: 0,
            sequence: 0xff,
            waveform: None,
            plane_read: Plane::First,
        }
    }
}

impl Ssd1680 {
    fn step(&mut self) {
        let (fast, slow) =
            if self.y_moves_first { (&mut self.y, &mut self.x) } else { (&mut self.x, &mut self.y) };
        if fast.step() {
            slow.step();
        }
    }

    fn activate(&mut self, paper: &mut Paper, chip: &mut Chip) {
        self.waveform = self.waveform.filter(|_| self.sequence & LOAD_WAVEFORM == 0);
        if self.sequence & DISPLAY == 0 {
            return paper.keep_busy(Nanos::from_millis(80), chip);
        }
        let mut refresh = self.waveform.map_or(Refresh::full(), Refresh::lasting);
        refresh.partial |= self.sequence & MODE_2 != 0;
        paper.refresh(self.layout(), refresh, chip);
    }
}

impl Commands for Ssd1680 {
    const NAME: &str = "SSD1680";
    const BUSY: Level = Level::High;
    const BUSY_WHILE_ASLEEP: bool = true;
    const POWERING_DOWN: &[u8] = &[DEEP_SLEEP];
    const READS: &[u8] = &[0x0a, READ_TEMPERATURE, READ_RAM, 0x2d, 0x2e, READ_STATUS, 0x35];
    const COMMANDS: &[(u8, &str)] = &[
        (DRIVER_OUTPUT, "driver output"),
        (0x03, "gate voltage"),
        (0x04, "source voltage"),
        (0x0a, "read"),
        (0x0c, "soft start"),
        (0x0f, "first gate"),
        (DEEP_SLEEP, "deep sleep"),
        (ENTRY_MODE, "entry mode"),
        (SOFTWARE_RESET, "software reset"),
        (0x14, "HV detection"),
        (0x15, "VCI detection"),
        (0x18, "sensor"),
        (0x1a, "temperature"),
        (READ_TEMPERATURE, "read"),
        (0x1c, "sensor"),
        (ACTIVATE, "activate"),
        (RAM_OPTIONS, "RAM options"),
        (SEQUENCE, "sequence"),
        (WRITE_BLACK, "write black"),
        (WRITE_RED, "write red"),
        (READ_RAM, "read"),
        (0x28, "VCOM sense"),
        (0x29, "VCOM sense"),
        (0x2b, "VCOM control"),
        (0x2c, "VCOM"),
        (0x2d, "read"),
        (0x2e, "read"),
        (READ_STATUS, "read"),
        (0x31, "load waveform"),
        (WAVEFORM, "waveform"),
        (0x34, "CRC"),
        (0x35, "read"),
        (0x37, "display option"),
        (0x38, "user ID"),
        (0x3c, "border"),
        (0x3f, "end option"),
        (READ_OPTION, "read option"),
        (WINDOW_X, "window x"),
        (WINDOW_Y, "window y"),
        (PATTERN_RED, "pattern red"),
        (PATTERN_BLACK, "pattern black"),
        (COUNTER_X, "counter x"),
        (COUNTER_Y, "counter y"),
        (0x7f, "NOP"),
        // Drivers shared with the SSD1675 send these.
        (0x3a, "not on this chip"),
        (0x3b, "not on this chip"),
        (0x74, "not on this chip"),
        (0x7e, "not on this chip"),
        (0xff, "not on this chip"),
    ];

    fn command(&mut self, code: u8, paper: &mut Paper, chip: &mut Chip) {
        match code {
            SOFTWARE_RESET => {
                *self = Self::default();
                paper.keep_busy(Nanos::from_millis(2), chip);
            }
            ACTIVATE => self.activate(paper, chip),
            _ => {}
        }
    }

    fn data(&mut self, code: u8, bytes: &[u8], paper: &mut Paper, chip: &mut Chip) {
        let row = |low: u8, high: u8| u32::from(u16::from_le_bytes([low, high & 1]));
        match (code, bytes) {
            (WRITE_BLACK | WRITE_RED, &[.., byte]) => {
                let plane = if code == WRITE_BLACK { Plane::First } else { Plane::Second };
                paper.write(plane, self.x.at, self.y.at, byte, chip);
                self.step();
            }
            (DRIVER_OUTPUT, &[low, high]) => self.gates = row(low, high) + 1,
            (DRIVER_OUTPUT, &[_, _, scan]) => self.scans_upwards = scan & 0x01 != 0,
            (DEEP_SLEEP, &[depth]) if depth & 0x03 != 0 => {
                paper.sleep(self.layout(), chip);
                if depth & 0x03 == 0x03 {
                    paper.forget();
                }
            }
            (ENTRY_MODE, &[mode]) => {
                (self.x.counts_up, self.y.counts_up, self.y_moves_first) =
                    (mode & 1 != 0, mode & 2 != 0, mode & 4 != 0);
            }
            (RAM_OPTIONS, &[options]) => self.ram_options = options,
            (SEQUENCE, &[sequence]) => self.sequence = sequence,
            (WAVEFORM, table) if table.len() == 144 => self.waveform = Some(waveform_time(&table[60..])),
            (READ_OPTION, &[option]) => {
                self.plane_read = if option & 1 == 0 { Plane::First } else { Plane::Second }
            }
            (WINDOW_X, &[start]) => self.x.start = u32::from(start) & self.x.mask,
            (WINDOW_X, &[_, end]) => self.x.end = u32::from(end) & self.x.mask,
            (WINDOW_Y, &[low, high]) => self.y.start = row(low, high),
            (WINDOW_Y, &[_, _, low, high]) => self.y.end = row(low, high),
            (PATTERN_BLACK, &[pattern]) => fill(Plane::First, pattern, paper, chip),
            (PATTERN_RED, &[pattern]) => fill(Plane::Second, pattern, paper, chip),
            (COUNTER_X, &[at]) => self.x.at = u32::from(at) & self.x.mask,
            (COUNTER_Y, &[low]) => self.y.at = low.into(),
            (COUNTER_Y, &[low, high]) => self.y.at = row(low, high),
            _ => {}
        }
    }

    fn layout(&self) -> Layout {
        let bits = |option: u8, plane| match option & 0x0c {
            0x00 => Bits::Of(plane),
            0x08 => Bits::InverseOf(plane),
            _ => Bits::None,
        };
        let mut layout = Layout::new((WIDTH, self.gates), bits(self.ram_options, Plane::First));
        (layout.red, layout.mirror_y) = (bits(self.ram_options >> 4, Plane::Second), self.scans_upwards);
        layout
    }

    fn answer(&mut self, code: u8, index: usize, paper: &Paper, chip: &Chip) -> u8 {
        match (code, index) {
            (READ_STATUS, 0) => u8::from(paper.is_busy(chip.now())) << 2 | 0x01,
            (READ_TEMPERATURE, 0) => 25,
            (READ_RAM, 1..) => {
                let byte = paper.byte(self.plane_read, self.x.at, self.y.at);
                self.step();
                byte.unwrap_or(0)
            }
            _ => 0,
        }
    }

    fn limits(&self) -> Limits {
        Limits {
            clock_hz: Limit::some(
                20_000_000,
                Source::Datasheet("SSD1680 datasheet 0.14, serial timing: fSCL"),
            ),
            rising_edge: Some(Source::Datasheet("SSD1680 datasheet 0.14, 6.1")),
            ..Limits::default()
        }
    }
}

/// Twelve groups, each of two pairs of phases, with repeats (6.6). The frame rate is taken to be 50 Hz.
fn waveform_time(groups: &[u8]) -> Nanos {
    let frames = groups.as_chunks().0.iter().map(|group: &[u8; 7]| {
        let [a, b, ab_repeats, c, d, cd_repeats, repeats] = group.map(u64::from);
        ((a + b) * (ab_repeats + 1) + (c + d) * (cd_repeats + 1)) * (repeats + 1)
    });
    Nanos::from_millis(20 * frames.sum::<u64>())
}

/// Fills a plane with a chequerboard, whose squares may be as large as the memory.
fn fill(plane: Plane, pattern: u8, paper: &mut Paper, chip: &mut Chip) {
    let (width, height) = (1 << (pattern & 7), 8 << (pattern >> 4 & 7));
    for (column, row) in (0..HEIGHT).flat_map(|row| (0..WIDTH / 8).map(move |column| (column, row))) {
        let is_set = (column / width + row / height).is_multiple_of(2) == (pattern & 0x80 != 0);
        paper.write(plane, column, row, if is_set { 0xff } else { 0 }, chip);
    }
    paper.keep_busy(Nanos::from_millis(10), chip);
}
