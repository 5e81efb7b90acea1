//! SPI: bits into bytes, with the control lines beside them.

use mino_panel::{Check, Level, Line, Nanos, SpiSettings};

use super::{BACKLIGHT, CLOCK, CS, DATA, DC, RESET, Sample, survey};
use crate::Error;
use crate::feed::Feed;

/// How many samples are surveyed before any is decoded.
const LOOK_AHEAD: usize = 256 * 1024;
/// The most bytes handed to the panel at once.
const BATCH: usize = 4096;
/// Averaging over so many bytes hides the analyser's sampling period.
const BYTES_TO_MEASURE: u64 = 32;

const LINES: [(u8, Line); 4] =
    [(RESET, Line::Reset), (BACKLIGHT, Line::Backlight), (DC, Line::DataCommand), (CS, Line::ChipSelect)];

pub(super) enum Spi {
    Surveying { samples: Vec<Sample>, mode: Option<u8> },
    Shifting(Shifter),
}

impl Spi {
    pub(super) fn new(mode: Option<u8>) -> Self {
        Self::Surveying { samples: Vec::new(), mode }
    }

    #[inline]
    pub(super) fn sample(&mut self, sample: Sample, feed: &mut Feed<'_>) -> Result<(), Error> {
        match self {
            Self::Shifting(shifter) => shifter.sample(sample, true, feed)?,
            Self::Surveying { samples, mode } => {
                samples.push(sample);
                if samples.len() == LOOK_AHEAD {
                    *self = Self::Shifting(Shifter::replay(samples, *mode, feed)?);
                }
            }
        }
        Ok(())
    }

    /// Drops any bits short of a byte. Gives the mode, and the clock rate if it could be measured.
    pub(super) fn finish(self, feed: &mut Feed<'_>) -> Result<(u8, Option<u32>), Error> {
        let mut shifter = match self {
            Self::Shifting(shifter) => shifter,
            Self::Surveying { samples, mode } => Shifter::replay(&samples, mode, feed)?,
        };
        shifter.flush(feed)?;
        Ok((shifter.mode, shifter.clock.fastest))
    }
}

pub(super) struct Shifter {
    mode: u8,
    sampling_level: u8,
    levels: u8,
    byte: u8,
    bits: u8,
    first_edge: Nanos,
    batch: Vec<u8>,
    batch_began: Nanos,
    /// Whether bytes are known to be counted from the right bit.
    in_step: bool,
    /// Whether CS has ever been high. If not, it is missing or tied low, and only D/C marks the bytes.
    cs_works: bool,
    /// Whether reset was already low when the capture began, so that the pulse cannot be measured.
    began_in_reset: bool,
    clock: ClockMeter,
}

impl Shifter {
    #[cold]
    fn replay(samples: &[Sample], mode: Option<u8>, feed: &mut Feed<'_>) -> Result<Self, Error> {
        let mode = mode.unwrap_or_else(|| survey::mode(samples));
        let first_whole_byte = survey::first_whole_byte(samples, mode);
        let first =
            samples.first().copied().unwrap_or(Sample { at: Nanos(0), levels: CS | RESET | BACKLIGHT });
        for (bit, line) in LINES {
            feed.set_line(line, Level::from(first.levels & bit != 0), first.at)?;
        }
        let mut shifter = Self {
            mode,
            sampling_level: if (SpiSettings { hz: 0, mode }).samples_on_rising_edge() { CLOCK } else { 0 },
            levels: first.levels,
            byte: 0,
            bits: 0,
            first_edge: first.at,
            batch: Vec::with_capacity(BATCH),
            batch_began: first.at,
            in_step: first_whole_byte.is_some(),
            cs_works: first.levels & CS != 0,
            began_in_reset: first.levels & RESET == 0,
            clock: ClockMeter::default(),
        };
        for (index, &sample) in samples.iter().enumerate() {
            shifter.sample(sample, index >= first_whole_byte.unwrap_or(0), feed)?;
        }
        Ok(shifter)
    }

