//! The title screen.

use mino_core::Kind;

use super::chrome::{CENTRE, paint_hint};
use crate::area::{Area, WIDTH};
use crate::render::{Align, Figure, Sprite, Tile, Type, colour};
use crate::scores::Entry;
use crate::storage::Health;

const PITCH: i32 = 10;
const LOGO_TOP: i32 = 20;

/// Pictures in blocks: a capital is a block of that piece, and a small letter is its ghost.
type Mosaic = &'static [&'static [u8]];

/// Each letter, and its left edge.
#[rustfmt::skip]
const LOGO: [(i32, Mosaic); 4] = [
    (9, &[b"Z   Z", b"ZZ ZZ", b"Z Z Z", b"Z   Z", b"Z   Z"]),
    (65, &[b"O", b"O", b"O", b"O", b"O"]),
    (81, &[b"S  S", b"SS S", b"S SS", b"S  S", b"S  S"]),
    (127, &[b"IIII", b"I  I", b"I  I", b"I  I", b"IIII"]),
];

#[rustfmt::skip]
const SKYLINE: Mosaic = &[
    b"       TTT        ",
    b" L      T        L",
    b"IL             LLL",
    b"ILLSS L    IIIIOOJ",
    b"IJSSOOLtttSSTZZOOJ",
    b"IJJJOOLLtSSTTTZZJJ",
];

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Title {
    pub(crate) best: Option<Entry>,
    pub(crate) has_suspended_game: bool,
    pub(crate) storage: Health,
}

impl Title {
    pub(super) fn paint(&self, tile: &mut Tile) {
        for (left, letter) in LOGO {
            paint_mosaic(tile, left, LOGO_TOP, letter);
        }
        paint_mosaic(tile, -2, 161, SKYLINE);

        if let Some(best) = &self.best {
            let (score, top) = (Figure::Count(best.result).text(), 80);
            let place = Type::Bold.measure(&score, Align::Centre(CENTRE), top);
            tile.text(b"BEST", Align::Right(place.left - 7), top + 1, Type::Small, colour::QUIET);
            tile.text(&score, Align::Centre(CENTRE), top, Type::Bold, colour::TEXT);
            let name = best.name.as_bytes();
            tile.text(name, Align::Left(place.right + 7), top + 1, Type::Small, colour::QUIET);
        }

        let prompt = if self.has_suspended_game { "START TO CONTINUE" } else { "PRESS START" };
        let button = Type::Bold.measure(prompt.as_bytes(), Align::Centre(CENTRE), 102).inset(-10, -6);
        tile.card(&button, colour::GOLD, colour::WELL);
        tile.text(prompt.as_bytes(), Align::Centre(CENTRE), 102, Type::Bold, colour::GOLD);
        paint_hint(tile, CENTRE, 126, "A", "MENU");

        let (notice, ink) = match self.storage {
            Health::Ok => return,
            Health::Blank => ("NOTHING SAVED YET", colour::QUIET),
            Health::Damaged => ("DAMAGED SAVE WAS RESET", colour::WARNING),
            Health::Newer => ("SAVE NEEDS NEWER FIRMWARE", colour::WARNING),
            Health::Unwritable => ("EEPROM CANNOT BE WRITTEN", colour::WARNING),
            Health::Absent => ("NO EEPROM: CANNOT SAVE", colour::WARNING),
        };
        tile.text(notice.as_bytes(), Align::Centre(CENTRE), 144, Type::Small, ink);
    }
}

fn paint_mosaic(tile: &mut Tile, left: i32, top: i32, mosaic: Mosaic) {
    for (y, row) in (0..).zip(mosaic) {
        let top = top + y * PITCH;
        if !tile.touches(&Area::new(0, top, WIDTH, PITCH)) {
            continue;
        }
        for (x, letter) in (0..).zip(*row) {
            let left = left + x * PITCH;
            if !tile.touches(&Area::new(left, top, PITCH, PITCH)) {
                continue;
            }
            let Some(kind) = b"IOTSZJL".iter().position(|name| name.eq_ignore_ascii_case(letter)) else {
                continue;
            };
            let sprite = if letter.is_ascii_uppercase() { Sprite::block } else { Sprite::ghost };
            tile.sprite(left, top, sprite(Kind::ALL[kind]));
        }
    }
}
