//! How long `expect-text` takes to read a screen that is full of text.

use anyhow::ensure;
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_6X10;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::Text;
use mino_scenario::Session;
use mino_sim::panel::Profile;
use mino_sim::{Device, Emulator, Hardware, Target};
use mipidsi::interface::SpiInterface;
use mipidsi::models::ILI9342CRgb565;

use crate::programs::median_seconds;
use crate::table::Row;

const LINE: &str = "The quick brown fox jumps over the lazy dog 1234567.";
const LINES: i32 = 24;

pub(crate) fn measure() -> anyhow::Result<Vec<Row>> {
    let device = Device::looping("page", Hardware::new(Profile::builtin("ili9342c")?), |board| {
        let mut buffer = [0; 512];
        let interface = SpiInterface::new(board.spi_device(), board.dc(), &mut buffer);
        let builder = mipidsi::Builder::new(ILI9342CRgb565, interface);
        let mut display = builder.init(&mut board.delay()).expect("the bus cannot fail");
        assert!(display.clear(Rgb565::BLACK).is_ok());
        let style = MonoTextStyle::new(&FONT_6X10, Rgb565::WHITE);
        for line in 0..LINES {
            assert!(Text::new(LINE, Point::new(4, 7 + 10 * line), style).draw(&mut display).is_ok());
        }
    });
    // Fresh RAM would start this whole program again.
    let emulator: Box<dyn Target> = Box::new(Emulator::new(&device));
    let mut session = Session::start(emulator, 0, &[])?;
    let mut read = || {
        let lines = session.read_text()?;
        ensure!(
            lines.iter().filter(|(text, _)| text == LINE).count() == LINES as usize,
            "misread: {lines:?}"
        );
        Ok(())
    };
    let [first, later] =
        [median_seconds(1, &mut read)?, median_seconds(21, read)?].map(|seconds| seconds * 1_000.0);
    let characters = LINE.len() * LINES as usize;
    Ok(vec![
        Row::new("Reading a 320x240 screen full of text", later, "ms")
            .from(format!("{characters} characters; {first:.0} ms the first time, which indexes the fonts")),
    ])
}
