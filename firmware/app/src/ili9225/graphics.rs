//! The driver as an embedded-graphics `DrawTarget`.

use core::iter;

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiDevice;

use super::{DisplayError, Ili9225, Order};
use crate::area::{Area, HEIGHT, WIDTH};

/// How many pixels are gathered on the stack for one SPI write.
const BATCH: usize = 32;

impl<Spi, Dc, Reset> OriginDimensions for Ili9225<Spi, Dc, Reset> {
    fn size(&self) -> Size {
        Size::new(WIDTH as u32, HEIGHT as u32)
    }
}

impl<Spi: SpiDevice, Dc: OutputPin, Reset: OutputPin> DrawTarget for Ili9225<Spi, Dc, Reset> {
    type Color = Rgb565;
    type Error = DisplayError;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, pixels: I) -> Result<(), DisplayError> {
        let glass = self.bounding_box();
        pixels.into_iter().filter(|Pixel(point, _)| glass.contains(*point)).try_for_each(
            |Pixel(Point { x, y }, colour)| {
                self.write_columns(&Area::new(x, y, 1, 1), &colour.into_storage().to_be_bytes())
            },
        )
    }

    fn fill_contiguous<I>(&mut self, area: &Rectangle, colours: I) -> Result<(), DisplayError>
    where
        I: IntoIterator<Item = Rgb565>,
    {
        let visible = area.intersection(&self.bounding_box());
        let colours = area.points().zip(colours).filter(|(point, _)| visible.contains(*point));
        self.write_rows(&visible, colours.map(|(_, colour)| colour))
    }

    fn fill_solid(&mut self, area: &Rectangle, colour: Rgb565) -> Result<(), DisplayError> {
        self.write_rows(&area.intersection(&self.bounding_box()), iter::repeat(colour))
    }
}

impl<Spi: SpiDevice, Dc: OutputPin, Reset: OutputPin> Ili9225<Spi, Dc, Reset> {
    fn write_rows(
        &mut self,
        visible: &Rectangle,
        mut colours: impl Iterator<Item = Rgb565>,
    ) -> Result<(), DisplayError> {
        let Rectangle { top_left: Point { x, y }, size: Size { width, height } } = *visible;
        let mut remaining = (width * height) as usize;
        if remaining > 0 {
            self.aim(&Area::new(x, y, width as i32, height as i32), Order::Rows)?;
        }
        while remaining > 0 {
            let batch: heapless::Vec<[u8; 2], BATCH> =
                colours.by_ref().take(remaining.min(BATCH)).map(|c| c.into_storage().to_be_bytes()).collect();
            if batch.is_empty() {
                // The colours ran out early, so the counter is not where `aim` expects it to end.
                self.counter = None;
                break;
            }
            self.write(batch.as_flattened())?;
            remaining -= batch.len();
        }
        Ok(())
    }
}
