//! A scene drawn through the published mipidsi and ssd1306 drivers equals the scene drawn directly.

use std::convert::Infallible;
use std::fmt::Debug;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_6X10;
use embedded_graphics::pixelcolor::{BinaryColor, Rgb565, Rgb666};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyle, Rectangle};
use embedded_graphics::text::Text;
use mino_sim::panel::{Picture, Profile};
use mino_sim::{Board, Hardware};
use mipidsi::interface::{InterfacePixelFormat, SpiInterface};
use mipidsi::models::{ILI9341Rgb565, ILI9341Rgb666, Model, ST7735s, ST7789};
use mipidsi::options::{ColorInversion, ColorOrder, Orientation, Rotation};
use ssd1306::prelude::*;
use ssd1306::{I2CDisplayInterface, Ssd1306};

/// A colour of embedded-graphics, and how it should look on the glass.
trait Ink: PixelColor {
    /// Black for 0, and then colours with no symmetry between their channels.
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

/// The border shows an offset that is wrong by one, and the rest has no symmetry.
fn draw_scene<D: DrawTarget<Color: Ink, Error: Debug>>(target: &mut D) {
    let ink = D::Color::nth;
    target.clear(ink(0)).unwrap();
    target.bounding_box().into_styled(PrimitiveStyle::with_stroke(ink(1), 1)).draw(target).unwrap();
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

fn board(panel: &str) -> Board {
    Board::new(&Hardware::new(Profile::builtin(panel).unwrap()), 1)
}

fn shows_the_scene<C: Ink>(board: &Board, quarters: usize, mirrored: bool) -> bool {
    board.settle();
    let seen = board.picture();
    let glass = Picture::new(seen.width(), seen.height());
    let mut direct = Direct::<C> { glass, quarters, mirrored, ink: std::marker::PhantomData };
    draw_scene(&mut direct);
    seen == direct.glass && crate::findings(board.take_events()).is_empty()
}

/// What a board's maker tells its users to give the driver.
#[derive(Clone, Copy, Default)]
struct Settings {
    offset: (u16, u16),
    bgr: bool,
    inverted: bool,
    mirrored: bool,
}

fn mipidsi_draws<M>(model: M, panel: &str, settings: Settings, quarters: usize, mirrored: bool) -> bool
where
    M: Model<ColorFormat: Ink + InterfacePixelFormat<u8>>,
{
    let glass = *Profile::builtin(panel).unwrap().glass();
    let rotation = [Rotation::Deg0, Rotation::Deg90, Rotation::Deg180, Rotation::Deg270][quarters];
    let mut orientation = Orientation::new().rotate(rotation);
    orientation.mirrored = mirrored != settings.mirrored;
    // mipidsi takes every ST7735 to have 132x162 of memory, so a smaller one needs an offset where it mirrors.
    let spare =
        (M::FRAMEBUFFER_SIZE.0 - glass.memory.0 as u16, M::FRAMEBUFFER_SIZE.1 - glass.memory.1 as u16);
    let x = settings.offset.0 + spare.0 * u16::from(matches!(quarters, 1 | 2) != orientation.mirrored);
    let y = settings.offset.1 + spare.1 * u16::from(matches!(quarters, 2 | 3));

    let (board, mut buffer) = (board(panel), [0; 510]);
    let mut display =
        mipidsi::Builder::new(model, SpiInterface::new(board.spi_device(), board.dc(), &mut buffer))
            .reset_pin(board.reset())
            .display_size(glass.visible.width as u16, glass.visible.height as u16)
            .display_offset(x, y)
            .orientation(orientation)
            .color_order(if settings.bgr { ColorOrder::Bgr } else { ColorOrder::Rgb })
            .invert_colors(if settings.inverted { ColorInversion::Inverted } else { ColorInversion::Normal })
            .init(&mut board.delay())
            .unwrap();
    draw_scene(&mut display);
    shows_the_scene::<M::ColorFormat>(&board, quarters, mirrored)
}

fn in_every_orientation<M>(model: fn() -> M, panel: &str, settings: Settings)
where
    M: Model<ColorFormat: Ink + InterfacePixelFormat<u8>>,
{
    for (quarters, mirrored) in (0..4).flat_map(|quarters| [(quarters, false), (quarters, true)]) {
        let equal = mipidsi_draws(model(), panel, settings, quarters, mirrored);
        assert!(equal, "{panel}, {quarters} quarter turns, mirrored: {mirrored}");
    }
}

const PLAIN: Settings = Settings { offset: (0, 0), bgr: false, inverted: false, mirrored: false };
const IPS: Settings = Settings { inverted: true, ..PLAIN };

#[test]
fn mipidsi_on_the_st7789() {
    in_every_orientation(|| ST7789, "st7789", IPS);
    in_every_orientation(|| ST7789, "st7789-240x240", IPS);
    in_every_orientation(|| ST7789, "st7789-135x240", Settings { offset: (52, 40), ..IPS });
}

#[test]
fn mipidsi_on_the_st7735() {
    in_every_orientation(|| ST7735s, "st7735", PLAIN);
    in_every_orientation(|| ST7735s, "st7735-128x128", Settings { offset: (2, 1), bgr: true, ..PLAIN });
    in_every_orientation(|| ST7735s, "st7735-80x160", Settings { offset: (26, 1), bgr: true, ..IPS });
}

#[test]
fn mipidsi_on_the_ili9341() {
    let settings = Settings { bgr: true, mirrored: true, ..PLAIN };
    in_every_orientation(|| ILI9341Rgb565, "ili9341", settings);
    in_every_orientation(|| ILI9341Rgb666, "ili9341", settings);
}

#[test]
fn any_wrong_setting_shows() {
    let right = Settings { offset: (52, 40), ..IPS };
    for wrong in [
        Settings { offset: (53, 40), ..right },
        Settings { offset: (52, 39), ..right },
        Settings { bgr: true, ..right },
        Settings { inverted: false, ..right },
        Settings { mirrored: true, ..right },
    ] {
        assert!(!mipidsi_draws(ST7789, "st7789-135x240", wrong, 0, false));
    }
}

fn ssd1306_draws(
    board: &Board,
    interface: impl WriteOnlyDataCommand,
    size: impl DisplaySize,
    quarters: usize,
) -> bool {
    use DisplayRotation::{Rotate0, Rotate90, Rotate180, Rotate270};
    let rotation = [Rotate0, Rotate90, Rotate180, Rotate270][quarters];
    let mut display = Ssd1306::new(interface, size, rotation).into_buffered_graphics_mode();
    display.reset(&mut board.reset(), &mut board.delay()).unwrap();
    display.init().unwrap();
    draw_scene(&mut display);
    display.flush().unwrap();
    shows_the_scene::<BinaryColor>(board, quarters, false)
}

#[test]
fn the_ssd1306_driver_over_spi_and_i2c() {
    fn in_every_rotation(panel: &str, size: impl DisplaySize + Copy) {
        for quarters in 0..4 {
            let (spi, i2c) = (board(panel), board(&format!("{panel}-i2c")));
            let over_spi = ssd1306_draws(&spi, SPIInterface::new(spi.spi_device(), spi.dc()), size, quarters);
            let over_i2c = ssd1306_draws(&i2c, I2CDisplayInterface::new(i2c.i2c()), size, quarters);
            assert!(
                over_spi && over_i2c,
                "{panel}, {quarters} quarter turns: SPI {over_spi}, I2C {over_i2c}"
            );
        }
    }
    in_every_rotation("ssd1306", DisplaySize128x64);
    in_every_rotation("ssd1306-128x32", DisplaySize128x32);
}
