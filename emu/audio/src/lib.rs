//! Turns a buzzer's square wave into sound and WAV files.
//!
//! Both take a pitch in hertz, or `None` for silence, each time that it changes: a [`Speaker`] as it happens, and
//! a [`WavRecorder`] with the time on any clock.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! let mut recorder = mino_audio::WavRecorder::create(folder.path().join("beep.wav"))?;
//! recorder.tone(100, Some(440))?;
//! recorder.finish(350)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod speaker;
mod square;
mod wav;

pub use speaker::Speaker;
pub use wav::{WavError, WavRecorder};
