//! The OLEDs, through the crates that are named after them.

use embedded_graphics::pixelcolor::{BinaryColor, Rgb565};
use mino_sim::Board;
use ssd1306::prelude::{SPIInterface, WriteOnlyDataCommand};

use crate::scene::draw_scene;
use crate::{assert_scene, board};

#[test]
fn ssd1306_over_spi_and_i2c() {
    use ssd1306::prelude::DisplayRotation::{Rotate0, Rotate90, Rotate180, Rotate270};
    use ssd1306::prelude::{DisplayConfig, DisplaySize, DisplaySize128x32, DisplaySize128x64};
    use ssd1306::{I2CDisplayInterface, Ssd1306};

    fn draw(board: &Board, interface: impl WriteOnlyDataCommand, size: impl DisplaySize, quarters: usize) {
        let rotation = [Rotate0, Rotate90, Rotate180, Rotate270][quarters];
        let mut display = Ssd1306::new(interface, size, rotation).into_buffered_graphics_mode();
        display.reset(&mut board.reset(), &mut board.delay()).unwrap();
        display.init().unwrap();
        draw_scene(&mut display);
        display.flush().unwrap();
    }
    fn in_every_rotation(panel: &str, size: impl DisplaySize + Copy) {
        for quarters in 0..4 {
            let (spi, i2c) = (board(panel), board(&format!("{panel}-i2c")));
            draw(&spi, SPIInterface::new(spi.spi_device(), spi.dc()), size, quarters);
            draw(&i2c, I2CDisplayInterface::new(i2c.i2c()), size, quarters);
            assert_scene::<BinaryColor>(&spi, panel, quarters);
            assert_scene::<BinaryColor>(&i2c, panel, quarters);
        }
    }
    in_every_rotation("ssd1306", DisplaySize128x64);
    in_every_rotation("ssd1306-128x32", DisplaySize128x32);
}

#[test]
fn sh1106_over_spi_and_i2c() {
    use sh1106::interface::DisplayInterface;
    use sh1106::prelude::DisplayRotation::{Rotate0, Rotate90, Rotate180, Rotate270};
    use sh1106::prelude::GraphicsMode;

    fn draw(mut display: GraphicsMode<impl DisplayInterface<Error: std::fmt::Debug>>) {
        display.init().unwrap();
        draw_scene(&mut display);
        display.flush().unwrap();
    }
    for (quarters, rotation) in [Rotate0, Rotate90, Rotate180, Rotate270].into_iter().enumerate() {
        let (spi, i2c) = (board("sh1106"), board("sh1106-i2c"));
        let builder = sh1106::Builder::new().with_rotation(rotation);
        draw(builder.connect_spi(spi.spi_bus(), spi.dc(), spi.cs()).into());
        draw(builder.connect_i2c(i2c.i2c()).into());
        assert_scene::<BinaryColor>(&spi, "sh1106", quarters);
        assert_scene::<BinaryColor>(&i2c, "sh1106-i2c", quarters);
    }
}

#[test]
fn ssd1351() {
    use ssd1351::mode::GraphicsMode;
    use ssd1351::properties::DisplayRotation::{Rotate0, Rotate90, Rotate180, Rotate270};

    for (quarters, rotation) in [Rotate0, Rotate90, Rotate180, Rotate270].into_iter().enumerate() {
        let board = board("ssd1351");
        let interface = SPIInterface::new(board.spi_device(), board.dc());
        let mut display: GraphicsMode<_> =
            ssd1351::builder::Builder::new().with_rotation(rotation).connect_interface(interface).into();
        display.reset(&mut board.reset(), &mut board.delay()).unwrap();
        display.init().unwrap();
        draw_scene(&mut display);
        assert_scene::<Rgb565>(&board, "ssd1351", quarters);
    }
}
