//! The window that CASET and RASET set, and RAMWR fills.

use serde::{Deserialize, Serialize};

use super::commands::{CASET, MV, RAMWR, RASET};
use super::{Dcs, Effect};
use crate::controller::counter::{Axis, Counter};
use crate::{Chip, Short};

/// The addresses of a window along one axis. Until its end is set, that is the end of the memory.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Span {
    pub(super) first: u32,
    pub(super) last: Option<u32>,
}

impl From<[u8; 4]> for Span {
    #[inline]
    fn from(bytes: [u8; 4]) -> Self {
        let both = u32::from_be_bytes(bytes);
        Self { first: both >> 16, last: Some(both & 0xffff) }
    }
}

impl Dcs {
    /// Takes the five transfers that end one window's pixels and begin the next's, if those come first.
    #[inline(always)]
    pub(super) fn take_window(&mut self, shorts: &[Short], chip: &mut Chip) -> usize {
        let Some(window @ [a, columns, b, rows, c]) = shorts.first_chunk() else { return 0 };
        let is_next =
            self.command == RAMWR && a.is_command(CASET) && b.is_command(RASET) && c.is_command(RAMWR);
        let (true, Some(columns), Some(rows)) = (is_next, columns.as_data(), rows.as_data()) else {
            return 0;
        };
        self.judge_pixel_bytes(chip);
        self.port.close(chip);
        chip.note_command(RASET);
        self.open_window(columns.into(), rows.into());
        window.len()
    }

    pub(super) fn rewind_counter(&mut self) {
        self.open_window(self.columns, self.rows);
    }

    #[inline(always)]
    fn open_window(&mut self, columns: Span, rows: Span) {
        (self.columns, self.rows) = (columns, rows);
        let y_moves_first = (self.madctl & MV != 0) != self.has(Effect::ExchangeAxes);
        let (x, y) = if y_moves_first { (rows, columns) } else { (columns, rows) };
        let axis = |span: Span, size: u32| Axis::new(span.first, span.last.unwrap_or(size - 1));
        self.port.counter =
            Counter { x: axis(x, self.memory_size.0), y: axis(y, self.memory_size.1), y_moves_first };
        self.port.bytes_sent = 0;
    }

    #[inline]
    pub(super) fn span(&mut self) -> &mut Span {
        if self.command == CASET { &mut self.columns } else { &mut self.rows }
    }

    #[inline]
    pub(super) fn write_pixels(&mut self, mut bytes: &[u8], chip: &mut Chip) {
        if self.has(Effect::RgbMemory) {
            return self.refuse_pixels(chip);
        }
        let (before, count) = (self.port.bytes_sent, bytes.len() as u64);
        if self.has(Effect::StopAtWindowEnd) {
            let room =
                (self.port.counter.area() * self.port.format.bits_sent()).div_ceil(8).saturating_sub(before);
            bytes = &bytes[..room.min(count) as usize];
        }
        self.port.write(bytes, chip);
        self.port.bytes_sent = before + count;
    }
}
