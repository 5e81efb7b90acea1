//! `mino-hil doctor`: why a board cannot be reached, or how good its link is.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use mino_link::wire::{Capabilities, Command, Intent};
use mino_scenario::{Fault, Target, printable};

use super::port::{self, Address, Attached, Port, Usb};
use super::serial::{self, Trouble};
use super::{Board, attach, open_serial};
use crate::rig::{self, Rig};
use crate::setup::Setup;
use crate::spec::TargetSpec;
use crate::terminal::say;

const ROUND_TRIPS: usize = 51;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  mino-hil doctor                                every USB serial port; nothing is sent to any
  mino-hil doctor --target serial:/dev/ttyACM0   also shakes hands, and measures the link
  mino-hil doctor --rig rig.toml")]
pub(crate) struct DoctorArgs {
    /// A board to reach and measure, such as serial:/dev/ttyACM0 or probe
    #[arg(long, short, conflicts_with = "rig")]
    target: Option<TargetSpec>,
    /// The chip behind a probe, as probe-rs names it
    #[arg(long, requires = "target")]
    chip: Option<String>,
    /// Reach and measure every board of a rig
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
    /// A module profile, by name or TOML path, in place of the one that the board names
    #[arg(long)]
    panel: Option<String>,
}

pub(crate) fn doctor(DoctorArgs { target, chip, rig, panel }: DoctorArgs) -> Result<(), Fault> {
    let doctor = Doctor { attached: port::attached(), setup: Setup { panel, ..Setup::default() } };
    let boards = match (target, rig) {
        (Some(target), _) => vec![rig::Board::new(target, chip)?],
        (None, Some(path)) => Rig::load(&path)?.boards,
        (None, None) => return doctor.survey(),
    };
    sum_up(boards.iter().map(|board| examine(&board.name, || doctor.reach(board))).collect::<Result<_, _>>()?)
}

/// Prints what `check` finds under a heading, and says whether all is well.
fn examine(heading: &str, check: impl FnOnce() -> Result<(), Fault>) -> Result<bool, Fault> {
    say(printable(heading));
    match check() {
        Ok(()) => Ok(true),
        Err(Fault::Rig(why) | Fault::Crash(why)) => {
            why.lines().for_each(note);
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
        let probes = crate::board::list_probes();
        for (selector, product) in &probes {
            say(printable(&format!("probe:{selector} ({product})")));
            rules(usb_of(selector).as_ref()).lines().for_each(note);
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

    fn reach(&self, board: &rig::Board) -> Result<(), Fault> {
        let lock = board.lock();
        match &board.target {
            TargetSpec::Emu | TargetSpec::Renode | TargetSpec::RenodeProbe => {
                note("simulated, and started afresh for each run");
                Ok(())
            }
            TargetSpec::Serial(name) => {
                // The port comes first, since it tells who has it and the lock does not.
                let port = board.port(name);
                let _lock = self.check_access(&port).and(lock)?;
                measure(open_serial(&port, &self.setup)?)
            }
            target => {
                let _lock = lock?;
                measure(attach(board, &self.setup).map_err(|fault| with_probe_rules(fault, target))?)
            }
        }
    }

    fn check_access(&self, port: &Port) -> Result<(), Fault> {
        let usb = match &port.address {
            Address::Usb(usb) => Some(usb),
            Address::Path(path) => serial::usb_behind(path, &self.attached).map(|found| &found.usb),
        };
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

fn with_probe_rules(fault: Fault, target: &TargetSpec) -> Fault {
    let (Fault::Rig(why), TargetSpec::Probe(selector)) = (&fault, target) else { return fault };
    let only_probe = || crate::board::list_probes().pop().map(|(selector, _)| selector);
    let usb = selector.clone().or_else(only_probe).and_then(|selector| usb_of(&selector));
    if usb.is_some() { Fault::Rig(format!("{why}\n{}", rules(usb.as_ref()))) } else { fault }
}

/// A probe's selector is written like a USB port's name.
fn usb_of(selector: &str) -> Option<Usb> {
    if let Address::Usb(usb) = Port::from(selector).address { Some(usb) } else { None }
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

/// Measures beside normal play, so a game on the board goes on.
fn measure(mut board: Board) -> Result<(), Fault> {
    let greeting = board.greeting.clone();
    note(format!("firmware `{}`, {}, panel {}", greeting.name, board.describe().build, greeting.panel));
    board.greet(Intent::Watch)?;
    board.client.connection.traffic = Default::default();

    let mut times = (0..ROUND_TRIPS).map(|_| time(&mut board, &[])).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    note(format!("round trip: median {:.2?}, worst {:.2?}", times[ROUND_TRIPS / 2], times[ROUND_TRIPS - 1]));

    if greeting.capabilities.has(Capabilities::REDRAW) {
        let before = board.client.connection.traffic.bytes_in;
        let took = time(&mut board, &[Command::Redraw])?;
        let bytes = board.client.connection.traffic.bytes_in - before;
        let rate = bytes as f64 / took.as_secs_f64() / 1000.0;
        note(format!("whole screen: {bytes} bytes in {took:.0?}, {rate:.0} kB/s"));
    }
    note(format!("damaged frames: {}", board.client.connection.traffic.damaged_frames));
    Ok(())
}

fn time(board: &mut Board, commands: &[Command]) -> Result<Duration, Fault> {
    let start = Instant::now();
    board.request(commands).map(|()| start.elapsed())
}
