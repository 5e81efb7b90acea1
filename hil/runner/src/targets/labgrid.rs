//! A place in a labgrid lab, worked through `labgrid-client`, which takes its coordinator from `LG_COORDINATOR`.

use std::io;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use mino_scenario::{Fault, printable};
use tempfile::NamedTempFile;

use super::apart_from_ctrl_c;
use super::tcp::Tcp;
use crate::interrupt;
use crate::link::Transport;

const COMMAND_LIMIT: Duration = Duration::from_secs(14);
const POLL: Duration = Duration::from_millis(10);
const HELD: &str = "mino: held";

/// Holds the place until its input closes. The system closes that however this program ends, even by SIGKILL.
const KEEPER: &str = r#"trap '' INT HUP TERM PIPE
labgrid-client "--place=$1" acquire </dev/null || exit
echo "$2"
read -r _
exec labgrid-client "--place=$1" release"#;

pub(super) struct Place {
    // Fields drop in this order: the port is closed before the place is released.
    port: Tcp,
    has_power: bool,
    lease: Lease,
}

impl Place {
    pub(super) fn acquire(name: &str) -> Result<Self, Fault> {
        let lease = Lease::acquire(name)?;
        let has_power = resources(&lease.client(&["show"])?).any(|(class, _)| is_power(class));
        if has_power {
            lease.client(&["power", "on"])?;
        }
        let start = Instant::now();
        loop {
            // The exporter serves the port a moment after the place is acquired, or the board gets power.
            match lease.connect() {
                Ok(port) => return Ok(Self { port, has_power, lease }),
                Err(Fault::Rig(_)) if start.elapsed() < COMMAND_LIMIT / 3 => {}
                Err(fault) => return Err(fault),
            }
        }
    }
}

impl Transport for Place {
    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        self.port.read(buffer, timeout)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.port.write(bytes)
    }

    /// A port that comes back is served at a new number.
    fn find_again(&mut self) -> io::Result<bool> {
        Ok(self.lease.connect().map(|port| self.port = port).is_ok())
    }

    fn power_cycle(&mut self) -> Result<bool, Fault> {
        if self.has_power { self.lease.client(&["power", "cycle"]).map(|_| true) } else { Ok(false) }
    }

    /// A board that has stopped answering is given its best chance for the next run.
    fn post_mortem(&mut self) -> Option<Fault> {
        self.power_cycle().err()
    }
}

pub(super) struct Lease {
    place: String,
    keeper: Invocation,
}

impl Lease {
    pub(super) fn acquire(place: &str) -> Result<Self, Fault> {
        let keeper = Invocation::start(Command::new("sh").args(["-c", KEEPER, "sh", place, HELD]))?;
        let mut lease = Self { place: place.into(), keeper };
        let acquired = lease.keeper.wait(|output| interrupt::check().map(|()| output.contains(HELD)));
        acquired.map_err(|fault| lease.explain("acquire", fault))?;
        Ok(lease)
    }

    fn client(&self, arguments: &[&str]) -> Result<String, Fault> {
        let place = format!("--place={}", self.place);
        let mut invocation = Invocation::start(Command::new("labgrid-client").arg(place).args(arguments))?;
        let output = invocation.wait(|_| interrupt::check().map(|()| false));
        // Only a client that is still running minds this.
        let _ = invocation.child.kill().and_then(|()| invocation.child.wait());
        output.map_err(|fault| self.explain(&arguments.join(" "), fault))
    }

    fn connect(&self) -> Result<Tcp, Fault> {
        let address = serial_address(&self.client(&["show"])?);
        Tcp::open(&address.map_err(|why| Fault::Rig(format!("the labgrid place `{}` {why}", self.place)))?)
    }

    fn explain(&self, what: &str, fault: Fault) -> Fault {
        let Fault::Rig(why) = fault else { return fault };
        Fault::Rig(format!("`labgrid-client {what}` failed for the place `{}`: {why}", self.place))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let held = self.keeper.output().contains(HELD);
        drop(self.keeper.child.stdin.take());
        // A keeper that is still acquiring is not waited for: it releases whatever it gets.
        if held && let Err(fault) = self.keeper.wait(|_| Ok(false)) {
            crate::terminal::warn(printable(&self.explain("release", fault).to_string()));
        }
    }
}

/// A program that is never waited for without a limit.
struct Invocation {
    child: Child,
    output: NamedTempFile,
}

impl Invocation {
    fn start(command: &mut Command) -> Result<Self, Fault> {
        apart_from_ctrl_c(command);
        let mut spawn = || {
            let output = NamedTempFile::new()?;
            let (out, err) = (output.as_file().try_clone()?, output.as_file().try_clone()?);
            io::Result::Ok(Self {
                child: command.stdin(Stdio::piped()).stdout(out).stderr(err).spawn()?,
                output,
            })
        };
        spawn().map_err(|error| Fault::Rig(format!("cannot run labgrid-client: {error}")))
    }

    fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.output.path()).unwrap_or_default()).into_owned()
    }

    /// Gives the output once the program has succeeded, or `enough` says so.
    fn wait(&mut self, enough: impl Fn(&str) -> Result<bool, Fault>) -> Result<String, Fault> {
        let start = Instant::now();
        while start.elapsed() < COMMAND_LIMIT {
            let status = self.child.try_wait().map_err(|error| Fault::Rig(error.to_string()))?;
            let output = self.output();
            match status.map(|status| status.code()) {
                Some(Some(0)) => return Ok(output),
                Some(Some(127)) => {
                    return Err(Fault::Rig("it is not installed: `pip install labgrid`".into()));
                }
                Some(_) => {
                    return Err(Fault::Rig(
                        printable(output.trim().lines().last().unwrap_or("it was killed")).into(),
                    ));
                }
                None if enough(&output)? => return Ok(output),
                None => std::thread::sleep(POLL),
            }
        }
        Err(Fault::Rig(format!("no answer in {} s: check LG_COORDINATOR", COMMAND_LIMIT.as_secs())))
    }
}

/// The class and the text of each resource in the output of `labgrid-client show`.
fn resources(shown: &str) -> impl Iterator<Item = (&str, &str)> {
    shown.split("\nAcquired resource ").skip(1).filter_map(|text| Some((field(text, "cls")?, text)))
}

/// A value in a Python dictionary, as printed.
fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("'{key}': "))?;
    Some(rest.split([',', '}']).next()?.trim_matches('\''))
}

fn is_power(class: &str) -> bool {
    class.ends_with("PowerPort") || class == "PDUDaemonPort"
}

fn serial_address(shown: &str) -> Result<String, &'static str> {
    let ports: Vec<_> = resources(shown).filter(|&(class, _)| class == "NetworkSerialPort").collect();
    let text = match ports[..] {
        [(_, text)] => text,
        [] => return Err("has no serial port"),
        _ => return Err("has several serial ports: match only the board's"),
    };
    let port = field(text, "port").and_then(|port| port.parse::<u16>().ok());
    let (host, port) = field(text, "host").zip(port).ok_or("has a serial port that is not available")?;
    Ok(if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") })
}
