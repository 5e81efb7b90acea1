//! A board behind a debug probe: flashing, and the link over RTT.
//!
//! probe-rs runs in a `helper` process. `worker`, `attach`, `program` and `rtt` are that process's side.

mod attach;
mod helper;
mod messages;
mod program;
mod rtt;
mod worker;

use std::io;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mino_scenario::Fault;
use object::{Object, ObjectSymbol};

pub(crate) use self::attach::list_probes;
use self::helper::Helper;
use self::messages::{Reply, Request};
pub(crate) use self::worker::probe_helper;
use super::{DEFAULT_CHIP, elf};
use crate::link::{Board, Image, Limits, Transport};
use crate::setup::Setup;
use crate::terminal::{say, shown};

/// After this long without a byte, the probe looks where the core is. The board's watchdog comes later.
const SUSPICIOUS_SILENCE: Duration = Duration::from_millis(250);
/// How long what it saw can still explain a watchdog reset.
const SIGHTING_LIFE: Duration = Duration::from_secs(4);

/// Opens a board for testing: flashes it if it does not hold `setup.elf`, and resets it.
pub(crate) fn open_probe(selector: Option<&str>, chip: Option<&str>, setup: &Setup) -> Result<Board, Fault> {
    open(selector, setup, |image| {
        let segments = image.map(elf::segments).transpose()?;
        let mut helper = attach(selector, chip.unwrap_or(DEFAULT_CHIP))?;
        if let Some((image, segments)) = image.zip(segments)
            && program(&mut helper, segments, false)?
        {
            say(format_args!("Flashed and verified {}", shown(image.path())));
        }
        helper.ask(&Request::Restart { control_block: image.and_then(control_block) })?;
        Ok(helper)
    })
}

/// Opens a board as it runs. Its control block may be stale, but then nothing answers the handshake's nonce.
pub(crate) fn attach_probe(
    selector: Option<&str>,
    chip: Option<&str>,
    setup: &Setup,
) -> Result<Board, Fault> {
    open(selector, setup, |_| attach(selector, chip.unwrap_or(DEFAULT_CHIP)))
}

/// Leaves the chip running `image`, and says whether that had to be written.
pub(super) fn flash(selector: Option<&str>, chip: &str, image: &Image, force: bool) -> Result<bool, Fault> {
    let segments = elf::segments(image)?;
    let mut helper = attach(selector, chip)?;
    let written = program(&mut helper, segments, force)?;
    helper.ask(&Request::Restart { control_block: control_block(image) })?;
    Ok(written)
}

fn open(
    selector: Option<&str>,
    setup: &Setup,
    prepare: impl FnOnce(Option<&Image>) -> Result<Helper, Fault>,
) -> Result<Board, Fault> {
    let name = selector.map_or("probe".into(), |selector| format!("probe:{selector}"));
    Board::open(&name, setup, Limits::default(), || {
        let image = setup.elf.as_deref().map(Image::open).transpose()?;
        let mut helper = prepare(image.as_ref())?;
        helper.ask(&Request::Listen { control_block: image.as_ref().and_then(control_block) })?;
        Ok(Rtt { helper, image, silence: Duration::ZERO, sighting: None })
    })
}

fn attach(selector: Option<&str>, chip: &str) -> Result<Helper, Fault> {
    let mut helper = Helper::start()?;
    helper.ask(&Request::Attach { selector: selector.map(String::from), chip: chip.into() })?;
    Ok(helper)
}

/// Says whether anything was written.
fn program(helper: &mut Helper, segments: Vec<elf::Segment>, force: bool) -> Result<bool, Fault> {
    let style = ProgressStyle::with_template("{msg:>9} {bar:40} {bytes} of {total_bytes}");
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let reply = helper.ask_with_progress(&Request::Flash { segments, force }, |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
        bar.set_message(progress.stage);
    })?;
    Ok(!matches!(reply, Reply::Unchanged))
}

fn control_block(image: &Image) -> Option<u64> {
    Some(object::File::parse(image.bytes()).ok()?.symbol_by_name("_SEGGER_RTT")?.address())
}

struct Rtt {
    helper: Helper,
    image: Option<Image>,
    /// How long reads have come back empty.
    silence: Duration,
    /// Where the core was when the board last fell silent, and when that was.
    sighting: Option<(u32, Instant)>,
}

impl Rtt {
    fn program_counter(&mut self) -> Option<u32> {
        match self.helper.ask(&Request::ProgramCounter) {
            Ok(Reply::Address(pc)) => Some(pc),
            _ => None,
        }
    }
}

impl Transport for Rtt {
    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let request = Request::Read { limit: buffer.len(), timeout_ms: timeout.as_millis() as u64 };
        let Reply::Bytes(bytes) = self.helper.ask(&request).map_err(io::Error::other)? else { return Ok(0) };
        let before = self.silence;
        self.silence = if bytes.is_empty() { before + timeout } else { Duration::ZERO };
        if before < SUSPICIOUS_SILENCE && self.silence >= SUSPICIOUS_SILENCE {
            self.sighting = self.program_counter().map(|pc| (pc, Instant::now()));
        }
        io::Read::read(&mut &bytes[..], buffer)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.helper.ask(&Request::Write(bytes.into())).map(drop).map_err(io::Error::other)
    }

    fn stuck_at(&mut self) -> Option<u32> {
        self.sighting.take().filter(|(_, when)| when.elapsed() < SIGHTING_LIFE).map(|(pc, _)| pc)
    }

    /// The probe works and the board does not answer, so it is the firmware that has stopped.
    fn post_mortem(&mut self) -> Option<Fault> {
        let pc = self.program_counter()?;
        let place = self.image.as_ref().and_then(|image| image.locate(pc));
        let place = place.map_or(format!("{pc:#010x}"), |place| format!("{place} ({pc:#010x})"));
        Some(Fault::Crash(format!("the firmware hangs: it has stopped answering, at {place}")))
    }
}
