//! Pictures, and their PNG form.

mod decode;
mod packed;

use std::fmt;

use mino_files::Kind;
use serde::{Deserialize, Serialize};

use self::packed::Packed;

/// The longest side of a picture that is read from a file.
const LONGEST_SIDE: u32 = 4096;
/// The magic number and the IHDR chunk, with which every PNG starts.
const PNG_HEADER_BYTES: usize = 33;
const PNG_KEYWORD: &str = "Comment";

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The leftmost column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// How many columns.
    pub width: u32,
    /// How many rows.
    pub height: u32,
}

impl Rect {
    /// The smallest rectangle that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.width).max(other.x + other.width);
        let bottom = (self.y + self.height).max(other.y + other.height);
        Self { x, y, width: right - x, height: bottom - y }
    }

    /// The two as one, if they share a whole side.
    #[inline]
    pub(crate) fn joined(self, other: Self) -> Option<Self> {
        let both = self.union(other);
        let are_stacked =
            (self.x, self.width) == (other.x, other.width) && both.height == self.height + other.height;
        let are_abreast =
            (self.y, self.height) == (other.y, other.height) && both.width == self.width + other.width;
        (are_stacked || are_abreast).then_some(both)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} at ({}, {})", self.width, self.height, self.x, self.y)
    }
}

/// Rows of `0x00RRGGBB` pixels, top row first.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Packed", try_from = "Packed")]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<u32>,
}

/// Why a file could not be read as a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PictureError {
    /// It is damaged, or is something else.
    #[error("not a readable PNG: {0}")]
    NotPng(String),
    /// It is far larger than any panel.
    #[error("the picture is {0}x{1}, and the limit is {LONGEST_SIDE} pixels a side")]
    TooLarge(u32, u32),
    /// It stands in for a file that Git LFS has not fetched.
    #[error("not a PNG but a Git LFS pointer to one; fetch it with `git lfs pull`")]
    LfsPointer,
    /// The pixel at this place lets the background through, which glass never does.
    #[error("pixel ({0}, {1}) is not opaque, so how the picture looks depends on what is behind it")]
    Transparent(u32, u32),
    /// It has more than one frame.
    #[error("the picture is animated")]
    Animated,
    /// Viewers convert its colours.
    #[error("the picture has a colour profile other than sRGB, which changes how it looks; save it as sRGB")]
    ColourSpace,
    /// Viewers turn or mirror it.
    #[error("the picture has an Exif orientation, so viewers turn or mirror it; save it without one")]
    Oriented,
}

impl Picture {
    /// A black picture.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, pixels: vec![0; width as usize * height as usize] }
    }

    /// How many columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// How many rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[u32] {
        &self.pixels
    }

    /// Every pixel, row by row.
    pub fn pixels_mut(&mut self) -> &mut [u32] {
        &mut self.pixels
    }

    fn samples(&self) -> Vec<u8> {
        let mut samples = vec![0; 3 * self.pixels.len()];
        // A plain loop, to be quick unoptimised too.
        let (pixels, (triples, _), mut at) = (&self.pixels[..], samples.as_chunks_mut(), 0);
        while at < pixels.len() {
            triples[at] = [(pixels[at] >> 16) as u8, (pixels[at] >> 8) as u8, pixels[at] as u8];
            at += 1;
        }
        samples
    }

    /// Encodes the picture as an 8-bit RGB PNG.
    ///
    /// # Panics
    ///
    /// If the picture has no pixels, which PNG cannot express.
    pub fn to_png(&self) -> Vec<u8> {
        let samples = self.samples();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .add_text_chunk(PNG_KEYWORD.into(), Kind::SIGNATURE.into())
            .and_then(|()| encoder.write_header())
            .and_then(|mut writer| writer.write_image_data(&samples))
            .expect("any picture with pixels can be encoded to memory");
        file
    }

    /// A PNG file with the signature that [`to_png`](Self::to_png) gives, so that a copy of it is known as Mino's.
    pub fn signed_png(mut file: Vec<u8>) -> Vec<u8> {
        if !Kind::PNG.recognises(&file) && file.len() >= PNG_HEADER_BYTES {
            let signed = Self::new(1, 1).to_png();
            // A chunk has a length, a type and a checksum, and this one a zero between its two texts.
            let length = 12 + PNG_KEYWORD.len() + 1 + Kind::SIGNATURE.len();
            file.splice(
                PNG_HEADER_BYTES..PNG_HEADER_BYTES,
                signed.into_iter().skip(PNG_HEADER_BYTES).take(length),
            );
        }
        file
    }

    /// Decodes a PNG of any colour type and depth, to the colours in which a viewer shows it.
    ///
    /// # Errors
    ///
    /// If it is no PNG or is too large, or if its pixels alone do not say how it looks, as with transparency.
    pub fn from_png(file: &[u8]) -> Result<Self, PictureError> {
        decode::png(file)
    }
}

/// Gives a digest in place of the pixels, so that a failed comparison stays readable.
impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digest = self.pixels.iter().fold(0_u32, |sum, &pixel| sum.wrapping_mul(31).wrapping_add(pixel));
        write!(f, "Picture({}x{}, digest {digest:08x})", self.width, self.height)
    }
}
