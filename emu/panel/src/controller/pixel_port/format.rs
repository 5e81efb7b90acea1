//! The ways in which a pixel is sent.

use serde::{Deserialize, Serialize};

use crate::brush::Halves;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Format {
    /// Two pixels in the low six bits of a byte.
    Rgb111,
    /// Two pixels in three bytes.
    Rgb444,
    /// Two bytes.
    Rgb565,
    /// Three bytes, with six bits at the top of each.
    Rgb666,
    /// Three bytes, with six bits at the bottom of each.
    Rgb666Low,
}

impl Format {
    /// How many bits of the bus a pixel takes.
    pub(crate) fn bits_sent(self) -> u64 {
        match self {
            Self::Rgb111 => 4,
            Self::Rgb444 => 12,
            Self::Rgb565 => 16,
            Self::Rgb666 | Self::Rgb666Low => 24,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Rgb111 => "3-bit",
            Self::Rgb444 => "12-bit",
            Self::Rgb565 => "16-bit",
            Self::Rgb666 | Self::Rgb666Low => "18-bit",
        }
    }
}

/// Widens each channel by repeating its top bits.
#[inline(always)]
pub(super) fn from_565<const BGR: bool>([high, low]: [u8; 2]) -> Halves {
    let word = (high as u16) << 8 | low as u16;
    pack::<BGR>(widen_five(word & 0xf800), word >> 3 & 0xfc | word >> 9 & 0x03, widen_five(word << 11))
}

/// From the top of a word. The high half of a product is one instruction.
#[inline(always)]
fn widen_five(bits: u16) -> u16 {
    ((bits as u32 * 0x108) >> 16) as u16
}

#[inline(always)]
pub(super) fn from_666<const BGR: bool>([red, green, blue]: [u8; 3]) -> Halves {
    pack::<BGR>(widen_six(red), widen_six(green), widen_six(blue))
}

#[inline(always)]
fn widen_six(bits: u8) -> u16 {
    (bits & 0xfc | bits >> 6) as u16
}

#[inline(always)]
pub(super) fn pack<const BGR: bool>(red: u16, green: u16, blue: u16) -> Halves {
    let (first, last) = if BGR { (blue, red) } else { (red, blue) };
    if cfg!(target_endian = "little") { [green << 8 | last, first] } else { [first, green << 8 | last] }
}
