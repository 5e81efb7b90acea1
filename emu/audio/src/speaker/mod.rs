//! Live sound.

#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod device;

use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

/// After this much silence the stream is stopped, and nothing wakes until the next tone.
const IDLE: Duration = Duration::from_millis(250);

/// The computer's default sound output. With none, or once it fails, this is silent.
#[derive(Debug, Default)]
pub struct Speaker {
    pitches: Option<Sender<Option<u32>>>,
    playing: Option<u32>,
}

impl Speaker {
    /// Returns at once: the device is opened in the background, at the first tone. The default `Speaker` opens none.
    pub fn open() -> Self {
        let (sender, pitches) = mpsc::channel();
        let worker = thread::Builder::new().name("speaker".into()).spawn(move || device::run(&pitches).ok());
        Self { pitches: worker.is_ok().then_some(sender), playing: None }
    }

    /// Sounds `hz` from now on. Never blocks.
    pub fn play(&mut self, hz: Option<u32>) {
        if hz != self.playing {
            self.playing = hz;
            self.pitches.take_if(|pitches| pitches.send(hz).is_err());
        }
    }
}
