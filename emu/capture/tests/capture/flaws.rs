//! Poor captures of sound firmware, and good captures of faulty firmware.

use std::io::Cursor;

use mino_capture::{Flaw, Options};
use mino_panel::{Check, Panel, Profile, Start};

use crate::analyser::{CS, Capture, DC, SCK, bytes, drawing};
use crate::decode;

fn rising_edges(capture: &Capture) -> Vec<usize> {
    let samples = &capture.samples;
    (1..samples.len()).filter(|&index| samples[index] & !samples[index - 1] & SCK != 0).collect()
}

#[test]
fn one_lost_clock_is_blamed_on_the_capture_wherever_it_is() {
    let sound = Capture::of(&drawing()[..1], 0);
    for edge in rising_edges(&sound) {
        let mut capture = Capture::of(&drawing(), 0);
        capture.samples[edge..edge + 2].iter_mut().for_each(|levels| *levels &= !SCK);
        let decoded = decode(capture.vcd());
        assert!(matches!(decoded.summary.flaws[..], [Flaw::LostClocks { broken: 1, .. }]), "{edge}");
        assert!(!decoded.tripped.contains(&Check::BytesInFlight), "{edge}");
        assert!(decoded.bytes.ends_with(&bytes(&drawing()[1..])), "{edge}");
    }
}

#[test]
fn a_glitch_on_the_clock_is_blamed_on_the_capture() {
    let sound = Capture::of(&drawing(), 0);
    let mut capture = Capture { samples: sound.samples.iter().flat_map(|&it| [it; 4]).collect(), ..sound };
    let edge = rising_edges(&capture)[19];
    capture.samples[edge + 1] &= !SCK;
    let decoded = decode(capture.vcd());
    assert!(matches!(decoded.summary.flaws[..], [Flaw::LostClocks { broken: 1, .. }]));
    assert!(!decoded.tripped.contains(&Check::BytesInFlight));
}

#[test]
fn an_analyser_that_is_too_slow_is_told_from_one_that_is_just_fast_enough() {
    let traffic = [drawing(), drawing(), drawing(), drawing()].concat();
    let sound = Capture::of(&traffic, 0);
    // Tenths of a sample between those that are kept; a bit is four samples.
    for step in 10..60 {
        let kept = (0..sound.samples.len() * 10).step_by(step).map(|tenths| sound.samples[tenths / 10]);
        let decoded = decode(Capture { samples: kept.collect(), ..sound.clone() }.vcd());
        if step <= 20 {
            assert_eq!((decoded.bytes, decoded.summary.flaws), (bytes(&traffic), vec![]), "{step}");
        } else {
            let flaws = decoded.summary.flaws;
            assert!(matches!(flaws[..], [Flaw::TooFewSamples { .. }]), "{step}: {flaws:?}");
        }
    }
}

#[test]
fn a_line_that_moves_while_the_clock_runs_on_is_still_the_firmwares_fault() {
    for bits in 1..8 {
        let sound = Capture::of(&drawing(), 0);
        let edges = rising_edges(&sound);
        let (mut early_dc, mut early_cs) = (sound.clone(), sound);
        early_dc.samples[edges[39 + bits] + 1..edges[48]].iter_mut().for_each(|levels| *levels |= DC);
        early_cs.samples[edges[31 + bits] + 1..edges[39] + 9].iter_mut().for_each(|levels| *levels |= CS);
        for capture in [early_dc.clone(), early_dc.named(&["SCK", "MOSI", "DC"]), early_cs] {
            let decoded = decode(capture.vcd());
            assert_eq!((decoded.tripped[0], decoded.summary.flaws), (Check::BytesInFlight, vec![]), "{bits}");
        }
    }
}

