//! The boxes that open over the well.

use super::chrome::paint_hint;
use super::well;
use crate::area::Area;
use crate::render::colour::{self, Colour};
use crate::render::{Align, Figure, Tile, Type};
use crate::scores::Name;

const BOX: Area = well::FRAME.inset(4, 51);
const CENTRE: i32 = BOX.centre();
const LETTER_PITCH: i32 = 24;
/// The three letters of a name, with the arrows above and below them.
const LETTERS: Area = Area::new(CENTRE - 35, BOX.top + 32, 70, 44);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialog {
    Paused { is_saved: bool },
    GameOver { label: &'static str, result: Figure },
    Finished { time: Figure },
    NameEntry { rank: u8, name: Name, cursor: u8 },
}

/// What must be repainted to go from one dialog, or none, to another.
pub(super) fn stale_area(shown: Option<&Dialog>, wanted: Option<&Dialog>) -> Option<Area> {
    match (shown, wanted) {
        _ if shown == wanted => None,
        (Some(Dialog::NameEntry { rank: was, .. }), Some(Dialog::NameEntry { rank, .. })) if was == rank => {
            Some(LETTERS)
        }
        _ => Some(BOX),
    }
}

impl Dialog {
    pub(super) fn paint(&self, tile: &mut Tile) {
        if !tile.touches(&BOX) {
            return;
        }
        tile.card(&BOX, colour::QUIET, colour::BACKDROP);
        match *self {
            Self::Paused { is_saved } => {
                line(tile, b"PAUSED", 14, Type::Heading, colour::GOLD);
                let (state, ink) =
                    if is_saved { ("GAME SAVED", colour::QUIET) } else { ("NOT SAVED", colour::WARNING) };
                line(tile, state.as_bytes(), 41, Type::Small, ink);
                paint_hint(tile, CENTRE, BOX.top + 64, "START", "RESUME");
                paint_hint(tile, CENTRE, BOX.top + 81, "SELECT", "LEAVE");
            }
            Self::GameOver { label, result } => {
                paint_result(tile, ["GAME", "OVER"], colour::WARNING, label, result)
            }
            Self::Finished { time } => paint_result(tile, ["WELL", "DONE"], colour::GOLD, "TIME", time),
            Self::NameEntry { rank, name, cursor } => paint_name_entry(tile, rank, name, cursor),
        }
    }
}

fn line(tile: &mut Tile, text: &[u8], down: i32, size: Type, ink: Colour) {
    tile.text(text, Align::Centre(CENTRE), BOX.top + down, size, ink);
}

fn paint_result(tile: &mut Tile, heading: [&str; 2], ink: Colour, label: &str, result: Figure) {
    line(tile, heading[0].as_bytes(), 8, Type::Heading, ink);
    line(tile, heading[1].as_bytes(), 29, Type::Heading, ink);
    line(tile, label.as_bytes(), 55, Type::Small, colour::QUIET);
    line(tile, &result.text(), 65, Type::Bold, colour::TEXT);
    paint_hint(tile, CENTRE, BOX.top + 85, "START", "CONTINUE");
}

fn paint_name_entry(tile: &mut Tile, rank: u8, name: Name, cursor: u8) {
    line(tile, if rank == 0 { b"NEW RECORD!" } else { b"TOP TEN!" }, 8, Type::Bold, colour::GOLD);
    line(tile, b"YOUR NAME", 21, Type::Small, colour::QUIET);
    for (place, &letter) in (0..).zip(name.as_bytes()) {
        let x = CENTRE + (i32::from(place) - 1) * LETTER_PITCH;
        let (border, ink) =
            if place == cursor { (colour::GOLD, colour::GOLD) } else { (colour::BORDER, colour::TEXT) };
        tile.card(&Area::new(x - 11, LETTERS.top + 9, 22, 26), border, colour::WELL);
        tile.text(&[letter], Align::Centre(x), LETTERS.top + 13, Type::Heading, ink);
        if place == cursor {
            tile.text(b"^", Align::Centre(x), LETTERS.top + 1, Type::Small, colour::GOLD);
            tile.text(b"_", Align::Centre(x), LETTERS.top + 36, Type::Small, colour::GOLD);
        }
    }
    paint_hint(tile, CENTRE, BOX.top + 85, "START", "DONE");
}
