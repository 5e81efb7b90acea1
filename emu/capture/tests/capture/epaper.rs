//! What e-paper needs of a capture.

use mino_capture::{Flaw, Options};
use mino_panel::Check;

use crate::analyser::{Capture, RST};
use crate::decode_for;

const PANEL: &str = "ssd1680-128x296";
const BUSY: u8 = RST;

#[test]
fn a_recorded_busy_pin_overrules_the_models_times() {
    let refresh = [(0x22, vec![0xf7]), (0x20, vec![])];
    let began = Capture::of(&refresh, 0).samples.len() - 190;
    let sent = Capture::of(&[&refresh[..], &[(0x11, vec![3])]].concat(), 0);
    let interrupts = |busy_samples: usize, name| {
        let mut capture = sent.clone().named(&["SCK", "MOSI", "DC", "CS", name]);
        capture.samples.iter_mut().for_each(|levels| *levels &= !BUSY);
        capture.samples[began..][..busy_samples].iter_mut().for_each(|levels| *levels |= BUSY);
        let decoded = decode_for(PANEL, capture.vcd(), &Options::default()).unwrap();
        decoded.tripped.contains(&Check::CommandWhileBusy)
    };
    assert!(!interrupts(100, "BUSY"));
    assert!(interrupts(300, "BUSY"));
    assert!(interrupts(100, "spare"));
}

#[test]
fn only_a_start_inside_a_command_is_taken_to_be_late() {
    let flaws = |wire| decode_for(PANEL, wire, &Options::default()).unwrap().summary.flaws;
    assert!(matches!(flaws("d ff\nc 20\n")[..], [Flaw::BeganAfterSetUp { .. }]));
    assert_eq!(flaws("c 24\nd ff\nc 20\n"), []);
}
