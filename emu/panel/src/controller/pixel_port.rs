//! The way from bytes to memory that the colour controllers share. Pixels move whole lines at a time.

mod format;

use bytemuck::cast;
use serde::{Deserialize, Serialize};

pub(crate) use self::format::Format;
use self::format::{from_565, from_666, pack};
use super::counter::{Axis, Counter};
use crate::brush::{Halves, Padded, convert, widely};
use crate::cause::Diagnosis;
use crate::trace::Unit;
use crate::{Cause, Check, Chip, Order, Rect, Source, diagnose};

/// In a smaller window, the count of bytes can match another format by chance.
const LEAST_TELLING_AREA: u64 = 64;

/// The colours of so many pixels stay in the processor's cache.
const MOST_AT_ONCE: usize = 8192;
/// Transparent text and thin lines come as a window for every few pixels.
const MOST_TAKEN_SINGLY: usize = 3;

const COUNTER_SOURCE: Source = Source::Tolerated("ILI9225 datasheet V0.22, 8.2.18, note 1");
const OVERHANG_SOURCE: Source =
    Source::Tolerated("the size of the memory, outside which no pixel has fallen yet");

/// Gathers bytes into pixels and stores them at the counter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PixelPort {
    pub(crate) counter: Counter,
    pub(crate) format: Format,
    pub(crate) mirror_x: bool,
    pub(crate) mirror_y: bool,
    pub(crate) bgr: bool,
    pub(crate) low_byte_first: bool,
    /// How many bytes have come since the window was begun.
    pub(crate) bytes_sent: u64,
    /// The first bytes of a pixel whose last has not come, or its first channels where those have four bits.
    partial: [u8; 3],
    partial_length: usize,
    /// Whether the window has been checked since the last command.
    checked: bool,
    /// Whether the window ends beyond the memory, and no pixel has been lost to that yet.
    overhangs: bool,
    /// Kept only to spare an allocation.
    #[serde(skip)]
    colours: Padded,
}

impl PixelPort {
    pub(crate) fn new(memory_size: (u32, u32), format: Format) -> Self {
        Self {
            counter: Counter::covering(memory_size),
            format,
            mirror_x: false,
            mirror_y: false,
            bgr: false,
            low_byte_first: false,
            bytes_sent: 0,
            partial: [0; 3],
            partial_length: 0,
            checked: false,
            overhangs: false,
            colours: Padded::default(),
        }
    }

    /// Ends the pixels, because a command has come.
    #[inline]
    pub(crate) fn close(&mut self, chip: &mut Chip) {
        self.checked = false;
        if self.partial_length > 0 {
            self.drop_partial(chip);
        }
    }

    /// Notices when the bytes sent fill the window exactly, but in another format than the `register` sets.
    #[inline(always)]
    pub(crate) fn other_format(&self, register: &str) -> Option<Diagnosis> {
        let other = if self.format == Format::Rgb565 { Format::Rgb666 } else { Format::Rgb565 };
        let area = self.counter.area();
        if area < LEAST_TELLING_AREA || 8 * self.bytes_sent != area * other.bits_sent() {
            return None;
        }
        self.diagnose_format(other, register)
    }

    #[cold]
    fn diagnose_format(&self, other: Format, register: &str) -> Option<Diagnosis> {
        let Counter { x, y, y_moves_first } = self.counter;
        let (sent, taken) = (other.name(), self.format.name());
        let evidence = format!(
            "the bytes sent fill their window as {sent} pixels, and the pixel format ({register}) is {taken}"
        );
        // Drivers overrun a window by a line, which in a window of two is half as much again.
        (if y_moves_first { x } else { y }.span() != 2).then(|| Diagnosis::new(Cause::PixelFormat, evidence))
    }

    /// Judges the pixels of a controller on which any command ends them.
    pub(crate) fn judge_format(&mut self, register: &str, chip: &mut Chip) {
        if let Some(diagnosis) = self.other_format(register) {
            chip.report_cause(Check::PixelFormat, Check::PixelFormat.source(), diagnosis);
        }
        self.bytes_sent = 0;
    }

    /// More pixels may yet come, so this is kept only to explain what else goes wrong.
    pub(crate) fn suspect_format(&self, register: &str, chip: &mut Chip) {
        chip.suspicion = self.other_format(register).or(chip.suspicion.take());
    }

