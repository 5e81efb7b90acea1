//! The display, through the published mipidsi driver.

use core::fmt::Write;

use embedded_graphics::mono_font::MonoTextStyleBuilder;
use embedded_graphics::mono_font::iso_8859_1::FONT_10X20;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyle};
use embedded_graphics::text::{Alignment, Text};
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiDevice;
use mipidsi::interface::SpiInterface;
use mipidsi::models::ST7789;
use mipidsi::options::ColorInversion;

use crate::State;

/// Sets up a 240 x 240 IPS module.
///
/// # Panics
///
/// If the bus or a pin fails.
pub fn start_display(
    spi: impl SpiDevice,
    dc: impl OutputPin,
    reset: impl OutputPin,
    mut delay: impl DelayNs,
    buffer: &mut [u8],
) -> impl DrawTarget<Color = Rgb565> {
    let builder = mipidsi::Builder::new(ST7789, SpiInterface::new(spi, dc, buffer)).reset_pin(reset);
    let started = builder.display_size(240, 240).invert_colors(ColorInversion::Inverted).init(&mut delay);
    started.unwrap_or_else(|_| panic!("the display did not start"))
}

/// Draws what differs between `shown` and `state`.
pub(crate) fn draw<D: DrawTarget<Color = Rgb565>>(
    display: &mut D,
    shown: Option<State>,
    state: State,
) -> Result<(), D::Error> {
    if shown.is_none() {
        display.clear(Rgb565::BLACK)?;
    }
    if shown.is_none_or(|shown| shown.mode() != state.mode()) {
        let colour = match state.mode() {
            "heating" => Rgb565::CSS_ORANGE_RED,
            "idle" => Rgb565::CSS_DODGER_BLUE,
            _ => Rgb565::CSS_DIM_GRAY,
        };
        Circle::new(Point::new(14, 14), 212)
            .into_styled(PrimitiveStyle::with_stroke(colour, 8))
            .draw(display)?;
        draw_line(display, 170, colour, format_args!("{:^7}", state.mode()))?;
    }
    if shown.is_none_or(|shown| shown.room != state.room) {
        draw_temperature(display, 96, "room", state.room)?;
    }
    if shown.is_none_or(|shown| shown.target != state.target) {
        draw_temperature(display, 126, "set ", Some(state.target))?;
    }
    Ok(())
}

fn draw_temperature<D: DrawTarget<Color = Rgb565>>(
    display: &mut D,
    y: i32,
    label: &str,
    tenths: Option<i16>,
) -> Result<(), D::Error> {
    let Some(tenths) = tenths else {
        return draw_line(display, y, Rgb565::YELLOW, format_args!("{:^12}", "no sensor"));
    };
    let (sign, size) = (if tenths < 0 { '-' } else { ' ' }, tenths.unsigned_abs().min(999));
    draw_line(display, y, Rgb565::WHITE, format_args!("{label} {sign}{:2}.{}°C", size / 10, size % 10))
}

fn draw_line<D: DrawTarget<Color = Rgb565>>(
    display: &mut D,
    y: i32,
    colour: Rgb565,
    text: core::fmt::Arguments<'_>,
) -> Result<(), D::Error> {
    let mut line = heapless::String::<24>::new();
    // What does not fit the string would not fit the screen.
    let _ = line.write_fmt(text);
    let style =
        MonoTextStyleBuilder::new().font(&FONT_10X20).text_color(colour).background_color(Rgb565::BLACK);
    Text::with_alignment(&line, Point::new(120, y), style.build(), Alignment::Center).draw(display).map(drop)
}
