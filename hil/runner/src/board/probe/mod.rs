//! A board behind a debug probe: flashing, and the link over RTT.
//!
//! probe-rs runs in a `helper` process. `worker`, `attach`, `program` and `rtt` are that process's side.

mod attach;
mod helper;
mod messages;
mod program;
mod rtt;
mod transport;
mod worker;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mino_scenario::Fault;
use object::{Object, ObjectSymbol};

pub(crate) use self::attach::list_probes;
use self::helper::Helper;
use self::messages::{Reply, Request};
use self::transport::Rtt;
pub(crate) use self::worker::probe_helper;
use super::{DEFAULT_CHIP, elf};
use crate::link::{Board, Image, Limits};
use crate::setup::Setup;
use crate::terminal::{say, shown};

/// Which probe, and the chip behind it.
#[derive(Clone)]
struct Probe {
    selector: Option<String>,
    chip: String,
}

impl Probe {
    fn new(selector: Option<&str>, chip: Option<&str>) -> Self {
        Self { selector: selector.map(String::from), chip: chip.unwrap_or(DEFAULT_CHIP).into() }
    }

    fn attach(&self) -> Result<Helper, Fault> {
        let mut helper = Helper::start()?;
        helper.ask(&Request::Attach { selector: self.selector.clone(), chip: self.chip.clone() })?;
        Ok(helper)
    }
}

/// Opens a board for testing: flashes it if it does not hold `setup.elf`, and resets it.
pub(crate) fn open_probe(selector: Option<&str>, chip: Option<&str>, setup: &Setup) -> Result<Board, Fault> {
    open(Probe::new(selector, chip), setup, |probe, image| {
        let segments = image.map(elf::segments).transpose()?;
        let mut helper = probe.attach()?;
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
    open(Probe::new(selector, chip), setup, |probe, _| probe.attach())
}

/// Leaves the chip running `image`, and says whether that had to be written.
pub(super) fn flash(selector: Option<&str>, chip: &str, image: &Image, force: bool) -> Result<bool, Fault> {
    let segments = elf::segments(image)?;
    let mut helper = Probe::new(selector, Some(chip)).attach()?;
    let written = program(&mut helper, segments, force)?;
    helper.ask(&Request::Restart { control_block: control_block(image) })?;
    Ok(written)
}

fn open(
    probe: Probe,
    setup: &Setup,
    prepare: impl FnOnce(&Probe, Option<&Image>) -> Result<Helper, Fault>,
) -> Result<Board, Fault> {
    let name = probe.selector.as_ref().map_or("probe".into(), |selector| format!("probe:{selector}"));
    Board::open(&name, setup, Limits::default(), || {
        let image = setup.elf.as_deref().map(Image::open).transpose()?;
        let helper = prepare(&probe, image.as_ref())?;
        Rtt::listen(probe, helper, image)
    })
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
