//! A scene drawn through a published driver for each controller equals the scene drawn directly.

mod epaper;
mod lcd;
mod oled;
mod scene;

use mino_panel::{Check, Profile};
use mino_sim::{Board, EventKind, Hardware};

use crate::scene::{Ink, drawn_directly};

fn board(panel: &str) -> Board {
    Board::new(&Hardware::new(Profile::builtin(panel).unwrap()), 1)
}

fn tripped(board: &Board) -> Vec<(Check, String)> {
    board.settle();
    let finding = |kind| {
        if let EventKind::Finding(finding) = kind { Some((finding.check, finding.detail)) } else { None }
    };
    board.take_events().into_iter().filter_map(|event| finding(event.kind)).collect()
}

/// Whether upright glass shows the scene turned by so many quarters.
fn shows_the_scene<C: Ink>(board: &Board, panel: &str, quarters: usize, mirrored: bool) -> bool {
    board.settle();
    let profile = Profile::builtin(panel).unwrap();
    let mut expected = drawn_directly::<C>(profile.size(), quarters, mirrored);
    if profile.glass().round {
        let side = expected.width() as usize;
        let from_middle = |at: usize| at as f32 + 0.5 - side as f32 / 2.0;
        for (index, pixel) in expected.pixels_mut().iter_mut().enumerate() {
            *pixel *=
                u32::from(from_middle(index % side).hypot(from_middle(index / side)) <= side as f32 / 2.0);
        }
    }
    board.picture() == expected
}

#[track_caller]
fn assert_scene<C: Ink>(board: &Board, panel: &str, quarters: usize) {
    assert_eq!(tripped(board), [], "{panel}, {quarters} quarter turns");
    assert!(shows_the_scene::<C>(board, panel, quarters, false), "{panel}, {quarters} quarter turns");
}
