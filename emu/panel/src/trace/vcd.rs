//! Traces as value change dumps.

use std::io::{self, BufWriter, Write};

use super::{Trace, Traffic};
use crate::{Level, Line, Nanos, SpiSettings};

/// For a trace that never said how it was clocked.
const DEFAULT_SPI: SpiSettings = SpiSettings { hz: 5_000_000, mode: 0 };
/// A third of a bit at 400 kHz.
const I2C_STEP: Nanos = Nanos(834);
/// Kept between changes that a trace gives the same time, so that their order survives.
const GAP: Nanos = Nanos(10);

/// The signals, whose identifiers are `a` onwards. The last four are in the order of [`Line`].
const SPI_NAMES: [&str; 6] = ["sck", "mosi", "cs", "dc", "rst", "backlight"];
const I2C_NAMES: [&str; 2] = ["scl", "sda"];
const CLOCK: usize = 0;
const DATA: usize = 1;
const FIRST_LINE: usize = 2;

/// Writes one trace after another as a single dump, so that a long recording need not be held in memory.
///
/// The signals are `sck`, `mosi`, `cs`, `dc`, `rst` and `backlight`, or `scl` and `sda`. The order of edges is
/// exact. Where a trace leaves too little time for its bytes, what follows is delayed.
pub struct VcdWriter<W: Write> {
    out: BufWriter<W>,
    /// Empty until the header has been written.
    levels: Vec<bool>,
    spi: SpiSettings,
    now: Nanos,
    /// The last time written.
    stamped: Nanos,
}

impl<W: Write> VcdWriter<W> {
    /// Writes nothing until the first trace.
    pub fn new(out: W) -> Self {
        Self { out: BufWriter::new(out), levels: Vec::new(), spi: DEFAULT_SPI, now: GAP, stamped: Nanos(0) }
    }

    /// Adds the trace that follows the last.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn append(&mut self, trace: &Trace) -> io::Result<()> {
        if self.levels.is_empty() {
            self.begin(trace)?;
        }
        for (at, traffic) in &trace.traffic {
            self.now = self.now.max(*at);
            match (traffic, trace.i2c_address) {
                (Traffic::Settings(settings), None) => {
                    self.spi = *settings;
                    self.step(CLOCK, self.clock_idles_high(), GAP)?;
                }
                (Traffic::Line(line, level), None) => {
                    self.step(FIRST_LINE + *line as usize, *level == Level::High, GAP)?
                }
                (Traffic::Spi(range), None) => {
                    self.spi_bytes(trace.bytes.get(range.clone()).unwrap_or_default())?
                }
                (Traffic::I2c(range), Some(address)) => {
                    self.i2c_transfer(address, trace.bytes.get(range.clone()).unwrap_or_default())?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Ends the dump.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn finish(mut self) -> io::Result<()> {
        // Readers take the levels to hold only up to the last time named.
        writeln!(self.out, "#{}", (self.now + Nanos(1_000)).0)?;
        self.out.flush()
    }

    fn begin(&mut self, trace: &Trace) -> io::Result<()> {
        let settings = trace.traffic.iter().find_map(|(_, traffic)| match traffic {
            Traffic::Settings(settings) => Some(*settings),
            _ => None,
        });
        self.spi = trace.first_settings.or(settings).unwrap_or(DEFAULT_SPI);
        let lines = [Line::ChipSelect, Line::DataCommand, Line::Reset, Line::Backlight];
        let lines = lines.map(|line| trace.first_levels.get(line) == Level::High);
        let names: &[&str] = if trace.i2c_address.is_some() { &I2C_NAMES } else { &SPI_NAMES };
        self.levels = match trace.i2c_address {
            Some(_) => vec![true; 2],
            None => [self.clock_idles_high(), false].into_iter().chain(lines).collect(),
        };

        writeln!(self.out, "$version {} $end", mino_files::Kind::SIGNATURE)?;
        writeln!(self.out, "$timescale 1 ns $end\n$scope module panel $end")?;
        for (id, name) in ('a'..).zip(names) {
            writeln!(self.out, "$var wire 1 {id} {name} $end")?;
        }
        writeln!(self.out, "$upscope $end\n$enddefinitions $end\n#0")?;
        ('a'..).zip(&self.levels).try_for_each(|(id, &high)| writeln!(self.out, "{}{id}", u8::from(high)))
    }

    fn clock_idles_high(&self) -> bool {
        self.spi.mode & 2 != 0
    }

    fn spi_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (start, hz) = (self.now, u128::from(self.spi.hz.clamp(1, 250_000_000)));
        // Counted from the start, so that rounding does not add up.
        let after = |half_bits: u128| start + Nanos((half_bits * 500_000_000 / hz) as u64);
        let sampling_level = self.spi.samples_on_rising_edge();
        for (index, bit) in (0..).zip(bytes.iter().flat_map(|&byte| bits(byte))) {
            self.now = after(2 * index);
            self.set(CLOCK, !sampling_level)?;
            self.set(DATA, bit)?;
            self.now = after(2 * index + 1);
            self.set(CLOCK, sampling_level)?;
        }
        self.now = after(16 * bytes.len() as u128);
        self.step(CLOCK, self.clock_idles_high(), GAP)
    }

    fn i2c_transfer(&mut self, address: u8, bytes: &[u8]) -> io::Result<()> {
        self.step(DATA, false, I2C_STEP)?;
        let acknowledged = |byte| bits(byte).chain([false]);
        let before_stop = [false];
        for bit in [address << 1].iter().chain(bytes).copied().flat_map(acknowledged).chain(before_stop) {
            self.step(CLOCK, false, I2C_STEP)?;
            self.step(DATA, bit, I2C_STEP)?;
            self.step(CLOCK, true, I2C_STEP)?;
        }
        self.step(DATA, true, I2C_STEP)
    }

    fn step(&mut self, signal: usize, high: bool, hold: Nanos) -> io::Result<()> {
        self.set(signal, high)?;
        self.now += hold;
        Ok(())
    }

    fn set(&mut self, signal: usize, high: bool) -> io::Result<()> {
        if std::mem::replace(&mut self.levels[signal], high) == high {
            return Ok(());
        }
        if std::mem::replace(&mut self.stamped, self.now) != self.now {
            writeln!(self.out, "#{}", self.now.0)?;
        }
        self.out.write_all(&[b'0' + u8::from(high), b'a' + signal as u8, b'\n'])
    }
}

fn bits(byte: u8) -> impl Iterator<Item = bool> {
    (0..8).rev().map(move |bit| byte >> bit & 1 != 0)
}
