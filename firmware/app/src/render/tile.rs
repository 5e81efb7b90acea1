//! A small piece of the screen, composed in RAM so that each of its pixels is sent once.
//!
//! Screens paint themselves whole, back to front, and the tile keeps what falls inside it.

use super::colour::Colour;
use super::font::{BOLD, Font, SMALL};
use super::sprite::Sprite;
use crate::area::Area;

/// Where a text stands across the screen: its first pixel, its middle, or just after its last pixel.
#[derive(Clone, Copy)]
pub(crate) enum Align {
    Left(i32),
    Centre(i32),
    Right(i32),
}

#[derive(Clone, Copy)]
pub(crate) enum Type {
    Small,
    Bold,
    /// Bold at twice the size.
    Heading,
}

impl Type {
    fn font_and_scale(self) -> (&'static Font, i32) {
        match self {
            Self::Small => (&SMALL, 1),
            Self::Bold => (&BOLD, 1),
            Self::Heading => (&BOLD, 2),
        }
    }

    /// The area that `text` covers.
    pub(crate) fn measure(self, text: &[u8], align: Align, top: i32) -> Area {
        let (font, scale) = self.font_and_scale();
        let width = font.width(text) * scale;
        let left = match align {
            Align::Left(x) => x,
            Align::Centre(x) => x - width / 2,
            Align::Right(x) => x - width,
        };
        Area::new(left, top, width, font.height * scale)
    }
}

pub(crate) struct Tile<'a> {
    area: Area,
    /// Column by column.
    pixels: &'a mut [Colour],
}

impl<'a> Tile<'a> {
    pub(super) fn new(area: Area, pixels: &'a mut [Colour]) -> Self {
        Self { area, pixels }
    }

    /// Whether painting in `area` could show here, so that a screen may skip the work.
    pub(crate) fn touches(&self, area: &Area) -> bool {
        self.area.within(area).is_some()
    }

    pub(crate) fn fill(&mut self, area: &Area, colour: Colour) {
        let Some(part) = self.area.within(area) else { return };
        for x in part.left..part.right {
            self.column(x, &part).fill(colour);
        }
    }

    /// Fills all of `area` but its four corner pixels.
    pub(crate) fn rounded(&mut self, area: &Area, colour: Colour) {
        let Some(part) = self.area.within(area) else { return };
        self.fill(&Area { left: area.left + 1, right: area.right - 1, ..part }, colour);
        for x in [area.left, area.right - 1] {
            self.fill(&Area::new(x, area.top + 1, 1, area.height() - 2), colour);
        }
    }

    /// A rounded box with a border one pixel wide.
    pub(crate) fn card(&mut self, area: &Area, border: Colour, inside: Colour) {
        self.rounded(area, border);
        self.fill(&area.inset(1, 1), inside);
    }

    pub(crate) fn sprite(&mut self, left: i32, top: i32, sprite: Sprite) {
        let Some(part) = self.area.within(&Area::new(left, top, sprite.side, sprite.side)) else { return };
        for x in part.left..part.right {
            let first = ((x - left) * sprite.side + part.top - top) as usize;
            self.column(x, &part).copy_from_slice(&sprite.pixels[first..][..part.height() as usize]);
        }
    }

    pub(crate) fn text(&mut self, text: &[u8], align: Align, top: i32, size: Type, ink: Colour) {
        let (font, scale) = size.font_and_scale();
        if !self.touches(&Area { top, bottom: top + font.height * scale, ..self.area }) {
            return;
        }
        let whole = size.measure(text, align, top);
        let Some(part) = self.area.within(&whole) else { return };
        let mut x = whole.left;
        for &character in text {
            for &bits in font.columns(character) {
                for x in x.max(part.left)..(x + scale).min(part.right) {
                    for (y, pixel) in (part.top - top..).zip(self.column(x, &part)) {
                        if bits >> (y >> (scale - 1)) & 1 == 1 {
                            *pixel = ink;
                        }
                    }
                }
                x += scale;
            }
            x += scale;
        }
    }

    /// The pixels of column `x` that lie in `part`, which must be inside the tile.
    fn column(&mut self, x: i32, part: &Area) -> &mut [Colour] {
        let first = (x - self.area.left) * self.area.height() + part.top - self.area.top;
        &mut self.pixels[first as usize..][..part.height() as usize]
    }
}
