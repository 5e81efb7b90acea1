//! What each screen looks like, and the diff renderer that gets it onto the glass.
//!
//! A [`Scene`] is a few hundred bytes of plain data that settle every pixel. Each kind can `paint` itself
//! whole, and those that change can `update` the glass from one state to another.

mod chrome;
mod dialog;
mod list;
mod play;
mod score_table;
mod sidebar;
mod test_card;
#[cfg(test)]
mod tests;
mod title;
mod well;

pub(crate) use self::dialog::Dialog;
pub(crate) use self::list::{Item, List};
pub(crate) use self::play::{Banner, Playfield};
pub(crate) use self::score_table::ScoreTable;
pub(crate) use self::sidebar::Sidebar;
pub(crate) use self::title::Title;
pub(crate) use self::well::Well;
use crate::area::SCREEN;
use crate::render::{Drawn, Glass, Tile, colour};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Scene {
    Title(Title),
    List(List),
    Scores(ScoreTable),
    TestCard,
    Play(Playfield),
}

impl Scene {
    fn paint(&self, tile: &mut Tile) {
        tile.fill(&SCREEN, colour::BACKDROP);
        match self {
            Self::Title(title) => title.paint(tile),
            Self::List(list) => list.paint(tile),
            Self::Scores(table) => table.paint(tile),
            Self::TestCard => test_card::paint(tile),
            Self::Play(playfield) => playfield.paint(tile),
        }
    }
}

/// Remembers the scene that is on the glass, and sends only what it takes to show another.
#[derive(Default)]
pub(crate) struct Renderer {
    shown: Option<Scene>,
}

impl Renderer {
    /// Makes the next update draw everything. Call it after an error, or when the display has been reset.
    pub(crate) fn forget(&mut self) {
        self.shown = None;
    }

    /// Brings the glass to `wanted`. In play this stops early for waiting input, and the next update does
    /// what is then left.
    pub(crate) fn update(&mut self, wanted: &Scene, glass: &mut dyn Glass) -> Drawn {
        match (&mut self.shown, wanted) {
            (Some(Scene::Play(shown)), Scene::Play(wanted)) => shown.update(wanted, glass),
            (Some(Scene::List(shown)), Scene::List(wanted)) if shown.has_layout_of(wanted) => {
                shown.update(wanted, glass)
            }
            (Some(shown), _) if shown == wanted => Ok(()),
            (shown, _) => {
                *shown = Some(wanted.clone());
                glass.repaint(&SCREEN, &|tile| wanted.paint(tile))
            }
        }
    }
}
