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
    /// The font, and how many times its size is doubled.
    fn font_and_doubling(self) -> (&'static Font, u32) {
        match self {
            Self::Small => (&SMALL, 0),
            Self::Bold => (&BOLD, 0),
            Self::Heading => (&BOLD, 1),
        }
    }

    /// The area that `text` covers.
    pub(crate) fn measure(self, text: &[u8], align: Align, top: i32) -> Area {
        let (font, doubling) = self.font_and_doubling();
        let width = font.width(text) << doubling;
        let left = match align {
            Align::Left(x) => x,
            Align::Centre(x) => x - width / 2,
            Align::Right(x) => x - width,
        };
        Area::new(left, top, width, font.height << doubling)
    }
}

pub(crate) struct Tile<'a> {
    area: Area,
    /// Column by column.
    pixels: &'a mut [Colour],
    /// A fill of the whole tile, put off in case another covers it.
    ground: Option<Colour>,
}

impl Tile<'_> {
    /// Leaves in `pixels` what `paint` puts in `area`.
    pub(super) fn compose(area: Area, pixels: &mut [Colour], paint: &dyn Fn(&mut Tile)) {
        let mut tile = Tile { area, pixels, ground: None };
        paint(&mut tile);
        tile.lay_ground();
    }

    /// Whether painting in `area` could show here, so that a screen may skip the work.
    pub(crate) fn touches(&self, area: &Area) -> bool {
        self.area.overlaps(area)
    }

    pub(crate) fn fill(&mut self, area: &Area, colour: Colour) {
        let Some(part) = self.area.within(area) else { return };
        if part == self.area {
            self.ground = Some(colour);
        } else {
            self.columns(&part).for_each(|column| fill(column, colour));
        }
    }

    /// Fills all of `area` but its four corner pixels.
    pub(crate) fn rounded(&mut self, area: &Area, colour: Colour) {
        self.card(area, colour, colour);
    }

    /// A box with a border one pixel wide, less its corners.
    pub(crate) fn card(&mut self, area: &Area, border: Colour, inside: Colour) {
        if !self.touches(area) {
            return;
        }
        let inner = area.inset(1, 1);
        self.fill(&inner, inside);
        self.fill(&Area { top: area.top, bottom: inner.top, ..inner }, border);
        self.fill(&Area { top: inner.bottom, bottom: area.bottom, ..inner }, border);
        self.fill(&Area { left: area.left, right: inner.left, ..inner }, border);
        self.fill(&Area { left: inner.right, right: area.right, ..inner }, border);
    }

    pub(crate) fn sprite(&mut self, left: i32, top: i32, sprite: Sprite) {
        let Some(part) = self.area.within(&Area::new(left, top, sprite.side, sprite.side)) else { return };
        let mut first = ((part.left - left) * sprite.side + part.top - top) as usize;
        for column in self.columns(&part) {
            column.copy_from_slice(&sprite.pixels[first..][..column.len()]);
            first += sprite.side as usize;
        }
    }

    pub(crate) fn text(&mut self, text: &[u8], align: Align, top: i32, size: Type, ink: Colour) {
        let (font, doubling) = size.font_and_doubling();
        if !self.touches(&Area { top, bottom: top + (font.height << doubling), ..self.area }) {
            return;
        }
        let mut left = size.measure(text, align, top).left;
        for &character in text {
            let glyph = font.columns(character);
            let place = Area::new(left, top, (glyph.len() as i32) << doubling, font.height << doubling);
            if let Some(part) = self.area.within(&place) {
                for (x, column) in (part.left - left..).zip(self.columns(&part)) {
                    let bits = glyph[x as usize >> doubling];
                    for (y, pixel) in (part.top - top..).zip(column) {
                        if bits & (1 << (y >> doubling)) != 0 {
                            *pixel = ink;
                        }
                    }
                }
            }
            left = place.right + (1 << doubling);
        }
    }

    /// The pixels of `part`, which must be inside the tile.
    fn columns(&mut self, part: &Area) -> impl Iterator<Item = &mut [Colour]> + use<'_> {
        self.lay_ground();
        let (stride, height) = (self.area.height() as usize, part.height() as usize);
        let first = (part.left - self.area.left) as usize * stride + (part.top - self.area.top) as usize;
        let last = first + (part.width() as usize - 1) * stride;
        self.pixels[first..last + height].chunks_mut(stride).map(move |column| &mut column[..height])
    }

    fn lay_ground(&mut self) {
        if let Some(colour) = self.ground.take() {
            fill(self.pixels, colour);
        }
    }
}

/// Unrolled by hand, since the image is optimised for size, and a plain loop would not keep the bus full.
fn fill(pixels: &mut [Colour], colour: Colour) {
    let (fours, rest) = pixels.as_chunks_mut();
    for four in fours {
        *four = [colour; 4];
    }
    rest.fill(colour);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rows of a 5 x 4 tile at (10, 20) whose colours are digits.
    fn rows(paint: impl Fn(&mut Tile)) -> [String; 4] {
        let mut pixels = [0; 20];
        Tile::compose(Area::new(10, 20, 5, 4), &mut pixels, &paint);
        [0, 1, 2, 3].map(|y| pixels[y..].iter().step_by(4).map(Colour::to_string).collect())
    }

    #[test]
    fn a_card_keeps_the_ground_in_its_corners() {
        let card = rows(|tile| {
            tile.fill(&Area::new(0, 0, 99, 99), 7);
            tile.card(&Area::new(10, 20, 4, 4), 1, 2);
        });
        assert_eq!(card, ["71177", "12217", "12217", "71177"]);
    }

    #[test]
    fn text_is_clipped_to_the_tile() {
        let foot_of_an_l = rows(|tile| tile.text(b"L", Align::Left(11), 16, Type::Small, 1));
        assert_eq!(foot_of_an_l, ["01000", "01000", "01111", "00000"]);
        assert_eq!(Type::Heading.measure(b"LL", Align::Right(30), 5), Area::new(4, 5, 26, 18));
    }

    #[test]
    fn a_tile_touches_only_what_shares_a_pixel_with_it() {
        rows(|tile| {
            let places = [(10, 20), (14, 23), (9, 20), (10, 19), (15, 23), (14, 24)];
            let touched = places.map(|(x, y)| tile.touches(&Area::new(x, y, 1, 1)));
            assert_eq!(touched, [true, true, false, false, false, false]);
        });
    }
}
