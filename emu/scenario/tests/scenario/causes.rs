//! Differences between pictures, and their likely causes.

use mino_panel::{Picture, Rect};
use mino_scenario::{Cause, Difference};

const WIDTH: i64 = 48;
const HEIGHT: i64 = 64;

fn picture(width: i64, height: i64, rgb565: impl Fn(i64, i64) -> u16) -> Picture {
    let mut picture = Picture::new(width as u32, height as u32);
    for (index, pixel) in (0..).zip(picture.pixels_mut()) {
        let colour = u32::from(rgb565(index % width, index / width));
        *pixel = (colour >> 11) << 19 | (colour >> 5 & 63) << 10 | (colour & 31) << 3;
    }
    picture
}

/// Seeded blocks of colour on black, inside the glass.
fn scene(x: i64, y: i64) -> u16 {
    let mut rng = fastrand::Rng::with_seed((x / 5 * 100 + y / 3) as u64);
    if (0..WIDTH).contains(&x) && (0..HEIGHT).contains(&y) && rng.bool() { rng.u16(..) } else { 0 }
}

fn causes(actual: impl Fn(i64, i64) -> u16) -> Vec<Cause> {
    Difference::between(&picture(WIDTH, HEIGHT, scene), &picture(WIDTH, HEIGHT, actual)).unwrap().causes
}

fn bgr(colour: u16) -> u16 {
    (colour & 31) << 11 | colour & 0x07e0 | colour >> 11
}

#[test]
fn each_mistake_is_named() {
    let (right, bottom) = (WIDTH - 1, HEIGHT - 1);
    assert_eq!(causes(|x, y| bgr(scene(x, y))), [Cause::RedAndBlueSwapped]);
    assert_eq!(causes(|x, y| !scene(x, y)), [Cause::Inverted]);
    assert_eq!(causes(|x, y| scene(x, y).swap_bytes()), [Cause::BytesSwapped]);
    assert_eq!(causes(|x, y| scene(right - x, y)), [Cause::MirroredLeftToRight]);
    assert_eq!(causes(|x, y| scene(x, bottom - y)), [Cause::MirroredTopToBottom]);
    assert_eq!(causes(|x, y| scene(right - x, bottom - y)), [Cause::Turned(180)]);
    assert_eq!(causes(|x, y| scene(y, right - x)), [Cause::Turned(90)]);
    assert_eq!(causes(|x, y| scene(bottom - y, x)), [Cause::Turned(270)]);
    assert_eq!(causes(|x, y| scene(x - 2, y + 1)), [Cause::Shifted(2, -1)]);
    assert_eq!(causes(|x, y| !scene(right - x, y)), [Cause::Inverted, Cause::MirroredLeftToRight]);
}

#[test]
fn a_turn_that_changes_the_size_is_named_too() {
    let turned = picture(HEIGHT, WIDTH, |x, y| scene(y, HEIGHT - 1 - x));
    let difference = Difference::between(&picture(WIDTH, HEIGHT, scene), &turned).unwrap();
    assert_eq!(difference.causes, [Cause::Turned(90)]);
    assert!(difference.to_string().starts_with("the size is 64x48, expected 48x64"));
}

#[test]
fn a_far_shift_of_a_nearly_empty_screen_is_found() {
    let dot = |left, top| picture(240, 320, move |x, y| u16::from((x - left) / 2 == 0 && (y - top) / 2 == 0));
    assert_eq!(Difference::between(&dot(9, 9), &dot(9, 89)).unwrap().causes, [Cause::Shifted(0, 80)]);
}

#[test]
fn no_cause_is_made_up() {
    assert_eq!(causes(|_, _| 0), []);
    let corner = picture(WIDTH, HEIGHT, |x, y| u16::from(x < 3 && y < 3));
    assert_eq!(Difference::between(&corner, &picture(WIDTH, HEIGHT, |_, _| 0)).unwrap().causes, []);
}

#[test]
fn changed_pixels_are_counted_boxed_and_marked() {
    let expected = picture(WIDTH, HEIGHT, scene);
    assert!(Difference::between(&expected, &expected).is_none());
    let actual = picture(WIDTH, HEIGHT, |x, y| scene(x, y) ^ u16::from([(9, 4), (3, 20)].contains(&(x, y))));
    let difference = Difference::between(&expected, &actual).unwrap();
    assert_eq!(difference.bounds, Rect { x: 3, y: 4, width: 7, height: 17 });
    assert_eq!(difference.to_string(), "2 pixels differ, in a 7x17 box at (3, 4)");
    let marked = Picture::from_png(&difference.png).unwrap();
    let marks = (0..).zip(marked.pixels()).filter(|(_, pixel)| **pixel == 0xff_00_c8).map(|(index, _)| index);
    assert_eq!(marks.collect::<Vec<i64>>(), [4 * WIDTH + 9, 20 * WIDTH + 3]);
}
