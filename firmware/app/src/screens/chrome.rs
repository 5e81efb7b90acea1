//! What several screens have in common.

use crate::area::{Area, HEIGHT, SCREEN, WIDTH};
use crate::render::{Align, Tile, Type, colour};

pub(super) const CENTRE: i32 = SCREEN.centre();
const FOOTER: Area = Area::new(0, HEIGHT - 19, WIDTH, 19);

/// A page's name over a stripe in the colours of the pieces.
pub(super) fn paint_heading(tile: &mut Tile, heading: &str) {
    const STRIPE: i32 = 22;
    tile.text(heading.as_bytes(), Align::Centre(CENTRE), 10, Type::Heading, colour::TEXT);
    // In the order of the rainbow.
    for (place, kind) in (0..).zip([4, 6, 1, 3, 0, 5, 2]) {
        let left = CENTRE - STRIPE * 7 / 2 + place * STRIPE;
        tile.fill(&Area::new(left + 1, 34, STRIPE - 2, 2), colour::rgb(colour::HUES[kind]));
    }
}

/// Two hints along the bottom of the screen.
pub(super) fn paint_footer(tile: &mut Tile, [first, second]: [(&str, &str); 2]) {
    tile.fill(&FOOTER, colour::WELL);
    paint_hint(tile, WIDTH / 4 + 4, FOOTER.top + 6, first.0, first.1);
    paint_hint(tile, WIDTH * 3 / 4 - 4, FOOTER.top + 6, second.0, second.1);
}

/// A button's name on a key cap, and what it does, centred together on `centre`.
pub(super) fn paint_hint(tile: &mut Tile, centre: i32, top: i32, button: &str, action: &str) {
    const PADDING: i32 = 3;
    const GAP: i32 = 4;
    if !tile.touches(&Area::new(0, top - 2, WIDTH, 11)) {
        return;
    }
    let width = |text: &str| Type::Small.measure(text.as_bytes(), Align::Left(0), top).width();
    let cap_width = width(button) + 2 * PADDING;
    let cap = Area::new(centre - (cap_width + GAP + width(action)) / 2, top - 2, cap_width, 11);
    tile.rounded(&cap, colour::BORDER);
    tile.text(button.as_bytes(), Align::Left(cap.left + PADDING), top, Type::Small, colour::TEXT);
    tile.text(action.as_bytes(), Align::Left(cap.right + GAP), top, Type::Small, colour::QUIET);
}
