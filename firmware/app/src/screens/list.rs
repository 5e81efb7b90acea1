//! A page of items with one selected: the menu and the settings.

use super::chrome::{CENTRE, paint_footer, paint_heading};
use crate::area::{Area, SCREEN};
use crate::render::{Align, Drawn, Figure, Glass, Tile, Type, colour};

const HELP: Area = Area::new(0, 187, SCREEN.width(), 7);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Item {
    pub(crate) label: &'static str,
    /// What left and right change, if anything.
    pub(crate) value: Option<Figure>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct List {
    pub(crate) heading: &'static str,
    pub(crate) items: heapless::Vec<Item, 6>,
    pub(crate) selected: usize,
    /// A line about the selected item.
    pub(crate) help: &'static str,
}

impl List {
    pub(super) fn has_layout_of(&self, other: &Self) -> bool {
        (self.heading, self.items.len()) == (other.heading, other.items.len())
    }

    pub(super) fn paint(&self, tile: &mut Tile) {
        paint_heading(tile, self.heading);
        for (index, item) in self.items.iter().enumerate() {
            paint_item(tile, &self.row(index), item, index == self.selected);
        }
        tile.text(self.help.as_bytes(), Align::Centre(CENTRE), HELP.top, Type::Small, colour::QUIET);
        let has_values = self.items.iter().any(|item| item.value.is_some());
        paint_footer(tile, [if has_values { ("< >", "CHANGE") } else { ("A", "CHOOSE") }, ("B", "BACK")]);
    }

    /// Repaints the rows that differ, and the help line.
    pub(super) fn update(&mut self, wanted: &Self, glass: &mut dyn Glass) -> Drawn {
        let paint = |tile: &mut Tile| {
            tile.fill(&SCREEN, colour::BACKDROP);
            wanted.paint(tile);
        };
        for (index, (shown, item)) in self.items.iter().zip(&wanted.items).enumerate() {
            if (shown, index == self.selected) != (item, index == wanted.selected) {
                glass.repaint(&wanted.row(index), &paint)?;
            }
        }
        if self.help != wanted.help {
            glass.repaint(&HELP, &paint)?;
        }
        self.clone_from(wanted);
        Ok(())
    }

    /// The rows are centred between the heading and the help line.
    fn row(&self, index: usize) -> Area {
        const PITCH: i32 = 23;
        Area::new(10, 113 - self.items.len() as i32 * PITCH / 2 + index as i32 * PITCH, 156, PITCH - 4)
    }
}

fn paint_item(tile: &mut Tile, row: &Area, item: &Item, is_selected: bool) {
    if !tile.touches(row) {
        return;
    }
    let (border, inside, ink) = if is_selected {
        (colour::GOLD, colour::HIGHLIGHT, colour::TEXT)
    } else {
        (colour::BORDER, colour::WELL, colour::QUIET)
    };
    tile.card(row, border, inside);
    let (label, top) = (item.label.as_bytes(), row.top + 5);
    let Some(value) = item.value else {
        return tile.text(label, Align::Centre(CENTRE), top, Type::Bold, ink);
    };
    let middle = row.right - 44;
    tile.text(label, Align::Left(row.left + 6), top, Type::Bold, ink);
    tile.text(&value.text(), Align::Centre(middle), top, Type::Bold, colour::TEXT);
    if is_selected {
        tile.text(b"<", Align::Left(middle - 39), top + 1, Type::Small, colour::GOLD);
        tile.text(b">", Align::Right(middle + 39), top + 1, Type::Small, colour::GOLD);
    }
}
