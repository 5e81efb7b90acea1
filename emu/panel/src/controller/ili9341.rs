//! The ILI9341: 240x320, with the common command set.

use super::dcs::{Assumption, Model};
use crate::{Limit, Limits, Nanos, Source};

pub(crate) static MODEL: Model = Model {
    name: "ILI9341",
    limits: Limits {
        clock_hz: Some(Limit {
            value: 10_000_000,
            source: Source::Datasheet("ILI9341 datasheet V1.05, 18.3.4: a write cycle of 100 ns"),
        }),
        rising_edge: Some(Source::Unconfirmed("as on the ST7735, a related chip")),
        idle_high_without_cs: None,
        reset_pulse: Some(Limit {
            value: Nanos::from_micros(10),
            source: Source::Datasheet("ILI9341 datasheet V1.05, page 225, reset timing, note 2"),
        }),
        reset_wait: Some(Limit {
            value: Nanos::from_millis(5),
            source: Source::Datasheet("ILI9341 datasheet V1.05, page 225, reset timing, note 7"),
        }),
    },
    software_reset_wait: Limit {
        value: Nanos::from_millis(5),
        source: Source::Datasheet("ILI9341 datasheet V1.05, 8.2.2"),
    },
    sleep_wait: Limit {
        value: Nanos::from_millis(5),
        source: Source::Datasheet("ILI9341 datasheet V1.05, 8.2.11 and 8.2.12"),
    },
    vendor_commands: &[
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
        (0xc5, "VMCTRL1"),
        (0xc7, "VMCTRL2"),
        (0xcb, "power control A"),
        (0xcf, "power control B"),
        (0xd3, "read"),
        (0xd9, "read"),
        (0xe0, "PGAMCTRL"),
        (0xe1, "NGAMCTRL"),
        (0xe8, "driver timing A"),
        (0xea, "driver timing B"),
        (0xed, "power-on sequence"),
        (0xef, "undocumented"),
        (0xf2, "three gamma"),
        (0xf6, "IFCTL"),
        (0xf7, "pump ratio"),
    ],
    assumptions: &[
        // REV, GS, SS and SM: the polarity of the glass, and the order of its gates and sources.
        Assumption { command: 0xb6, parameter: 2, mask: 0xf0, usual: 0x80 },
        // These bits invert the sense of MADCTL's.
        Assumption { command: 0xf6, parameter: 1, mask: 0xe8, usual: 0x00 },
    ],
};