#[test]
fn a_clock_that_floats_up_before_cs_rises_is_nobodys_fault() {
    let mut capture = Capture::of(&drawing(), 0);
    let rises =
        (1..capture.samples.len()).filter(|&at| capture.samples[at] & !capture.samples[at - 1] & CS != 0);
    for rise in rises.collect::<Vec<_>>() {
        capture.samples[rise..rise + 20].iter_mut().for_each(|levels| *levels &= !CS);
        capture.samples[rise + 15..rise + 200].iter_mut().for_each(|levels| *levels |= SCK);
    }
    let decoded = decode(capture.vcd());
    assert_eq!((decoded.bytes, decoded.tripped, decoded.summary.flaws), (bytes(&drawing()), vec![], vec![]));
}

#[test]
fn a_first_edge_that_was_never_sent_is_the_firmwares_fault() {
    let mut capture = Capture::of(&[vec![(0x00, vec![])], drawing()].concat(), 0);
    capture.samples[..6].iter_mut().for_each(|levels| *levels |= SCK);
    let decoded = decode(capture.vcd());
    assert_eq!((decoded.tripped, decoded.summary.flaws), (vec![Check::BytesInFlight], vec![]));
}

#[test]
fn the_dummy_clock_of_a_read_is_nobodys_fault() {
    let mut capture = Capture::of(&[(0x04, vec![0; 3])], 0);
    let edge = rising_edges(&capture)[8];
    capture.samples.splice(edge..edge, capture.samples[edge..edge + 4].to_vec());
    let decoded = decode(capture.vcd());
    assert_eq!((decoded.tripped, decoded.summary.flaws), (vec![], vec![]));
}

#[test]
fn the_clock_is_measured_without_its_gaps_from_the_first_byte() {
    let mut capture = Capture::of(&drawing(), 0);
    for edge in rising_edges(&capture).into_iter().skip(3).step_by(8).rev() {
        capture.samples.splice(edge..edge, vec![capture.samples[edge - 1]; 500]);
    }
    let mut panel = Panel::new(&Profile::builtin("st7735").unwrap(), Start::Warm);
    let vcd = Cursor::new(capture.vcd().replace("100 ns", "4 ns"));
    let summary = mino_capture::decode(vcd, &Options::default(), &mut panel, |_| Ok(())).unwrap();
    assert_eq!((summary.clock_hz, summary.flaws), (Some(62_000_000), vec![]));
    let details: Vec<_> = panel.take_findings().into_iter().map(|finding| finding.detail).collect();
    assert!(matches!(&details[..], [only] if only.contains("62 MHz")), "{details:?}");
}

/// Whether the capture is taken to have missed the set-up, and the findings that stand all the same.
fn from_cold(wire: &str) -> (bool, Vec<Check>) {
    let mut panel = Panel::new(&Profile::builtin("st7789").unwrap(), Start::Black);
    let flaws =
        mino_capture::decode(Cursor::new(wire), &Options::default(), &mut panel, |_| Ok(())).unwrap().flaws;
    let mut findings = panel.take_findings();
    findings.retain(|finding| !flaws.iter().any(|flaw| flaw.could_cause(finding)));
    (matches!(flaws[..], [Flaw::BeganAfterSetUp { .. }]), findings.iter().map(|it| it.check).collect())
}

#[test]
fn a_late_start_excuses_only_what_came_before_the_set_up() {
    // One RGB565 pixel, which is short of the three bytes that a controller wants after a reset.
    let draw = "c 2c\nd f800\nc 00\n";
    let stands = vec![Check::HalfPixel];
    assert_eq!(from_cold(draw), (true, vec![]));
    assert_eq!(from_cold(&format!("{draw}reset\nwait 150000\nc 00\n")), (true, vec![]));
    assert_eq!(from_cold(&format!("{draw}reset\nwait 150000\nc 2c\nd f8\nc 00\n")), (true, stands.clone()));
    assert_eq!(from_cold(&format!("{draw}wait 2000000\nc 01\nwait 150000\nc 11\n")), (true, vec![]));
    assert_eq!(from_cold(&format!("c 29\nwait 20000\n{draw}")), (true, vec![]));
    for set_up in ["reset\nwait 150000\n", "c 01\nwait 150000\n", "c 36\nd 00\nc 11\nwait 150000\n"] {
        assert_eq!(from_cold(&format!("{set_up}{draw}")), (false, stands.clone()), "{set_up}");
    }
}
