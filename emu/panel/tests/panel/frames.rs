//! What `settle` says, and how a panel starts.

use mino_panel::{Check, Frame, Nanos, Rect, Region, Start};

use crate::bench::{Bench, RED};

fn region(x: u32, y: u32, width: u32, height: u32, bytes: u64) -> Region {
    Region { rect: Rect { x, y, width, height }, bytes }
}

#[test]
fn a_frame_lists_each_run_with_the_bytes_that_it_cost() {
    let mut bench = Bench::warm("ili9225");
    bench.send("37: 0002 36: 0003 20: 0002 22: f800 f800 0000 21: 0009 22: ffff 07: 1017");
    let regions = vec![region(2, 0, 2, 2, 16), region(3, 9, 1, 1, 6)];
    let frame = bench.settle();
    assert_eq!((frame.bytes, frame.changed_pixels, frame.regions), (25, 3, regions));
    assert_eq!(bench.settle(), Frame::default());
}

#[test]
fn erasing_and_redrawing_changes_nothing() {
    let mut bench = Bench::warm("st7789");
    assert_eq!(bench.send("2c: f800").settle().changed_pixels, 1);
    assert_eq!(bench.send("2c: 0000 2c: f800").settle().changed_pixels, 0);
}

#[test]
fn regions_are_where_the_glass_shows_them() {
    let mut bench = Bench::warm("st7789-135x240");
    bench.send("2c: ffff 2a: 00330035 2b: 00270029 37: 0001 2c:").send(&"ffff".repeat(9));
    assert_eq!(bench.settle().regions, [region(0, 0, 2, 1, 32)]);
}

#[test]
fn a_frame_of_countless_runs_stays_small_and_counts_every_byte() {
    let mut bench = Bench::warm("ili9225");
    let frame = bench.send(&"22: f800 ".repeat(3000)).settle();
    assert_eq!((frame.regions.len(), frame.changed_pixels), (1024, 3000));
    assert_eq!(frame.regions.iter().map(|region| region.bytes).sum::<u64>(), 9000);
    assert_eq!(frame.regions[1023].rect, Rect { x: 0, y: 5, width: 176, height: 13 });
}

fn noise(seed: u64) -> Bench {
    let mut bench = Bench::new("ili9225", Start::Cold { seed });
    bench.send("11: 103b 07: 1017").settle();
    bench
}

#[test]
fn a_cold_start_has_seeded_noise() {
    assert_eq!(noise(1).panel.picture(), noise(1).panel.picture());
    assert_ne!(noise(1).panel.picture(), noise(2).panel.picture());
    assert!(noise(1).lit().len() > 38_000);
    assert!(noise(1).lit().iter().all(|&(_, _, colour)| colour <= 0xffffff));
}

#[test]
fn unwritten_pixels_are_reported_once_drawing_is_on_show() {
    let mut bench = noise(1);
    assert!(!bench.panel.shows_drawing());
    assert_eq!(bench.tripped(), []);
    bench.send("22:").send(&"0000".repeat(176 * 219 + 170));
    assert!(bench.panel.shows_drawing());
    bench.settle();
    assert_eq!(bench.details(), ["6 visible pixels, within 6x1 at (0, 219), have never been written"]);
}

#[test]
fn memory_that_is_not_on_show_need_not_be_written() {
    let mut bench = Bench::new("st7789-240x240", Start::Cold { seed: 1 });
    bench
        .send("11:")
        .wait(Nanos::from_millis(5))
        .send("29: 3a: 55 2c:")
        .send(&"0000".repeat(240 * 240))
        .settle();
    assert_eq!(bench.tripped(), []);
    bench.send("37: 0001").settle();
    assert_eq!(bench.tripped(), [Check::UnwrittenPixels]);
}

#[test]
fn a_power_cycle_is_a_cold_start_measured_against_the_last_frame() {
    let mut bench = Bench::warm("ili9225");
    assert_eq!(bench.send("22: f800").lit(), [(0, 0, RED)]);
    bench.panel.power_cycle(7, Nanos(0));
    assert_eq!(bench.settle().changed_pixels, 1);
    bench.set(mino_panel::Line::ChipSelect, mino_panel::Level::Low).send("11: 103b 07: 1017").settle();
    assert_eq!(bench.panel.picture(), noise(7).panel.picture());
    assert!(!bench.panel.shows_drawing());
}