    #[cold]
    fn drop_partial(&mut self, chip: &mut Chip) {
        let got = std::mem::take(&mut self.partial_length);
        let (size, parts) = match self.format {
            // An odd number of pixels leaves half a byte over.
            Format::Rgb444 if got == 1 => return,
            Format::Rgb444 => (3, "channels"),
            format => (format.bits_sent() / 8, "bytes"),
        };
        let diagnosis = chip.suspicion.clone().filter(|suspicion| suspicion.cause == Cause::PixelFormat);
        let detail = format_args!("a command came after {got} of a pixel's {size} {parts}");
        chip.report_diagnosed(Check::HalfPixel, Check::HalfPixel.source(), detail, diagnosis);
    }

    #[inline]
    pub(crate) fn write(&mut self, bytes: &[u8], chip: &mut Chip) {
        // Drivers pass through impossible windows while they set one, so it is judged only once it is used.
        let is_first = !std::mem::replace(&mut self.checked, true);
        if is_first {
            self.check_window(chip);
        }
        self.bytes_sent += bytes.len() as u64;
        match (self.format, self.bgr, self.low_byte_first) {
            (Format::Rgb565, false, false) => self.gather(bytes, chip, from_565::<false>),
            (Format::Rgb565, true, false) => self.gather(bytes, chip, from_565::<true>),
            (Format::Rgb666, false, _) => self.gather(bytes, chip, from_666::<false>),
            (Format::Rgb666, true, _) => self.gather(bytes, chip, from_666::<true>),
            _ => self.write_uncommon(bytes, chip),
        }
        if is_first && self.overhangs {
            self.report_window(OVERHANG_SOURCE, chip);
        }
    }

    #[inline(never)]
    fn write_uncommon(&mut self, bytes: &[u8], chip: &mut Chip) {
        let is_bgr = self.bgr;
        let colour = move |rgb| if is_bgr { cast(cast::<Halves, u32>(rgb).swap_bytes() >> 8) } else { rgb };
        let widened: Vec<[u8; 3]> = match self.format {
            Format::Rgb111 => {
                let pixel = |bits: u8| [2, 1, 0].map(|shift| (bits >> shift & 1) * 0xff);
                bytes.iter().flat_map(|&byte| [pixel(byte >> 3), pixel(byte)]).collect()
            }
            Format::Rgb444 => {
                let channels = bytes.iter().flat_map(|&byte| [byte >> 4, byte & 0x0f]);
                channels.filter_map(|channel| self.complete(channel * 0x11)).collect()
            }
            Format::Rgb565 => {
                return self.gather(bytes, chip, |[low, high]| colour(from_565::<false>([high, low])));
            }
            Format::Rgb666 | Format::Rgb666Low => {
                return self.gather(bytes, chip, |pixel: [u8; 3]| {
                    colour(from_666::<false>(pixel.map(|bits| bits << 2)))
                });
            }
        };
        self.store(&widened, chip, |[red, green, blue]| {
            colour(pack::<false>(red.into(), green.into(), blue.into()))
        });
    }

    /// Adds a part to the pixel in hand, and gives the pixel if that was the last of its `N`.
    #[inline]
    fn complete<const N: usize>(&mut self, part: u8) -> Option<[u8; N]> {
        self.partial[self.partial_length] = part;
        self.partial_length = (self.partial_length + 1) % N;
        (self.partial_length == 0).then(|| std::array::from_fn(|index| self.partial[index]))
    }

    /// The channels of the pixel at the counter, in the order in which they were sent. The counter moves on.
    pub(crate) fn read(&mut self, chip: &Chip) -> [u8; 3] {
        let place = self.place(1, chip.memory_size());
        let cell = place.map_or(0, |Place { cells, .. }| chip.memory.row(cells.y)[cells.x as usize]);
        self.counter.advance(1);
        let [_, first, green, last] = cell.to_be_bytes();
        if self.bgr { [last, green, first] } else { [first, green, last] }
    }

    pub(crate) fn order(&self) -> Order {
        let Counter { ref x, ref y, y_moves_first } = self.counter;
        Order {
            by_columns: y_moves_first,
            leftwards: x.counts_down != self.mirror_x,
            upwards: y.counts_down != self.mirror_y,
        }
    }

