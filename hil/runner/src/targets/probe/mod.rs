//! A board behind a debug probe: flashing, the link over RTT, and a hold on firmware that has no link.
//!
//! probe-rs runs in a `helper` process. `worker`, `attach`, `program`, `rtt`, `fingers` and `watch` are that process's side.

mod attach;
mod failure;
mod fingers;
mod helper;
mod messages;
#[cfg(feature = "board-file")]
mod outside;
mod program;
mod rtt;
mod transport;
mod watch;
mod worker;

use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mino_scenario::Fault;
use object::{Object, ObjectSymbol};

pub(crate) use self::attach::list;
use self::helper::Helper;
use self::messages::{Approach, Order, Reply};
use self::transport::RttTransport;
pub(crate) use self::worker::be_the_helper_if_asked;
#[cfg(feature = "board-file")]
pub(super) use self::{
    fingers::{Bits, Finger},
    messages::{Stop, Stopped},
    outside::Outside,
};
use super::elf;
use super::serial::{self, Usb};
use crate::interrupt;
use crate::link::{Image, LinkedBoard};
use crate::project::Project;
use crate::setup::Setup;
use crate::terminal::{say, shown};

/// How long a probe that shares the board's power, as a Nucleo's does, may take to come back.
const RETURN_LIMIT: Duration = Duration::from_secs(6);
const RETURN_POLL: Duration = Duration::from_millis(200);

/// Which probe, and the chip behind it.
#[derive(Clone)]
struct Probe {
    selector: Option<String>,
    chip: String,
}

impl Probe {
    fn new(selector: Option<&str>, chip: Option<&str>) -> Result<Self, Fault> {
        let missing = || {
            Fault::Input(
                "name the chip behind the probe as probe-rs does: --chip, or MINO_CHIP in a test".into(),
            )
        };
        let chip = chip.or(Project::current().chip).ok_or_else(missing)?;
        Ok(Self { selector: selector.map(String::from), chip: chip.into() })
    }

    fn attach(&self, approach: Approach) -> Result<Helper, Fault> {
        let mut helper = Helper::start()?;
        helper.ask(&Order::Attach { selector: self.selector.clone(), chip: self.chip.clone(), approach })?;
        Ok(helper)
    }

    /// After a power cut.
    fn attach_again(&self) -> Result<Helper, Fault> {
        let started = Instant::now();
        loop {
            match self.attach(Approach::EvenUnderReset) {
                Err(Fault::Rig(_)) if started.elapsed() < RETURN_LIMIT => thread::sleep(RETURN_POLL),
                Err(Fault::Rig(cause)) => return Err(Fault::Rig(format!("after the power cycle, {cause}"))),
                attached => return attached,
            }
            interrupt::check()?;
        }
    }
}

/// Attaches to a chip that is about to be reset.
fn flash_if_needed(probe: &Probe, image: Option<&Image>) -> Result<Helper, Fault> {
    let segments = image.map(elf::segments).transpose()?;
    let mut helper = probe.attach(Approach::EvenUnderReset)?;
    if let Some((image, segments)) = image.zip(segments)
        && program(&mut helper, segments, false)?
    {
        say(format_args!("Flashed and verified {}", shown(image.path())));
    }
    Ok(helper)
}

/// Opens a board for testing: flashes it if it does not hold `setup.elf`, and resets it.
pub(super) fn open(selector: Option<&str>, setup: &Setup) -> Result<LinkedBoard, Fault> {
    connect(selector, setup, |probe, image| {
        let mut helper = flash_if_needed(probe, image)?;
        helper.ask(&Order::Restart { control_block: image.and_then(control_block) })?;
        Ok(helper)
    })
}

/// Opens a board as it runs. Its control block may be stale, but then nothing answers the handshake's nonce.
pub(super) fn attach(selector: Option<&str>, setup: &Setup) -> Result<LinkedBoard, Fault> {
    connect(selector, setup, |probe, _| probe.attach(Approach::AsItRuns))
}

