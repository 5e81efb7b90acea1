//! embedded-graphics' `MonoFont`.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};

use embedded_graphics::image::GetPixel;
use embedded_graphics::mono_font::MonoFont;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{OriginDimensions, Point};

use super::{Font, Glyph};

impl From<&MonoFont<'static>> for Font {
    fn from(&font: &MonoFont<'static>) -> Self {
        Self::lazy(move || glyphs(&font))
    }
}

fn glyphs(font: &MonoFont<'_>) -> Vec<Glyph> {
    let (cell, sheet) = (font.character_size, font.image.size());
    let across = sheet.width.checked_div(cell.width).unwrap_or(0) as usize;
    let cells = across * sheet.height.checked_div(cell.height).unwrap_or(0) as usize;
    let glyph = |(character, index): (char, usize)| {
        let corner = Point::new(
            (index % across) as i32 * cell.width as i32,
            (index / across) as i32 * cell.height as i32,
        );
        let points = (0..cell.height as i16).flat_map(|y| (0..cell.width as i16).map(move |x| (x, y)));
        let is_ink = |&(x, y): &(i16, i16)| {
            font.image.pixel(corner + Point::new(x.into(), y.into())) == Some(BinaryColor::On)
        };
        Glyph::new(character, (cell.width + font.character_spacing) as i16, points.filter(is_ink))
    };
    characters(font, cells).map(glyph).collect()
}

/// A mapping cannot list its characters, so each is tried, and the first that leads to a cell has it.
fn characters(font: &MonoFont<'_>, cells: usize) -> impl Iterator<Item = (char, usize)> {
    // A mapping may be a closure that subtracts, and expects only the characters that the firmware draws.
    let index =
        |character| panic::catch_unwind(AssertUnwindSafe(|| font.glyph_mapping.index(character))).ok();
    let mut panics = 0;
    let candidates = (' '..='\u{ffff}').map_while(move |character| {
        let found = index(character);
        panics += usize::from(found.is_none());
        (panics < 128).then_some(found.map(|found| (character, found)))
    });
    // Every unknown character leads to one cell, whose own character is next to that of a neighbouring cell.
    let replacement = index(char::MAX);
    let is_its_own = move |character: char, cell: usize| {
        let beside =
            |step: i32| char::from_u32(u32::from(character).wrapping_add_signed(step)).and_then(index);
        Some(cell) != replacement || beside(1) == Some(cell + 1) || cell > 0 && beside(-1) == Some(cell - 1)
    };
    let mut taken = BTreeSet::new();
    let known = candidates.flatten().filter(move |&(character, cell)| {
        cell < cells && !taken.contains(&cell) && is_its_own(character, cell) && taken.insert(cell)
    });
    known.take(cells)
}
