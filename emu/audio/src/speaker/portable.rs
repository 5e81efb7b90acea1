//! Sound through cpal, on every system but Linux.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::IDLE;
use crate::square::Square;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Plays until the speaker is dropped or the device fails.
pub(super) fn run(pitches: &Receiver<Option<u32>>) -> Result<()> {
    let mut pitch = pitches.recv()?;
    let hz = Arc::new(AtomicU32::new(0));
    let stream = open(Arc::clone(&hz))?;
    stream.play()?;
    loop {
        hz.store(pitch.unwrap_or(0), Ordering::Relaxed);
        pitch = match pitches.recv_timeout(IDLE) {
            Err(RecvTimeoutError::Timeout) if pitch.is_some() => pitch,
            Err(RecvTimeoutError::Timeout) => {
                stream.pause()?;
                let next = pitches.recv()?;
                stream.play()?;
                next
            }
            next => next?,
        };
    }
}

fn open(hz: Arc<AtomicU32>) -> Result<cpal::Stream> {
    let device = cpal::default_host().default_output_device().ok_or("no sound device")?;
    let config: cpal::StreamConfig = device.default_output_config()?.into();
    let (mut wave, channels) = (Square::new(config.sample_rate), usize::from(config.channels));
    let fill = move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| {
        wave.set_pitch(Some(hz.load(Ordering::Relaxed)));
        samples.chunks_mut(channels).for_each(|frame| frame.fill(wave.sample()));
    };
    Ok(device.build_output_stream(config, fill, |_| {}, None)?)
}
