//! The ST7789: 240x320, with the common command set.

use super::dcs::{Assumption, Model};
use crate::{Limit, Limits, Nanos, Source};

const BY_ANALOGY: Source = Source::Unconfirmed("as on the ILI9341, a related chip");

pub(crate) static MODEL: Model = Model {
    name: "ST7789",
    limits: Limits {
        clock_hz: Some(Limit {
            value: 62_500_000,
            source: Source::Unconfirmed("a write cycle of 16 ns, as drivers quote the datasheet"),
        }),
        rising_edge: Some(Source::Unconfirmed("as on the ST7735, a related chip")),
        idle_high_without_cs: None,
        reset_pulse: Some(Limit { value: Nanos::from_micros(10), source: BY_ANALOGY }),
        reset_wait: Some(Limit { value: Nanos::from_millis(5), source: BY_ANALOGY }),
    },
    software_reset_wait: Limit { value: Nanos::from_millis(5), source: BY_ANALOGY },
    sleep_wait: Limit { value: Nanos::from_millis(5), source: BY_ANALOGY },
    vendor_commands: &[
        (0xb0, "RAMCTRL"),
        (0xb1, "RGBCTRL"),
        (0xb2, "PORCTRL"),
        (0xb3, "FRCTRL1"),
        (0xb5, "PARCTRL"),
        (0xb7, "GCTRL"),
        (0xb8, "GTADJ"),
        (0xba, "DGMEN"),
        (0xbb, "VCOMS"),
        (0xc0, "LCMCTRL"),
        (0xc2, "VDVVRHEN"),
        (0xc3, "VRHS"),
        (0xc4, "VDVS"),
        (0xc5, "VCMOFSET"),
        (0xc6, "FRCTRL2"),
        (0xc7, "CABCCTRL"),
        (0xd0, "PWCTRL1"),
        (0xd2, "VAPVANEN"),
        (0xd6, "gate level in sleep"),
        (0xdf, "CMD2EN"),
        (0xe0, "PVGAMCTRL"),
        (0xe1, "NVGAMCTRL"),
        (0xe8, "PWCTRL2"),
        (0xe9, "EQCTRL"),
    ],
    assumptions: &[
        // ENDIAN: pixels come high byte first.
        Assumption { command: 0xb0, parameter: 2, mask: 0x08, usual: 0x00 },
        // These bits invert the sense of MADCTL's, and of INVON.
        Assumption { command: 0xc0, parameter: 1, mask: 0x7f, usual: 0x2c },
    ],
};
