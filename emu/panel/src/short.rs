//! Transfers that fit in a word. Text and thin lines are little else, so these can be handed over many at a time.

use serde::{Deserialize, Serialize};

use crate::Level;

/// In the last byte, above the length.
const IS_DATA: u8 = 8;

/// Up to seven bytes, and the level of D/C as they were sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Short(
    /// Little-endian, so that it lies in memory as it was sent.
    u64,
);

impl Short {
    /// The most bytes that one holds.
    pub const MOST: usize = 7;

    /// Holds as many of the last of `bytes` as fit.
    #[inline(always)]
    pub fn new(dc: Level, bytes: &[u8]) -> Self {
        let pair = |bytes| u64::from(u16::from_le_bytes(bytes));
        let word = match *bytes {
            [a] => a.into(),
            // Drivers store two bytes at a time, and a wider load would wait for both stores.
            [a, b, ..] if bytes.len() <= 4 => {
                let last = bytes.len() - 2;
                pair([a, b]) | pair([bytes[last], bytes[last + 1]]) << (8 * last)
            }
            [.., a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]) >> 8,
            _ => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let tag = bytes.len().min(Self::MOST) as u8 | if dc == Level::High { IS_DATA } else { 0 };
        Self::from(word | u64::from(tag) << 56)
    }

    /// The level of D/C.
    #[inline(always)]
    pub fn dc(&self) -> Level {
        Level::from(self.tag() & IS_DATA != 0)
    }

    /// What was sent.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::bytes_of(&self.0)[..usize::from(self.tag() % IS_DATA)]
    }

    #[inline(always)]
    fn tag(&self) -> u8 {
        (u64::from_le(self.0) >> 56) as u8
    }

    #[inline(always)]
    pub(crate) fn is_command(&self, command: u8) -> bool {
        *self == Self::new(Level::Low, &[command])
    }

    #[inline(always)]
    pub(crate) fn as_command(&self) -> Option<u8> {
        (self.tag() == 1).then_some(u64::from_le(self.0) as u8)
    }

    /// Its bytes, if they are just so many of data.
    #[inline(always)]
    pub(crate) fn as_data<const N: usize>(&self) -> Option<[u8; N]> {
        self.0.to_ne_bytes().first_chunk().copied().filter(|_| self.tag() == IS_DATA | N as u8)
    }
}

impl From<u64> for Short {
    #[inline(always)]
    fn from(word: u64) -> Self {
        Self(word.to_le())
    }
}

impl From<Short> for u64 {
    #[inline(always)]
    fn from(short: Short) -> Self {
        Self::from_le(short.0)
    }
}