    #[inline]
    fn sample(&mut self, sample: Sample, bits_count: bool, feed: &mut Feed<'_>) -> Result<(), Error> {
        let moved = std::mem::replace(&mut self.levels, sample.levels) ^ sample.levels;
        let mut edge = bits_count && moved & CLOCK != 0 && sample.levels & CLOCK == self.sampling_level;
        if moved & !(CLOCK | DATA) != 0 {
            // A slow analyser can put a line's move in the same sample as a byte's last edge, or its first.
            if edge && self.bits == 7 {
                edge = false;
                self.shift(sample, feed)?;
            }
            self.move_lines(moved, sample, feed)?;
        }
        if edge { self.shift(sample, feed) } else { Ok(()) }
    }

    #[inline]
    fn shift(&mut self, sample: Sample, feed: &mut Feed<'_>) -> Result<(), Error> {
        if self.bits == 0 {
            self.first_edge = sample.at;
        }
        self.byte = self.byte << 1 | u8::from(sample.levels & DATA != 0);
        self.bits = (self.bits + 1) % 8;
        if self.bits > 0 {
            return Ok(());
        }
        let span = sample.at - self.first_edge;
        if sample.levels & CS == 0 {
            self.clock.add_byte(span);
        }
        // The panel takes a batch to come all at once, so a command, which may end a wait, goes alone.
        if self.batch.is_empty() {
            self.batch_began = self.first_edge;
        }
        self.batch.push(self.byte);
        if self.batch.len() == BATCH || sample.levels & DC == 0 { self.flush(feed) } else { Ok(()) }
    }

    fn move_lines(
        &mut self,
        moved: u8,
        Sample { at, levels }: Sample,
        feed: &mut Feed<'_>,
    ) -> Result<(), Error> {
        self.flush(feed)?;
        if moved & (CS | DC) != 0 {
            let was_listening = (levels ^ moved) & (CS | RESET) == RESET;
            if self.bits > 0 && self.in_step && was_listening {
                let line = if moved & CS != 0 { "CS" } else { "D/C" };
                let detail = format!("{line} moved after {} of a byte's 8 bits", self.bits);
                feed.panel.report(Check::BytesInFlight, at, detail);
            }
            self.in_step = true;
            self.cs_works |= moved & CS != 0;
        }
        if moved & (CS | RESET) != 0 || (moved & DC != 0 && !self.cs_works) {
            self.bits = 0;
        }
        if moved & RESET != 0 && std::mem::take(&mut self.began_in_reset) {
            feed.panel.pulse_reset(at);
        }
        let mut lines = LINES.into_iter().filter(|(bit, _)| moved & bit != 0);
        lines.try_for_each(|(bit, line)| feed.set_line(line, Level::from(levels & bit != 0), at))
    }

    fn flush(&mut self, feed: &mut Feed<'_>) -> Result<(), Error> {
        if self.batch.is_empty() {
            return Ok(());
        }
        if let Some(hz) = self.clock.reading() {
            feed.panel.set_spi(SpiSettings { hz, mode: self.mode });
        }
        let written = feed.write(&self.batch, self.batch_began);
        self.batch.clear();
        written
    }
}

/// Measures the clock from the seven periods inside each byte, erring on the slow side.
#[derive(Default)]
struct ClockMeter {
    bytes: u64,
    time: Nanos,
    fastest: Option<u32>,
    guessed: bool,
}

impl ClockMeter {
    #[inline]
    fn add_byte(&mut self, span: Nanos) {
        self.bytes += 1;
        self.time += span;
    }

    /// A rate for the panel, whenever there is a new one.
    fn reading(&mut self) -> Option<u32> {
        let hz = |meter: &Self| (7e9 * meter.bytes as f64 / meter.time.0.max(1) as f64) as u32;
        if self.bytes < BYTES_TO_MEASURE {
            // The panel needs settings to judge the mode at the first byte. Half a rough rate is surely not too high.
            let first =
                self.bytes > 0 && self.fastest.is_none() && !std::mem::replace(&mut self.guessed, true);
            return first.then(|| two_digits(hz(self) / 2));
        }
        // Half a percent more, so that 9.99 MHz reads as 10.
        let rate = Some(two_digits(hz(self).saturating_add(hz(self) / 200)));
        (self.bytes, self.time) = (0, Nanos(0));
        let faster = rate > self.fastest;
        self.fastest = self.fastest.max(rate);
        rate.filter(|_| faster)
    }
}

fn two_digits(number: u32) -> u32 {
    number - number % 10_u32.pow(number.max(1).ilog10().saturating_sub(1))
}
