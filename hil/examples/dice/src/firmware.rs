//! A pair of dice that tumble while the button is held. Nothing here knows of Mino.

use core::convert::Infallible;

use display_interface::DisplayError;
use embassy_futures::select::{Either, select};
use embassy_time::{Duration, Ticker};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyle, Rectangle, RoundedRectangle};
use embedded_hal_async::digital::Wait;
use embedded_hal_async::i2c::I2c;
use ssd1306::prelude::*;
use ssd1306::{I2CDisplayInterface, Ssd1306Async};

/// The pips of each face, on a three-by-three grid read from the top left.
const FACES: [&[i32]; 6] = [&[4], &[2, 6], &[2, 4, 6], &[0, 2, 6, 8], &[0, 2, 4, 6, 8], &[0, 2, 3, 5, 6, 8]];

/// Runs until the display fails. `report` is told the total on show.
pub(crate) async fn run(
    i2c: impl I2c,
    mut roll: impl Wait,
    seed: u64,
    report: impl Fn(u8),
) -> Result<Infallible, DisplayError> {
    let display =
        Ssd1306Async::new(I2CDisplayInterface::new(i2c), DisplaySize128x64, DisplayRotation::Rotate0);
    let mut display = display.into_buffered_graphics_mode();
    display.init().await?;
    let mut show = async |dice: [u8; 2]| {
        display.clear_buffer();
        draw_die(&mut display, Point::new(6, 6), dice[0])?;
        draw_die(&mut display, Point::new(70, 6), dice[1])?;
        report(dice[0] + dice[1]);
        display.flush().await
    };

    let mut random = fastrand::Rng::with_seed(seed);
    show([6, 6]).await?;
    loop {
        // A pin that cannot be read is a button that is never pressed.
        let _ = roll.wait_for_low().await;
        let mut tumble = Ticker::every(Duration::from_millis(80));
        loop {
            show([random.u8(1..=6), random.u8(1..=6)]).await?;
            if let Either::First(_) = select(roll.wait_for_high(), tumble.next()).await {
                break;
            }
        }
    }
}

fn draw_die<D: DrawTarget<Color = BinaryColor>>(
    display: &mut D,
    corner: Point,
    face: u8,
) -> Result<(), D::Error> {
    let die =
        RoundedRectangle::with_equal_corners(Rectangle::new(corner, Size::new_equal(52)), Size::new_equal(8));
    die.into_styled(PrimitiveStyle::with_fill(BinaryColor::On)).draw(display)?;
    FACES[usize::from(face) - 1].iter().try_for_each(|pip| {
        let at = corner + Point::new(7 + 14 * (pip % 3), 7 + 14 * (pip / 3));
        Circle::new(at, 10).into_styled(PrimitiveStyle::with_fill(BinaryColor::Off)).draw(display)
    })
}
