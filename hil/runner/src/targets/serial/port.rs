//! How a serial port is named, and found.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use mino_scenario::printable;
use serde::Deserialize;
use serialport::{SerialPortInfo, SerialPortType, UsbPortInfo};

const DEFAULT_BAUD: u32 = 921_600;

/// A serial port and its settings, as `rig.toml` gives them.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Entry")]
pub(crate) struct Port {
    pub(crate) address: Address,
    pub(crate) baud: u32,
    /// `None` leaves the line as the system sets it.
    pub(crate) dtr: Option<bool>,
    pub(crate) rts: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Address {
    Path(String),
    Usb(Usb),
}

/// A USB port's identity, which outlasts its number. What is `None` matches anything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Usb {
    pub(crate) vid: u16,
    pub(crate) pid: u16,
    pub(crate) serial_number: Option<String>,
    pub(crate) interface: Option<u8>,
    /// The socket that it is plugged into, such as `1-4.2`.
    pub(crate) location: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    path: Option<String>,
    usb: Option<String>,
    serial_number: Option<String>,
    interface: Option<u8>,
    location: Option<String>,
    baud: Option<NonZeroU32>,
    dtr: Option<bool>,
    rts: Option<bool>,
}

impl TryFrom<Entry> for Port {
    type Error = String;

    fn try_from(entry: Entry) -> Result<Self, String> {
        let Entry { path, usb, serial_number, interface, location, baud, dtr, rts } = entry;
        let details = Usb { serial_number, interface, location, ..Usb::default() };
        let address = match (path, usb) {
            (Some(path), None) if details == Usb::default() => Address::Path(path),
            (None, Some(ids)) => {
                let (vid, pid) =
                    parse_ids(&ids).ok_or(format!("`usb` is like \"0483:374b\", not {ids:?}"))?;
                Address::Usb(Usb { vid, pid, ..details })
            }
            _ => return Err("a port has either `path`, or `usb` with what tells it from others".into()),
        };
        Ok(Self { address, baud: baud.map_or(DEFAULT_BAUD, NonZeroU32::get), dtr, rts })
    }
}

fn parse_ids(text: &str) -> Option<(u16, u16)> {
    let number = |hex: &str| u16::from_str_radix(hex.trim().trim_start_matches("0x"), 16).ok();
    text.split_once(':').and_then(|(vid, pid)| number(vid).zip(number(pid)))
}

/// What follows `serial:` in a target: a path or `VID:PID[:SERIAL-NUMBER]`, then `@BAUD` if it is not the usual.
impl From<&str> for Port {
    fn from(text: &str) -> Self {
        let with_baud =
            text.rsplit_once('@').and_then(|(name, baud)| Some((name, NonZeroU32::from_str(baud).ok()?)));
        let (name, baud) = with_baud.map_or((text, DEFAULT_BAUD), |(name, baud)| (name, baud.get()));
        Self {
            address: Usb::parse(name).map_or_else(|| Address::Path(name.into()), Address::Usb),
            baud,
            dtr: None,
            rts: None,
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.address {
            Address::Path(path) => f.write_str(path),
            Address::Usb(usb) => usb.fmt(f),
        }
    }
}

impl fmt::Display for Usb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:04x}", self.vid, self.pid)?;
        self.serial_number.iter().try_for_each(|number| write!(f, ":{}", printable(number)))?;
        self.interface.iter().try_for_each(|interface| write!(f, " interface {interface}"))?;
        self.location.iter().try_for_each(|location| write!(f, " at {location}"))
    }
}

impl Usb {
    /// `VID:PID[:SERIAL-NUMBER]`, which is also how a probe is selected.
    pub(crate) fn parse(name: &str) -> Option<Self> {
        let (ids, serial_number) = match name.match_indices(':').nth(1) {
            Some((at, _)) => (&name[..at], Some(name[at + 1..].to_owned())),
            None => (name, None),
        };
        parse_ids(ids).map(|(vid, pid)| Self { vid, pid, serial_number, ..Self::default() })
    }

    pub(crate) fn matches(&self, other: &Self) -> bool {
        fn allows<T: PartialEq>(wanted: &Option<T>, found: &Option<T>) -> bool {
            wanted.is_none() || wanted == found
        }
        (self.vid, self.pid) == (other.vid, other.pid)
            && allows(&self.serial_number, &other.serial_number)
            && allows(&self.interface, &other.interface)
            && allows(&self.location, &other.location)
    }
}

