//! The names that `--target` takes.

use std::fmt;
use std::str::FromStr;

/// A target as `--target` spells it, which is how it parses and displays.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetSpec {
    /// `emu`: the emulator.
    Emu,
    /// `serial:PORT`: a path or `VID:PID[:SERIAL-NUMBER]`, and then perhaps `@BAUD`.
    Serial(String),
    /// `tcp:HOST:PORT`: a serial port behind ser2net.
    Tcp(String),
    /// `labgrid:PLACE`: the serial port and the power of a labgrid place.
    Labgrid(String),
    /// `probe[:VID:PID[:SERIAL]]`: RTT through a debug probe. It needs the `probe` feature.
    Probe(Option<String>),
    /// `renode`: an image on Renode, over its UART.
    Renode,
    /// `renode:probe`: an image on Renode, through a virtual probe. It needs the `probe` feature.
    RenodeProbe,
}

/// Text that names no [`TargetSpec`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("a target is one of {}", FORMS.join(", "))]
#[non_exhaustive]
pub struct UnknownTarget;

const FORMS: [&str; 7] =
    ["emu", "serial:PORT", "probe[:SELECTOR]", "renode", "renode:probe", "tcp:HOST:PORT", "labgrid:PLACE"];

impl FromStr for TargetSpec {
    type Err = UnknownTarget;

    fn from_str(text: &str) -> Result<Self, UnknownTarget> {
        let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
        match (kind.to_ascii_lowercase().as_str(), rest) {
            ("emu", "") => Ok(Self::Emu),
            ("renode", "") => Ok(Self::Renode),
            ("renode", "probe") => Ok(Self::RenodeProbe),
            ("probe", "") => Ok(Self::Probe(None)),
            ("probe", selector) => Ok(Self::Probe(Some(selector.into()))),
            ("serial", port) if !port.is_empty() => Ok(Self::Serial(port.into())),
            ("labgrid", place) if !place.is_empty() => Ok(Self::Labgrid(place.into())),
            ("tcp", address) if is_host_and_port(address) => Ok(Self::Tcp(address.into())),
            _ => Err(UnknownTarget),
        }
    }
}

fn is_host_and_port(address: &str) -> bool {
    address.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())
}

impl fmt::Display for TargetSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Emu => f.write_str("emu"),
            Self::Serial(port) => write!(f, "serial:{port}"),
            Self::Tcp(address) => write!(f, "tcp:{address}"),
            Self::Labgrid(place) => write!(f, "labgrid:{place}"),
            Self::Probe(None) => f.write_str("probe"),
            Self::Probe(Some(selector)) => write!(f, "probe:{selector}"),
            Self::Renode => f.write_str("renode"),
            Self::RenodeProbe => f.write_str("renode:probe"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_back_as_written() {
        let names =
            "emu serial:COM3 probe probe:0483:374b:66 renode renode:probe tcp:[::1]:4001 labgrid:bench-1";
        for name in names.split(' ') {
            assert_eq!(name.parse::<TargetSpec>().unwrap().to_string(), name);
        }
    }

    #[test]
    fn an_incomplete_target_lists_the_forms() {
        for name in ["", "serial", "serial:", "tcp:host", "tcp:host:70000", "renode:uart", "emu:1", "usb"] {
            assert!(name.parse::<TargetSpec>().unwrap_err().to_string().contains("serial:PORT"), "{name}");
        }
    }
}
