//! From the levels of the wires to bytes.

mod i2c;
mod spi;
mod survey;

use mino_panel::Nanos;

use crate::channels::Channel;
use crate::feed::Feed;
use crate::{Error, Format, Options, Role, Summary};

const CLOCK: u8 = Role::Clock.bit();
const DATA: u8 = Role::Data.bit();
const DC: u8 = Role::DataCommand.bit();
const CS: u8 = Role::ChipSelect.bit();
const RESET: u8 = Role::Reset.bit();
const BACKLIGHT: u8 = Role::Backlight.bit();

/// The wires from a moment on, with one [`Role::bit`] for each.
#[derive(Clone, Copy, Debug)]
struct Sample {
    at: Nanos,
    levels: u8,
}

/// Takes the samples of any format, and decodes whichever bus the panel is on.
pub(crate) struct Bus<'p> {
    feed: Feed<'p>,
    protocol: Protocol,
    channels: Vec<(Role, String)>,
    /// The wires that have no channel, and are taken to be high.
    tied_high: u8,
    last: Option<u8>,
    timed: bool,
}

enum Protocol {
    Spi(spi::Spi),
    I2c(i2c::I2c),
}

impl<'p> Bus<'p> {
    /// Chooses among a capture's channels. Gives the key of each that is used, with its bit in a sample.
    pub(crate) fn connect<K: PartialEq + Clone>(
        feed: Feed<'p>,
        channels: &[Channel<K>],
        options: &Options,
    ) -> Result<(Self, Vec<(K, u8)>), Error> {
        use Role::{Backlight, ChipSelect, Clock, Data, DataCommand, Reset};
        let address = feed.panel.profile().i2c_address();
        let chosen = match address {
            Some(_) => options.map.assign(channels, &[Clock, Data], &[])?,
            None => {
                options.map.assign(channels, &[Clock, Data, DataCommand], &[ChipSelect, Reset, Backlight])?
            }
        };
        let present = chosen.iter().fold(0, |bits, (role, _)| bits | role.bit());
        let protocol = match address {
            Some(address) => Protocol::I2c(i2c::I2c::new(address)),
            None => Protocol::Spi(spi::Spi::new(options.mode)),
        };
        let keys = chosen.iter().map(|(role, channel)| (channel.key.clone(), role.bit())).collect();
        let channels = chosen.iter().map(|(role, channel)| (*role, channel.name.clone())).collect();
        Ok((
            Self {
                feed,
                protocol,
                channels,
                tied_high: (RESET | BACKLIGHT) & !present,
                last: None,
                timed: true,
            },
            keys,
        ))
    }

    /// For a capture whose times are only an order.
    pub(crate) fn untimed(&mut self) {
        self.timed = false;
        self.feed.panel.untimed();
    }

    /// The wires that are high while nothing drives them.
    pub(crate) fn pulled_up(&self) -> u8 {
        match self.protocol {
            Protocol::Spi(_) => CS | RESET | BACKLIGHT,
            Protocol::I2c(_) => CLOCK | DATA,
        }
    }

    /// Takes the levels from `at` on, and says whether any has changed.
    #[inline]
    pub(crate) fn sample(&mut self, at: Nanos, levels: u8) -> Result<bool, Error> {
        if self.last.replace(levels) == Some(levels) {
            return Ok(false);
        }
        let sample = Sample { at, levels: levels | self.tied_high };
        match &mut self.protocol {
            Protocol::Spi(spi) => spi.sample(sample, &mut self.feed)?,
            Protocol::I2c(i2c) => i2c.sample(sample, &mut self.feed)?,
        }
        Ok(true)
    }

    pub(crate) fn finish(mut self, format: Format) -> Result<Summary, Error> {
        let (mode, clock_hz, advice) = match self.protocol {
            Protocol::Spi(spi) => {
                let (mode, clock_hz) = spi.finish(&mut self.feed)?;
                (Some(mode), clock_hz.filter(|_| self.timed), String::new())
            }
            Protocol::I2c(i2c) => (None, None, i2c.finish(&mut self.feed)?),
        };
        let used = self.channels.iter().map(|(role, name)| format!("{role}={name:?}"));
        let summary =
            self.feed.finish(format, || format!(" on {}{advice}", used.collect::<Vec<_>>().join(", ")))?;
        Ok(Summary { channels: self.channels, mode, clock_hz, timed: self.timed, ..summary })
    }
}
