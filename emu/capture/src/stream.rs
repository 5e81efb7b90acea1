//! An analyser's samples, decoded as they come.

use mino_panel::{Nanos, Panel};

use crate::bus::Decoder;
use crate::channels::Channel;
use crate::feed::{Feed, Progress};
use crate::samples::Scanner;
use crate::{Error, Flaw, Options, Role};

/// With fewer, a pulse of the clock can fall between two samples.
const LEAST_SAMPLES_A_BIT: f64 = 2.9;
/// A bus that has been still for this long has finished what it was sending.
const REST: Nanos = Nanos::from_millis(1);
/// Any display's set-up moves its wires more often than this.
const TELLING_MOVES: u64 = 16;
/// No display is sent so many bytes without both commands and data among them.
const TELLING_BYTES: u64 = 1024;

/// Why the picture from a [`Stream`] cannot be trusted. Each is a fault of the rig.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// The clock has too few samples.
    #[error(
        "the bus is too fast for the analyser, whose {} million samples a second can follow {:.1} MHz at most; \
         lower the bus clock, or sample faster", .rate_hz / 1e6, .rate_hz / 3e6
    )]
    TooFast {
        /// The sample rate.
        rate_hz: f64,
    },
    /// Some clocks are missing from a transfer, or are too many.
    #[error(
        "samples were lost or a wire glitched in the transfer at {at}; give the analyser a USB port of its own, \
         check its ground lead, and keep the bus clock under a third of the sample rate"
    )]
    LostSamples {
        /// When the transfer began.
        at: Nanos,
    },
    /// A wire that has to move has not.
    #[error(
        "{role} has never moved on channel {channel}, and stays {}; check its lead, and that the firmware drives \
         that pin", if *.is_high { "high" } else { "low" }
    )]
    Silent {
        /// The wire.
        role: Role,
        /// Its channel.
        channel: String,
        /// Its level.
        is_high: bool,
    },
    /// The wires move, and carry nothing for the display.
    #[error("the wires move, but not one byte has reached the display; check that no two leads are swapped")]
    NoBytes,
    /// The channels or the rate cannot be used.
    #[error(transparent)]
    Unusable(#[from] Error),
}

/// Decodes what `sigrok-cli --output-format binary` writes, in constant memory, and plays it into a panel.
///
/// ```
/// use mino_capture::{Options, Stream};
/// use mino_panel::{Panel, Profile, Start};
///
/// let mut panel = Panel::new(&Profile::builtin("st7789")?, Start::Black);
/// let mut options = Options::default();
/// options.map = "sck=D0,mosi=D1,cs=D2,dc=D3".parse()?;
/// let names = ["D0", "D1", "D2", "D3"].map(String::from);
/// let mut stream = Stream::new(&panel, 24e6, 1, &names, &options)?;
///
/// stream.push(&[0b0100; 24_000], &mut panel)?;
/// panel.settle(stream.now());
/// assert!(stream.require_traffic().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Stream {
    scanner: Scanner,
    decoder: Decoder,
    progress: Progress,
    rate_hz: f64,
    /// How often each set of wires has moved together.
    moves: Box<[u64; 256]>,
    /// The last change, and the levels since.
    last: Option<(Nanos, u8)>,
}

impl Stream {
    /// For samples of so many bytes, which is one on an analyser with eight channels. `names` has the analyser's
    /// name for each bit of a sample, from the lowest.
    ///
    /// # Errors
    ///
    /// If the map lacks a wire that the panel needs, or names a channel that the samples lack.
    pub fn new(
        panel: &Panel,
        rate_hz: f64,
        sample_bytes: usize,
        names: &[String],
        options: &Options,
    ) -> Result<Self, StreamError> {
        if !((1.0..=1e10).contains(&rate_hz) && (1..=8).contains(&sample_bytes)) {
            let cause = format!("no analyser takes {rate_hz} samples a second, of {sample_bytes} bytes each");
            return Err(Error::BadMap(cause).into());
        }
        let named = names.iter().take(8 * sample_bytes).enumerate();
        let channels: Vec<_> = named.map(|(key, name)| Channel { name: name.clone(), key }).collect();
        let (decoder, keys) = Decoder::connect(panel, &channels, options, true)?;
        let scanner = Scanner::new(&keys, sample_bytes, 1e9 / rate_hz);
        Ok(Self {
            scanner,
            decoder,
            progress: Progress::new(panel),
            rate_hz,
            moves: Box::new([0; 256]),
            last: None,
        })
    }

    /// Has the first sample come at this time, for a panel that has been running.
    #[must_use]
    pub fn starting_at(mut self, at: Nanos) -> Self {
        self.scanner.skip_to(at);
        self
    }

