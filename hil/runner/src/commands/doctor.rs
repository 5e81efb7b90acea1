//! `doctor`: why a board cannot be reached, or how good its link is.

use std::path::PathBuf;

use mino_scenario::{Fault, printable};
use mino_sim::Device;

use super::flags::BoardFlags;
use crate::link::LinkedBoard;
use crate::rig::Rig;
use crate::targets::serial::{self, Address, Attached, Port, Trouble, Usb};
use crate::targets::{Setup, Station, TargetSpec, probe};
use crate::terminal::say;

#[derive(clap::Args)]
#[command(mut_arg("elf", |arg| arg.requires("boards")), mut_arg("chip", |arg| arg.requires("target")))]
#[command(after_help = "\
Examples:
  mino-hil doctor                                every USB serial port; nothing is sent to any
  mino-hil doctor --target serial:/dev/ttyACM0   also shakes hands, and measures the link
  mino-hil doctor --target probe                 with [analyser] in mino.toml: resets the board, and checks each channel
  mino-hil doctor --rig rig.toml")]
pub(crate) struct Args {
    /// A board to reach and measure, such as serial:/dev/ttyACM0 or probe
    #[arg(long, short, group = "boards")]
    target: Option<TargetSpec>,
    /// Reach and measure every board of a rig
    #[arg(long, value_name = "FILE", group = "boards", conflicts_with = "chip")]
    rig: Option<PathBuf>,
    #[command(flatten)]
    on_board: BoardFlags,
}

pub(crate) fn run(Args { target, rig, on_board }: &Args, device: &Device) -> Result<(), Fault> {
    let doctor = Doctor { attached: serial::attached(), setup: on_board.setup().for_device(device) };
    let boards = match (target, rig) {
        (Some(target), _) => vec![Station::new(target.clone())],
        (None, Some(path)) => Rig::load(path)?.boards,
        (None, None) => return doctor.survey(),
    };
    sum_up(boards.iter().map(|board| examine(&board.name, || doctor.reach(board))).collect::<Result<_, _>>()?)
}

/// Prints what `check` finds under a heading, and says whether all is well.
fn examine(heading: &str, check: impl FnOnce() -> Result<(), Fault>) -> Result<bool, Fault> {
    say(printable(heading));
    match check() {
        Ok(()) => Ok(true),
        Err(fault @ (Fault::Rig(_) | Fault::Crash(_))) => {
            fault.to_string().lines().for_each(note);
            Ok(false)
        }
        Err(fault) => Err(fault),
    }
}

fn sum_up(verdicts: Vec<bool>) -> Result<(), Fault> {
    match verdicts.iter().filter(|&&well| !well).count() {
        0 => Ok(()),
        unwell => Err(Fault::Rig(format!("{unwell} of {} cannot be used", verdicts.len()))),
    }
}

fn note(line: impl AsRef<str>) {
    say(format!("  {}", printable(line.as_ref())));
}

struct Doctor {
    attached: Vec<Attached>,
    setup: Setup,
}

impl Doctor {
    /// What is plugged in may be anything, so it is not spoken to.
    fn survey(&self) -> Result<(), Fault> {
        let probes = probe::list();
        for (selector, product) in &probes {
            say(printable(&format!("probe:{selector} ({product})")));
            rules(Usb::parse(selector).as_ref()).lines().for_each(note);
        }
        if self.attached.is_empty() && probes.is_empty() {
            return Err(Fault::Rig(
                "no USB serial port or probe is plugged in; name a board with --target".into(),
            ));
        }
        let check = |port: &Attached| {
            let heading = format!("serial:{} ({})", port.path, port.usb);
            examine(&heading, || self.check_access(&Port::from(port.path.as_str())))
        };
        sum_up(self.attached.iter().map(check).collect::<Result<_, _>>()?)
    }

    fn reach(&self, board: &Station) -> Result<(), Fault> {
        let lock = board.lock();
        #[cfg(feature = "board-file")]
        if let Some(plan) = board.plan()? {
            let _lock = lock?;
            let opened = board.analyse(plan, &self.setup);
            return opened.map_err(|fault| with_probe_rules(fault, &board.target))?.examine(note);
        }
        match &board.target {
            TargetSpec::Emu | TargetSpec::Renode | TargetSpec::RenodeProbe => {
                note("simulated, and started afresh for each run");
                Ok(())
            }
            TargetSpec::Serial(name) => {
                // The port comes first, since it tells who has it and the lock does not.
                let port = board.port(name);
                let _lock = self.check_access(&port).and(lock)?;
                measure(board.attach(&self.setup)?)
            }
            target => {
                let _lock = lock?;
                measure(board.attach(&self.setup).map_err(|fault| with_probe_rules(fault, target))?)
            }
        }
    }