/// A USB serial port that is plugged in.
#[derive(Debug, Clone)]
pub(crate) struct Attached {
    pub(crate) path: String,
    pub(crate) product: String,
    pub(crate) usb: Usb,
}

impl Attached {
    /// It outlasts the port's number, which the next board to be plugged in may get.
    pub(crate) fn lock_name(&self) -> String {
        format!("serial:{}", self.usb)
    }

    /// The least that tells this port from the others, and from those that may be plugged in later.
    pub(crate) fn identity(&self, all: &[Self]) -> Usb {
        let alone = |usb: &Usb| all.iter().filter(|port| usb.matches(&port.usb)).count() == 1;
        let location = self.usb.location.clone().filter(|_| self.usb.serial_number.is_none());
        let plain = Usb { interface: None, location, ..self.usb.clone() };
        let with_interface = Usb { interface: self.usb.interface, ..plain.clone() };
        [plain, with_interface].into_iter().find(alone).unwrap_or_else(|| self.usb.clone())
    }
}

/// The USB serial ports of this machine.
pub(crate) fn attached() -> Vec<Attached> {
    // serialport panics without it, as in some containers.
    if cfg!(target_os = "linux") && std::fs::read_dir("/sys/class/tty").is_err() {
        return Vec::new();
    }
    let mut ports: Vec<_> =
        serialport::available_ports().into_iter().flatten().filter_map(usb_port).collect();
    ports.sort_by(|a, b| a.path.cmp(&b.path));
    ports
}

fn usb_port(SerialPortInfo { port_name: path, port_type }: SerialPortInfo) -> Option<Attached> {
    let SerialPortType::UsbPort(info) = port_type else { return None };
    let UsbPortInfo { vid, pid, serial_number, product, location, interface, .. } = info;
    let usb = Usb { vid, pid, serial_number, interface, location: location.map(|socket| socket.to_string()) };
    // macOS lists every port twice, as /dev/cu.* and /dev/tty.*.
    (!path.starts_with("/dev/tty.")).then(|| Attached { path, product: product.unwrap_or_default(), usb })
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub(crate) fn plugged(path: &str, serial_number: Option<&str>, interface: u8, at: &str) -> Attached {
        let serial_number = serial_number.map(String::from);
        let usb = Usb {
            vid: 0x483,
            pid: 0x374B,
            serial_number,
            interface: Some(interface),
            location: Some(at.into()),
        };
        Attached { path: path.into(), product: "ST-Link".into(), usb }
    }

    #[test]
    fn a_target_names_a_path_or_an_identity() {
        for (text, name, baud) in [
            ("COM3", "COM3", 921_600),
            ("/dev/ttyACM0@115200", "/dev/ttyACM0", 115_200),
            ("/dev/serial/by-path/pci-0000:00:14.0", "/dev/serial/by-path/pci-0000:00:14.0", 921_600),
            ("483:374B", "0483:374b", 921_600),
            ("303a:1001:F4:12:FA@9600", "303a:1001:F4:12:FA", 9600),
        ] {
            let port = Port::from(text);
            assert_eq!((port.to_string().as_str(), port.baud), (name, baud));
        }
        assert!(matches!(Port::from("303a:1001:F4:12").address, Address::Usb(_)));
    }

    #[test]
    fn an_entry_that_names_no_one_port_is_refused() {
        for (entry, cause) in [
            ("baud = 9600", "either `path`, or `usb`"),
            ("path = 'a'\nusb = '1:2'", "either `path`, or `usb`"),
            ("path = 'a'\nserial-number = '1'", "either `path`, or `usb`"),
            ("usb = '0483'", "like \"0483:374b\""),
            ("path = 'a'\nbaud = 0", "nonzero"),
            ("path = 'a'\nspeed = 1", "unknown field `speed`"),
        ] {
            let error = toml::from_str::<Port>(entry).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn an_identity_holds_only_what_it_needs() {
        let all = [
            plugged("alone", Some("A"), 2, "1-1"),
            plugged("first of two", Some("B"), 0, "1-2"),
            plugged("second of two", Some("B"), 2, "1-2"),
            plugged("nameless", None, 0, "1-3"),
            plugged("clone", Some("C"), 0, "1-4"),
            plugged("other clone", Some("C"), 0, "1-5"),
        ];
        let wanted = [":A", ":B interface 0", ":B interface 2", " at 1-3", ":C interface 0 at 1-4"];
        for (port, wanted) in all.iter().zip(wanted) {
            assert_eq!(port.identity(&all).to_string(), format!("0483:374b{wanted}"));
        }
    }
}
