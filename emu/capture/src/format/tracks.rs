//! Captures that store each channel by itself, merged into one series of samples.

use mino_panel::Nanos;

use crate::Error;
use crate::bus::Bus;

/// A stretch of one level, which lasts until just before the sample `end`.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) high: bool,
    pub(super) end: u64,
}

/// One channel.
pub(super) trait Track {
    /// The next stretch, which may have the level of the one before.
    fn next_run(&mut self) -> Result<Option<Run>, Error>;
}

/// Plays the samples in `span`, as far as every track reaches. Each track comes with its bit in a sample.
pub(super) fn play(
    tracks: Vec<(impl Track, u8)>,
    span: std::ops::Range<u64>,
    rate: f64,
    bus: &mut Bus<'_>,
) -> Result<(), Error> {
    let mut tracks: Vec<_> = tracks.into_iter().map(|(track, bit)| (track, bit, 0)).collect();
    let (tick, mut now, mut levels) = (1e9 / rate, span.start, 0);
    'samples: while now < span.end {
        let mut next = u64::MAX;
        for (track, bit, end) in &mut tracks {
            while *end <= now {
                let Some(run) = track.next_run()? else { break 'samples };
                (levels, *end) = (levels & !*bit | (*bit * u8::from(run.high)), run.end);
            }
            next = next.min(*end);
        }
        bus.sample(Nanos(((now - span.start) as f64 * tick) as u64), levels)?;
        now = next;
    }
    // Damage shows only in the checksum at a track's end.
    for (track, ..) in &mut tracks {
        while track.next_run()?.is_some() {}
    }
    Ok(())
}
