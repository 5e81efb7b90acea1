//! u8g2's font format: a header, the glyphs below 256, and then the rest behind a table for skipping ahead.

use super::{Font, Glyph};

const HEADER_BYTES: usize = 23;

/// The bytes are not a whole u8g2 font.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not a whole u8g2 font")]
#[non_exhaustive]
pub struct FontError;

impl Font {
    /// A font in u8g2's format: the array of a C font, or the `DATA` of one from the u8g2-fonts crate.
    ///
    /// # Errors
    ///
    /// If the bytes end early or hold no glyph.
    pub fn u8g2(data: &[u8]) -> Result<Self, FontError> {
        glyphs(data).filter(|glyphs| !glyphs.is_empty()).map(Self::from_iter).ok_or(FontError)
    }
}

fn glyphs(data: &[u8]) -> Option<Vec<Glyph>> {
    let (header, body) = data.split_first_chunk::<HEADER_BYTES>()?;
    let word = |bytes: &[u8]| Some(u16::from_be_bytes(*bytes.first_chunk()?));
    let widths: [u8; 7] = *header[2..].first_chunk()?;
    if widths.iter().any(|&bits| bits > 8) {
        return None;
    }
    let mut glyphs = Vec::new();
    // Each record starts with its character and its own length.
    let mut rest = body;
    while let &[code, length @ 1..=u8::MAX] = rest.first_chunk()? {
        glyphs.push(glyph(code.into(), rest.get(2..length.into())?, widths)?);
        rest = &rest[length.into()..];
    }
    let table = body.get(word(&header[21..])?.into()..)?;
    rest = table.get(word(table)?.into()..)?;
    while let Some(code @ 1..) = word(rest) {
        let length = usize::from(*rest.get(2)?);
        glyphs.push(glyph(char::from_u32(code.into())?, rest.get(3..length)?, widths)?);
        rest = &rest[length..];
    }
    Some(glyphs)
}

/// The box and the advance, and then pairs of runs, blank and ink, each followed by a bit that says "again".
fn glyph(
    character: char,
    record: &[u8],
    [blank, ink, width, height, left, bottom, advance]: [u8; 7],
) -> Option<Glyph> {
    let mut bits = record.iter().flat_map(|byte| (0..8).map(move |bit| i32::from(byte >> bit & 1)));
    let mut take = |count: u8| (0..count).try_fold(0, |number, place| Some(number | bits.next()? << place));
    let (width, height) = (take(width)?, take(height)?);
    let [left, bottom, advance] = [left, bottom, advance].map(|count| Some(take(count)? - (1 << count) / 2));
    let (left, top) = (left?, -(height + bottom?));
    let (mut at, mut points) = (0, Vec::new());
    while at < width * height {
        let (blank, ink) = (take(blank)?, take(ink)?);
        loop {
            let run = at + blank..(at + blank + ink).min(width * height);
            points.extend(run.map(|at| ((left + at % width) as i16, (top + at / width) as i16)));
            at += blank + ink;
            if take(1)? == 0 {
                break;
            }
        }
    }
    Some(Glyph::new(character, advance? as i16, points))
}