    /// Takes the next bytes, which may end anywhere. Once the bus has been still for a millisecond, the panel has
    /// been given all that was sent.
    ///
    /// # Errors
    ///
    /// As soon as the samples cannot be trusted. The panel has by then been given wrong bytes.
    pub fn push(&mut self, bytes: &[u8], panel: &mut Panel) -> Result<(), StreamError> {
        let Self { scanner, decoder, moves, last, .. } = self;
        let mut feed = Feed { panel, pause: &mut |_| Ok(()), progress: self.progress };
        scanner.scan(bytes, |at, levels| {
            let before = last.replace((at, levels)).map_or(levels, |(_, before)| before);
            moves[usize::from(before ^ levels)] += 1;
            decoder.sample(at, levels, &mut feed)
        })?;
        self.progress = feed.progress;
        if self.is_still_for(REST) {
            self.rest(panel)?;
        }
        self.judge()
    }

    /// Gives the panel what has been held back, since no more samples will come.
    ///
    /// # Errors
    ///
    /// As [`push`](Self::push) and [`require_traffic`](Self::require_traffic).
    pub fn finish(&mut self, panel: &mut Panel) -> Result<(), StreamError> {
        self.rest(panel)?;
        self.judge().and_then(|()| self.require_traffic())
    }

    /// The time that the samples have reached.
    pub fn now(&self) -> Nanos {
        self.scanner.now()
    }

    /// Whether no wire has moved in the last `span` of the samples.
    pub fn is_still_for(&self, span: Nanos) -> bool {
        self.last.is_some_and(|(at, _)| self.now() - at >= span)
    }

    /// How many bytes the panel has been given.
    pub fn bytes(&self) -> u64 {
        self.progress.bytes
    }

    /// Each wire that has a channel, with that channel's name and how often it has moved.
    pub fn activity(&self) -> impl Iterator<Item = (Role, &str, u64)> {
        self.decoder.channels.iter().map(|(role, name)| (*role, name.as_str(), self.moves_of(*role)))
    }

    /// For a time by which the firmware must have spoken to its display.
    ///
    /// # Errors
    ///
    /// If the clock, the data or D/C has never moved, or CS or reset has always kept the display from listening,
    /// or no byte has reached it.
    pub fn require_traffic(&self) -> Result<(), StreamError> {
        self.require(|_| true).and(if self.bytes() == 0 { Err(StreamError::NoBytes) } else { Ok(()) })
    }

    fn rest(&mut self, panel: &mut Panel) -> Result<(), Error> {
        let mut feed = Feed { panel, pause: &mut |_| Ok(()), progress: self.progress };
        self.decoder.rest(&mut feed)?;
        self.progress = feed.progress;
        Ok(())
    }

    fn moves_of(&self, role: Role) -> u64 {
        (0..=u8::MAX)
            .zip(self.moves.iter())
            .filter(|(wires, _)| wires & role.bit() != 0)
            .map(|(_, count)| count)
            .sum()
    }

    fn require(&self, is_due: impl Fn(Role) -> bool) -> Result<(), StreamError> {
        for (role, channel, moves) in self.activity() {
            let is_high = self.last.is_some_and(|(_, levels)| levels & role.bit() != 0);
            let must_move = match role {
                Role::Clock | Role::Data | Role::DataCommand => true,
                Role::ChipSelect => is_high,
                Role::Reset => !is_high,
                Role::Backlight | Role::Busy => false,
            };
            if moves == 0 && must_move && is_due(role) {
                return Err(StreamError::Silent { role, channel: channel.to_owned(), is_high });
            }
        }
        Ok(())
    }

    fn judge(&self) -> Result<(), StreamError> {
        // Other chips may share the clock and the data, but D/C is the display's own.
        let is_in_use = self.moves_of(Role::DataCommand) >= TELLING_MOVES;
        self.require(|role| match role {
            Role::Clock => is_in_use || self.moves_of(Role::Data) >= TELLING_BYTES,
            Role::DataCommand => {
                self.bytes() >= TELLING_BYTES && self.moves_of(Role::ChipSelect) >= TELLING_MOVES
            }
            _ => is_in_use && self.moves_of(Role::Clock) >= 8 * TELLING_MOVES,
        })?;
        let is_marginal =
            self.decoder.clock_hz().is_some_and(|hz| f64::from(hz) * LEAST_SAMPLES_A_BIT > self.rate_hz);
        match self.decoder.flaw() {
            _ if is_marginal => Err(StreamError::TooFast { rate_hz: self.rate_hz }),
            Some(Flaw::TooFewSamples { .. }) => Err(StreamError::TooFast { rate_hz: self.rate_hz }),
            Some(Flaw::LostClocks { since, .. }) => Err(StreamError::LostSamples { at: since }),
            _ => Ok(()),
        }
    }
}
