//! The mistakes that drivers of the family make.

use super::{Dcs, Effect, Format, Upset};
use crate::cause::Diagnosis;
use crate::{Cause, Check, Chip, Nanos, Source};

const SETTLING: Nanos = Nanos::from_millis(120);
const SETTLING_SOURCE: Source =
    Source::Tolerated("the datasheets of the ILI9341, ST7735S and ST7796S, under SWRESET, SLPIN and SLPOUT");

const SEND_666: &str = "send 18-bit pixels, three bytes each, after COLMOD 66h";

impl Dcs {
    #[cold]
    pub(super) fn report_unknown(&self, command: u8, chip: &mut Chip) {
        let source = if command < self.model.first_vendor_command {
            Check::UnknownCommand.source()
        } else {
            Source::Tolerated("the commands that the model implements, in the maker's own range")
        };
        let detail = format_args!("the {} model has no command {command:02X}h", self.model.name);
        chip.report_from(Check::UnknownCommand, source, detail);
    }

    #[cold]
    pub(super) fn refuse_format(&self, colmod: u8, chip: &mut Chip) {
        let (name, kept) = (self.model.name, self.port.format.name());
        let bus = if self.model.pixel_formats.contains(&(colmod & 0x07)) { " on a serial bus" } else { "" };
        let evidence =
            format!("the {name} does not take COLMOD {colmod:02X}h{bus}, so its pixels stay {kept}");
        let source = Source::Unconfirmed("the formats that published drivers use");
        let remedy = if self.takes_565(chip) {
            "send 16-bit pixels after COLMOD 55h, or 18-bit after 66h"
        } else {
            SEND_666
        };
        chip.report_cause(
            Check::PixelFormat,
            source,
            Diagnosis::new(Cause::PixelFormat, evidence).remedied(remedy),
        );
    }

    #[inline(always)]
    pub(super) fn other_format(&self, chip: &Chip) -> Option<Diagnosis> {
        // One library fills the screen before it has set the controller up, to no effect.
        let diagnosis = self.port.other_format("COLMOD").filter(|_| !self.asleep)?;
        let is_impossible = self.port.format != Format::Rgb565 && !self.takes_565(chip);
        Some(if is_impossible { diagnosis.remedied(SEND_666) } else { diagnosis })
    }

    #[inline(always)]
    pub(super) fn judge_pixel_bytes(&mut self, chip: &mut Chip) {
        if let Some(diagnosis) = self.other_format(chip) {
            let source = match self.refused_565 {
                true => {
                    Source::Rule("the driver asked for that format, and the controller lacks it on this bus")
                }
                false => Check::PixelFormat.source(),
            };
            chip.report_cause(Check::PixelFormat, source, diagnosis);
        }
    }

    #[cold]
    pub(super) fn refuse_pixels(&self, chip: &mut Chip) {
        let evidence = "pixels were ignored, since the memory is set to take them from the RGB interface";
        chip.report_cause(Check::SetUp, Check::SetUp.source(), Diagnosis::new(Cause::Interface, evidence));
    }

    #[cold]
    pub(super) fn report_deep_standby(&self, chip: &mut Chip) {
        let source = Source::Tolerated("six pulses on CS end it too, and the model does not count them");
        let detail = format_args!("deep standby was left without a reset, and has lost registers and memory");
        chip.report_from(Check::InStandby, source, detail);
    }

    /// The table has 32 reds, 64 greens and 32 blues. One that is near a straight line is no more than gamma.
    pub(super) fn judge_colour_table(&mut self, bytes: &[u8], chip: &mut Chip) {
        let straight = (0..64).step_by(2).chain(0..64).chain((0..64).step_by(2));
        let mut entries = bytes.iter().zip(straight.skip(self.parameter_count));
        if entries.any(|(&entry, straight): (_, u8)| (entry & 0x3f).abs_diff(straight) > 24) {
            chip.report_unmodelled(format_args!("a colour table (2Dh) that changes colours"));
        }
        self.parameter_count = self.parameter_count.saturating_add(bytes.len());
    }

    /// Judges a change of sleep against the last. What came sooner than `reported` has had its finding.
    pub(super) fn judge_settling(&self, reported: Nanos, chip: &mut Chip) {
        let Some((since, upset)) = self.upset else { return };
        let waited = chip.now - since;
        if (reported..SETTLING).contains(&waited) {
            let command = if self.asleep { "SLPIN" } else { "SLPOUT" };
            let after = match upset {
                Upset::SleepIn => "SLPIN",
                Upset::SleepOut => "SLPOUT",
                Upset::ResetWhileAwake => "a reset of a controller that was awake",
            };
            let detail = format_args!("{command} came {waited} after {after}, which needs {SETTLING}");
            chip.report_from(Check::SleepWait, SETTLING_SOURCE, detail);
        }
    }

    /// Holds the maker's settings against the module, once the display is on.
    pub(super) fn judge_set_up(&self, chip: &mut Chip) {
        if self.has(Effect::RgbMemoryInTheory) {
            let evidence = "RM chooses the RGB interface, so pixels from this bus may be ignored";
            let (source, diagnosis) =
                (Source::Tolerated("the datasheet"), Diagnosis::new(Cause::Interface, evidence));
            chip.report_diagnosed(Check::SetUp, source, format_args!("{evidence}"), Some(diagnosis));
        }
        let mut report = |diagnosis| chip.report_cause(Check::SetUp, Check::SetUp.source(), diagnosis);
        if let Some(driven) = self.lines_driven {
            let evidence =
                format!("the controller is set to drive {driven} lines, and the glass needs {}", self.lines);
            report(Diagnosis::new(Cause::Rows, evidence));
        }
        if self.has(Effect::RgbClock) {
            let evidence = "the glass is blank, since it is set to be scanned to the RGB interface's clock";
            report(Diagnosis::new(Cause::Interface, evidence));
        }
        if self.has(Effect::GatesHeld) {
            let diagnosis =
                Diagnosis::new(Cause::Supplies, "the display is on and blank, since its gates are held");
            report(diagnosis.remedied("set GON and DTE in the entry mode (B7h), as in 06h"));
        }
    }

    pub(super) fn judge_scroll(&self, chip: &mut Chip) {
        let ([top, middle, bottom], height) = (self.scroll_areas, self.memory_size.1);
        let sum = top + middle + bottom;
        if sum != height && self.scroll_start.is_some_and(|start| start != top) {
            let evidence = format!(
                "the scroll areas (VSCRDEF) add up to {top} + {middle} + {bottom} = {sum} rows, and the memory has {height}"
            );
            chip.report_cause(
                Check::BadScroll,
                Check::BadScroll.source(),
                Diagnosis::new(Cause::ScrollAreas, evidence),
            );
        }
    }
}
