//! A simulated analyser, for rehearsing a bench that has none.

use std::io::{self, Write};

use mino_panel::{Level, Nanos, SpiSettings};

const BUFFER: usize = 1 << 16;

/// Writes what an analyser with eight channels would of a simulator's pins, in the form that a
/// [`Stream`](crate::Stream) reads.
///
/// A wire is a mask of the channels on it. Each call goes on from the time that has been reached.
///
/// # Errors
///
/// Each method fails if the samples cannot be written.
pub struct Sampler {
    out: Box<dyn Write + Send>,
    buffer: Vec<u8>,
    rate_hz: f64,
    /// In samples, as is all time here.
    now: f64,
    written: u64,
    levels: u8,
    /// SCL, SDA and a quarter of a bit, from a start condition on.
    i2c: (u8, u8, f64),
}

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl Sampler {
    /// With the channels at these levels.
    pub fn new(out: Box<dyn Write + Send>, rate_hz: u32, levels: u8) -> Self {
        Self {
            out,
            buffer: Vec::new(),
            rate_hz: rate_hz.into(),
            now: 0.0,
            written: 0,
            levels,
            i2c: (0, 0, 0.0),
        }
    }

    /// Lets time pass up to `at`, unless it has.
    pub fn run_to(&mut self, at: Nanos) -> io::Result<()> {
        self.hold((at.0 as f64 * self.rate_hz / 1e9 - self.now).max(0.0))
    }

    /// Writes out the samples so far.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.buffer).map(|()| self.buffer.clear())
    }

    /// Moves a wire, for at least one sample.
    pub fn set(&mut self, wire: u8, level: Level) -> io::Result<()> {
        let before = self.levels;
        self.put(wire, level == Level::High);
        self.hold(if self.levels == before { 0.0 } else { 1.0 })
    }

    /// Clocks bytes out, most significant bit first.
    pub fn spi(&mut self, [sck, mosi]: [u8; 2], settings: SpiSettings, bytes: &[u8]) -> io::Result<()> {
        let half = self.rate_hz / f64::from(settings.hz.max(1)) / 2.0;
        let (rests_high, leads) = (settings.mode & 2 != 0, settings.mode & 1 != 0);
        for bit in bytes.iter().flat_map(bits) {
            self.put(mosi, bit);
            for is_active in [leads, !leads] {
                self.put(sck, rests_high != is_active);
                self.hold(half)?;
            }
        }
        self.put(sck, rests_high);
        Ok(())
    }

    /// A start condition, or a repeated one.
    pub fn i2c_start(&mut self, [scl, sda]: [u8; 2], hz: u32) -> io::Result<()> {
        self.i2c = (scl, sda, self.rate_hz / f64::from(hz.max(1)) / 4.0);
        self.quarters(&[(sda, true), (scl, true), (sda, false), (scl, false)])
    }

    /// Bytes, each with its ninth bit.
    pub fn i2c(&mut self, bytes: &[u8], is_acknowledged: bool) -> io::Result<()> {
        let (scl, sda, _) = self.i2c;
        let mut all = bytes.iter().flat_map(|byte| bits(byte).chain([!is_acknowledged]));
        all.try_for_each(|bit| self.quarters(&[(sda, bit), (scl, true), (scl, true), (scl, false)]))
    }

    /// A stop condition.
    pub fn i2c_stop(&mut self) -> io::Result<()> {
        let (scl, sda, _) = self.i2c;
        self.quarters(&[(sda, false), (scl, true), (sda, true)])
    }

    fn quarters(&mut self, moves: &[(u8, bool)]) -> io::Result<()> {
        moves.iter().try_for_each(|&(wire, is_high)| {
            self.put(wire, is_high);
            self.hold(self.i2c.2)
        })
    }

    fn put(&mut self, wire: u8, is_high: bool) {
        self.levels = if is_high { self.levels | wire } else { self.levels & !wire };
    }

    fn hold(&mut self, samples: f64) -> io::Result<()> {
        self.now += samples;
        while self.written < self.now as u64 {
            let count = (self.now as u64 - self.written).min((BUFFER - self.buffer.len()) as u64);
            self.buffer.resize(self.buffer.len() + count as usize, self.levels);
            self.written += count;
            if self.buffer.len() == BUFFER {
                self.flush()?;
            }
        }
        Ok(())
    }
}

fn bits(byte: &u8) -> impl Iterator<Item = bool> {
    (0..8).rev().map(move |bit| byte >> bit & 1 == 1)
}
