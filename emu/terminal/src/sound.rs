//! Where the music goes: the speaker, and a recording if one was asked for.

use std::path::Path;

use mino_audio::{Speaker, WavError, WavRecorder};

/// No note is this long, so a longer gap is a pause, and the recording skips the rest of it.
const LONGEST_GAP_MS: u64 = 2000;

pub(crate) struct Sound {
    speaker: Speaker,
    /// A recording that fails stops, and the game goes on.
    recorder: Result<Option<WavRecorder>, WavError>,
    recorded_ms: u64,
    now: u64,
}

impl Sound {
    pub(crate) fn open(wav: Option<&Path>) -> Result<Self, WavError> {
        let recorder = wav.map(WavRecorder::create).transpose()?;
        Ok(Self { speaker: Speaker::open(), recorder: Ok(recorder), recorded_ms: 0, now: 0 })
    }

    pub(crate) fn play(&mut self, hz: Option<u32>, now: u64) {
        self.speaker.play(hz);
        self.recorded_ms += (now - self.now).min(LONGEST_GAP_MS);
        self.now = now;
        if let Ok(Some(recorder)) = &mut self.recorder
            && let Err(error) = recorder.tone(self.recorded_ms, hz)
        {
            self.recorder = Err(error);
        }
    }

    pub(crate) fn finish(self) -> Result<(), WavError> {
        self.recorder?.map_or(Ok(()), |recorder| recorder.finish(self.recorded_ms))
    }
}
