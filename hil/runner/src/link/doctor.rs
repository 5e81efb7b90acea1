//! `mino-hil doctor`: why a board cannot be reached, or how good its link is.

use std::time::{Duration, Instant};

use mino_link::wire::{Capabilities, Command, Intent};
use mino_scenario::{Fault, Target};

use super::port::{self, Address, Attached, Port, Usb};
use super::serial::{self, Trouble};
use super::{Board, open_serial};
use crate::setup::Setup;
use crate::spec::TargetSpec;

const ROUND_TRIPS: usize = 51;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "With no target, checks access to every USB serial port and sends nothing to any of them."
)]
pub(crate) struct DoctorArgs {
    /// A board to reach and measure, such as serial:/dev/ttyACM0; may be repeated
    #[arg(long, short)]
    target: Vec<TargetSpec>,
    /// A module profile, by name or TOML path, in place of the one that the board names
    #[arg(long)]
    panel: Option<String>,
}

pub(crate) fn doctor(DoctorArgs { target: targets, panel }: DoctorArgs) -> Result<(), Fault> {
    let (attached, setup) = (port::attached(), Setup { panel, ..Setup::default() });
    let mut verdicts = Vec::new();
    for target in &targets {
        println!("{target}");
        verdicts.push(report(match target {
            TargetSpec::Serial(name) => examine_port(&Port::from(name.as_str()), &attached, &setup),
            _ => super::attach(target, &setup).and_then(measure),
        })?);
    }
    for port in attached.iter().filter(|_| targets.is_empty()) {
        println!("serial:{} ({})", port.path, port.usb);
        verdicts.push(report(check_access(&Port::from(port.path.as_str()), &attached))?);
    }
    match verdicts.iter().filter(|&&well| !well).count() {
        0 if verdicts.is_empty() => {
            Err(Fault::Rig("no USB serial port is plugged in; name a board with --target".into()))
        }
        0 => Ok(()),
        unwell => Err(Fault::Rig(format!("{unwell} of {} cannot be used", verdicts.len()))),
    }
}

/// Says whether all is well.
fn report(outcome: Result<(), Fault>) -> Result<bool, Fault> {
    match outcome {
        Ok(()) => Ok(true),
        Err(Fault::Rig(why) | Fault::Crash(why)) => {
            why.lines().for_each(|line| println!("  {line}"));
            Ok(false)
        }
        Err(fault) => Err(fault),
    }
}

fn examine_port(port: &Port, attached: &[Attached], setup: &Setup) -> Result<(), Fault> {
    check_access(port, attached)?;
    measure(open_serial(port, setup)?)
}

fn check_access(port: &Port, attached: &[Attached]) -> Result<(), Fault> {
    let path = serial::find(&port.address, attached);
    let usb = match &port.address {
        Address::Usb(usb) => Some(usb),
        Address::Path(path) => serial::usb_behind(path, attached).map(|found| &found.usb),
    };
    match path.and_then(|path| serial::open_path(&path, port)) {
        Ok(_) => {
            println!("  the port is present, permitted and free");
            Ok(())
        }
        Err(Trouble::Forbidden) => {
            Err(Fault::Rig(format!("the port is forbidden to this user\n{}", rules(usb))))
        }
        Err(trouble @ Trouble::Busy(_)) => Err(Fault::Rig(format!("the port {trouble}\n{}", rules(usb)))),
        Err(trouble) => Err(Fault::Rig(format!("the port {trouble}"))),
    }
}

/// The rules cover the whole USB device, and so its probe as well as its serial port.
fn rules(usb: Option<&Usb>) -> String {
    let (vid, pid) =
        usb.map_or(("VID".into(), "PID".into()), |it| (format!("{:04x}", it.vid), format!("{:04x}", it.pid)));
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
    println!("  firmware `{}`, {}, panel {}", greeting.name, board.describe().build, greeting.panel);
    board.greet(Intent::Watch)?;
    let damaged_before = board.client.connection.traffic.damaged_frames;

    let mut times = (0..ROUND_TRIPS).map(|_| time(&mut board, &[])).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    println!("  round trip: median {:.2?}, worst {:.2?}", times[ROUND_TRIPS / 2], times[ROUND_TRIPS - 1]);

    if greeting.capabilities.has(Capabilities::REDRAW) {
        let before = board.client.connection.traffic.bytes_in;
        let took = time(&mut board, &[Command::Redraw])?;
        let bytes = board.client.connection.traffic.bytes_in - before;
        let rate = bytes as f64 / took.as_secs_f64() / 1000.0;
        println!("  whole screen: {bytes} bytes in {took:.0?}, {rate:.0} kB/s");
    }
    println!("  damaged frames: {}", board.client.connection.traffic.damaged_frames - damaged_before);
    Ok(())
}

fn time(board: &mut Board, commands: &[Command]) -> Result<Duration, Fault> {
    let start = Instant::now();
    board.request(commands).map(|()| start.elapsed())
}
