//! DSView's `.dsl`: a zip of `header` and, for each channel, blocks `L-CHANNEL/BLOCK` with a bit for each sample.

use std::io::BufRead;

use super::archive::{self, Archive, Stream};
use super::tracks::{self, Run, Track};
use super::{NOMINAL_TICK, parse_rate};
use crate::bus::Bus;
use crate::channels::Channel;
use crate::feed::Feed;
use crate::{Error, Format, Options, Summary, Unreadable};

pub(super) const DESCRIPTION: &str = "header";
const MOST_CHANNELS: usize = 256;

pub(super) fn read(mut archive: Archive<'_>, options: &Options, feed: Feed<'_>) -> Result<Summary, Error> {
    let header = Header::parse(&archive.description(DESCRIPTION)?)?;
    // Older files number their probes from 0 and their folders as the analyser does, so only the order is shared.
    let folders = (0..MOST_CHANNELS).filter(|number| archive.has(&format!("L-{number}/0")));
    let folders: Vec<_> = folders.collect();
    if folders.len() != header.probes.len() {
        let (named, stored) = (header.probes.len(), folders.len());
        return Err(Error::Damaged(format!("it names {named} channels and has samples of {stored}")));
    }
    let named = header.probes.into_iter().zip(folders);
    let channels: Vec<_> = named.flat_map(|((_, name), number)| Channel::numbered(name, number)).collect();
    let (mut bus, keys) = Bus::connect(feed, &channels, options)?;
    if header.rate.is_none() {
        bus.untimed();
    }

    let blocks = keys.iter().map(|(number, _)| archive.numbered(&format!("L-{number}/"), 0));
    let blocks = blocks.collect::<Result<Vec<_>, _>>()?;
    let total = archive::inflated_size(blocks.iter().flatten(), options.most_inflated)?;
    for channel in &blocks {
        if archive::inflated_size(channel, total)? != total / blocks.len() as u64 {
            return Err(Error::Damaged("its channels differ in length".to_owned()));
        }
    }
    let plane = |blocks| BitPlane { bytes: archive::stream(blocks), position: 0 };
    let planes = blocks.into_iter().zip(keys).map(|(blocks, (_, bit))| (plane(blocks), bit)).collect();
    tracks::play(planes, 0..header.samples, header.rate.unwrap_or(1e9 / NOMINAL_TICK), &mut bus)?;
    bus.finish(Format::DsView)
}

struct Header {
    rate: Option<f64>,
    /// The last block may be padded beyond this.
    samples: u64,
    /// Numbers and names, in order.
    probes: Vec<(usize, String)>,
}

impl Header {
    fn parse(text: &str) -> Result<Self, Error> {
        let value =
            |wanted| archive::settings(text.lines()).find(|(key, _)| *key == wanted).map(|pair| pair.1);
        let samples =
            value("total samples").and_then(|count| count.parse().ok()).ok_or(Error::UnknownFormat)?;
        let version = value("version").and_then(|version| version.parse().ok()).unwrap_or(1);
        if !matches!(version, 2 | 3) {
            return Err(Unreadable::DsViewVersion(version).into());
        }
        if value("device mode").is_some_and(|mode| mode != "0") {
            return Err(Unreadable::DsViewAnalogue.into());
        }
        let probe =
            |(key, name): (&str, &str)| Some((key.strip_prefix("probe")?.parse().ok()?, name.to_owned()));
        let mut probes: Vec<_> = archive::settings(text.lines()).filter_map(probe).collect();
        probes.sort();
        Ok(Self { rate: value("samplerate").and_then(parse_rate), samples, probes })
    }
}

/// Samples packed eight to a byte, the earliest in the lowest bit.
struct BitPlane<'f> {
    bytes: Stream<'f>,
    position: u64,
}

impl Track for BitPlane<'_> {
    #[inline]
    fn next_run(&mut self) -> Result<Option<Run>, Error> {
        let [first, rest @ ..] = self.bytes.fill_buf()? else { return Ok(None) };
        let used = (self.position % 8) as u32;
        let high = first >> used & 1 == 1;
        let steady = if high { 0xff } else { 0 };
        let mut length = ((first ^ steady) >> used).trailing_zeros().min(8 - used) as usize;
        if used as usize + length == 8 {
            let whole = rest.iter().take_while(|&&byte| byte == steady).count();
            length += 8 * whole + rest.get(whole).map_or(0, |byte| (byte ^ steady).trailing_zeros() as usize);
        }
        self.bytes.consume((used as usize + length) / 8);
        self.position += length as u64;
        Ok(Some(Run { high, end: self.position }))
    }
}
