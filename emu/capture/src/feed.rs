//! The last step from a capture to the panel.

use std::io;

use mino_panel::{Level, Line, Nanos, Panel};

use crate::{Error, Format, Summary};

/// After so many bytes and edges, a pause is taken before the next command.
const PAUSE_SOON: usize = 16 * 1024;
/// After so many, it is taken at once.
const PAUSE_NOW: usize = 256 * 1024;

type Pause<'p> = &'p mut dyn FnMut(&mut Panel) -> io::Result<()>;

pub(crate) struct Feed<'p> {
    pub(crate) panel: &'p mut Panel,
    pause: Pause<'p>,
    since_pause: usize,
    bytes: u64,
    latest: Nanos,
}

impl<'p> Feed<'p> {
    pub(crate) fn new(panel: &'p mut Panel, pause: Pause<'p>) -> Self {
        Self { panel, pause, since_pause: 0, bytes: 0, latest: Nanos(0) }
    }

    pub(crate) fn set_line(&mut self, line: Line, level: Level, at: Nanos) -> Result<(), Error> {
        self.advance(1, at, (line, level) == (Line::DataCommand, Level::Low))?;
        self.panel.set_line(line, level, at);
        Ok(())
    }

    pub(crate) fn write(&mut self, bytes: &[u8], at: Nanos) -> Result<(), Error> {
        self.advance(bytes.len(), at, false)?;
        self.bytes += bytes.len() as u64;
        self.panel.write(bytes, at);
        Ok(())
    }

    pub(crate) fn write_i2c(&mut self, bytes: &[u8], at: Nanos) -> Result<(), Error> {
        self.advance(bytes.len(), at, true)?;
        self.bytes += bytes.len() as u64;
        self.panel.write_i2c(bytes, at);
        Ok(())
    }

    /// What is known without looking at edges. `advice` is for a capture that gave no bytes.
    pub(crate) fn finish(self, format: Format, advice: impl FnOnce() -> String) -> Result<Summary, Error> {
        if self.bytes == 0 {
            return Err(Error::NoTraffic(advice()));
        }
        let (bytes, duration) = (self.bytes, self.latest);
        Ok(Summary { format, channels: Vec::new(), mode: None, clock_hz: None, timed: true, bytes, duration })
    }

    fn advance(&mut self, weight: usize, at: Nanos, between_commands: bool) -> Result<(), Error> {
        if self.since_pause >= if between_commands { PAUSE_SOON } else { PAUSE_NOW } {
            self.since_pause = 0;
            (self.pause)(self.panel).map_err(Error::Pause)?;
        }
        self.since_pause += weight;
        self.latest = at;
        Ok(())
    }
}
