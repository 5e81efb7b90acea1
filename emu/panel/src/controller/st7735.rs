//! The ST7735: up to 132x162, with the common command set. The module's straps choose the memory size.

use super::dcs::Model;
use crate::{Limit, Limits, Nanos, Source};

const BY_ANALOGY: Source = Source::Unconfirmed("as on the ILI9341, a related chip");

pub(crate) static MODEL: Model = Model {
    name: "ST7735",
    limits: Limits {
        clock_hz: Some(Limit {
            value: 15_151_515,
            source: Source::Unconfirmed("a write cycle of 66 ns, as drivers quote the datasheet"),
        }),
        rising_edge: Some(Source::Datasheet("ST7735 datasheet V1.7, 9.3.2")),
        idle_high_without_cs: None,
        reset_pulse: Some(Limit { value: Nanos::from_micros(10), source: BY_ANALOGY }),
        reset_wait: Some(Limit { value: Nanos::from_millis(5), source: BY_ANALOGY }),
    },
    software_reset_wait: Limit { value: Nanos::from_millis(5), source: BY_ANALOGY },
    sleep_wait: Limit { value: Nanos::from_millis(5), source: BY_ANALOGY },
    vendor_commands: &[
        (0xb1, "FRMCTR1"),
        (0xb2, "FRMCTR2"),
        (0xb3, "FRMCTR3"),
        (0xb4, "INVCTR"),
        (0xb6, "DISSET5"),
        (0xc0, "PWCTR1"),
        (0xc1, "PWCTR2"),
        (0xc2, "PWCTR3"),
        (0xc3, "PWCTR4"),
        (0xc4, "PWCTR5"),
        (0xc5, "VMCTR1"),
        (0xc7, "VMOFCTR"),
        (0xe0, "GMCTRP1"),
        (0xe1, "GMCTRN1"),
        (0xf0, "EXTCTRL"),
        (0xf6, "power saving"),
        (0xfc, "PWCTR6"),
    ],
    assumptions: &[],
};
