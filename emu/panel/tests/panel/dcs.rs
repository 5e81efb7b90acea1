//! The ILI9341, ST7735 and ST7789.

use mino_panel::{Blank, Check, Nanos, Start};

use crate::bench::{BLUE, Bench, GREEN, RED, WHITE};

const MS_5: Nanos = Nanos::from_millis(5);

#[test]
fn each_module_needs_its_own_settings_for_an_upright_picture_in_true_colours() {
    for (name, settings, (x, y)) in [
        ("ili9341", "36: 48", (0, 0)),
        ("st7789", "21:", (0, 0)),
        ("st7789-240x240", "21:", (0, 0)),
        ("st7789-135x240", "21:", (52, 40)),
        ("st7735", "", (0, 0)),
        ("st7735-128x128", "36: 08", (2, 1)),
        ("st7735-80x160", "36: 08 21:", (26, 1)),
    ] {
        let mut bench = Bench::new(name, Start::Black);
        bench.send("11:").wait(MS_5).send("29: 3a: 55").send(settings);
        bench.send(&format!("2a: {x:04x}{:04x} 2b: {y:04x}{:04x} 2c: f800 07e0 001f", x + 1, y + 1));
        assert_eq!(bench.lit(), [(0, 0, RED), (1, 0, GREEN), (0, 1, BLUE)], "{name}");
    }
}

#[test]
fn madctl_gives_all_eight_orientations() {
    for (madctl, first, second) in [
        ("00", (2, 5), (3, 5)),
        ("40", (237, 5), (236, 5)),
        ("80", (2, 314), (3, 314)),
        ("c0", (237, 314), (236, 314)),
        ("20", (5, 2), (5, 3)),
        ("60", (234, 2), (234, 3)),
        ("a0", (5, 317), (5, 316)),
        ("f0", (234, 317), (234, 316)),
    ] {
        let mut lit =
            Bench::warm("st7789").send(&format!("36: {madctl} 2a: 00020009 2b: 00050009 2c: f80007e0")).lit();
        lit.sort_by_key(|&(_, _, colour)| colour);
        assert_eq!(lit, [(second.0, second.1, GREEN), (first.0, first.1, RED)], "{madctl}");
    }
}

#[test]
fn pixels_have_three_bytes_until_colmod_says_otherwise() {
    let mut bench = Bench::new("st7735", Start::Black);
    assert_eq!(bench.send("11: 29: 2c: fc00 00 00fc83").lit(), [(0, 0, RED), (1, 0, 0x00ff82)]);
}

#[test]
fn ramwr_starts_again_and_ramwrc_goes_on() {
    assert_eq!(
        Bench::warm("st7789").send("2c: ffff 2c: f800 00: 3c: 001f").lit(),
        [(0, 0, RED), (1, 0, BLUE)]
    );
}

#[test]
fn pixels_outside_the_memory_are_dropped_and_reported() {
    let mut bench = Bench::warm("st7789");
    assert_eq!(bench.send("2a: 00ef00f0 2c: f800 ffff 001f").lit(), [(239, 0, RED), (239, 1, BLUE)]);
    assert_eq!(bench.tripped(), [Check::WindowOutsideMemory]);
    assert_eq!(bench.send("36: 20 2a: 0000013f 2b: 000000ef 2c: ffff").tripped(), []);
}

#[test]
fn scrolling_shows_the_addressed_row_at_the_top_of_its_area() {
    let mut bench = Bench::warm("st7789");
    bench.send("2a: 00000000 2b: 0009000c 2c: ffff f800 0000 07e0");
    assert_eq!(bench.send("37: 000a").lit(), [(0, 0, RED), (0, 2, GREEN), (0, 319, WHITE)]);
    assert_eq!(bench.send("33: 000a00140122 37: 000c").lit(), [(0, 9, WHITE), (0, 10, GREEN), (0, 28, RED)]);
    assert_eq!(bench.send("13:").lit(), [(0, 9, WHITE), (0, 10, RED), (0, 12, GREEN)]);
}

#[test]
fn partial_idle_and_inverted_modes() {
    let mut bench = Bench::warm("st7735");
    bench.send("2a: 00000000 2c: 8000 07e0 001f");
    assert_eq!(bench.send("30: 00010001 12:").lit(), [(0, 1, GREEN)]);
    assert_eq!(bench.send("30: 00020000 39:").lit(), [(0, 0, RED), (0, 2, BLUE)]);
    assert_eq!(bench.send("13: 38: 21:").lit(), [(0, 0, 0x7bffff), (0, 1, 0xff00ff), (0, 2, 0xffff00)]);
}

#[test]
fn sleep_blanks_the_screen_and_keeps_the_picture() {
    let mut bench = Bench::warm("ili9341");
    assert_eq!(bench.send("2c: f800 10:").wait(MS_5).lit(), []);
    assert_eq!(bench.panel.blank(), Some(Blank::Asleep));
    assert_eq!(bench.send("11:").wait(MS_5).send("28:").panel.blank(), Some(Blank::DisplayOff));
    assert_eq!(bench.send("11: 29:").lit(), [(0, 0, RED)]);
    assert_eq!(bench.tripped(), []);
}

#[test]
fn a_software_reset_keeps_madctl_and_colmod() {
    let mut bench = Bench::warm("ili9341");
    bench.send("2a: 00050006 01:").wait(MS_5).send("11:").wait(MS_5);
    assert_eq!(bench.send("29: 2c: f800").lit(), [(0, 0, RED)]);
    assert_eq!(bench.tripped(), []);
}

#[test]
fn unknown_commands_and_their_data_are_skipped_and_reported() {
    let mut bench = Bench::warm("ili9341");
    assert_eq!(bench.send("cf: 00c130 b6: 088227 2c: f800 77: 07e0 b6: 08a227 3a: 53").lit(), [(0, 0, RED)]);
    assert_eq!(
        bench.details(),
        [
            "the ILI9341 model has no command 77h",
            "the ILI9341 model does not implement A2h as parameter 2 of B6h",
            "the ILI9341 model does not implement COLMOD 53h"
        ]
    );
}
