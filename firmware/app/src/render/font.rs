//! Two original bitmap fonts of capitals, drawn as text and turned into columns of bits when compiled.

const FIRST: u8 = b' ';
const GLYPHS: usize = 64;
/// How many columns of a sheet one glyph takes, with the gap after it.
const SHEET_PITCH: usize = 8;
const SPACE_WIDTH: u8 = 3;

/// Seven pixels high and thin, for labels and hints.
pub(crate) static SMALL: Font = Font::from_sheet(include_bytes!("fonts/small.txt"), 7);
/// Nine pixels high and heavy, for figures, menus and headings.
pub(crate) static BOLD: Font = Font::from_sheet(include_bytes!("fonts/bold.txt"), 9);

#[derive(Clone, Copy)]
struct Glyph {
    columns: [u16; SHEET_PITCH - 1],
    width: u8,
}

/// A proportional font whose digits are all of one width.
pub(crate) struct Font {
    glyphs: [Glyph; GLYPHS],
    pub(crate) height: i32,
}

impl Font {
    /// Reads bands of glyphs: a line that names each above its first column, then `height` lines in which
    /// `#` is ink.
    const fn from_sheet(sheet: &[u8], height: usize) -> Self {
        let mut glyphs = [Glyph { columns: [0; SHEET_PITCH - 1], width: 0 }; GLYPHS];
        glyphs[0].width = SPACE_WIDTH;
        let mut names = [0; GLYPHS];
        let (mut at, mut line, mut x) = (0, 0, 0);
        while at < sheet.len() {
            let (row, place, column) = (line % (height + 1), x / SHEET_PITCH, x % SHEET_PITCH);
            match sheet[at] {
                b'\r' => {}
                b'\n' if x == 0 => {}
                b'\n' => (line, x) = (line + 1, 0),
                byte => {
                    if row == 0 && column == 0 {
                        names[place] = (byte - FIRST) as usize;
                    } else if byte == b'#' {
                        let glyph = &mut glyphs[names[place]];
                        glyph.columns[column] |= 1 << (row - 1);
                        if glyph.width <= column as u8 {
                            glyph.width = column as u8 + 1;
                        }
                    }
                    x += 1;
                }
            }
            at += 1;
        }
        Self { glyphs, height: height as i32 }
    }

    /// A character's columns from left to right, with the top pixel in bit 0. Empty if the font lacks it.
    pub(crate) fn columns(&self, character: u8) -> &[u16] {
        let glyph = self.glyphs.get(usize::from(character.wrapping_sub(FIRST)));
        glyph.map_or(&[], |glyph| &glyph.columns[..usize::from(glyph.width)])
    }

    /// How far a character moves the pen.
    pub(crate) fn advance(&self, character: u8) -> i32 {
        self.columns(character).len() as i32 + 1
    }

    pub(crate) fn width(&self, text: &[u8]) -> i32 {
        text.iter().map(|&character| self.advance(character)).sum::<i32>() - 1
    }
}

/// Each font's characters with their columns, the top pixel in bit 0, for tests that read the screen. A character
/// moves the pen one past its columns.
pub fn fonts() -> [impl Iterator<Item = (char, &'static [u16])>; 2] {
    [&SMALL, &BOLD].map(|font| {
        let glyphs = (FIRST..).take(GLYPHS).map(move |character| (character.into(), font.columns(character)));
        glyphs.filter(|(_, columns)| !columns.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sheet_becomes_columns_whatever_its_line_endings() {
        let font = Font::from_sheet(b"L       -\r\n#.      ..\r\n##      ##\r\n\r\nI\n#\n#\n", 2);
        assert_eq!(font.columns(b'L'), [0b11, 0b10]);
        assert_eq!(font.columns(b'-'), [0b10, 0b10]);
        assert_eq!(font.columns(b'I'), [0b11]);
        assert_eq!(font.columns(b'~'), [0; 0]);
        assert_eq!(font.width(b"L I"), 2 + 1 + 3 + 1 + 1);
    }

    #[test]
    fn both_fonts_have_every_letter_and_digits_of_one_width() {
        for font in [&SMALL, &BOLD] {
            assert!((b'A'..=b'Z').all(|letter| !font.columns(letter).is_empty()));
            assert!((b'0'..=b'9').all(|digit| font.advance(digit) == font.advance(b'0')));
        }
    }
}
