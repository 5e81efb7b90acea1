//! Drivers written for embedded-hal 0.2.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_hal::digital::OutputPin;
use mino_sim::Board;
use mino_sim::panel::Check;
use ssd1306_02::prelude::*;
use ssd1306_02::{I2CDisplayInterface, Ssd1306};
use st7735_lcd_02::ST7735;

use crate::{findings, hardware};

/// The places of the pixels that are lit.
fn lit(board: &Board) -> Vec<usize> {
    assert_eq!(findings(board), []);
    board.picture().pixels().iter().enumerate().filter(|&(_, &pixel)| pixel != 0).map(|(at, _)| at).collect()
}

fn light_a_pixel(interface: impl WriteOnlyDataCommand, board: &Board) {
    let display = Ssd1306::new(interface, DisplaySize128x64, DisplayRotation::Rotate0);
    let mut display = display.into_buffered_graphics_mode();
    display.init().unwrap();
    display.set_pixel(3, 9, true);
    display.flush().unwrap();
    assert_eq!(lit(board), [9 * 128 + 3]);
}

#[test]
fn ssd1306_over_i2c() {
    let board = Board::new(&hardware("ssd1306-i2c"), 0);
    light_a_pixel(I2CDisplayInterface::new(board.i2c()), &board);
}

#[test]
fn ssd1306_over_spi_with_its_own_chip_select() {
    let board = Board::new(&hardware("ssd1306"), 0);
    light_a_pixel(SPIInterface::new(board.spi_bus(), board.dc(), board.cs()), &board);
}

#[test]
fn st7735_with_chip_select_held_low() {
    // This driver follows the hardware reset with a software one at once.
    let board = Board::new(&hardware("st7735").allow(Check::ResetWait), 0);
    board.cs().set_low().unwrap();
    let mut display = ST7735::new(board.spi_bus(), board.dc(), board.reset(), true, false, 128, 160);
    display.init(&mut board.delay()).and_then(|()| display.clear(Rgb565::BLACK)).unwrap();
    display.set_pixel(5, 2, 0xFFFF).unwrap();
    assert_eq!(lit(&board), [2 * 128 + 5]);
}
