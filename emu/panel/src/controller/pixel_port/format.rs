//! The ways in which a pixel is sent.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Widens each channel by repeating its top bits. Keeping to 16 bits lets eight pixels be done at once.
#[inline]
pub(super) fn channels_565(bytes: [u8; 2]) -> [u16; 3] {
    let word = u16::from_be_bytes(bytes);
    [((word >> 11) * 0x21) >> 2, ((word >> 5 & 0x3f) * 0x41) >> 4, ((word & 0x1f) * 0x21) >> 2]
}

#[inline]
pub(super) fn channels_666(bytes: [u8; 3]) -> [u16; 3] {
    bytes.map(|byte| (byte & 0xfc | byte >> 6).into())
}

#[inline]
pub(super) fn rgb([red, green, blue]: [u16; 3]) -> u32 {
    u32::from(red) << 16 | u32::from(green << 8 | blue)
}

#[inline]
pub(super) fn bgr([red, green, blue]: [u16; 3]) -> u32 {
    rgb([blue, green, red])
}