/// Leaves the chip running `image`, and says whether that had to be written.
pub(crate) fn flash(
    selector: Option<&str>,
    chip: Option<&str>,
    image: &Image,
    force: bool,
) -> Result<bool, Fault> {
    let segments = elf::segments(image)?;
    let mut helper = Probe::new(selector, chip)?.attach(Approach::EvenUnderReset)?;
    let written = program(&mut helper, segments, force)?;
    helper.ask(&Order::Restart { control_block: control_block(image) })?;
    Ok(written)
}

/// Fails if the probe is plugged in and cannot be had, or if its own serial port is in use.
pub(super) fn check_free(selector: Option<&str>) -> Result<(), Fault> {
    if let Ok(Reply::Taken(cause)) =
        Helper::start()?.ask(&Order::Try { selector: selector.map(String::from) })
    {
        return Err(Fault::Rig(cause));
    }
    let ports = usb_identity(selector, &list()).map(|probe| ports_of(&probe)).unwrap_or_default();
    ports.iter().try_for_each(|port| serial::Serial::check_free(&port.path.as_str().into()))
}

/// The probe by its whole selector, and the serial ports of the same USB device, which lead to the same board.
pub(super) fn lock_names(selector: Option<&str>) -> Vec<String> {
    let Some(probe) = usb_identity(selector, &list()) else { return Vec::new() };
    ports_of(&probe).iter().map(serial::Attached::lock_name).chain([format!("probe:{probe}")]).collect()
}

/// The one probe among those `listed` that `selector` means.
fn usb_identity(selector: Option<&str>, listed: &[(String, String)]) -> Option<Usb> {
    let wanted = selector.map(Usb::parse);
    let is_meant = |probe: &Usb| {
        wanted.as_ref().is_none_or(|wanted| wanted.as_ref().is_some_and(|usb| usb.matches(probe)))
    };
    let meant: Vec<_> =
        listed.iter().filter_map(|(selector, _)| Usb::parse(selector)).filter(is_meant).collect();
    <[Usb; 1]>::try_from(meant).ok().map(|[probe]| probe)
}

fn ports_of(probe: &Usb) -> Vec<serial::Attached> {
    serial::attached().into_iter().filter(|port| probe.matches(&port.usb)).collect()
}

fn connect(
    selector: Option<&str>,
    setup: &Setup,
    prepare: impl FnOnce(&Probe, Option<&Image>) -> Result<Helper, Fault>,
) -> Result<LinkedBoard, Fault> {
    let probe = Probe::new(selector, setup.chip.as_deref())?;
    let name = probe.selector.as_ref().map_or("probe".into(), |selector| format!("probe:{selector}"));
    LinkedBoard::open(&name, setup, || {
        let image = setup.elf.as_deref().map(Image::open).transpose()?;
        let helper = prepare(&probe, image.as_ref())?;
        RttTransport::listen(probe, helper, image)
    })
}

/// Says whether anything was written.
fn program(helper: &mut Helper, segments: Vec<elf::Segment>, force: bool) -> Result<bool, Fault> {
    let style = ProgressStyle::with_template("{msg:>9} {bar:40} {bytes} of {total_bytes}");
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let reply = helper.ask_with_progress(&Order::Flash { segments, force }, |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
        bar.set_message(progress.stage);
    })?;
    Ok(!matches!(reply, Reply::Unchanged))
}

fn control_block(image: &Image) -> Option<u64> {
    Some(object::File::parse(image.bytes()).ok()?.symbol_by_name("_SEGGER_RTT")?.address())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_probe_comes_to_its_whole_selector() {
        let listed = ["0483:374b:A", "1366:0101:B"].map(|selector| (selector.to_owned(), String::new()));
        let meant = |selector, count| usb_identity(selector, &listed[..count]).map(|usb| usb.to_string());
        for (selector, count) in [(None, 1), (Some("483:374B"), 2), (Some("0483:374b:A"), 2)] {
            assert_eq!(meant(selector, count).as_deref(), Some("0483:374b:A"));
        }
        assert_eq!(
            [meant(None, 2), meant(Some("0483:374b:B"), 2), meant(Some("what"), 1)],
            [None, None, None]
        );
    }
}
