//! The commands of the two chips.

use super::Kind;

/// A command's name, and how many parameters it takes.
pub(super) fn describe(kind: Kind, command: u8) -> Option<(&'static str, usize)> {
    let own = if kind == Kind::Sh1106 { sh1106(command) } else { ssd1306(command) };
    own.or(shared(command))
}

fn shared(command: u8) -> Option<(&'static str, usize)> {
    Some(match command {
        0x00..=0x0f => ("column, low half", 0),
        0x10..=0x1f => ("column, high half", 0),
        0x40..=0x7f => ("start line", 0),
        0x81 => ("contrast", 1),
        0xa0 | 0xa1 => ("segment remap", 0),
        0xa4 => ("show memory", 0),
        0xa5 => ("all lit", 0),
        0xa6 => ("normal", 0),
        0xa7 => ("inverse", 0),
        0xa8 => ("multiplex ratio", 1),
        0xae => ("display off", 0),
        0xaf => ("display on", 0),
        0xb0..=0xb7 => ("page", 0),
        0xc0..=0xcf => ("COM direction", 0),
        0xd3 => ("display offset", 1),
        0xd5 => ("clock divider", 1),
        0xd9 => ("precharge", 1),
        0xda => ("COM pins", 1),
        0xdb => ("VCOMH level", 1),
        0xe3 => ("NOP", 0),
        _ => return None,
    })
}

fn ssd1306(command: u8) -> Option<(&'static str, usize)> {
    Some(match command {
        0x20 => ("addressing mode", 1),
        0x21 => ("column window", 2),
        0x22 => ("page window", 2),
        0x23 => ("fade", 1),
        0x26 | 0x27 => ("scroll set-up", 6),
        0x29 | 0x2a => ("scroll set-up", 5),
        0x2c | 0x2d => ("scroll one column", 6),
        0x2e => ("stop scrolling", 0),
        0x2f => ("start scrolling", 0),
        0x8d => ("charge pump", 1),
        0xa3 => ("scroll area", 2),
        0xad => ("current reference", 1),
        0xd6 => ("zoom", 1),
        0x91 => ("pulse widths", 4),
        // Drivers shared with the SH1106, and with the SSD1309, send these.
        0x30..=0x33 => ("not on this chip", 0),
        0xfd => ("not on this chip", 1),
        0xd8 => ("area colour", 1),
        _ => return None,
    })
}

fn sh1106(command: u8) -> Option<(&'static str, usize)> {
    Some(match command {
        // Its drivers send these commands of its relatives. The parameter is then taken for a command, harmlessly.
        0x20 | 0x2e | 0x8d | 0xdc => ("not on this chip", 0),
        0x30..=0x33 => ("pump voltage", 0),
        0xad => ("DC-DC", 1),
        0xe0 => ("read-modify-write", 0),
        0xee => ("end", 0),
        _ => return None,
    })
}
