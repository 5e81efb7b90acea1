//! The command log and the VCD.

use mino_panel::{Level, Line, Nanos, SpiSettings};

use crate::bench::Bench;

fn recording(name: &str) -> Bench {
    let mut bench = Bench::warm(name);
    bench.panel.record();
    bench
}

#[test]
fn the_log_folds_runs_of_pixels() {
    let mut bench = recording("st7789");
    bench.send("2a: 0000 00ef 2c: f8 00f800").send(&"07e0".repeat(500)).wait(Nanos(1_234_567));
    bench.send("2c: 00010002000300040005 77: 000000000000 2c: ffff").set(Line::Backlight, Level::Low);
    assert_eq!(
        bench.panel.take_trace().command_log(),
        "     0.000  2Ah CASET              00 00 00 ef
     0.000  2Ch RAMWR              502 pixels: f800*2 07e0*500
     1.234  2Ch RAMWR              5 pixels: 0001 0002 0003 0004 ...
     1.234  77h unknown            00*6
     1.234  2Ch RAMWR              1 pixel: ffff
     1.234      backlight off
"
    );
    assert_eq!(
        bench.send("ffff").panel.take_trace().command_log(),
        "     1.234      data               1 pixel: ffff\n"
    );
}

#[test]
fn the_log_tells_an_oleds_parameters_from_its_commands() {
    assert_eq!(
        recording("ssd1306").send("21007faf: ffff 00").panel.take_trace().command_log(),
        "     0.000  21h column window      00 7f
     0.000  AFh display on
     0.000      data               3 columns: ff*2 00
"
    );
}

#[test]
fn nothing_is_kept_unless_asked() {
    assert_eq!(Bench::warm("st7789").send("2c: ffff").panel.take_trace().bytes(), []);
    assert_eq!(recording("st7789").send("2c: ffff").panel.take_trace().bytes(), [0x2c, 0xff, 0xff]);
}

#[test]
fn the_vcd_has_every_edge_at_its_time() {
    let mut bench = recording("st7789");
    bench.panel.set_spi(SpiSettings { hz: 10_000_000, mode: 0 });
    bench.wait(Nanos(1_000)).send("81:").wait(Nanos(1_000)).set(Line::ChipSelect, Level::High);
    let mut vcd = Vec::new();
    bench.panel.take_trace().write_vcd(&mut vcd).unwrap();
    let vcd = String::from_utf8(vcd).unwrap().replace('\n', " ");
    let (header, changes) = vcd.split_once("$enddefinitions $end ").unwrap();
    assert!(header.contains("$timescale 1 ns $end") && header.contains("$var wire 1 c cs $end"), "{header}");
    assert_eq!(
        changes,
        "#0 0a 0b 0c 0d 1e 1f #1000 1b #1050 1a #1100 0a 0b #1150 1a #1200 0a #1250 1a #1300 0a #1350 1a #1400 0a \
         #1450 1a #1500 0a #1550 1a #1600 0a #1650 1a #1700 0a 1b #1750 1a #1800 0a #2000 1c #3010 "
    );
}
