//! Pictures in a terminal, two pixels to a character.

use mino_panel::Picture;
use mino_scenario::{Comparison, Shot};

const GAP: &str = "  ";

/// Before, after and difference, shrunk to fit.
pub(super) fn side_by_side(shot: &Shot, columns: usize, rows: usize) -> String {
    let files = match &shot.comparison {
        Comparison::Different { expected_png, difference } => {
            vec![("before", expected_png), ("after", &shot.png), ("difference", &difference.png)]
        }
        _ => vec![("after", &shot.png)],
    };
    let pictures: Vec<_> =
        files.into_iter().filter_map(|(title, png)| Some((title, Picture::from_png(png).ok()?))).collect();
    let largest = |side: fn(&Picture) -> u32| {
        pictures.iter().map(|(_, picture)| side(picture) as usize).max().unwrap_or(0)
    };
    let (width, height) = (largest(Picture::width), largest(Picture::height));
    let room = (columns / pictures.len().max(1)).saturating_sub(GAP.len());
    let shrink = width.div_ceil(room.max(1)).max(height.div_ceil(2 * rows.max(1))).max(1);
    let cells = width.div_ceil(shrink);

    let mut text: String = pictures.iter().map(|(title, _)| format!("{title:cells$}{GAP}")).collect();
    for row in 0..height.div_ceil(2 * shrink) {
        text.push('\n');
        for (_, picture) in &pictures {
            for x in 0..cells {
                let [upper, lower] =
                    [2 * row, 2 * row + 1].map(|y| average(picture, x * shrink, y * shrink, shrink));
                text += &format!("\x1b[38;2;{upper};48;2;{lower}m\u{2580}");
            }
            text += "\x1b[0m";
            text += GAP;
        }
    }
    text
}

/// The mean colour of a square, as `R;G;B`.
fn average(picture: &Picture, left: usize, top: usize, side: usize) -> String {
    let rows = picture.pixels().chunks(picture.width() as usize).skip(top).take(side);
    let square = rows.flat_map(|row| row.iter().skip(left).take(side));
    let mean = |shift: u32| {
        square.clone().map(|pixel| (pixel >> shift & 0xff) as usize).sum::<usize>() / (side * side)
    };
    format!("{};{};{}", mean(16), mean(8), mean(0))
}