    #[inline]
    fn check_window(&mut self, chip: &mut Chip) {
        let (width, height) = chip.memory_size();
        let Counter { ref x, ref y, y_moves_first } = self.counter;
        self.overhangs = false;
        let fits = x.fits(width) && y.fits(height);
        chip.is_filling_window = fits && chip.trace.is_none();
        if !fits {
            let (lines_fit, slow, lines) =
                if y_moves_first { (y.fits(height), x, width) } else { (x.fits(width), y, height) };
            self.overhangs = lines_fit && slow.first <= slow.last && slow.at < lines;
            if !self.overhangs {
                self.report_window(Check::WindowOutsideMemory.source(), chip);
            }
        } else if !(x.is_within_limits() && y.is_within_limits()) {
            self.report_counter(chip);
        }
    }

    #[cold]
    fn report_counter(&self, chip: &mut Chip) {
        let (Counter { x, y, .. }, (width, height)) = (self.counter, chip.memory_size());
        let detail = format_args!(
            "the counter is at ({}, {}), outside its window of columns {x} and rows {y}",
            x.at, y.at
        );
        let in_memory = x.at < width && y.at < height;
        let source = if in_memory { COUNTER_SOURCE } else { Check::WindowOutsideMemory.source() };
        chip.report_from(Check::WindowOutsideMemory, source, detail);
    }

    #[cold]
    fn report_window(&self, source: Source, chip: &mut Chip) {
        let (width, height) = chip.memory_size();
        let Counter { x, y, .. } = self.counter;
        let diagnosis = diagnose::window(x, y, (width, height));
        if !source.only_warns() && diagnosis.is_some() {
            chip.suspicion.clone_from(&diagnosis);
        }
        let detail =
            format_args!("pixels were sent to columns {x} and rows {y} of a {width}x{height} memory");
        chip.report_diagnosed(Check::WindowOutsideMemory, source, detail, diagnosis);
    }

    #[inline]
    fn gather<const N: usize>(
        &mut self,
        mut bytes: &[u8],
        chip: &mut Chip,
        colour: impl Fn([u8; N]) -> Halves + Copy,
    ) {
        while self.partial_length > 0 {
            let Some(&byte) = bytes.split_off_first() else { return };
            if let Some(pixel) = self.complete(byte) {
                self.store(&[pixel], chip, colour);
            }
        }
        let (pixels, rest) = bytes.as_chunks();
        if pixels.len() <= MOST_TAKEN_SINGLY {
            pixels.iter().for_each(|&pixel| self.store_one(pixel, chip, colour));
        } else {
            self.store(pixels, chip, colour);
        }
        for (kept, &byte) in self.partial.iter_mut().zip(rest) {
            *kept = byte;
        }
        self.partial_length = rest.len();
    }

    #[inline(always)]
    fn store_one<const N: usize>(
        &mut self,
        pixel: [u8; N],
        chip: &mut Chip,
        colour: impl Fn([u8; N]) -> Halves + Copy,
    ) {
        let (Counter { x, y, .. }, (width, height)) = (&self.counter, chip.memory_size());
        if x.at >= width || y.at >= height {
            return self.store(&[pixel], chip, colour);
        }
        let mirrored = |at, size, is_mirrored| if is_mirrored { size - 1 - at } else { at };
        let (x, y) = (mirrored(x.at, width, self.mirror_x), mirrored(y.at, height, self.mirror_y));
        chip.log_values(Unit::Pixel(N), &pixel);
        let has_changed = chip.memory.store_one(x, y, cast(colour(pixel)));
        chip.memory.count(1, has_changed.into());
        self.counter.advance(1);
    }

    #[inline(never)]
    fn store<const N: usize>(
        &mut self,
        pixels: &[[u8; N]],
        chip: &mut Chip,
        colour: impl Fn([u8; N]) -> Halves + Copy,
    ) {
        chip.log_values(Unit::Pixel(N), pixels.as_flattened());
        for batch in pixels.chunks(MOST_AT_ONCE) {
            let colours = self.colours.room_for(batch.len());
            widely(
                #[inline(always)]
                || convert(colours, batch, colour),
            );
            if !self.fill_window(batch.len(), chip) {
                self.store_colours(batch.len(), chip);
            }
        }
    }

