//! `list`: what is plugged in, as entries for `rig.toml`.

use mino_scenario::{Fault, printable};

use crate::targets::probe;
use crate::targets::serial::{self, Attached, Usb};
use crate::terminal::say;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  mino-hil list > rig.toml")]
pub(crate) struct Args {}

/// Opens nothing, since opening a port resets some boards.
pub(crate) fn run(_: &Args) -> Result<(), Fault> {
    say(rig_file(&serial::attached(), &probe::list()).trim_end());
    Ok(())
}

/// `probes` are selectors, each with its product's name.
fn rig_file(ports: &[Attached], probes: &[(String, String)]) -> String {
    let ports = ports.iter().map(|port| {
        (
            format!("{} {}", port.path, port.product),
            format!("serial = {}", inline_table(&port.identity(ports))),
        )
    });
    let probes =
        probes.iter().map(|(selector, product)| (product.clone(), format!("probe = {}", quoted(selector))));
    let entries = ports.chain(probes).zip(1..).map(|((about, way), number)| {
        format!("\n# {}\n[[board]]\nname = \"board-{number}\"\n{way}\n", printable(about.trim()))
    });
    match entries.collect::<String>() {
        entries if entries.is_empty() => "# No USB serial port or debug probe is plugged in.\n".into(),
        entries => {
            format!("# Keep one entry for each board: its serial port or its probe.\nversion = 1\n{entries}")
        }
    }
}

fn inline_table(Usb { vid, pid, serial_number, interface, location }: &Usb) -> String {
    let fields = [
        Some(format!("usb = \"{vid:04x}:{pid:04x}\"")),
        serial_number.as_deref().map(|number| format!("serial-number = {}", quoted(number))),
        interface.map(|interface| format!("interface = {interface}")),
        location.as_deref().map(|location| format!("location = {}", quoted(location))),
    ];
    format!("{{ {} }}", fields.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::targets::serial::{Port, plugged};

    #[test]
    fn each_entry_finds_its_own_port_again() {
        let ports = [
            plugged("/dev/ttyACM0", Some("quote\" and \u{1b}[2J"), 2, "1-1"),
            plugged("/dev/ttyACM1", Some("twin"), 0, "1-2"),
            plugged("/dev/ttyACM2", Some("twin"), 2, "1-2"),
            plugged("/dev/ttyUSB0", None, 0, "1-3.1"),
        ];
        let text = rig_file(&ports, &[("0483:374b:twin".into(), "ST-Link\n[[board]]".into())]);
        let boards = text.parse::<toml::Table>().unwrap()["board"].as_array().unwrap().clone();
        assert!(boards.len() == 5 && !text.contains('\u{1b}'), "{text}");
        for (board, port) in boards.iter().zip(&ports) {
            let entry: Port = board["serial"].clone().try_into().unwrap();
            assert_eq!(serial::find(&entry.address, &ports).unwrap(), port.path);
        }
    }
}
