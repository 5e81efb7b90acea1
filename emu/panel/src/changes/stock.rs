//! The colours of patches: how they are packed, and which have been told before.

use serde::{Deserialize, Serialize};

use super::{Colours, Patch};
use crate::brush::widely;
use crate::{Origin, Picture, Rect};

/// With the next, this bounds the stock at 8 MiB.
const NAME_BITS: u32 = 11;
/// A larger patch is cut into bands, of which most stay the same when a frame buffer is sent again.
const MOST_PIXELS: u32 = 1024;
/// 2^64 over the golden ratio.
const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Pixels row by row, in four bytes for each run of one colour: its length less one, red, green and blue.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runs(#[serde(with = "serde_bytes")] Vec<u8>);

impl Runs {
    /// Plain loops, to be quick unoptimised too.
    pub(super) fn of(pixels: &[u32]) -> Self {
        let (mut bytes, mut at) = (Vec::new(), 0);
        while at < pixels.len() {
            let (start, colour, most) = (at, pixels[at], pixels.len().min(at + 256));
            while at < most && pixels[at] == colour {
                at += 1;
            }
            bytes.extend_from_slice(&(((at - start - 1) as u32) << 24 | colour).to_be_bytes());
        }
        Self(bytes)
    }

    /// The runs, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(super) fn unpacked(&self) -> Vec<u32> {
        let mut pixels = Vec::new();
        for &[more, red, green, blue] in self.0.as_chunks().0 {
            pixels.resize(pixels.len() + 1 + usize::from(more), u32::from_be_bytes([0, red, green, blue]));
        }
        pixels
    }
}

/// The pixels that go by each number, which is a hash of them.
pub(crate) struct Stock {
    named: Vec<Vec<u32>>,
    /// Kept only to spare an allocation.
    pixels: Vec<u32>,
}

impl Stock {
    pub(crate) fn new() -> Self {
        Self { named: vec![Vec::new(); 1 << NAME_BITS], pixels: Vec::new() }
    }

    /// Adds patches that show this part of a picture.
    pub(crate) fn tell(
        &mut self,
        picture: &Picture,
        part: Rect,
        origin: Option<Origin>,
        patches: &mut Vec<Patch>,
    ) {
        let (rows, mut y) = ((MOST_PIXELS / part.width).max(1), part.y);
        while y < part.y + part.height {
            let rect = Rect { y, height: rows.min(part.y + part.height - y), ..part };
            patches.push(Patch { rect, colours: self.colours(picture, rect), origin });
            y += rows;
        }
    }

    fn colours(&mut self, picture: &Picture, rect: Rect) -> Colours {
        self.pixels.clear();
        for y in rect.y..rect.y + rect.height {
            let start = (y * picture.width() + rect.x) as usize;
            self.pixels.extend_from_slice(&picture.pixels()[start..start + rect.width as usize]);
        }
        let number = widely(
            #[inline(always)]
            || hash(&self.pixels),
        );
        let known = &mut self.named[usize::from(number)];
        if *known == self.pixels {
            return Colours::Known(number);
        }
        known.clone_from(&self.pixels);
        Colours::Named(number, Runs::of(known))
    }
}

/// A sum, with a weight for each place, so that several pixels are taken at once.
#[inline(always)]
fn hash(pixels: &[u32]) -> u16 {
    let (mut sum, mut at) = (pixels.len() as u32, 0);
    while at < pixels.len() {
        let mixed =
            (pixels[at] ^ (at as u32).wrapping_mul(SCATTER as u32)).wrapping_mul((SCATTER >> 32) as u32);
        sum = sum.wrapping_add(mixed ^ mixed >> 15);
        at += 1;
    }
    (u64::from(sum).wrapping_mul(SCATTER) >> (u64::BITS - NAME_BITS)) as u16
}
