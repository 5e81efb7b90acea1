//! sigrok sessions: a zip of `metadata` and of raw samples in numbered parts.

use std::io::{Read, Seek};

use mino_panel::Nanos;
use zip::ZipArchive;
use zip::result::ZipError;

use super::{NOMINAL_TICK, parse_rate};
use crate::bus::Bus;
use crate::channels::Channel;
use crate::feed::Feed;
use crate::{Error, Format, Options, Summary};

const MOST_METADATA: u64 = 1 << 20;
const WIDEST_SAMPLE: usize = 64;
const CHUNK: u64 = 256 * 1024;
/// Idle stretches are skipped so many samples at a time.
const STRIDE: usize = 64;

pub(super) fn read(capture: impl Read + Seek, options: &Options, feed: Feed<'_>) -> Result<Summary, Error> {
    let mut archive = ZipArchive::new(capture).map_err(damaged)?;
    let metadata = Metadata::read(&mut archive)?;
    let parts = parts(&mut archive, &metadata.capture_file, options.most_inflated)?;
    let (mut bus, keys) = Bus::connect(feed, &metadata.channels, options)?;
    if metadata.rate.is_none() {
        bus.untimed();
    }
    let tick = metadata.rate.map_or(NOMINAL_TICK, |rate| 1e9 / rate);
    let mut scanner = Scanner { bus, keys, width: metadata.sample_bytes, tick, samples_seen: 0 };
    let mut chunk = Vec::new();
    for (index, size) in parts {
        let mut part = archive.by_index(index).map_err(damaged)?;
        let mut left = size;
        // Read past the declared size: the checksum is verified at the end, and the size may be a lie.
        while let count @ 1.. = part.by_ref().take(CHUNK).read_to_end(&mut chunk)? {
            let overlong = || Error::Damaged("its samples are longer than it declares".to_owned());
            left = left.checked_sub(count as u64).ok_or_else(overlong)?;
            let whole = chunk.len() - chunk.len() % scanner.width;
            scanner.scan(&chunk[..whole])?;
            chunk.drain(..whole);
        }
    }
    scanner.bus.finish(Format::Session)
}

/// The index and size of each part of the samples, in order. Version 1 has one part, with no number.
fn parts(
    archive: &mut ZipArchive<impl Read + Seek>,
    stem: &str,
    most: u64,
) -> Result<Vec<(usize, u64)>, Error> {
    let numbered = (1..).map_while(|number| archive.index_for_name(&format!("{stem}-{number}")));
    let indices: Vec<_> = archive.index_for_name(stem).into_iter().chain(numbered).collect();
    let sized =
        indices.into_iter().map(|index| Ok((index, archive.by_index_raw(index).map_err(damaged)?.size())));
    let parts = sized.collect::<Result<Vec<_>, Error>>()?;
    match parts.iter().fold(0_u64, |total, (_, size)| total.saturating_add(*size)) {
        0 => Err(Error::NoTraffic(": the session has no logic samples".to_owned())),
        total if total > most => Err(Error::Inflates { bytes: most, idle: false }),
        _ => Ok(parts),
    }
}

fn damaged(error: ZipError) -> Error {
    Error::Damaged(error.to_string())
}

struct Metadata {
    capture_file: String,
    rate: Option<f64>,
    sample_bytes: usize,
    /// Keyed by their bit in a sample.
    channels: Vec<Channel<usize>>,
}

impl Metadata {
    fn read(archive: &mut ZipArchive<impl Read + Seek>) -> Result<Self, Error> {
        let index = archive.index_for_name("metadata").ok_or(Error::UnknownFormat)?;
        let mut bytes = Vec::new();
        archive.by_index(index).map_err(damaged)?.take(MOST_METADATA).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let first_device = text.lines().take_while(|line| line.trim() != "[device 2]");
        let mut metadata =
            Self { capture_file: "logic-1".to_owned(), rate: None, sample_bytes: 1, channels: Vec::new() };
        for (key, value) in first_device.filter_map(|line| line.split_once('=')) {
            metadata.set(key.trim(), value.trim());
        }
        if !(1..=WIDEST_SAMPLE).contains(&metadata.sample_bytes) {
            return Err(Error::Damaged(format!("its unitsize is not from 1 to {WIDEST_SAMPLE}")));
        }
        metadata.channels.retain(|channel| channel.key < 8 * metadata.sample_bytes);
        Ok(metadata)
    }

    fn set(&mut self, key: &str, value: &str) {
        match key {
            "capturefile" => value.clone_into(&mut self.capture_file),
            "samplerate" => self.rate = parse_rate(value),
            "unitsize" => self.sample_bytes = value.parse().unwrap_or(0),
            _ => {
                let bit =
                    key.strip_prefix("probe").and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
                self.channels.extend(bit.map(|key| Channel { name: value.to_owned(), key }));
            }
        }
    }
}

struct Scanner<'p> {
    bus: Bus<'p>,
    keys: Vec<(usize, u8)>,
    /// The bytes in a sample.
    width: usize,
    /// In nanoseconds.
    tick: f64,
    samples_seen: u64,
}

impl Scanner<'_> {
    fn scan(&mut self, samples: &[u8]) -> Result<(), Error> {
        for stretch in samples.chunks(STRIDE * self.width) {
            let idle = stretch[self.width..] == stretch[..stretch.len() - self.width];
            let mut previous: &[u8] = &[];
            let distinct = if idle { &stretch[..self.width] } else { stretch };
            for (index, sample) in (self.samples_seen..).zip(distinct.chunks_exact(self.width)) {
                if !sample.iter().eq(std::mem::replace(&mut previous, sample)) {
                    let level = |&(key, bit): &(usize, u8)| (sample[key / 8] >> (key % 8) & 1) * bit;
                    let levels = self.keys.iter().map(level).sum();
                    self.bus.sample(Nanos((index as f64 * self.tick) as u64), levels)?;
                }
            }
            self.samples_seen += (stretch.len() / self.width) as u64;
        }
        Ok(())
    }
}
