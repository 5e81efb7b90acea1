//! Recording to a file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use mino_files::{Draft, Kind, WriteError, shown};

use crate::square::{SAMPLE_RATE, Square};

/// A WAV file holds at most 4 GiB, which at this sample rate is a little longer.
const MAX_HOURS: u64 = 13;

/// Why a recording failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WavError {
    /// The file could not be made or written.
    #[error("cannot write {}", shown(path))]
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
///
/// The file is valid at every moment, and holds everything up to the last tone.
pub struct WavRecorder {
    path: PathBuf,
    file: BufWriter<File>,
    samples: u32,
    wave: Square,
}

impl WavRecorder {
    /// Makes the file, in place of any earlier recording.
    ///
    /// # Errors
    ///
    /// If its folder is missing or cannot be written to, or another kind of file is there.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, WavError> {
        let path = path.as_ref();
        let start = || -> io::Result<_> {
            std::path::absolute(path)?.parent().map(fs::metadata).transpose()?;
            let draft = Draft::new(path, Kind::WAV).map_err(obstacle)?;
            let mut file = BufWriter::new(draft.handle().map_err(obstacle)?);
            write_header(&mut file, 0)?;
            draft.commit().map_err(obstacle)?;
            Ok(file)
        };
        let file = start().map_err(|error| write_error(path, error))?;
        Ok(Self { path: path.into(), file, samples: 0, wave: Square::new(SAMPLE_RATE) })
    }

    /// Sounds `hz` from `at_ms` on. A time earlier than the last one given counts as that one.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or would pass 13 hours.
    pub fn tone(&mut self, at_ms: u64, hz: Option<u32>) -> Result<(), WavError> {
        if at_ms > MAX_HOURS * 3_600_000 {
            return Err(WavError::TooLong { at_ms });
        }
        let end = self.samples.max((at_ms * u64::from(SAMPLE_RATE) / 1000) as u32);
        let mut missing = std::mem::replace(&mut self.samples, end)..end;
        let written = missing.try_for_each(|_| self.file.write_all(&self.wave.sample_i16().to_le_bytes()));
        self.wave.set_pitch(hz);
        // The header follows the samples, so the file is valid however the program ends.
        written
            .and_then(|()| write_header(&mut self.file, end))
            .map_err(|error| write_error(&self.path, error))
    }

    /// Ends the recording at `at_ms`. Dropping the recorder ends it at the last tone instead.
    ///
    /// # Errors
    ///
    /// As [`tone`](Self::tone).
    pub fn finish(mut self, at_ms: u64) -> Result<(), WavError> {
        self.tone(at_ms, None)
    }
}

/// Written here, since hound has no way to add the chunk that holds the signature.
fn write_header(file: &mut BufWriter<File>, samples: u32) -> io::Result<()> {
    let head = |name: &[u8], length: u32| [name, &length.to_le_bytes()].concat();
    let chunk = |name, body: &[u8]| [&head(name, body.len() as u32), body, &[0][..body.len() % 2]].concat();
    // PCM in one channel; samples and bytes a second; bytes and bits a sample.
    let format = [1 | 1 << 16, SAMPLE_RATE, 2 * SAMPLE_RATE, 2 | 16 << 16].map(u32::to_le_bytes);
    let comment = chunk(b"ICMT", &[Kind::SIGNATURE.as_bytes(), &[0]].concat());
    let about = [chunk(b"fmt ", format.as_flattened()), chunk(b"LIST", &[b"INFO", &comment[..]].concat())];
    let body = [b"WAVE", &about.concat()[..], &head(b"data", 2 * samples)].concat();
    file.rewind()?;
    file.write_all(&[head(b"RIFF", body.len() as u32 + 2 * samples), body].concat())?;
    file.seek(SeekFrom::End(0)).map(drop)
}

fn obstacle(error: WriteError) -> io::Error {
    io::Error::other(error.cause)
}

fn write_error(path: &Path, error: io::Error) -> WavError {
    WavError::Write { path: path.into(), source: error.into() }
}
