//! Seeded properties of every parser.

use mino_capture::Options;
use mino_panel::{Level, Line, Nanos, Panel, Profile, SpiSettings, Start};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::analyser::{Capture, bytes, drawing, gzip, wire};
use crate::{decode, decode_for};

fn traffic() -> impl Strategy<Value = Vec<(u8, Vec<u8>)>> {
    vec((any::<u8>(), vec(any::<u8>(), 0..12)), 0..6)
        .prop_map(|rest| [vec![(0x2a, vec![0x55])], rest].concat())
}

fn exported(panel: &str, drive: impl FnOnce(&mut Panel)) -> Vec<u8> {
    let mut panel = Panel::new(&Profile::builtin(panel).unwrap(), Start::Warm);
    panel.record();
    drive(&mut panel);
    let mut vcd = Vec::new();
    panel.take_trace().write_vcd(&mut vcd).unwrap();
    vcd
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_format_gives_back_the_traffic(traffic in traffic(), mode in 0..4_u8, width in 1..4_usize, part in 50..900_usize) {
        let capture = Capture::of(&traffic, mode);
        let plain = decode(wire(&traffic));
        prop_assert_eq!(&plain.bytes, &bytes(&traffic));
        let texts = [capture.vcd(), capture.saleae_csv(), capture.sigrok_csv()];
        for file in texts.map(String::into_bytes).into_iter().chain([gzip(capture.vcd()), capture.session(width, part), capture.sal(width as u32, part), capture.dsl(part / 9)]) {
            let decoded = decode(file);
            prop_assert_eq!((&decoded.bytes, &decoded.log), (&plain.bytes, &plain.log));
            prop_assert_eq!(decoded.summary.mode, Some(mode));
        }
    }

    #[test]
    fn an_exported_spi_trace_decodes_to_itself(traffic in traffic(), mode in 0..4_u8, hz in 100_000..80_000_000_u32) {
        let vcd = exported("st7735", |panel| {
            panel.set_spi(SpiSettings { hz, mode });
            panel.set_line(Line::ChipSelect, Level::Low, Nanos(0));
            for (command, data) in &traffic {
                for (dc, bytes) in [(Level::Low, &[*command][..]), (Level::High, data)] {
                    panel.set_line(Line::DataCommand, dc, Nanos(0));
                    panel.write(bytes, Nanos(0));
                }
            }
        });
        let decoded = decode(vcd);
        prop_assert_eq!((decoded.log, decoded.summary.mode), (decode(wire(&traffic)).log, Some(mode)));
    }

    #[test]
    fn an_exported_i2c_trace_decodes_to_itself(transfers in vec(vec(any::<u8>(), 1..12), 1..6)) {
        let vcd = exported("ssd1306-i2c", |panel| transfers.iter().for_each(|bytes| panel.write_i2c(bytes, Nanos(0))));
        prop_assert_eq!(decode_for("ssd1306-i2c", vcd, &Options::default()).unwrap().bytes, transfers.concat());
    }

    #[test]
    fn a_cut_file_is_refused_or_gives_a_start_of_the_traffic(cut in any::<Index>()) {
        for file in samples() {
            if let Ok(decoded) = decode_for("st7735", &file[..cut.index(file.len())], &Options::default()) {
                prop_assert!(bytes(&drawing()).starts_with(&decoded.bytes));
            }
        }
    }

    #[test]
    fn a_damaged_file_causes_no_panic_and_no_unprintable_error(
        damage in vec((any::<Index>(), 0..200_usize, any::<bool>(), prop_oneof![any::<u8>(), 0x20..0x40_u8]), 1..6),
    ) {
        for mut file in samples().iter().cloned() {
            for (anywhere, early, in_header, byte) in &damage {
                let index = if *in_header { early % file.len() } else { anywhere.index(file.len()) };
                file[index] = *byte;
            }
            if let Err(error) = decode_for("st7735", file, &Options::default()) {
                prop_assert!(!error.to_string().contains(char::is_control), "{error}");
            }
        }
    }
}

fn samples() -> &'static [Vec<u8>] {
    static SAMPLES: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| {
        let capture = Capture::of(&drawing(), 0);
        let texts = [wire(&drawing()), capture.vcd(), capture.saleae_csv(), capture.sigrok_csv()];
        texts
            .map(String::into_bytes)
            .into_iter()
            .chain([gzip(capture.vcd()), capture.session(2, 999), capture.sal(1, 999), capture.dsl(99)])
            .collect()
    });
    &SAMPLES
}
