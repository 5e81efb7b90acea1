//! The driver as a `DrawTarget`, through the wire and the panel model.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use fastrand::Rng;
use mino_firmware::Ili9225;
use mino_sim::Board;

use crate::assert_no_findings;

/// Takes pixels one by one, leaving fills to embedded-graphics' own definitions.
struct Direct(Vec<u32>);

impl OriginDimensions for Direct {
    fn size(&self) -> Size {
        Size::new(176, 220)
    }
}

impl DrawTarget for Direct {
    type Color = Rgb565;
    type Error = ();

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, pixels: I) -> Result<(), ()> {
        let widen = |channel: u8, bits: u32| {
            (u32::from(channel) << (8 - bits)) | (u32::from(channel) >> (2 * bits - 8))
        };
        for Pixel(point, colour) in pixels {
            if self.bounding_box().contains(point) {
                let rgb = (widen(colour.r(), 5) << 16) | (widen(colour.g(), 6) << 8) | widen(colour.b(), 5);
                self.0[(point.y * 176 + point.x) as usize] = rgb;
            }
        }
        Ok(())
    }
}

/// Shapes on a coarse grid, so that many touch or share an edge and registers get skipped.
fn scribble<T: DrawTarget<Color = Rgb565>>(target: &mut T, seed: u64) -> Result<(), T::Error> {
    let mut random = Rng::with_seed(seed);
    target.clear(Rgb565::BLACK)?;
    let mut corner = Point::zero();
    for _ in 0..300 {
        let size = Size::new(11 * random.u32(0..3), 11 * random.u32(0..3));
        let anywhere = Point::new(11 * random.i32(-1..17), 11 * random.i32(-1..21));
        corner = random
            .choice([corner, corner + Point::new(0, 11), corner + Point::new(11, 0), anywhere])
            .unwrap();
        let area = Rectangle::new(corner, size);
        let colours: Vec<Rgb565> =
            (0..random.usize(1..900)).map(|_| RawU16::new(random.u16(..)).into()).collect();
        match random.u8(..3) {
            0 => target.fill_solid(&area, colours[0])?,
            1 => target.fill_contiguous(&area, colours)?,
            _ => target.draw_iter(area.points().zip(colours).map(|(point, colour)| Pixel(point, colour)))?,
        }
    }
    Ok(())
}

#[test]
fn what_is_drawn_through_the_driver_is_what_is_drawn_directly() {
    for seed in 0..5 {
        let board = Board::new(&mino_handheld::hardware(), seed);
        let mut display = Ili9225::new(board.spi_device(), board.dc(), board.reset());
        display.start(&mut board.delay()).unwrap();
        scribble(&mut display, seed).unwrap();
        display.switch_on(&mut board.delay()).unwrap();
        board.settle();

        let mut direct = Direct(vec![0; 176 * 220]);
        scribble(&mut direct, seed).unwrap();
        assert!(board.picture().pixels() == direct.0, "seed {seed}");
        assert_no_findings(&board.take_events());
    }
}
