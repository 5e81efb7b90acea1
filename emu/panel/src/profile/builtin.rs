//! The common boards.

use std::sync::Arc;

use super::part::Part;
use crate::{Glass, Inks, Profile, ProfileError, Rect};

#[derive(Clone, Copy)]
pub(super) struct Module {
    pub(super) name: &'static str,
    pub(super) part: Part,
    pub(super) glass: Glass,
    pub(super) i2c_address: Option<u8>,
}

impl Module {
    const fn spi(name: &'static str, part: Part, glass: Glass) -> Self {
        Self { name, part, glass, i2c_address: None }
    }

    const fn i2c(name: &'static str, part: Part, glass: Glass) -> Self {
        Self { name, part, glass, i2c_address: Some(0x3c) }
    }

    pub(super) fn profile(self) -> Profile {
        Profile {
            name: self.name.into(),
            glass: self.glass,
            i2c_address: self.i2c_address,
            rotation: None,
            part: Some(self.part),
            new_controller: Arc::new(move |glass| self.part.controller(glass)),
        }
    }
}

const fn showing(glass: Glass, (width, height): (u32, u32), (x, y): (u32, u32)) -> Glass {
    Glass { visible: Rect { x, y, width, height }, ..glass }
}

const ILI9225: Glass = Glass { mirror_x: true, bgr: true, inverted: true, ..Glass::new(176, 220) };
const ILI9341: Glass = Glass { mirror_x: true, bgr: true, ..Glass::new(240, 320) };
const ST7789: Glass = Glass { inverted: true, ..Glass::new(240, 320) };
const ST7735_SQUARE: Glass = Glass { bgr: true, ..Glass::new(132, 132) };
const ST7735_IPS: Glass = Glass { bgr: true, inverted: true, ..Glass::new(132, 162) };
const OLED: Glass = Glass { mirror_x: true, mirror_y: true, ..Glass::new(128, 64) };
const OLED_64: Glass = Glass { interlaced: true, ..OLED };
const OLED_32: Glass = showing(OLED, (128, 32), (0, 0));
const SH1106: Glass = showing(Glass { memory: (132, 64), ..OLED_64 }, (128, 64), (2, 0));
const SSD1351: Glass = Glass { mirror_y: true, bgr: true, interlaced: true, ..Glass::new(128, 128) };
const GC9A01: Glass =
    Glass { mirror_x: true, bgr: true, inverted: true, round: true, ..Glass::new(240, 240) };
const ILI9342C: Glass = Glass { bgr: true, inverted: true, ..Glass::new(320, 240) };
const LARGE: Glass = Glass { mirror_x: true, bgr: true, ..Glass::new(320, 480) };

const fn paper(columns: u32, size: (u32, u32), inks: Inks) -> Glass {
    showing(Glass { paper: Some(inks), ..Glass::new(columns, 296) }, size, (0, 0))
}

pub(super) static MODULES: &[Module] = &[
    Module::spi("ili9225", Part::Ili9225, ILI9225),
    Module::spi("ili9341", Part::Ili9341, ILI9341),
    Module::spi("st7789", Part::St7789, ST7789),
    Module::spi("st7789-240x240", Part::St7789, showing(ST7789, (240, 240), (0, 0))),
    Module::spi("st7789-135x240", Part::St7789, showing(ST7789, (135, 240), (52, 40))),
    Module::spi("st7735", Part::St7735, Glass::new(128, 160)),
    Module::spi("st7735-128x128", Part::St7735, showing(ST7735_SQUARE, (128, 128), (2, 1))),
    Module::spi("st7735-80x160", Part::St7735, showing(ST7735_IPS, (80, 160), (26, 1))),
    Module::spi("ssd1306", Part::Ssd1306, OLED_64),
    Module::spi("ssd1306-128x32", Part::Ssd1306, OLED_32),
    Module::i2c("ssd1306-i2c", Part::Ssd1306, OLED_64),
    Module::i2c("ssd1306-128x32-i2c", Part::Ssd1306, OLED_32),
    Module::spi("sh1106", Part::Sh1106, SH1106),
    Module::i2c("sh1106-i2c", Part::Sh1106, SH1106),
    Module::spi("ssd1351", Part::Ssd1351, SSD1351),
    Module::spi("gc9a01", Part::Gc9a01, GC9A01),
    Module::spi("ili9342c", Part::Ili9342c, ILI9342C),
    Module::spi("ili9488", Part::Ili9488, LARGE),
    Module::spi("st7796", Part::St7796, LARGE),
    Module::spi("ssd1680-122x250", Part::Ssd1680, paper(176, (122, 250), Inks::BlackWhite)),
    Module::spi("ssd1680-122x250-red", Part::Ssd1680, paper(176, (122, 250), Inks::BlackWhiteRed)),
    Module::spi("ssd1680-128x296", Part::Ssd1680, paper(176, (128, 296), Inks::BlackWhite)),
    Module::spi("ssd1680-128x296-red", Part::Ssd1680, paper(176, (128, 296), Inks::BlackWhiteRed)),
    Module::spi("uc8151-128x296", Part::Uc8151, paper(160, (128, 296), Inks::BlackWhite)),
    Module::spi("uc8151-128x296-red", Part::Uc8151, paper(160, (128, 296), Inks::BlackWhiteRed)),
];

/// Also takes a name in any case, and a controller's usual module by its size, as in `ST7789-240x320`.
pub(super) fn find(name: &str) -> Result<Module, ProfileError> {
    let wanted = name.trim().to_lowercase().replace('_', "-");
    let is_wanted = |module: &&Module| {
        let size = format!("-{}x{}", module.glass.visible.width, module.glass.visible.height);
        module.name == wanted || module.name == wanted.replacen(&size, "", 1)
    };
    MODULES.iter().find(is_wanted).copied().ok_or_else(|| {
        let nearest = Profile::builtin_names().min_by_key(|name| strsim::osa_distance(name, &wanted));
        ProfileError::Unknown { name: name.to_owned(), nearest: nearest.unwrap_or_default() }
    })
}
