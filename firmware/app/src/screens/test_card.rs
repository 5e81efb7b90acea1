//! A picture that shows up a wrong offset, mirroring, colour order or inversion.

use super::chrome::{CENTRE, paint_hint};
use crate::area::{Area, HEIGHT, SCREEN, WIDTH};
use crate::render::colour::{Colour, rgb};
use crate::render::{Align, Tile, Type};

const BLACK: Colour = rgb(0x000000);
const WHITE: Colour = rgb(0xFFFFFF);
const BARS: [(&str, u32); 3] = [("RED", 0xFF0000), ("GREEN", 0x00FF00), ("BLUE", 0x0000FF)];

pub(super) fn paint(tile: &mut Tile) {
    // A missing side of this border is an offset.
    tile.fill(&SCREEN, WHITE);
    tile.fill(&SCREEN.inset(1, 1), BLACK);

    tile.fill(&Area::new(4, 4, 11, 11), WHITE);
    tile.text(b"TOP LEFT", Align::Left(19), 6, Type::Small, WHITE);
    tile.text(b"BOTTOM RIGHT", Align::Right(WIDTH - 6), HEIGHT - 13, Type::Small, WHITE);
    tile.text(b"TEST CARD", Align::Centre(CENTRE), 28, Type::Heading, WHITE);

    for (place, (name, hue)) in (0..).zip(BARS) {
        let bar = Area::new(10 + place * 53, 58, 50, 50);
        tile.fill(&bar, rgb(hue));
        tile.text(name.as_bytes(), Align::Centre(bar.centre()), bar.bottom + 5, Type::Bold, WHITE);
    }

    // Swapped bytes or a lost bit break up this ramp.
    for step in 0..12 {
        tile.fill(&Area::new(10 + step * 13, 132, 13, 22), rgb(0x15_1515 * (step as u32 + 1)));
    }
    tile.text(b"WHITE BORDER ON ALL SIDES", Align::Centre(CENTRE), 164, Type::Small, WHITE);
    paint_hint(tile, CENTRE, 184, "B", "BACK");
}
