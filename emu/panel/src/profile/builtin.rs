//! The common boards.

use std::sync::Arc;

use crate::controller::dcs::Dcs;
use crate::controller::ili9225::Ili9225;
use crate::controller::ssd1306::Ssd1306;
use crate::controller::{ili9341, st7735, st7789};
use crate::{Controller, Glass, Profile, ProfileError, Rect};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Ili9225,
    Ili9341,
    St7735,
    St7789,
    Ssd1306,
}

impl Part {
    fn controller(self, glass: &Glass) -> Box<dyn Controller> {
        match self {
            Self::Ili9225 => Box::new(Ili9225::new()),
            Self::Ili9341 => Box::new(Dcs::new(&ili9341::MODEL, glass.memory)),
            Self::St7735 => Box::new(Dcs::new(&st7735::MODEL, glass.memory)),
            Self::St7789 => Box::new(Dcs::new(&st7789::MODEL, glass.memory)),
            Self::Ssd1306 => Box::new(Ssd1306::new()),
        }
    }
}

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

    const fn i2c(name: &'static str, glass: Glass) -> Self {
        Self { name, part: Part::Ssd1306, glass, i2c_address: Some(0x3c) }
    }

    pub(super) fn profile(self) -> Profile {
        Profile {
            name: self.name.into(),
            glass: self.glass,
            i2c_address: self.i2c_address,
            rotation: None,
            monochrome: self.part == Part::Ssd1306,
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

pub(super) static MODULES: [Module; 12] = [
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
    Module::i2c("ssd1306-i2c", OLED_64),
    Module::i2c("ssd1306-128x32-i2c", OLED_32),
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
