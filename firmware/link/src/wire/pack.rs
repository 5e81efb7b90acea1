//! The stream's compression: greedy LZ77 over the last kilobyte, a byte at a time.
//!
//! Display traffic is runs of one pixel, and windows much like the one before, in any pixel format. Looking
//! back finds both without knowing the controller. There are two tokens:
//!
//! | Bits | Meaning |
//! |---|---|
//! | `0nnnnnnn`, then bytes | `n + 1` bytes as they are |
//! | `1nnnnndd dddddddd` | `n + 3` bytes from `d + 1` back; if `n` is 31, one more byte adds to it |

use heapless::Vec;

const HISTORY: usize = 1024;
const COPY: u8 = 0x80;
const MIN_COPY: usize = 3;
const LONG: usize = 31;
const MAX_COPY: usize = MIN_COPY + LONG + u8::MAX as usize;
const MAX_LITERALS: usize = 32;
const HASH_BITS: u32 = 7;

/// The last bytes of the stream. Both ends start with zeros.
struct History {
    bytes: [u8; HISTORY],
    end: usize,
}

impl History {
    const fn new() -> Self {
        Self { bytes: [0; HISTORY], end: 0 }
    }

    fn back(&self, distance: usize) -> u8 {
        self.bytes[self.end.wrapping_sub(distance) % HISTORY]
    }

    fn push(&mut self, byte: u8) {
        self.bytes[self.end % HISTORY] = byte;
        self.end = self.end.wrapping_add(1);
    }

    /// Takes `bytes` for as long as they repeat those `distance` back, and counts them.
    // Most bytes come here. Not inlined, so that this loop has the few registers of a Cortex-M0 to itself.
    #[inline(never)]
    fn repeat(&mut self, distance: usize, bytes: &[u8]) -> usize {
        let mut end = self.end;
        for &byte in bytes {
            if self.bytes[end.wrapping_sub(distance) % HISTORY] != byte {
                break;
            }
            self.bytes[end % HISTORY] = byte;
            end = end.wrapping_add(1);
        }
        end.wrapping_sub(core::mem::replace(&mut self.end, end))
    }
}

/// The board's end.
pub(crate) struct Packer {
    history: History,
    /// Where each three bytes last ended, by their hash.
    seen: [u16; 1 << HASH_BITS],
    literals: Vec<u8, MAX_LITERALS>,
    /// The copy that is growing, if `copied` is not 0.
    distance: usize,
    copied: usize,
}

impl Packer {
    pub(crate) const fn new() -> Self {
        Self {
            history: History::new(),
            seen: [0; 1 << HASH_BITS],
            literals: Vec::new(),
            distance: 0,
            copied: 0,
        }
    }

    /// Starts a new stream, in place: a second packer would not fit a small stack.
    pub(crate) fn restart(&mut self) {
        self.history.bytes.fill(0);
        self.literals.clear();
        self.copied = 0;
    }

    pub(crate) fn push(&mut self, mut bytes: &[u8], out: &mut dyn FnMut(&[u8])) {
        loop {
            if self.copied > 0 {
                let matched =
                    self.history.repeat(self.distance, &bytes[..bytes.len().min(MAX_COPY - self.copied)]);
                (self.copied, bytes) = (self.copied + matched, &bytes[matched..]);
            }
            let Some(&byte) = bytes.split_off_first() else { return };
            self.push_unmatched(byte, out);
        }
    }

    /// Gives out all that is held back.
    pub(crate) fn flush(&mut self, out: &mut dyn FnMut(&[u8])) {
        if !self.literals.is_empty() {
            out(&[self.literals.len() as u8 - 1]);
            out(&self.literals);
            self.literals.clear();
        } else if self.copied > 0 {
            let (length, distance) = (self.copied - MIN_COPY, self.distance - 1);
            let head = COPY | (length.min(LONG) as u8) << 2 | (distance >> 8) as u8;
            let token = [head, distance as u8, length.wrapping_sub(LONG) as u8];
            out(&token[..if length < LONG { 2 } else { 3 }]);
            self.copied = 0;
        }
    }

    fn push_unmatched(&mut self, byte: u8, out: &mut dyn FnMut(&[u8])) {
        if self.copied > 0 || self.literals.is_full() {
            self.flush(out);
        }
        self.history.push(byte);
        // There is room: a full list was just flushed.
        let _ = self.literals.push(byte);
        if let Some(distance) = self.find_last_three()
            && let Some(before) = self.literals.len().checked_sub(MIN_COPY)
        {
            self.literals.truncate(before);
            self.flush(out);
            (self.distance, self.copied) = (distance, MIN_COPY);
        }
    }

