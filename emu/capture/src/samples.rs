//! Raw samples as sigrok keeps them: a few bytes each, lowest first, with one bit for each channel.

use mino_panel::Nanos;

use crate::Error;

/// Idle stretches are skipped so many samples at a time.
const STRIDE: usize = 64;

/// Finds the samples in which a wire moves.
pub(crate) struct Scanner {
    /// For each byte of a sample, the wires that each of its values stands for.
    tables: Vec<[u8; 256]>,
    /// In nanoseconds.
    tick: f64,
    seen: u64,
    last: Option<u8>,
    /// The start of a sample whose end has not come.
    partial: Vec<u8>,
}

impl Scanner {
    /// `keys` has each wire's bit in a sample of `width` bytes, and then its bit among the levels.
    pub(crate) fn new(keys: &[(usize, u8)], width: usize, tick: f64) -> Self {
        let table = |byte: usize| {
            let keys = keys.iter().filter(move |(key, _)| key / 8 == byte);
            std::array::from_fn(|value| {
                keys.clone().map(|(key, bit)| (value >> (key % 8) & 1) as u8 * bit).sum()
            })
        };
        Self { tables: (0..width).map(table).collect(), tick, seen: 0, last: None, partial: Vec::new() }
    }

    pub(crate) fn skip_to(&mut self, at: Nanos) {
        self.seen = (at.0 as f64 / self.tick).ceil() as u64;
    }

    /// The time of the next sample.
    pub(crate) fn now(&self) -> Nanos {
        Nanos((self.seen as f64 * self.tick) as u64)
    }

    /// Gives `take` each change of the levels. The bytes may end anywhere.
    #[inline]
    pub(crate) fn scan(
        &mut self,
        mut bytes: &[u8],
        mut take: impl FnMut(Nanos, u8) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let width = self.tables.len();
        if !self.partial.is_empty() {
            let rest = bytes.split_off(..bytes.len().min(width - self.partial.len())).unwrap_or_default();
            self.partial.extend(rest);
            if self.partial.len() < width {
                return Ok(());
            }
            let sample = std::mem::take(&mut self.partial);
            self.scan_whole(&sample, &mut take)?;
        }
        let (whole, rest) = bytes.split_at(bytes.len() - bytes.len() % width);
        self.partial.extend(rest);
        self.scan_whole(whole, &mut take)
    }

    #[inline]
    fn scan_whole(
        &mut self,
        bytes: &[u8],
        take: &mut impl FnMut(Nanos, u8) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (width, mut levels) = (self.tables.len(), [0; STRIDE]);
        for stretch in bytes.chunks(STRIDE * width) {
            let count = stretch.len() / width;
            let is_idle = stretch[width..] == stretch[..stretch.len() - width];
            let levels = &mut levels[..if is_idle { 1 } else { count }];
            levels.fill(0);
            for (byte, table) in self.tables.iter().enumerate() {
                for (wires, sample) in levels.iter_mut().zip(stretch.chunks_exact(width)) {
                    *wires |= table[usize::from(sample[byte])];
                }
            }
            // One bit for each sample that differs from the one before, which spares a branch on each.
            let (mut changes, mut last) = (0_u64, self.last.unwrap_or(!levels[0]));
            for (index, &wires) in levels.iter().enumerate() {
                changes |= u64::from(std::mem::replace(&mut last, wires) != wires) << index;
            }
            self.last = Some(last);
            while changes != 0 {
                let index = changes.trailing_zeros();
                let at = (self.seen + u64::from(index)) as i64 as f64 * self.tick;
                take(Nanos(at as i64 as u64), levels[index as usize])?;
                changes &= changes - 1;
            }
            self.seen += count as u64;
        }
        Ok(())
    }
}
