//! The way from bytes to memory that the colour controllers share. Pixels move whole lines at a time.

use super::counter::{Axis, Counter};
use crate::memory::Order;
use crate::trace::Unit;
use crate::{Check, Chip, Rect, Source};

const COUNTER_SOURCE: Source = Source::Unconfirmed("a rule of the ILI9325, a related chip");

/// How a pixel is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    /// Two bytes, the high one first.
    Rgb565,
    /// Three bytes, with six bits at the top of each.
    Rgb666,
}

/// Gathers bytes into pixels and stores them at the counter.
#[derive(Clone, Debug)]
pub(super) struct PixelPort {
    pub(super) counter: Counter,
    pub(super) format: Format,
    pub(super) mirror_x: bool,
    pub(super) mirror_y: bool,
    pub(super) bgr: bool,
    /// The first bytes of a pixel whose last has not come.
    partial: [u8; 3],
    partial_length: usize,
    /// Whether the window has been checked since the last command.
    checked: bool,
    /// Kept only to spare an allocation.
    colours: Vec<u32>,
}

impl PixelPort {
    pub(super) fn new(memory_size: (u32, u32), format: Format) -> Self {
        Self {
            counter: Counter::covering(memory_size),
            format,
            mirror_x: false,
            mirror_y: false,
            bgr: false,
            partial: [0; 3],
            partial_length: 0,
            checked: false,
            colours: Vec::new(),
        }
    }

    /// Ends the pixels, because a command has come.
    #[inline]
    pub(super) fn close(&mut self, chip: &mut Chip) {
        self.checked = false;
        if self.partial_length > 0 {
            let got = std::mem::take(&mut self.partial_length);
            let size = if self.format == Format::Rgb565 { 2 } else { 3 };
            chip.report(
                Check::HalfPixel,
                format_args!("a command came after {got} of a pixel's {size} bytes"),
            );
        }
    }

    pub(super) fn write(&mut self, bytes: &[u8], chip: &mut Chip) {
        // Drivers pass through impossible windows while they set one, so it is judged only once it is used.
        if !std::mem::replace(&mut self.checked, true) {
            self.check_window(chip);
        }
        match (self.format, self.bgr) {
            (Format::Rgb565, false) => self.gather(bytes, chip, |pixel| rgb(channels_565(pixel))),
            (Format::Rgb565, true) => self.gather(bytes, chip, |pixel| bgr(channels_565(pixel))),
            (Format::Rgb666, false) => self.gather(bytes, chip, |pixel| rgb(channels_666(pixel))),
            (Format::Rgb666, true) => self.gather(bytes, chip, |pixel| bgr(channels_666(pixel))),
        }
    }

    fn check_window(&self, chip: &mut Chip) {
        let (width, height) = chip.memory_size();
        let Counter { x, y, .. } = &self.counter;
        if !(x.fits(width) && y.fits(height)) {
            let detail =
                format_args!("pixels were sent to columns {x} and rows {y} of a {width}x{height} memory");
            chip.report(Check::WindowOutsideMemory, detail);
        } else if !(x.is_within_limits() && y.is_within_limits()) {
            let detail = format_args!(
                "the counter is at ({}, {}), outside its window of columns {x} and rows {y}",
                x.at, y.at
            );
            let in_memory = x.at < width && y.at < height;
            let source = if in_memory { COUNTER_SOURCE } else { Check::WindowOutsideMemory.source() };
            chip.report_from(Check::WindowOutsideMemory, source, detail);
        }
    }

    #[inline]
    fn gather<const N: usize>(&mut self, mut bytes: &[u8], chip: &mut Chip, colour: impl Fn([u8; N]) -> u32) {
        while self.partial_length > 0 {
            let Some(&byte) = bytes.split_off_first() else { return };
            self.partial[self.partial_length] = byte;
            self.partial_length = (self.partial_length + 1) % N;
            if self.partial_length == 0 {
                self.store(&[std::array::from_fn(|index| self.partial[index])], chip, &colour);
            }
        }
        let (pixels, rest) = bytes.as_chunks();
        self.store(pixels, chip, &colour);
        for (kept, &byte) in self.partial.iter_mut().zip(rest) {
            *kept = byte;
        }
        self.partial_length = rest.len();
    }

    fn store<const N: usize>(
        &mut self,
        mut pixels: &[[u8; N]],
        chip: &mut Chip,
        colour: impl Fn([u8; N]) -> u32,
    ) {
        chip.log_values(Unit::Pixel(N), pixels.as_flattened());
        while !pixels.is_empty() {
            if let Some((block, order)) = self.whole_lines(pixels.len(), chip.memory_size()) {
                let (lines, rest) = pixels.split_at((block.width * block.height) as usize);
                self.colours.clear();
                self.colours.extend(lines.iter().map(|&pixel| colour(pixel)));
                chip.memory.store_block(block, order, &self.colours);
                let Counter { x, y, .. } = &mut self.counter;
                if order.by_columns {
                    x.advance(block.width)
                } else {
                    y.advance(block.height)
                };
                pixels = rest;
                continue;
            }
            let (line, rest) = pixels.split_at(pixels.len().min(self.counter.fast().room() as usize));
            if let Some(place) = self.place(line.len() as u32, chip.memory_size()) {
                let kept =
                    &line[place.skipped as usize..][..(place.cells.width * place.cells.height) as usize];
                chip.memory.store(place.cells, place.backwards, kept.iter().map(|&pixel| colour(pixel)));
            }
            self.counter.advance(line.len() as u32);
            pixels = rest;
        }
    }

