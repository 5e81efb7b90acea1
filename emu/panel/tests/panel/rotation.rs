//! Glass that is turned, or round.

use mino_panel::{Hint, Profile, Rect, Rotation, Start};

use crate::bench::{Bench, RED, WHITE};

fn mounted(name: &str, rotation: Rotation) -> Bench {
    Bench::of(&Profile::builtin(name).unwrap().rotated(rotation), Start::Warm)
}

#[test]
fn pictures_and_regions_turn_clockwise() {
    let places = [(3, 1, 2, 1), (318, 3, 1, 2), (235, 318, 2, 1), (1, 235, 1, 2)];
    for (rotation, (x, y, width, height)) in Rotation::ALL.into_iter().zip(places) {
        let mut bench = mounted("st7789", rotation);
        bench.settle();
        let frame = bench.send("2a: 00030004 2b: 00010001 2c: f800 f800").settle();
        assert_eq!((frame.changed_pixels, frame.regions[0].rect), (2, Rect { x, y, width, height }));
        assert_eq!(bench.lit(), [(x, y, RED), (x + width - 1, y + height - 1, RED)]);
        let picture = bench.panel.picture();
        assert_eq!((picture.width(), picture.height()), bench.panel.profile().size());
    }
}

#[test]
fn a_turned_scan_order_earns_one_hint_and_that_rotation_sets_it_upright() {
    for (name, setting, pixels, rotation) in [
        ("st7789", "36: a0", "2c: f800 ffff", Rotation::Deg90),
        ("st7789", "36: c0", "2c: f800 ffff", Rotation::Deg180),
        ("st7789", "36: 60", "2c: f800 ffff", Rotation::Deg270),
        ("ili9341", "b6: 08c2 36: 08", "2c: f800 ffff", Rotation::Deg180),
        ("ili9225", "03: 1018 21: 00db", "22: f800 ffff", Rotation::Deg90),
    ] {
        let mut bench = Bench::warm(name);
        bench.send(setting).send(pixels).settle();
        assert_eq!(bench.panel.take_hint(), Some(Hint::Rotation(rotation)), "{setting}");
        bench.send(pixels).settle();
        assert_eq!((bench.panel.take_hint(), bench.tripped()), (None, vec![]));

        let mut bench = mounted(name, rotation);
        assert_eq!(bench.send(setting).send(pixels).lit(), [(0, 0, RED), (1, 0, WHITE)], "{setting}");
        assert_eq!(bench.panel.take_hint(), None);
    }
}

#[test]
fn an_upright_or_mirrored_order_earns_none_and_nor_does_a_stated_rotation() {
    let stated = mounted("st7789", Rotation::Deg0);
    for (mut bench, madctl) in [(Bench::warm("st7789"), "00"), (Bench::warm("st7789"), "20"), (stated, "60")]
    {
        bench.send("36:").send(madctl).send("2c: ffff").settle();
        assert_eq!(bench.panel.take_hint(), None, "{madctl}");
    }
}

#[test]
fn only_quarter_turns_are_rotations() {
    assert_eq!(" 270".parse(), Ok(Rotation::Deg270));
    for text in ["45", "-90", "360", "left"] {
        assert!(text.parse::<Rotation>().unwrap_err().to_string().contains("0, 90, 180 or 270"));
    }
}

#[test]
fn round_glass_has_no_corners_to_light_or_to_leave_unwritten() {
    let mut bench = Bench::new("gc9a01", Start::Cold { seed: 1 });
    bench.send("11:").wait(mino_panel::Nanos::from_millis(5)).send("29: 21: 3a: 05");
    bench.send("2a: 003200bd 2c:").send(&"ffff".repeat(140 * 240));
    let frame = bench.send("2a: 000000ef 2b: 001400db 2c:").send(&"ffff".repeat(240 * 200)).settle();
    // A circle of radius 120 has an area of 45,239.
    assert_eq!((frame.changed_pixels, bench.tripped()), (45_244, vec![]));
    assert_eq!([(0, 0), (0, 120), (120, 239)].map(|(x, y)| bench.pixel(x, y)), [0, WHITE, WHITE]);
}
