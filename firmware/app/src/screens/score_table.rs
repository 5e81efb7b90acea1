//! One top ten.

use super::chrome::{paint_footer, paint_heading};
use crate::area::Area;
use crate::render::{Align, Figure, Tile, Type, colour};
use crate::scores::{Contest, Entry, PLACES, TopTen};

const CAPTIONS_TOP: i32 = 43;
const RANK: Align = Align::Right(27);
const NAME: Align = Align::Left(35);
const RESULT: Align = Align::Right(127);
const LINES: Align = Align::Right(163);

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct ScoreTable {
    pub(crate) contest: Contest,
    pub(crate) top_ten: TopTen,
    /// The place just earned.
    pub(crate) highlight: Option<u8>,
}

impl ScoreTable {
    pub(super) fn paint(&self, tile: &mut Tile) {
        paint_heading(tile, self.contest.title());
        let result = if self.contest == Contest::Sprint { "TIME" } else { "SCORE" };
        for (caption, align) in [("NAME", NAME), (result, RESULT), ("LINES", LINES)] {
            tile.text(caption.as_bytes(), align, CAPTIONS_TOP, Type::Small, colour::QUIET);
        }
        for rank in 0..PLACES as u8 {
            self.paint_row(tile, rank, self.top_ten.entries().get(usize::from(rank)));
        }
        paint_footer(tile, [("< >", "MORE"), ("B", "BACK")]);
    }

    fn paint_row(&self, tile: &mut Tile, rank: u8, entry: Option<&Entry>) {
        let row = Area::new(9, 55 + i32::from(rank) * 14, 158, 13);
        if !tile.touches(&row) {
            return;
        }
        let (ground, ink) = match entry {
            Some(_) if self.highlight == Some(rank) => (colour::HIGHLIGHT, colour::GOLD),
            Some(_) => (colour::WELL, colour::TEXT),
            None => (colour::WELL, colour::BORDER),
        };
        let top = row.top + 2;
        tile.rounded(&row, ground);
        tile.text(&Figure::Count(u32::from(rank) + 1).text(), RANK, top + 1, Type::Small, colour::QUIET);
        let Some(entry) = entry else { return tile.text(b"---", NAME, top, Type::Bold, ink) };
        tile.text(entry.name.as_bytes(), NAME, top, Type::Bold, ink);
        tile.text(&self.contest.figure(entry.result).text(), RESULT, top, Type::Bold, ink);
        tile.text(&Figure::Count(entry.lines.into()).text(), LINES, top + 1, Type::Small, colour::QUIET);
    }
}
