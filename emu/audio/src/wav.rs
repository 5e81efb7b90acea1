//! Recording to a file.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::square::{SAMPLE_RATE, Square};

/// A WAV file holds at most 4 GiB, which at this sample rate is a little longer.
const MAX_HOURS: u64 = 13;

/// Why a recording failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WavError {
    /// The file could not be made or written.
    #[error("cannot write {}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The recording would not fit the format. What was recorded before is kept.
    #[error("cannot record up to {at_ms} ms: a WAV file holds at most {MAX_HOURS} hours")]
    TooLong {
        /// The time that was asked for.
        at_ms: u64,
    },
}

/// Writes tones to a 44.1 kHz, 16-bit, mono WAV file that starts in silence at time 0.
pub struct WavRecorder {
    path: PathBuf,
    writer: WavWriter<BufWriter<File>>,
    wave: Square,
}

impl WavRecorder {
    /// Makes the file, or empties the one that is there.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, WavError> {
        let path = path.as_ref();
        let spec = WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let writer = WavWriter::create(path, spec).map_err(|error| write_error(path, error))?;
        Ok(Self { path: path.into(), writer, wave: Square::new(SAMPLE_RATE) })
    }

    /// Sounds `hz` from `at_ms` on. A time earlier than the last one given counts as that one.
    pub fn tone(&mut self, at_ms: u64, hz: Option<u32>) -> Result<(), WavError> {
        if at_ms > MAX_HOURS * 3_600_000 {
            return Err(WavError::TooLong { at_ms });
        }
        for _ in u64::from(self.writer.len())..at_ms * u64::from(SAMPLE_RATE) / 1000 {
            self.writer
                .write_sample(self.wave.sample_i16())
                .map_err(|error| write_error(&self.path, error))?;
        }
        self.wave.set_pitch(hz);
        // The header follows the samples, so the file is valid however the program ends.
        self.writer.flush().map_err(|error| write_error(&self.path, error))
    }

    /// Ends the recording at `at_ms`. Dropping the recorder ends it at the last tone instead.
    pub fn finish(mut self, at_ms: u64) -> Result<(), WavError> {
        self.tone(at_ms, None)?;
        self.writer.finalize().map_err(|error| write_error(&self.path, error))
    }
}

fn write_error(path: &Path, error: hound::Error) -> WavError {
    let source = match error {
        hound::Error::IoError(error) => error.into(),
        other => other.into(),
    };
    WavError::Write { path: path.into(), source }
}
