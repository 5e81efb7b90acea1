//! The ILI9225: 176x220, with 16-bit registers behind an index.
//!
//! Each byte sent with D/C low replaces the index, so it may come as one byte or as two. Data bytes are paired
//! from the last index on, whatever CS does. Voltages, timing and gamma are accepted and have no effect.
//!
//! Registers are as in the preliminary datasheet V0.22, 8.2. That knows only a serial bus with a start byte, so
//! the framing with a D/C wire is inferred from published drivers. Its table of reset values has a reserved NL and
//! x counting down, and contradicts its own text on the driver code, so both axes are taken to count up.

use serde::{Deserialize, Serialize};

use super::counter::Counter;
use super::pixel_port::{Format, PixelPort};
use super::scrolled_row;
use super::tearing::Tearing;
use crate::cause::Diagnosis;
use crate::trace::Unit;
use crate::{
    Blank, Cause, Check, Chip, Controller, Glass, Level, Limit, Limits, Nanos, Order, Output, Scan, Short,
    Source,
};

const WIDTH: u32 = 176;
const HEIGHT: u32 = 220;

const DRIVER_CODE: u8 = 0x00;
const DRIVER_OUTPUT: u8 = 0x01;
const ENTRY_MODE: u8 = 0x03;
const DISPLAY_CONTROL: u8 = 0x07;
const INTERFACE: u8 = 0x0c;
const POWER_CONTROL: u8 = 0x10;
const SUPPLIES: u8 = 0x11;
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
/// From here on are the registers for factory programming and those of later revisions, which some drivers write.
const FIRST_HIDDEN: u8 = 0x80;

// Driver output.
const NL: u16 = 0x001f; // lines driven, in eights
const SS: u16 = 0x0100; // mirrors later writes, left to right
const GS: u16 = 0x0200; // mirrors the scan, top to bottom
const SM: u16 = 0x0400; // scans every other gate first
// Entry mode.
const AM: u16 = 0x0008; // y moves first
const ID0: u16 = 0x0010; // x counts up
const ID1: u16 = 0x0020; // y counts up
const MDT1: u16 = 0x0200; // three bytes a pixel
const BGR: u16 = 0x1000;
// Display control.
const D_AND_GON: u16 = 0x0013; // a picture needs all three
const REV: u16 = 0x0004; // inverts
const CL: u16 = 0x0008; // eight colours
const TEMON: u16 = 0x1000; // drives the tearing pin
// Interface.
const DM: u16 = 0x0010; // the clock comes from the RGB interface
const RM: u16 = 0x0100; // and so do the pixels
// Power control.
const STB: u16 = 0x0001; // standby
const DSTB: u16 = 0x0002; // deep standby
// Supplies.
const VCI1_AND_AON: u16 = 0x0030; // the boosters' input, and the amplifier
const PON_TO_PON2: u16 = 0x0700; // the boosters for the sources and the gates, one by one
const APON: u16 = 0x1000; // every booster in turn
// Gate scan.
const SCN: u16 = 0x001f; // first line scanned, in eights

const RESET_KEY: u16 = 0x00ce;
const ID: [u8; 2] = [0x92, 0x25];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ili9225 {
    index: u8,
    high_byte: Option<u8>,
    port: PixelPort,
    display_control: u16,
    interface: u16,
    power_control: u16,
    supplied: bool,
    /// Whether the lack of supplies has yet to be judged against the latest pixels.
    drawn_to: bool,
    /// Whether the lines that are driven have yet to be held against the glass.
    is_unjudged: bool,
    glass: Glass,
    driver_output: u16,
    first_line: u32,
    answered: usize,
    scroll: Rows,
    scroll_step: u32,
    partial: Rows,
}

#[derive(Clone, Serialize, Deserialize)]
struct Rows {
    first: u32,
    last: u32,
}

impl Rows {
    const ALL: Self = Self { first: 0, last: HEIGHT - 1 };
}

impl Ili9225 {
    pub(crate) fn new(glass: &Glass) -> Self {
        Self {
            index: 0,
            high_byte: None,
            port: PixelPort::new((WIDTH, HEIGHT), Format::Rgb565),
            display_control: 0,
            interface: 0,
            power_control: 0,
            supplied: false,
            drawn_to: false,
            is_unjudged: false,
            glass: *glass,
            driver_output: 0,
            first_line: 0,
            answered: 0,
            scroll: Rows::ALL,
            scroll_step: 0,
            partial: Rows::ALL,
        }
    }

