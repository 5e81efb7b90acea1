//! embedded-graphics calls through mipidsi into the ST7789 model, beside the same calls elsewhere.

use std::convert::Infallible;
use std::hint::black_box;

use anyhow::anyhow;
use embedded_graphics::image::{Image, ImageRawBE};
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_6X10;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::Text;
use embedded_graphics_simulator::SimulatorDisplay;
use embedded_hal::digital::{self, OutputPin};
use embedded_hal::spi::{self, Operation, SpiDevice};
use mino_sim::panel::Profile;
use mino_sim::{Board, Hardware};
use mipidsi::interface::SpiInterface;
use mipidsi::models::ST7789;

use crate::programs::{median, median_seconds};
use crate::table::Row;

const SIZE: Size = Size::new(240, 320);
const IMAGE_BYTES: usize = 2 * (SIZE.width * SIZE.height) as usize;
const ROUNDS: usize = 15;
const SCREENS_IN_A_ROUND: usize = 31;

#[derive(Clone, Copy, PartialEq)]
enum Scene {
    Fills,
    Image,
    MovingImage,
    TextOnBackground,
    TransparentText,
}

pub(crate) fn measure() -> anyhow::Result<Vec<Row>> {
    let board = Board::new(&Hardware::new(Profile::builtin("st7789")?), 0);
    let mut modelled = display(board.spi_device(), board.dc(), &board);
    let mut discarding = display(Discard, Discard, &board);
    let mut simulator = SimulatorDisplay::new(SIZE);

    let mut compare = |scene, what: &str| {
        let mut rounds = Vec::new();
        // In turns, so that a slow spell of the machine's falls on both.
        for _ in 0..ROUNDS {
            let theirs = match scene {
                Scene::Fills | Scene::Image | Scene::MovingImage => time(scene, &mut simulator)?,
                _ => time(scene, &mut discarding)?,
            };
            rounds.push((time(scene, &mut modelled)?, theirs, time(scene, &mut discarding)?));
        }
        let least = median(rounds.iter().map(|(_, theirs, alone)| alone / theirs).collect(), |&ratio| ratio);
        let (ours, theirs, _) = median(rounds, |(ours, theirs, _)| ours / theirs);
        let mut detail = format!("{ours:.0} µs and {theirs:.0} µs a screen");
        if matches!(scene, Scene::Fills | Scene::Image | Scene::MovingImage) {
            detail += &format!("; mipidsi alone, with no model, gives {least:.2}");
        }
        anyhow::Ok(Row::new(what, ours / theirs, "times the time").from(detail))
    };
    [
        compare(
            Scene::Fills,
            "Fills through mipidsi into the ST7789 model, over embedded-graphics-simulator",
        ),
        compare(Scene::Image, "Images, the same way"),
        compare(Scene::MovingImage, "The same, with every pixel new each time"),
        compare(
            Scene::TextOnBackground,
            "Text on a background through mipidsi, over a bus that discards its bytes",
        ),
        compare(Scene::TransparentText, "Transparent text, the same way"),
    ]
    .into_iter()
    .collect()
}

pub(crate) fn display<S: SpiDevice, P: OutputPin>(
    spi: S,
    dc: P,
    board: &Board,
) -> impl DrawTarget<Color = Rgb565> + use<S, P> {
    let builder = mipidsi::Builder::new(ST7789, SpiInterface::new(spi, dc, vec![0; 512].leak()));
    builder.init(&mut board.delay()).unwrap_or_else(|_| panic!("these buses cannot fail"))
}

/// Microseconds for one screen of `scene`.
fn time(scene: Scene, display: &mut impl DrawTarget<Color = Rgb565>) -> anyhow::Result<f64> {
    let mut pixels = vec![0; IMAGE_BYTES + 2];
    fastrand::Rng::with_seed(1).fill(&mut pixels);
    let mut turn = 0;
    let seconds = median_seconds(SCREENS_IN_A_ROUND, || {
        turn += 1;
        draw(scene, black_box(&mut *display), turn, &pixels).map_err(|_| anyhow!("the drawing failed"))
    })?;
    Ok(seconds * 1e6)
}

fn draw<D: DrawTarget<Color = Rgb565>>(
    scene: Scene,
    display: &mut D,
    turn: u32,
    pixels: &[u8],
) -> Result<(), D::Error> {
    let colour = Rgb565::new(turn as u8, 40, 9);
    match scene {
        Scene::Fills => {
            display.clear(colour)?;
            (0..48).try_for_each(|tile| {
                let corner = Point::new(tile % 6, tile / 6) * 40;
                display.fill_solid(&Rectangle::new(corner, Size::new_equal(32)), Rgb565::WHITE)
            })
        }
        Scene::Image | Scene::MovingImage => {
            let skipped = if scene == Scene::MovingImage { turn as usize % 2 * 2 } else { 0 };
            Image::new(&ImageRawBE::new(&pixels[skipped..][..IMAGE_BYTES], SIZE.width), Point::zero())
                .draw(display)
        }
        Scene::TextOnBackground | Scene::TransparentText => {
            let mut style = MonoTextStyle::new(&FONT_6X10, colour);
            style.background_color = (scene == Scene::TextOnBackground).then_some(Rgb565::BLACK);
            let line = "The quick brown fox jumps over the dog.";
            (1..32)
                .try_for_each(|row| Text::new(line, Point::new(0, 10 * row), style).draw(display).map(drop))
        }
    }
}

/// A bus and a pin that do nothing, in a way that the compiler cannot see through.
struct Discard;

impl spi::ErrorType for Discard {
    type Error = Infallible;
}

impl SpiDevice for Discard {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Infallible> {
        black_box(operations);
        Ok(())
    }
}

impl digital::ErrorType for Discard {
    type Error = Infallible;
}

impl OutputPin for Discard {
    fn set_low(&mut self) -> Result<(), Infallible> {
        black_box(Ok(()))
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        black_box(Ok(()))
    }
}
