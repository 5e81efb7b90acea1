//! Where things go: the roomiest arrangement of which one for each player fits the window.

use ratatui::layout::{Rect, Size};

use super::Theme;

/// Room for any dialog.
const DIALOG_ROOM: Size = Size::new(40, 20);
const WIDEST_GAP: u16 = 6;

/// The size of one cell of the well on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    /// Two columns by one row, which is about square.
    Full,
    /// One column by half a row.
    Half,
    /// One column by one row, where there are no half blocks.
    Slim,
}

impl Scale {
    /// The screen size of `columns` by `rows` cells.
    pub(super) fn size(self, columns: u16, rows: u16) -> Size {
        match self {
            Self::Full => Size::new(2 * columns, rows),
            Self::Half => Size::new(columns, rows.div_ceil(2)),
            Self::Slim => Size::new(columns, rows),
        }
    }
}

/// One player's part of the screen. Places are `(x, y)` from its top left corner; the first row is the heading.
#[derive(Debug)]
pub(super) struct Panel {
    pub(super) scale: Scale,
    pub(super) size: Size,
    /// Lower than this the key legend is left out, and the rest still fits.
    least_height: u16,
    pub(super) well: (u16, u16),
    pub(super) hold: (u16, u16),
    pub(super) next: (u16, u16),
    pub(super) next_count: usize,
    /// Four rows hold each label beside its value, and more put it above.
    pub(super) stats: Rect,
    pub(super) legend: Option<(u16, u16)>,
}

const WIDE: Panel = Panel {
    scale: Scale::Full,
    size: Size::new(52, 23),
    least_height: 23,
    well: (15, 1),
    hold: (4, 2),
    next: (39, 2),
    next_count: 5,
    stats: Rect::new(4, 11, 10, 12),
    legend: Some((39, 19)),
};

const NARROW: Panel = Panel {
    size: Size::new(37, 23),
    well: (0, 1),
    hold: (23, 10),
    next: (23, 0),
    next_count: 3,
    stats: Rect::new(23, 14, 14, 4),
    legend: Some((23, 19)),
    ..WIDE
};

const HALF: Panel = Panel {
    scale: Scale::Half,
    size: Size::new(19, 22),
    least_height: 17,
    well: (0, 1),
    hold: (13, 10),
    next: (13, 2),
    next_count: 3,
    stats: Rect::new(1, 13, 16, 4),
    legend: Some((1, 18)),
};

const SLIM: Panel = Panel {
    scale: Scale::Slim,
    size: Size::new(19, 23),
    least_height: 23,
    well: (0, 1),
    hold: (13, 11),
    next: (13, 1),
    next_count: 3,
    stats: Rect::new(13, 15, 6, 8),
    legend: None,
};

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) panel: &'static Panel,
    /// Where each player's panel is.
    pub(super) areas: Vec<Rect>,
    pub(super) footer: Rect,
}

impl Layout {
    /// The layout, or else the smallest window that has one.
    pub(super) fn choose(window: Size, players: u16, theme: Theme) -> Result<Self, Size> {
        let smallest = if theme.has_half_blocks() { &HALF } else { &SLIM };
        let needs = |panel: &Panel| Size {
            width: (players * (panel.size.width + 1) - 1).max(DIALOG_ROOM.width),
            height: (panel.least_height + 1).max(DIALOG_ROOM.height),
        };
        let fits =
            |panel: &&Panel| needs(panel).width <= window.width && needs(panel).height <= window.height;
        let panel = [&WIDE, &NARROW, smallest].into_iter().find(fits).ok_or(needs(smallest))?;

        let spare = window.width - players * panel.size.width;
        let gap = (spare / (players + 1)).clamp(1, WIDEST_GAP);
        let left = (spare - gap * (players - 1)) / 2;
        let height = if panel.size.height < window.height { panel.size.height } else { panel.least_height };
        let footer_gap = u16::from(height + 2 <= window.height);
        let top = (window.height - height - footer_gap - 1) / 2;
        let area =
            |player| Rect::new(left + player * (panel.size.width + gap), top, panel.size.width, height);
        let footer = Rect::new(0, top + height + footer_gap, window.width, 1);
        Ok(Self { panel, areas: (0..players).map(area).collect(), footer })
    }
}