    fn write_register(&mut self, value: u16, chip: &mut Chip) {
        let address = u32::from(value & 0xff);
        match self.index {
            DRIVER_CODE => {}
            index if register_name(index).is_none() => report_unknown(index, chip),
            POWER_CONTROL => self.set_power_control(value, chip),
            index if self.power_control & DSTB != 0 => {
                self.refuse(format_args!("register {index:02X}h was"), chip)
            }
            DRIVER_OUTPUT => (self.driver_output, self.port.mirror_x) = (value, value & SS != 0),
            ENTRY_MODE => self.set_entry_mode(value),
            DISPLAY_CONTROL => self.display_control = value,
            INTERFACE => self.interface = value,
            SUPPLIES => {
                let boosted = value & APON != 0 || value & PON_TO_PON2 == PON_TO_PON2;
                self.supplied = boosted && value & VCI1_AND_AON == VCI1_AND_AON;
            }
            SOFTWARE_RESET if value == RESET_KEY => self.reset(),
            GATE_SCAN => self.first_line = 8 * u32::from(value & SCN),
            SCROLL_LAST => self.scroll.last = address,
            SCROLL_FIRST => self.scroll.first = address,
            SCROLL_STEP => self.scroll_step = address,
            PARTIAL_LAST => self.partial.last = address,
            PARTIAL_FIRST => self.partial.first = address,
            index => self.address(index).into_iter().for_each(|register| *register = address),
        }
    }

    /// The register, if it is one of those that say where pixels land.
    #[inline]
    fn address(&mut self, index: u8) -> Option<&mut u32> {
        let Counter { x, y, .. } = &mut self.port.counter;
        Some(match index {
            COUNTER_X => &mut x.at,
            COUNTER_Y => &mut y.at,
            WINDOW_LAST_X => &mut x.last,
            WINDOW_FIRST_X => &mut x.first,
            WINDOW_LAST_Y => &mut y.last,
            WINDOW_FIRST_Y => &mut y.first,
            _ => return None,
        })
    }

    fn set_power_control(&mut self, value: u16, chip: &mut Chip) {
        if std::mem::replace(&mut self.power_control, value) & !value & DSTB != 0 {
            let source = Source::Tolerated("ILI9225 datasheet V0.22, 8.2.12");
            let detail =
                format_args!("deep standby was left without a reset, and may have lost registers and memory");
            chip.report_from(Check::InStandby, source, detail);
        }
    }

    fn is_in_standby(&self) -> bool {
        self.power_control & (STB | DSTB) != 0
    }

    #[cold]
    fn refuse(&self, what: std::fmt::Arguments<'_>, chip: &mut Chip) {
        let depth = if self.power_control & DSTB != 0 { "deep " } else { "" };
        let source = Source::Datasheet("ILI9225 datasheet V0.22, 8.2.12");
        chip.report_from(
            Check::InStandby,
            source,
            format_args!("{what} written in {depth}standby, to no effect"),
        );
    }

    /// Zero is reserved, and a driver that leaves it so has a whole picture.
    fn lines_driven(&self) -> u32 {
        match u32::from(self.driver_output & NL) {
            0 => HEIGHT,
            eights => 8 * eights,
        }
    }

    fn judge_lines(&self, chip: &mut Chip) {
        let (lines, first, glass) = (self.lines_driven(), self.first_line, self.glass.visible);
        if first > glass.y || first + lines < glass.y + glass.height {
            let evidence = format!(
                "registers 01h and 30h drive {lines} lines from line {first}, and the glass has {} from line {}",
                glass.height, glass.y
            );
            chip.report_cause(Check::SetUp, Check::SetUp.source(), Diagnosis::new(Cause::Rows, evidence));
        }
    }

    fn tearing(&self, output: Output) -> Option<Tearing> {
        let pulses = self.display_control & TEMON != 0 && !self.is_in_standby();
        (output == Output::Tearing && pulses).then(Tearing::default)
    }

