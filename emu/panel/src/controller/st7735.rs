//! The ST7735: up to 132x162, with the common command set. The module's straps choose the memory size.

use super::dcs::Model;
use crate::{Limit, Limits, Nanos, Source};

const UNREAD: Source = Source::Unconfirmed("the figure usually quoted for the ST7735");

pub(crate) static MODEL: Model = Model {
    name: "ST7735",
    limits: Limits {
        clock_hz: Some(Limit { value: 15_151_515, source: UNREAD }),
        rising_edge: Some(UNREAD),
        reset_pulse: Some(Limit { value: Nanos::from_micros(10), source: UNREAD }),
        reset_wait: Some(Limit { value: Nanos::from_millis(5), source: UNREAD }),
    },
    software_reset_wait: Limit { value: Nanos::from_millis(5), source: UNREAD },
    sleep_wait: Limit { value: Nanos::from_millis(5), source: UNREAD },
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