    fn check_access(&self, port: &Port) -> Result<(), Fault> {
        let usb = match &port.address {
            Address::Usb(usb) => Some(usb),
            Address::Path(path) => serial::usb_behind(path, &self.attached).map(|found| &found.usb),
        };
        usb.and_then(|usb| known_trouble(usb, port.baud)).into_iter().flat_map(str::lines).for_each(note);
        match serial::find(&port.address, &self.attached).and_then(|path| serial::open_path(&path, port)) {
            Ok(_) => {
                note("the port is present, permitted and free");
                Ok(())
            }
            Err(Trouble::Forbidden) => {
                Err(Fault::Rig(format!("the port is forbidden to this user\n{}", rules(usb))))
            }
            Err(trouble @ Trouble::Busy(_)) => Err(Fault::Rig(format!("the port {trouble}\n{}", rules(usb)))),
            Err(trouble) => Err(Fault::Rig(format!("the port {trouble}"))),
        }
    }
}

/// What no test of the port would show in time. The ST-LINK's is from the release notes of its firmware, and the
/// J-Link's from "Virtual serial port" in the guides to the nRF52 DK and the nRF5340 DK.
fn known_trouble(usb: &Usb, baud: u32) -> Option<&'static str> {
    match (usb.vid, usb.pid, baud) {
        (0x0483, 0x374B | 0x3752, _) => Some(
            "old firmware of this ST-LINK/V2-1 can lock up when its serial port is busy both ways, as in a test\n\
             if the port falls silent until it is plugged in again, update it with ST's STSW-LINK007, or use --target probe",
        ),
        (0x1366, _, 921_600) => Some(
            "the J-Link on Nordic's kits cannot do 921,600 baud: use 1,000,000 in the firmware, and serial:PORT@1000000",
        ),
        _ => None,
    }
}

fn with_probe_rules(fault: Fault, target: &TargetSpec) -> Fault {
    let (Fault::Rig(why), TargetSpec::Probe(selector)) = (&fault, target) else { return fault };
    let only_probe = || probe::list().pop().map(|(selector, _)| selector);
    let usb = selector.clone().or_else(only_probe).and_then(|selector| Usb::parse(&selector));
    if usb.is_some() { Fault::Rig(format!("{why}\n{}", rules(usb.as_ref()))) } else { fault }
}

/// The rules cover the whole USB device, and so its probe as well as its serial port.
fn rules(usb: Option<&Usb>) -> String {
    let [vid, pid] =
        usb.map_or(["VID", "PID"].map(String::from), |usb| [usb.vid, usb.pid].map(|id| format!("{id:04x}")));
    let device = format!(r#"ATTRS{{idVendor}}=="{vid}", ATTRS{{idProduct}}=="{pid}""#);
    format!(
        r#"On Linux, these lines in /etc/udev/rules.d/60-mino.rules grant access and keep ModemManager off:
  {device}, MODE="0660", GROUP="dialout", TAG+="uaccess"
  {device}, ENV{{ID_MM_DEVICE_IGNORE}}="1"
Then run `sudo udevadm control --reload` and plug the board in again. A service's user must be in that group."#
    )
}

fn measure(mut board: LinkedBoard) -> Result<(), Fault> {
    let (greeting, build) = (&board.greeting, board.build());
    note(format!("firmware `{}`, {build}, panel {}", greeting.name, greeting.panel));
    let quality = board.measure()?;
    note(format!(
        "round trip: median {:.2?}, worst {:.2?}",
        quality.median_round_trip, quality.worst_round_trip
    ));
    if let Some((bytes, took)) = quality.redraw {
        let rate = bytes as f64 / took.as_secs_f64() / 1000.0;
        note(format!("whole screen: {bytes} bytes in {took:.0?}, {rate:.0} kB/s"));
    }
    note(format!("damaged frames: {}", quality.damaged_frames));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_st_link_v2_1_is_said_to_lock_up() {
        let trouble = |usb| known_trouble(&Usb::parse(usb).unwrap(), 1_000_000);
        assert!(trouble("0483:374b").unwrap().contains("lock up") && trouble("0483:3752").is_some());
        assert_eq!([trouble("0483:374e"), trouble("1366:374b")], [None, None]);
    }

    #[test]
    fn a_nordic_kit_is_told_of_the_rate_that_it_cannot_do() {
        assert!(known_trouble(&Usb::parse("1366:1015").unwrap(), 921_600).unwrap().contains("@1000000"));
    }
}