    /// Stores a window's worth from its first pixel on, as a glyph is sent. The counter ends where it began.
    #[inline(always)]
    fn fill_window(&mut self, count: usize, chip: &mut Chip) -> bool {
        let (Counter { x, y, .. }, (width, height)) = (&self.counter, chip.memory_size());
        let is_whole = x.is_at_start() && y.is_at_start() && count as u64 == self.counter.area();
        if !(is_whole && x.fits(width) && y.fits(height)) {
            return false;
        }
        let left = if self.mirror_x { width - 1 - x.last } else { x.first };
        let top = if self.mirror_y { height - 1 - y.last } else { y.first };
        let window = Rect { x: left, y: top, width: x.span(), height: y.span() };
        chip.memory.store(window, self.order(), &self.colours, 0);
        true
    }

    fn store_colours(&mut self, count: usize, chip: &mut Chip) {
        let (order, size, mut done) = (self.order(), chip.memory_size(), 0);
        while done < count {
            let (length, place) = match self.whole_lines(count - done, size) {
                Some(cells) => {
                    let Counter { x, y, .. } = &mut self.counter;
                    if order.by_columns {
                        x.advance(cells.width)
                    } else {
                        y.advance(cells.height)
                    };
                    (cells.width * cells.height, Some(Place { cells, skipped: 0 }))
                }
                None => {
                    let length = self.counter.fast().room().min((count - done) as u32);
                    let place = self.place(length, size);
                    if place.is_none() && std::mem::take(&mut self.overhangs) {
                        self.report_window(Check::WindowOutsideMemory.source(), chip);
                    }
                    self.counter.advance(length);
                    (length, place)
                }
            };
            if let Some(Place { cells, skipped }) = place {
                chip.memory.store(cells, order, &self.colours, done + skipped as usize);
            }
            done += length as usize;
        }
    }

    /// The two or more whole lines of the window that the next `count` pixels fill. The lines of a glyph or a
    /// tile are so short that finding the place of each would cost more than storing it.
    #[inline]
    fn whole_lines(&self, count: usize, (width, height): (u32, u32)) -> Option<Rect> {
        let Counter { ref x, ref y, y_moves_first } = self.counter;
        let (fast, slow) = if y_moves_first { (y, x) } else { (x, y) };
        let length = fast.room();
        if count < 2 * length as usize
            || !(x.fits(width) && y.fits(height) && fast.is_at_start() && slow.is_within_limits())
        {
            return None;
        }
        let lines = (count as u32 / length).min(slow.room());
        let (columns, rows) = if y_moves_first { (lines, length) } else { (length, lines) };
        let corner = |axis: &Axis, span, size, is_mirrored| {
            let lowest = if axis.counts_down { axis.at + 1 - span } else { axis.at };
            if is_mirrored { size - lowest - span } else { lowest }
        };
        let (left, top) = (corner(x, columns, width, self.mirror_x), corner(y, rows, height, self.mirror_y));
        Some(Rect { x: left, y: top, width: columns, height: rows })
    }

    /// Where the next `count` pixels go, all on one line. Those outside the memory are dropped.
    #[inline]
    fn place(&self, count: u32, (width, height): (u32, u32)) -> Option<Place> {
        let Counter { ref x, ref y, y_moves_first } = self.counter;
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
        Some(Place { cells, skipped })
    }
}

struct Place {
    cells: Rect,
    /// How many pixels go by before the counter enters the memory.
    skipped: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which path pixels take shows only in the speed, so the pictures cannot check it.
    #[test]
    fn two_or_more_whole_lines_go_as_a_block() {
        let mut port = PixelPort::new((20, 20), Format::Rgb565);
        (port.counter.x, port.counter.y) = (Axis::new(4, 9), Axis::new(10, 13));
        let block = |port: &PixelPort, count| port.whole_lines(count, (20, 20));
        let rows = |height| Some(Rect { x: 4, y: 10, width: 6, height });
        assert_eq!(
            [5, 11, 12, 23, 99].map(|count| block(&port, count)),
            [None, None, rows(2), rows(3), rows(4)]
        );

        port.counter.advance(1);
        assert_eq!(block(&port, 99), None);
    }
}
