//! Writes a guess as a `mino.toml`.

use mino_sim::chip::{Lines, Pin};
use mino_sim::panel::Level;

use super::Survey;
use super::display::Display;
use crate::Chip;

const MARK: &str = "    # a guess";
/// More addresses than this on one bus are a scan.
const MOST_PARTS: usize = 8;
/// What usually answers at an address.
const USUAL_PARTS: [(u8, &str); 9] = [
    (0x15, "cst816s"),
    (0x18, "lis3dh"),
    (0x23, "bh1750"),
    (0x44, "sht4x"),
    (0x50, "24c32"),
    (0x5D, "gt911"),
    (0x62, "scd4x"),
    (0x68, "ds3231"),
    (0x76, "bme280"),
];

pub(super) fn write(survey: &Survey, chip: &Chip, display: Option<Display>) -> String {
    let spell = |pin| chip.naming().spell(pin);
    let name = |pin| spell(pin).to_lowercase();
    let pins = |lines: &Lines| {
        let each: Vec<_> = lines.iter().map(|&(line, pin)| format!("{line} = \"{}\"", spell(pin))).collect();
        format!("pins = {{ {} }}", each.join(", "))
    };
    let mut lines = vec!["version = 1".to_owned(), format!("chip = \"{}\"\n\n[display]", chip.name)];
    let (mut inputs, mut taken) = (survey.inputs.clone(), Vec::new());
    let display_bus = display.as_ref().map(|display| display.bus);
    if let Some(Display { bus, pins: mut own, module, rotation, rivals }) = display {
        if module.glass().paper.is_some() {
            let busy = inputs.iter().min_by_key(|(_, pull)| pull.is_some()).map(|(pin, _)| *pin);
            own.extend(busy.map(|pin| ("busy", pin)));
        }
        lines.push(format!("module = \"{}\"{MARK}", module.name()));
        lines.extend(rivals.iter().map(|rival| format!("# module = \"{rival}\"    # fits as well")));
        lines.extend(rotation.map(|rotation| format!("rotation = {rotation}{MARK}")));
        let address = survey.buses[bus].1.filter(|&address| Some(address) != module.i2c_address());
        lines.extend(address.map(|address| format!("address = {address:#04x}")));
        lines.push(format!("{}{MARK}", pins(&own)));
        taken.extend(own.iter().map(|&(_, pin)| pin));
    } else {
        lines.push("# No display was seen on a bus. Name its module and its pins here.".to_owned());
    }
    taken.extend(survey.buses.iter().flat_map(|(lines, _)| lines).map(|&(_, pin)| pin));
    inputs.retain(|pin, _| !survey.levels.contains_key(pin) && !survey.measured.contains(pin));

    let mut section = |title: &str, entries: Vec<(Pin, String)>| {
        let entries: Vec<_> = entries.into_iter().filter(|(pin, _)| !taken.contains(pin)).collect();
        lines.extend((!entries.is_empty()).then(|| format!("\n[{title}]")));
        let entry = |(pin, more)| format!("{} = {{ pin = \"{}\"{more} }}{MARK}", name(pin), spell(pin));
        lines.extend(entries.into_iter().map(entry));
    };
    let inputs = inputs.into_iter().filter(|(pin, _)| !taken.contains(pin)).zip(1..);
    let button = |((pin, pull), number): ((Pin, _), u32)| {
        let keys = if number < 10 { format!(", keys = [\"{number}\"]") } else { String::new() };
        let wiring = match pull {
            Some(Level::High) => "",
            Some(Level::Low) => ", active = \"high\"",
            None => ", resistor = true",
        };
        (pin, keys + wiring)
    };
    section("buttons", inputs.map(button).collect());
    section("outputs", survey.levels.keys().map(|&pin| (pin, String::new())).collect());
    section("analogue", survey.measured.iter().map(|&pin| (pin, ", millivolts = 1650".to_owned())).collect());

    let others = survey.buses.iter().enumerate().filter(|&(bus, _)| Some(bus) != display_bus);
    let others = others.map(|(_, (bus, address))| match address {
        Some(address) => {
            let usual = USUAL_PARTS.iter().find(|(other, _)| other == address).map_or("", |(_, kind)| kind);
            (bus, usual, format!("\n# address = {address:#04x}"))
        }
        None => (bus, "", String::new()),
    });
    let others = others.take(MOST_PARTS).chain(survey.serials.iter().map(|bus| (bus, "uart", String::new())));
    for ((bus, kind, more), number) in others.zip(1..) {
        let heading = format!("\n# The firmware talks to something here too.\n# [parts.part{number}]");
        lines.push(format!("{heading}\n# kind = \"{kind}\"{MARK}\n# {}{more}", pins(bus)));
    }
    lines.join("\n") + "\n"
}
