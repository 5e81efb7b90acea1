//! Saleae Logic 2's `.sal`: a zip of `meta.json` and of a `digital-N.bin` for each channel.

mod digital;

use serde::Deserialize;

use self::digital::Digital;
use super::archive::{self, Archive};
use super::tracks;
use crate::bus::Bus;
use crate::channels::Channel;
use crate::feed::Feed;
use crate::{Error, Format, Options, Summary, Unreadable};

pub(super) const DESCRIPTION: &str = "meta.json";
/// Begins each channel's file, in a capture and in a binary export.
pub(super) const MAGIC: &[u8] = b"<SALEAE>";
const MOST_CHANNELS: usize = 256;

pub(super) fn read(mut archive: Archive<'_>, options: &Options, feed: Feed<'_>) -> Result<Summary, Error> {
    let meta: Meta =
        serde_json::from_str(&archive.description(DESCRIPTION)?).map_err(|_| Error::UnknownFormat)?;
    let file = |number: usize| format!("digital-{number}.bin");
    let numbers: Vec<_> = (0..MOST_CHANNELS).filter(|&number| archive.has(&file(number))).collect();
    // A version that cannot be read matters more than a channel that cannot be found.
    let first = numbers.first().ok_or(Unreadable::SaleaeLayout)?;
    let rate = Digital::open(archive::stream(Vec::from_iter(archive.member(&file(*first))?)))?.rate;

    let bus = if feed.panel.profile().i2c_address().is_some() { "I2C" } else { "SPI" };
    let channels: Vec<_> = numbers.iter().flat_map(|&number| meta.data.channel(number, bus)).collect();
    let (mut bus, keys) = Bus::connect(feed, &channels, options)?;

    let mut members = Vec::new();
    for (number, bit) in keys {
        members.extend(archive.member(&file(number))?.map(|member| (member, bit)));
    }
    archive::inflated_size(members.iter().map(|(member, _)| member), options.most_inflated)?;
    let open = |(member, bit)| Ok((Digital::open(archive::stream(vec![member]))?, bit));
    let tracks = members.into_iter().map(open).collect::<Result<Vec<_>, Error>>()?;
    let span = tracks
        .iter()
        .fold(0..u64::MAX, |span, (track, _)| span.start.max(track.kept.start)..span.end.min(track.kept.end));
    tracks::play(tracks, span, rate, &mut bus)?;
    bus.finish(Format::Saleae)
}

#[derive(Deserialize)]
struct Meta {
    data: View,
}

/// What the user had set up in Logic 2.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct View {
    rows_settings: Vec<Row>,
    analyzers: Vec<Analyser>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    name: String,
    channel: Option<RowChannel>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RowChannel {
    r#type: String,
    #[serde(alias = "index")]
    device_channel: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Analyser {
    r#type: String,
    settings: Vec<AnalyserSetting>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AnalyserSetting {
    title: String,
    setting: serde_json::Value,
}

impl View {
    /// A channel under the name that the user gave it, or else under its part in an analyser of `bus`.
    fn channel(&self, number: usize, bus: &str) -> impl Iterator<Item = Channel<usize>> + use<> {
        let plain = format!("Channel {number}");
        let shows = |it: &RowChannel| it.r#type == "Digital" && it.device_channel == Some(number);
        let row = self.rows_settings.iter().find(|row| row.channel.as_ref().is_some_and(shows));
        let given = row.map(|row| row.name.clone()).filter(|name| *name != plain);
        let analysed = || {
            let analysers = self.analyzers.iter().filter(|analyser| analyser.r#type == bus);
            let mut settings = analysers.flat_map(|analyser| &analyser.settings);
            let part =
                settings.find(|it| it.setting["type"] == "Channel" && it.setting["value"] == number)?;
            Some(format!("{plain} ({})", if part.title == "Enable" { "CS" } else { &part.title }))
        };
        Channel::numbered(given.or_else(analysed).unwrap_or(plain), number)
    }
}
