//! Estimates how long a real chip would take to answer a press, from a trace of what Renode executed.
//!
//! It knows the core, the flash, SPI2, I2C1 and their DMA, and takes their settings from the image's own writes.

mod bounds;
mod i2c;
mod registers;
mod replay;
#[cfg(test)]
mod tests;
mod thumb;
mod trace;

use std::fs::File;
use std::io::{self, BufReader};
use std::ops::RangeInclusive;
use std::time::Duration;

use mino_scenario::Fault;
use object::{Object, ObjectSymbol};

use self::replay::Replay;
use self::trace::Record;
use super::Renode;
use crate::link::Image;

/// A trace that Renode is writing. Reading it as it goes keeps the file short.
pub(super) struct Tracing {
    file: File,
    /// The address of the link's marks, or zero to trace everything.
    marks: u32,
    replay: Replay,
}

impl Tracing {
    /// Traces the polls of a live run. `None` if the image has no symbol for the link's marks.
    pub(super) fn of_live_run(renode: &mut Renode, image: &Image) -> Result<Option<Self>, Fault> {
        let is_marks = |name: &str| name.contains("mino_link") && name.contains("MARKS");
        let elf = object::File::parse(image.bytes()).ok();
        let marks = elf.iter().flat_map(|elf| elf.symbols()).find(|symbol| symbol.name().is_ok_and(is_marks));
        marks.map(|marks| Self::start(renode, marks.address() as u32)).transpose()
    }

    fn start(renode: &mut Renode, marks: u32) -> Result<Self, Fault> {
        Ok(Self { file: renode.trace_to_new_file(marks)?, marks, replay: Replay::default() })
    }

    /// Follows what has run since the last call.
    pub(super) fn catch_up(&mut self, renode: &mut Renode) -> Result<(), Fault> {
        let next = renode.trace_to_new_file(self.marks)?;
        self.read().map(|()| self.file = next)
    }

    /// The estimates for the presses that have been answered.
    pub(super) fn take_answers(&mut self) -> Vec<RangeInclusive<Duration>> {
        std::mem::take(&mut self.replay.answers)
    }

    fn read(&mut self) -> Result<(), Fault> {
        let mut file = BufReader::new(&self.file);
        while let Some(record) = Record::read(&mut file).map_err(unusable)? {
            self.replay.follow(record);
        }
        Ok(())
    }
}

impl Renode {
    /// Grounds each pin at its time from now, and leaves it so. Then estimates how long a real chip would take from
    /// the last of those edges to the last bit that the display is sent within `watch` of it. `None` if none is.
    ///
    /// It works for any image, with or without the link. The range is for what is not published about the chip.
    ///
    /// # Errors
    /// As for the other methods, and [`Fault::Rig`] if there is no room for the trace in the temporary folder.
    pub fn time_presses(
        &mut self,
        presses: &[(&str, Duration)],
        watch: Duration,
    ) -> Result<Option<RangeInclusive<Duration>>, Fault> {
        let pins = presses.iter().map(|&(pin, at)| Ok((self.pin(pin)?, at))).collect::<Result<_, Fault>>()?;
        let last = presses.iter().map(|&(_, at)| at).max().unwrap_or_default();
        let mut tracing = Tracing::start(self, 0)?;
        let pressed = self.simulator.call(|bench| bench.trace_presses(pins, last + watch));
        let pressed = pressed.and_then(|()| self.run_for(last + watch + Duration::from_millis(2)));
        self.simulator.call(|bench| bench.trace(None, 0))?;
        pressed?;
        tracing.read()?;
        Ok(tracing.take_answers().pop())
    }

    /// Makes Renode close its trace, and go on in a file that has no name once both have it open.
    fn trace_to_new_file(&mut self, marks: u32) -> Result<File, Fault> {
        let file = tempfile::Builder::new().prefix("mino-trace-").tempfile().map_err(unusable)?;
        self.simulator.call(|bench| bench.trace(Some(file.path()), marks))?;
        Ok(file.into_file())
    }
}

fn unusable(error: io::Error) -> Fault {
    Fault::Rig(format!("cannot keep Renode's trace in the temporary folder: {error}"))
}
