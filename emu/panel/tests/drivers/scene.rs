//! The scene, and the picture that it makes with no driver and no wire.

use std::convert::Infallible;
use std::fmt::Debug;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_6X10;
use embedded_graphics::pixelcolor::{BinaryColor, Rgb565, Rgb666};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyle, Rectangle};
use embedded_graphics::text::Text;
use epd_waveshare::color::{Color, TriColor};
use mino_panel::Picture;

/// A colour of embedded-graphics, and how it should look on the glass.
pub(crate) trait Ink: PixelColor {
    /// The background for 0, and then colours with no symmetry between their channels.
    fn nth(index: u32) -> Self;
    fn seen(self) -> u32;
}

macro_rules! rgb_ink {
    ($colour:ident) => {
        impl Ink for $colour {
            fn nth(index: u32) -> Self {
                Self::new((index * 29) as u8, (index * 11) as u8, (index * 6) as u8)
            }

            fn seen(self) -> u32 {
                let channels = [(self.r(), Self::MAX_R), (self.g(), Self::MAX_G), (self.b(), Self::MAX_B)];
                let [red, green, blue] = channels.map(|(value, most)| {
                    value << most.leading_zeros() | value >> (most.count_ones() - most.leading_zeros())
                });
                u32::from_be_bytes([0, red, green, blue])
            }
        }
    };
}
rgb_ink!(Rgb565);
rgb_ink!(Rgb666);

impl Ink for BinaryColor {
    fn nth(index: u32) -> Self {
        (!index.is_multiple_of(5)).into()
    }

    fn seen(self) -> u32 {
        if self.is_on() { 0xffffff } else { 0 }
    }
}

impl Ink for Color {
    fn nth(index: u32) -> Self {
        if index.is_multiple_of(5) { Self::White } else { Self::Black }
    }

    fn seen(self) -> u32 {
        if self == Self::White { 0xffffff } else { 0 }
    }
}

impl Ink for TriColor {
    fn nth(index: u32) -> Self {
        [Self::White, Self::Black, Self::Chromatic, Self::Black, Self::Chromatic][index as usize % 5]
    }

    fn seen(self) -> u32 {
        match self {
            Self::White => 0xffffff,
            Self::Black => 0,
            Self::Chromatic => 0xff0000,
        }
    }
}

/// The border shows an offset that is wrong by one, and the rest has no symmetry.
pub(crate) fn draw_scene<D: DrawTarget<Color: Ink, Error: Debug>>(target: &mut D) {
    let ink = D::Color::nth;
    target.clear(ink(0)).unwrap();
    target.bounding_box().into_styled(PrimitiveStyle::with_stroke(ink(1), 1)).draw(target).unwrap();
    // Round glass shows only what is near the middle.
    let middle = target.bounding_box().center() - Point::new(15, 12);
    let target = &mut target.translated(middle);
    Circle::new(Point::new(17, 12), 13).into_styled(PrimitiveStyle::with_fill(ink(2))).draw(target).unwrap();
    Text::new("Mino", Point::new(3, 9), MonoTextStyle::new(&FONT_6X10, ink(3))).draw(target).unwrap();
    target.fill_contiguous(&Rectangle::new(Point::new(3, 14), Size::new(11, 9)), (0..99).map(ink)).unwrap();
}

/// The glass, drawn on with no driver and no wire, turned clockwise by so many quarters and then mirrored.
struct Direct<C> {
    glass: Picture,
    quarters: usize,
    mirrored: bool,
    ink: std::marker::PhantomData<C>,
}

impl<C> OriginDimensions for Direct<C> {
    fn size(&self) -> Size {
        let (width, height) = (self.glass.width(), self.glass.height());
        if self.quarters.is_multiple_of(2) { Size::new(width, height) } else { Size::new(height, width) }
    }
}

impl<C: Ink> DrawTarget for Direct<C> {
    type Color = C;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<C>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let (right, bottom) = (self.glass.width() as i32 - 1, self.glass.height() as i32 - 1);
        for Pixel(Point { x, y }, colour) in pixels {
            let (x, y) = [(x, y), (right - y, x), (right - x, bottom - y), (y, bottom - x)][self.quarters];
            let x = if self.mirrored { right - x } else { x };
            self.glass.pixels_mut()[(y * (right + 1) + x) as usize] = colour.seen();
        }
        Ok(())
    }

    fn clear(&mut self, colour: C) -> Result<(), Infallible> {
        self.glass.pixels_mut().fill(colour.seen());
        Ok(())
    }
}

/// The scene on glass of this size, turned clockwise by so many quarters and then mirrored.
pub(crate) fn drawn_directly<C: Ink>(
    (width, height): (u32, u32),
    quarters: usize,
    mirrored: bool,
) -> Picture {
    let mut direct =
        Direct::<C> { glass: Picture::new(width, height), quarters, mirrored, ink: std::marker::PhantomData };
    draw_scene(&mut direct);
    direct.glass
}
