//! The ST7735: up to 132x162, with the common command set. The module's straps choose the memory size.

use super::ili9341;
use crate::dcs::Model;
use crate::{Limit, Source};

const VENDOR_COMMANDS: &[(u8, &str)] = &[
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
    (0xd1, "WRID2"),
    (0xd2, "WRID3"),
    (0xd9, "NVFCTR1"),
    (0xe0, "GMCTRP1"),
    (0xe1, "GMCTRN1"),
    (0xf0, "EXTCTRL"),
    (0xf2, "three gamma"),
    (0xf6, "power saving"),
    (0xfc, "PWCTR6"),
    (0xff, "VCOM4L"),
];

pub(crate) fn model() -> Model {
    let clock = Limit::some(
        15_151_515,
        Source::Unconfirmed("a write cycle of 66 ns, as drivers quote the datasheet"),
    );
    let mut model = ili9341::relative("ST7735", clock);
    model.limits.rising_edge = Some(Source::Datasheet("ST7735 datasheet V1.7, 9.3.2"));
    Model { pixel_formats: &[3, 5, 6], vendor_commands: VENDOR_COMMANDS, id: [0x7c, 0x89, 0xf0], ..model }
}
