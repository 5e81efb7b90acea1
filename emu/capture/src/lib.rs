//! Reads logic-analyser captures of a display's wires, and plays them into a [`Panel`].
//!
//! It reads sigrok's `.sr`, Saleae's `.sal`, DSView's `.dsl`, value change dumps, CSV from an analyser or a
//! spreadsheet, and the byte-level `.wire` text. Text may be gzipped. The format is told from the content, and
//! memory use does not depend on the length of the capture. What is wrong with the capture itself is a [`Flaw`].
//! A [`Stream`] takes the samples of an analyser that is still running, or of a [`Sampler`] that stands in for one.
//!
//! ```
//! use std::io::Cursor;
//! use mino_panel::{Panel, Profile, Start};
//!
//! let mut panel = Panel::new(&Profile::builtin("st7789")?, Start::Warm);
//! let capture = Cursor::new("c 2c\nd f800\n");
//! let summary = mino_capture::decode(capture, &Default::default(), &mut panel, |_| Ok(()))?;
//!
//! panel.settle(summary.duration);
//! assert_eq!(panel.picture().pixels()[0], 0xff0000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bus;
mod channels;
mod error;
mod feed;
mod flaw;
mod format;
mod opening;
mod sampler;
mod samples;
mod stream;
mod text;

use std::io::{self, Read, Seek};

use mino_panel::{Nanos, Panel};

pub use channels::{ChannelMap, Role};
pub use error::{Error, Unreadable};
pub use flaw::Flaw;
pub use format::Format;
pub use sampler::Sampler;
pub use stream::{Stream, StreamError};

/// What cannot be told from a capture, or should not be guessed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Channels whose names do not say what they are.
    pub map: ChannelMap,
    /// The SPI mode, 0 to 3. Without it, the mode is told from the edges.
    pub mode: Option<u8>,
    /// How many bytes a compressed capture may inflate to. Text is refused sooner, once a sixteenth of that
    /// has gone by in one line, or with nothing happening on the wires.
    pub most_inflated: u64,
    /// Whether I2C bytes reach the panel only if they were acknowledged, as they do by default. Some modules
    /// work without ever answering, since their data-out pin is not connected.
    pub needs_acknowledgement: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { map: ChannelMap::default(), mode: None, most_inflated: 2 << 30, needs_acknowledgement: true }
    }
}

/// What a capture turned out to hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Its format.
    pub format: Format,
    /// The channel that was used for each wire.
    pub channels: Vec<(Role, String)>,
    /// The SPI mode, where the capture has edges.
    pub mode: Option<u8>,
    /// The fastest SPI clock, rounded down to two digits, where there was enough to measure it.
    pub clock_hz: Option<u32>,
    /// Whether the capture has times. If not, the checks that need them were switched off.
    pub timed: bool,
    /// The bytes given to the panel.
    pub bytes: u64,
    /// The time from the start of the capture to the last thing that the panel was given.
    pub duration: Nanos,
    /// What is wrong with the capture itself.
    pub flaws: Vec<Flaw>,
}

/// Plays a capture into `panel`, which is left to be settled.
///
/// `pause` is called now and then, between commands where possible, so that a recording panel's trace can be
/// taken before it grows large. Only the analysers' own formats need `capture` to seek.
///
/// # Errors
///
/// If the capture cannot be read, is damaged or too large, lacks a channel or has nothing for the panel, or if
/// `pause` fails. The panel may by then have been given a part of it.
pub fn decode(
    capture: impl Read + Seek,
    options: &Options,
    panel: &mut Panel,
    mut pause: impl FnMut(&mut Panel) -> io::Result<()>,
) -> Result<Summary, Error> {
    format::read(capture, options, feed::Feed::new(panel, &mut pause))
}
