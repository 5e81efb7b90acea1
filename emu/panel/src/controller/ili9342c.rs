//! The ILI9342C: an ILI9341 on its side, 320x240.

use super::ili9341;
use crate::dcs::Model;
use crate::{Limit, Source};

const VENDOR_COMMANDS: &[(u8, &str)] = &[
    (0xb0, "IFMODE"),
    (0xb1, "FRMCTR1"),
    (0xb2, "FRMCTR2"),
    (0xb3, "FRMCTR3"),
    (0xb4, "INVTR"),
    (0xb5, "PRCTR"),
    (0xb6, "DISCTRL"),
    (0xb7, "ETMOD"),
    (0xc0, "PWCTRL1"),
    (0xc1, "PWCTRL2"),
    (0xc2, "PWCTRL3"),
    (0xc3, "PWCTRL4"),
    (0xc4, "PWCTRL5"),
    (0xc5, "VMCTRL1"),
    (0xc7, "VMCTRL2"),
    (0xc8, "SETEXTC"),
    (0xd3, "read"),
    (0xd9, "read index"),
    (0xe0, "PGAMCTRL"),
    (0xe1, "NGAMCTRL"),
    (0xf6, "IFCTL"),
];

pub(crate) fn model() -> Model {
    let clock = Limit::some(10_000_000, Source::Unconfirmed("as on the ILI9341, a related chip"));
    Model {
        vendor_commands: VENDOR_COMMANDS,
        switches: ili9341::SWITCHES,
        id: [0xe3, 0x00, 0x00],
        answers: &[(0xd3, &[0x00, 0x00, 0x93, 0x42])],
        answer_index_command: Some(0xd9),
        ..ili9341::relative("ILI9342C", clock)
    }
}
