//! embedded-graphics calls through mipidsi into the ST7789 model, beside the same calls elsewhere.

use std::convert::Infallible;
use std::hint::black_box;
use std::time::Duration;

use anyhow::Context;
use criterion::Criterion;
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

use crate::table::{Row, Target};

const SIZE: Size = Size::new(240, 320);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scene {
    Fills,
    Image,
    TextOnBackground,
    TransparentText,
}

pub(crate) fn measure() -> anyhow::Result<Vec<Row>> {
    let board = Board::new(&Hardware::new(Profile::builtin("st7789")?), 0);
    let mut modelled = display(board.spi_device(), board.dc(), &board);
    let mut discarding = display(Discard, Discard, &board);
    let mut simulator = SimulatorDisplay::new(SIZE);

    let comparisons = [
        (Scene::Fills, "Fills into the ST7789 model, over embedded-graphics-simulator", 1.0),
        (Scene::Image, "Images, the same way", 1.0),
        (Scene::TextOnBackground, "Text on a background, over a bus that discards its bytes", 2.0),
        (Scene::TransparentText, "Transparent text, the same way", 2.0),
    ];
    let compare = |(scene, what, bound)| {
        let ours = time(scene, "model", &mut modelled)?;
        let theirs = match scene {
            Scene::Fills | Scene::Image => time(scene, "simulator", &mut simulator)?,
            _ => time(scene, "discard", &mut discarding)?,
        };
        let row = Row::new(what, ours / theirs, "times the time", Target::AtMost(bound));
        Ok(row.from(format!("{ours:.0} µs and {theirs:.0} µs a screen")))
    };
    comparisons.into_iter().map(compare).collect()
}

fn display<S: SpiDevice, P: OutputPin>(
    spi: S,
    dc: P,
    board: &Board,
) -> impl DrawTarget<Color = Rgb565> + use<S, P> {
    let builder = mipidsi::Builder::new(ST7789, SpiInterface::new(spi, dc, vec![0; 512].leak()));
    builder.init(&mut board.delay()).unwrap_or_else(|_| panic!("these buses cannot fail"))
}

/// Microseconds for one screen of `scene`.
fn time(scene: Scene, name: &str, display: &mut impl DrawTarget<Color = Rgb565>) -> anyhow::Result<f64> {
    let (folder, name) = (tempfile::tempdir()?, format!("{scene:?}-{name}").to_lowercase());
    let mut pixels = vec![0; 2 * (SIZE.width * SIZE.height) as usize];
    fastrand::Rng::with_seed(1).fill(&mut pixels);
    let mut turn = 0;
    let criterion = Criterion::default().output_directory(folder.path());
    let mut criterion =
        criterion.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(3));
    criterion.bench_function(&name, |bencher| {
        bencher.iter(|| {
            turn += 1;
            assert!(draw(scene, black_box(&mut *display), turn, &pixels).is_ok());
        });
    });
    let estimates = std::fs::read(folder.path().join(name).join("new/estimates.json"))?;
    let estimates: serde_json::Value = serde_json::from_slice(&estimates)?;
    Ok(estimates["median"]["point_estimate"].as_f64().context("criterion gave no median")? / 1_000.0)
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
        Scene::Image => Image::new(&ImageRawBE::new(pixels, SIZE.width), Point::zero()).draw(display),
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