    fn set_entry_mode(&mut self, value: u16) {
        self.port.counter.y_moves_first = value & AM != 0;
        self.port.counter.x.counts_down = value & ID0 == 0;
        self.port.counter.y.counts_down = value & ID1 == 0;
        self.port.bgr = value & BGR != 0;
        self.port.format = if value & MDT1 == 0 { Format::Rgb565 } else { Format::Rgb666 };
    }
}

impl Controller for Ili9225 {
    fn command(&mut self, byte: u8, chip: &mut Chip) {
        if self.index == PIXEL_PORT {
            self.port.judge_format("03h", chip);
        }
        self.port.close(chip);
        if self.high_byte.take().is_some() {
            let detail =
                format_args!("a new index came after 1 of the 2 bytes of register {:02X}h", self.index);
            chip.report(Check::HalfPixel, detail);
        }
        (self.index, self.answered) = (byte, 0);
        if matches!(byte, DRIVER_OUTPUT | ENTRY_MODE | DISPLAY_CONTROL | POWER_CONTROL | SUPPLIES) {
            chip.require_parameter(byte);
        }
        // Zero is nearly always the first half of a two-byte index.
        if byte != 0 {
            chip.log_command(byte, register_name(byte).unwrap_or("unknown"));
        }
    }

    fn data(&mut self, bytes: &[u8], chip: &mut Chip) {
        if self.index == PIXEL_PORT {
            if self.is_in_standby() {
                return self.refuse(format_args!("pixels were"), chip);
            }
            if self.interface & (RM | DM) != 0 {
                let evidence = "pixels were not shown, since register 0Ch has chosen the RGB interface";
                let diagnosis = Diagnosis::new(Cause::Interface, evidence);
                return chip.report_cause(Check::SetUp, Check::SetUp.source(), diagnosis);
            }
            self.drawn_to = true;
            return self.port.write(bytes, chip);
        }
        for &byte in bytes {
            let Some(high) = self.high_byte.take() else {
                self.high_byte = Some(byte);
                continue;
            };
            match self.index {
                DRIVER_CODE => chip.log_command(DRIVER_CODE, "driver code"),
                DRIVER_OUTPUT | SOFTWARE_RESET | GATE_SCAN..=PARTIAL_FIRST => {
                    self.is_unjudged |= matches!(self.index, DRIVER_OUTPUT | GATE_SCAN);
                    chip.rescan();
                }
                _ => {}
            }
            chip.log_values(Unit::Parameter(2), &[high, byte]);
            self.write_register(u16::from_be_bytes([high, byte]), chip);
        }
    }

    fn aim(&mut self, shorts: &[Short], chip: &mut Chip) -> usize {
        let as_aim = |[index, value]: &[Short; 2]| {
            let is_aim =
                |index: &u8| matches!(*index, COUNTER_X | COUNTER_Y | WINDOW_LAST_X..=WINDOW_FIRST_Y);
            Some((index.as_command().filter(is_aim)?, value.as_data::<2>()?[1]))
        };
        if self.is_in_standby() {
            return 0;
        }
        let mut taken = 0;
        while let Some((index, address)) = shorts[taken..].first_chunk().and_then(as_aim) {
            if taken == 0 {
                self.command(index, chip);
            }
            chip.note_command(index);
            self.address(index).into_iter().for_each(|register| *register = address.into());
            (self.index, taken) = (index, taken + 2);
        }
        if taken > 0 && shorts.get(taken).is_some_and(|next| next.is_command(PIXEL_PORT)) {
            chip.note_command(PIXEL_PORT);
            chip.log_command(PIXEL_PORT, const { register_name(PIXEL_PORT).unwrap() });
            (self.index, taken) = (PIXEL_PORT, taken + 1);
        }
        taken
    }

    fn reset(&mut self) {
        *self = Self::new(&self.glass);
    }

    fn scan(&self) -> Scan {
        let display_off = (self.display_control & D_AND_GON != D_AND_GON).then_some(Blank::DisplayOff);
        let unsupplied = (!self.supplied && !self.glass.external_supply).then_some(Blank::SuppliesOff);
        let unclocked = (self.interface & DM != 0).then_some(Blank::OtherInterface);
        Scan {
            blank: self.is_in_standby().then_some(Blank::Asleep).or(display_off).or(unsupplied).or(unclocked),
            inverted: self.display_control & REV != 0,
            eight_colours: self.display_control & CL != 0,
            all_lit: false,
        }
    }