    /// How far back the last three bytes also stand.
    fn find_last_three(&mut self) -> Option<usize> {
        let three = |from| [1, 2, 3].map(|step| self.history.back(from + step));
        let [a, b, c] = three(0);
        let hash = u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9E37_79B1) >> (u32::BITS - HASH_BITS);
        let here = self.history.end as u16;
        let there = core::mem::replace(&mut self.seen[hash as usize], here);
        let distance = usize::from(here.wrapping_sub(there));
        ((1..=HISTORY - MIN_COPY).contains(&distance) && three(distance) == [a, b, c]).then_some(distance)
    }
}

/// Undoes the stream's compression. Any bytes are valid, and may be cut anywhere.
pub struct Expander {
    history: History,
    expecting: Expecting,
}

#[derive(Clone, Copy)]
enum Expecting {
    Token,
    Literals(u8),
    Distance { head: u8 },
    Length { distance: usize },
}

impl Default for Expander {
    fn default() -> Self {
        Self { history: History::new(), expecting: Expecting::Token }
    }
}

impl Expander {
    /// Appends what `packed` stands for to `out`.
    pub fn push(&mut self, packed: &[u8], out: &mut impl Extend<u8>) {
        for &byte in packed {
            self.expecting = match self.expecting {
                Expecting::Token if byte & COPY == 0 => Expecting::Literals(byte),
                Expecting::Token => Expecting::Distance { head: byte },
                Expecting::Literals(more) => {
                    self.history.push(byte);
                    out.extend([byte]);
                    more.checked_sub(1).map_or(Expecting::Token, Expecting::Literals)
                }
                Expecting::Distance { head } => {
                    let distance = (usize::from(head & 3) << 8 | usize::from(byte)) + 1;
                    match usize::from(head >> 2) & LONG {
                        LONG => Expecting::Length { distance },
                        length => self.copy(distance, length, out),
                    }
                }
                Expecting::Length { distance } => self.copy(distance, LONG + usize::from(byte), out),
            };
        }
    }

    fn copy(&mut self, distance: usize, length: usize, out: &mut impl Extend<u8>) -> Expecting {
        out.extend((0..length + MIN_COPY).map(|_| {
            let byte = self.history.back(distance);
            self.history.push(byte);
            byte
        }));
        Expecting::Token
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn pack(packer: &mut Packer, bytes: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        packer.push(bytes, &mut |token| packed.extend_from_slice(token));
        packer.flush(&mut |token| packed.extend_from_slice(token));
        packed
    }

    #[test]
    fn tokens_are_as_documented() {
        assert_eq!(pack(&mut Packer::new(), &[1, 2, 1, 2, 1, 2, 1, 2, 9]), [1, 1, 2, 0x8C, 1, 0, 9]);
        assert_eq!(pack(&mut Packer::new(), &[0xF8, 0x1F].repeat(51)), [1, 0xF8, 0x1F, 0xFC, 1, 66]);
    }

    #[test]
    fn a_fill_shrinks_ninety_times_in_any_pixel_format() {
        for pixel in [&[0xFF][..], &[0xF8, 0x1F], &[0xFC, 0x80, 0x04]] {
            let fill = pixel.repeat(40_000);
            assert!(pack(&mut Packer::new(), &fill).len() * 90 < fill.len());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn what_is_packed_expands_to_the_same(
            streams in vec(vec((vec(0..4u8, 1..40), 1..40usize), 0..20), 2),
            cut in 1..9usize,
        ) {
            let mut packer = Packer::new();
            for runs in streams {
                packer.restart();
                let pieces: Vec<_> = runs.iter().map(|(pattern, times)| pattern.repeat(*times)).collect();
                let packed: Vec<_> = pieces.iter().flat_map(|piece| pack(&mut packer, piece)).collect();
                let (mut expander, mut expanded) = (Expander::default(), Vec::new());
                packed.chunks(cut).for_each(|chunk| expander.push(chunk, &mut expanded));
                prop_assert_eq!(expanded, pieces.concat());
            }
        }

        #[test]
        fn any_bytes_expand_within_bounds(bytes in vec(any::<u8>(), 0..300)) {
            let mut expanded = Vec::new();
            Expander::default().push(&bytes, &mut expanded);
            prop_assert!(expanded.len() <= bytes.len() * MAX_COPY / 3);
        }
    }
}
