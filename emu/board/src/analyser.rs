//! `[analyser]`: the logic analyser that watches a real board's display.

use crate::table::{Result, Table};
use crate::units;

/// A logic analyser, and its probes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analyser {
    /// As sigrok names it, with any options, as in `fx2lafw:conn=1.4`.
    pub driver: String,
    /// Samples in a second.
    pub rate: u32,
    /// Each of the display's lines that is watched, with the analyser's name for its channel.
    pub channels: Vec<(String, String)>,
}

impl Analyser {
    pub(crate) fn read(mut table: Table<'_>, is_on_i2c: bool) -> Result<Self> {
        let (driver, rate) = (table.need("driver")?.parse()?, table.need("rate")?.read(units::hertz)?);
        let mut given = table.need("channels")?.table()?;
        let needed: &[_] = if is_on_i2c { &["scl", "sda"] } else { &["sck", "mosi", "dc"] };
        let mut channels: Vec<(String, String)> = Vec::new();
        for line in needed.iter().chain(&["cs", "reset", "busy"]) {
            let entry = if needed.contains(line) { Some(given.need(line)?) } else { given.take(line) };
            let Some(entry) = entry else { continue };
            let channel: String = entry.parse()?;
            if let Some((other, _)) = channels.iter().find(|(_, other)| *other == channel) {
                return Err(entry.mistake(format!("{channel} watches `{other}` already")));
            }
            channels.push(((*line).to_owned(), channel));
        }
        given.finish()?;
        table.finish()?;
        Ok(Self { driver, rate, channels })
    }
}
