//! A tune and sound effects for one square-wave voice.
//!
//! The [`Sequencer`] makes no sound itself and never waits: it says which pitch is due and when that next changes.
//!
//! ```
//! use mino_core::music::{Effect, Sequencer};
//!
//! let mut music = Sequencer::default();
//! music.play(Effect::Turn, 100);
//! assert_eq!(music.pitch(100), Some(1319));
//! assert_eq!(music.deadline(), Some(125));
//! assert_eq!(music.pitch(125), None);
//! ```

mod effect;
mod note;
mod tune;

pub use effect::Effect;
use note::Sounding;

/// Plays the tune in a loop, and effects over it. The tune keeps time while an effect covers it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sequencer {
    now: u64,
    tune_playing: bool,
    tune_ms: u32,
    /// The effect that is playing, and how far it has got.
    effect: Option<(Effect, u32)>,
}

impl Sequencer {
    /// Plays the tune from its beginning.
    pub fn start_tune(&mut self, now: u64) {
        self.resume_tune(now);
        self.tune_ms = 0;
    }

    /// Silences the tune and keeps its place. Effects still play.
    pub fn pause_tune(&mut self, now: u64) {
        self.advance(now);
        self.tune_playing = false;
    }

    /// Plays the tune from where it was paused.
    pub fn resume_tune(&mut self, now: u64) {
        self.advance(now);
        self.tune_playing = true;
    }

    /// Starts `effect`, unless a more important one is playing.
    pub fn play(&mut self, effect: Effect, now: u64) {
        self.advance(now);
        if self.effect.is_none_or(|(playing, _)| playing <= effect) {
            self.effect = Some((effect, 0));
        }
    }

    /// Moves on to `now` and gives the pitch in Hz, or `None` for silence.
    pub fn pitch(&mut self, now: u64) -> Option<u32> {
        self.advance(now);
        self.sounding()?.hz
    }

    /// When the pitch may next change; `None` when nothing is playing.
    pub fn deadline(&self) -> Option<u64> {
        self.sounding().map(|sounding| self.now.saturating_add(sounding.left_ms.into()))
    }

    fn advance(&mut self, now: u64) {
        // Capping a step at 49 days keeps the division below in 32 bits.
        let elapsed = u32::try_from(now.saturating_sub(self.now)).unwrap_or(u32::MAX);
        self.now = self.now.max(now);
        if self.tune_playing {
            self.tune_ms = (self.tune_ms + elapsed % tune::LENGTH_MS) % tune::LENGTH_MS;
        }
        if let Some((_, played_ms)) = &mut self.effect {
            *played_ms = played_ms.saturating_add(elapsed);
        }
        self.effect = self.effect.filter(|&(effect, played_ms)| effect.at(played_ms).is_some());
    }

    fn sounding(&self) -> Option<Sounding> {
        match self.effect {
            Some((effect, played_ms)) => effect.at(played_ms),
            None if self.tune_playing => tune::at(self.tune_ms),
            None => None,
        }
    }
}