    /// The two or more whole lines of the window that the next `count` pixels fill. The lines of a glyph or a
    /// tile are so short that finding the place of each would cost more than storing it.
    #[inline]
    fn whole_lines(&self, count: usize, (width, height): (u32, u32)) -> Option<(Rect, Order)> {
        let Counter { x, y, y_moves_first } = self.counter;
        let (fast, slow) = if y_moves_first { (y, x) } else { (x, y) };
        let length = fast.room();
        if count < 2 * length as usize
            || !(x.fits(width) && y.fits(height) && fast.is_at_start() && slow.is_within_limits())
        {
            return None;
        }
        let lines = (count / length as usize).min(slow.room() as usize) as u32;
        let (columns, rows) = if y_moves_first { (lines, length) } else { (length, lines) };
        let corner = |axis: Axis, span, size, is_mirrored| {
            let lowest = if axis.counts_down { axis.at + 1 - span } else { axis.at };
            if is_mirrored { size - lowest - span } else { lowest }
        };
        let (left, top) = (corner(x, columns, width, self.mirror_x), corner(y, rows, height, self.mirror_y));
        let order = Order {
            by_columns: y_moves_first,
            leftwards: x.counts_down != self.mirror_x,
            upwards: y.counts_down != self.mirror_y,
        };
        Some((Rect { x: left, y: top, width: columns, height: rows }, order))
    }

    /// Where the next `count` pixels go, all on one line. Those outside the memory are dropped.
    #[inline]
    fn place(&self, count: u32, (width, height): (u32, u32)) -> Option<Place> {
        let Counter { x, y, y_moves_first } = self.counter;
        let (x, y) = ((x, width, self.mirror_x), (y, height, self.mirror_y));
        let ((fast, fast_size, fast_mirrored), (slow, slow_size, slow_mirrored)) =
            if y_moves_first { (y, x) } else { (x, y) };

        let lowest = if fast.counts_down { fast.at + 1 - count } else { fast.at };
        if lowest >= fast_size || slow.at >= slow_size {
            return None;
        }
        let length = count.min(fast_size - lowest);
        let along = if fast_mirrored { fast_size - lowest - length } else { lowest };
        let across = if slow_mirrored { slow_size - 1 - slow.at } else { slow.at };
        let cells = if y_moves_first {
            Rect { x: across, y: along, width: 1, height: length }
        } else {
            Rect { x: along, y: across, width: length, height: 1 }
        };
        let skipped = if fast.counts_down { count - length } else { 0 };
        Some(Place { cells, backwards: fast.counts_down != fast_mirrored, skipped })
    }
}

struct Place {
    cells: Rect,
    backwards: bool,
    /// How many pixels go by before the counter enters the memory.
    skipped: u32,
}

/// Widens each channel by repeating its top bits. Keeping to 16 bits lets eight pixels be done at once.
#[inline]
fn channels_565(bytes: [u8; 2]) -> [u16; 3] {
    let word = u16::from_be_bytes(bytes);
    [((word >> 11) * 0x21) >> 2, ((word >> 5 & 0x3f) * 0x41) >> 4, ((word & 0x1f) * 0x21) >> 2]
}

#[inline]
fn channels_666(bytes: [u8; 3]) -> [u16; 3] {
    bytes.map(|byte| (byte & 0xfc | byte >> 6).into())
}

#[inline]
fn rgb([red, green, blue]: [u16; 3]) -> u32 {
    u32::from(red) << 16 | u32::from(green << 8 | blue)
}

#[inline]
fn bgr([red, green, blue]: [u16; 3]) -> u32 {
    rgb([blue, green, red])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which path pixels take shows only in the speed, so the pictures cannot check it.
    #[test]
    fn two_or_more_whole_lines_go_as_a_block() {
        let mut port = PixelPort::new((20, 20), Format::Rgb565);
        (port.counter.x, port.counter.y) = (Axis::new(4, 9), Axis::new(10, 13));
        let block = |port: &PixelPort, count| port.whole_lines(count, (20, 20)).map(|(block, _)| block);
        let rows = |height| Some(Rect { x: 4, y: 10, width: 6, height });
        assert_eq!(
            [5, 11, 12, 23, 99].map(|count| block(&port, count)),
            [None, None, rows(2), rows(3), rows(4)]
        );

        port.counter.advance(1);
        assert_eq!(block(&port, 99), None);
    }
}
