//! Each frame's changes, and where pixels came from.

use mino_panel::{Canvas, Colours, Detail, Level, Line, Start};
use proptest::prelude::*;

use crate::bench::{Bench, seeded};
use crate::flicker::{boxes, modules};

fn followed(mut bench: Bench) -> (Bench, Canvas) {
    bench.panel.set_detail(Detail::Patches);
    let canvas = Canvas::new(bench.panel.profile().size());
    (bench, canvas)
}

fn show(bench: &mut Bench, canvas: &mut Canvas, words: &str) {
    bench.send(words).settle().changes.inspect(|changes| canvas.apply(changes));
    assert_eq!(canvas.picture(), bench.panel.picture());
}

/// The frame and the command.
fn origin(canvas: &Canvas, x: u32, y: u32) -> Option<String> {
    canvas.origin(x, y).map(|origin| format!("{} {}", origin.frame, origin.command))
}

#[test]
fn a_pixel_knows_its_last_write_wherever_it_is_scrolled_to() {
    let (mut bench, mut canvas) = followed(Bench::warm("st7789"));
    for words in
        ["2b: 00050005 2c: f800 f800", "", "2c: f800", "2c: f800 f800 3c: 001f", "2c: f800", "37: 0002"]
    {
        show(&mut bench, &mut canvas, words);
    }
    let origins = [0, 1, 2, 3].map(|x| origin(&canvas, x, 3).unwrap_or_default());
    assert_eq!(origins, ["3 2Ch RAMWR", "2 2Ch RAMWR", "2 3Ch RAMWRC", ""]);
    assert!(canvas.origin(1, 3).unwrap().mark < canvas.origin(2, 3).unwrap().mark);
    assert_eq!((canvas.origin(0, 5), canvas.origin(240, 0)), (None, None));
}

#[test]
fn frames_are_counted_on_over_a_power_cycle_which_forgets_every_origin() {
    let (mut bench, mut canvas) = followed(Bench::warm("ssd1306"));
    show(&mut bench, &mut canvas, "b0: ffff");
    assert_eq!(origin(&canvas, 1, 7).unwrap(), "0 data");
    bench.panel.power_cycle(1, bench.now);
    show(bench.set(Line::ChipSelect, Level::Low), &mut canvas, "8d14: a1: c8: af: ff");
    assert_eq!((origin(&canvas, 0, 7).unwrap(), canvas.origin(1, 7)), ("1 data".into(), None));
}

#[test]
fn ink_comes_from_the_write_and_not_from_the_refresh() {
    let (mut bench, mut canvas) = followed(Bench::warm("ssd1680-128x296"));
    show(&mut bench, &mut canvas, "24: 0f");
    assert_eq!(canvas.origin(0, 0), None);
    show(&mut bench, &mut canvas, "22: f7 20:");
    let origin = canvas.origin(0, 0).unwrap();
    assert_eq!((origin.frame, origin.command.code, canvas.origin(8, 0)), (0, Some(0x24), None));
}

#[test]
fn the_patches_of_a_canvas_paint_it_again() {
    let (mut bench, mut canvas) = followed(Bench::warm("ili9225"));
    for words in ["22: ffff ffff f800", "22: 001f"] {
        show(&mut bench, &mut canvas, words);
    }
    let mut again = Canvas::new((176, 220));
    canvas.patches().iter().for_each(|patch| again.add(patch));
    assert_eq!((canvas.patches().len(), again.picture()), (3, canvas.picture()));
    assert!((0..176).all(|x| again.origin(x, 0) == canvas.origin(x, 0)));
}

#[test]
fn a_tile_is_told_once_and_its_origin_outlasts_thousands_of_others() {
    let (mut bench, mut canvas) = followed(Bench::warm("st7789"));
    show(&mut bench, &mut canvas, "2a: 00090009 2c: 07e0");
    let tiles = ["2a: 00000001 2c: f800 001f f800 001f", "2a: 00000001 2c: 001f f800 001f f800"];
    for (turn, words) in (0..5_000).zip(tiles.iter().cycle()) {
        let changes = bench.send(words).settle().changes.unwrap();
        let [patch] = &changes.patches[..] else { panic!("{changes:?}") };
        assert_eq!(matches!(patch.colours, Colours::Known(_)), turn >= 2);
        canvas.apply(&changes);
    }
    assert_eq!(canvas.picture(), bench.panel.picture());
    assert_eq!([9, 0].map(|x| origin(&canvas, x, 0).unwrap()), ["0 2Ch RAMWR", "5000 2Ch RAMWR"]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_changes_add_up_to_the_picture_and_name_their_frame(profile in modules(), boxes in boxes()) {
        let (mut bench, mut canvas) = followed(Bench::of(&profile, Start::Warm));
        show(&mut bench, &mut canvas, "00:");
        for (number, words) in (1..).zip(&boxes) {
            let before = canvas.picture().clone();
            show(&mut bench, &mut canvas, words);
            let pairs = (0..).zip(before.pixels().iter().zip(canvas.picture().pixels()));
            for (index, _) in pairs.filter(|(_, (old, new))| old != new) {
                let origin = canvas.origin(index % before.width(), index / before.width());
                prop_assert_eq!(origin.map(|origin| origin.frame), Some(number));
            }
        }
    }
}