    fn row_on_line(&self, gate: u32) -> Option<u32> {
        let gate = if self.driver_output & GS != 0 { (HEIGHT - 1).checked_sub(gate)? } else { gate };
        let place = if self.driver_output & SM != 0 { gate / 2 + gate % 2 * (HEIGHT / 2) } else { gate };
        let line = place.checked_sub(self.first_line).filter(|&line| line < self.lines_driven())?;
        let scroll_end = HEIGHT.min(self.scroll.last + 1);
        // What a reversed area does is unknown, and drivers do confuse its ends, so it hides nothing.
        let area = self.partial.first..=self.partial.last;
        let shown = area.contains(&line) || area.is_empty();
        shown.then(|| scrolled_row(line, self.scroll.first, scroll_end, self.scroll_step.into()))
    }

    fn read(&mut self, into: &mut [u8], _chip: &mut Chip) {
        for byte in into.iter_mut().filter(|_| self.index == DRIVER_CODE) {
            *byte = ID[self.answered];
            self.answered ^= 1;
        }
    }

    fn finish(&mut self, chip: &mut Chip) {
        self.port.judge_format("03h", chip);
    }

    fn catch_up(&mut self, chip: &mut Chip) {
        self.port.suspect_format("03h", chip);
        if self.scan().blank.is_none() && std::mem::take(&mut self.is_unjudged) {
            self.judge_lines(chip);
        }
        if self.scan().blank == Some(Blank::SuppliesOff) && std::mem::take(&mut self.drawn_to) {
            let source = Source::Datasheet("ILI9225 datasheet V0.22, 8.2.13");
            let detail = format_args!(
                "the display is on and its supplies are not: register 11h needs APON, AON and VCI1_EN, as in 103Bh"
            );
            chip.report_from(Check::SuppliesOff, source, detail);
        }
    }

    fn order(&self) -> Option<Order> {
        let order = self.port.order();
        Some(Order { upwards: order.upwards != (self.driver_output & GS != 0), ..order })
    }

    fn output(&self, output: Output, at: Nanos) -> Level {
        self.tearing(output).map_or(Level::Low, |tearing| tearing.level(at))
    }

    fn next_change(&self, output: Output, after: Nanos) -> Option<Nanos> {
        self.tearing(output).map(|tearing| tearing.next_change(after))
    }

    fn limits(&self) -> Limits {
        Limits {
            clock_hz: Limit::some(
                50_000_000,
                Source::Unconfirmed(
                    "the 20 ns write cycle of the start-byte bus, in ILI9225 datasheet V0.22, 14.6.3",
                ),
            ),
            rising_edge: Some(Source::Unconfirmed("published ILI9225 drivers use mode 0")),
            reset_pulse: Limit::some(
                Nanos::from_millis(1),
                Source::Tolerated("ILI9225 datasheet V0.22, 14.4"),
            ),
            reset_wait: Limit::some(
                Nanos::from_millis(10),
                Source::Tolerated("ILI9225 datasheet V0.22, 13.4: the oscillator takes 10 ms to settle"),
            ),
            ..Limits::default()
        }
    }

    fn warm_up(&mut self, glass: &Glass) {
        (self.port.mirror_x, self.port.bgr, self.supplied) = (glass.mirror_x, glass.bgr, true);
        self.driver_output = if glass.mirror_y { GS } else { 0 };
        self.display_control = if glass.inverted { D_AND_GON | REV } else { D_AND_GON };
    }
}

#[cold]
fn report_unknown(index: u8, chip: &mut Chip) {
    let source = if index < FIRST_HIDDEN {
        Check::UnknownCommand.source()
    } else {
        Source::Tolerated("the registers that the model implements")
    };
    chip.report_from(
        Check::UnknownCommand,
        source,
        format_args!("the ILI9225 model has no register {index:02X}h"),
    );
}

#[inline]
const fn register_name(index: u8) -> Option<&'static str> {
    Some(match index {
        DRIVER_CODE => "driver code",
        DRIVER_OUTPUT => "driver output",
        0x02 => "AC drive",
        ENTRY_MODE => "entry mode",
        DISPLAY_CONTROL => "display control",
        0x08 => "blank period",
        0x0b => "frame cycle",
        INTERFACE => "interface",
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
