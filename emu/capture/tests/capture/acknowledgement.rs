//! I2C bytes that were, or were not, acknowledged.

use mino_capture::{Flaw, Options};
use mino_panel::Check;

use crate::analyser::{Capture, MOSI, SCK};
use crate::{Decoded, decode_for};

const SWITCH_ON: [u8; 5] = [0x3c << 1, 0x00, 0x8d, 0x14, 0xaf];

/// The level of SDA at each clock, where only the first `acknowledged` bytes are.
fn clocks(bytes: &[u8], acknowledged: usize) -> Vec<bool> {
    let nine = |(index, byte): (usize, u8)| {
        (0..8).rev().map(move |bit| byte >> bit & 1 == 1).chain([index >= acknowledged])
    };
    bytes.iter().copied().enumerate().flat_map(nine).collect()
}

fn bus(transfers: &[Vec<bool>]) -> String {
    let mut samples = vec![SCK | MOSI];
    for clocks in transfers {
        samples.extend([SCK, 0]);
        samples.extend(clocks.iter().flat_map(|&high| [0, SCK, 0].map(|scl| scl | (MOSI * u8::from(high)))));
        samples.extend([0, SCK, SCK | MOSI]);
    }
    Capture { names: vec!["SCL", "SDA"], samples }.vcd()
}

fn decode(transfers: &[Vec<bool>]) -> Decoded {
    decode_for("ssd1306-i2c", bus(transfers), &Options::default()).unwrap()
}

#[test]
fn only_acknowledged_bytes_reach_the_panel() {
    for acknowledged in 0..=SWITCH_ON.len() {
        let decoded = decode(&[clocks(&SWITCH_ON, acknowledged)]);
        assert_eq!(decoded.bytes, SWITCH_ON[1..acknowledged.max(1)]);
        assert_eq!(decoded.tripped, [Check::NotAcknowledged].repeat(usize::from(acknowledged < 5)));
    }
}

#[test]
fn a_module_that_never_answers_can_be_allowed() {
    let mut options = Options::default();
    options.needs_acknowledgement = false;
    let decoded = decode_for("ssd1306-i2c", bus(&[clocks(&SWITCH_ON, 0)]), &options).unwrap();
    assert_eq!((&decoded.bytes[..], decoded.tripped), (&SWITCH_ON[1..], vec![]));
}

#[test]
fn an_unanswered_call_is_a_fault_unless_it_was_waiting_for_the_panel_to_start() {
    let (call, write) = (clocks(&SWITCH_ON[..1], 0), clocks(&SWITCH_ON, 5));
    assert_eq!(decode(&[call.clone(), call.clone()]).tripped, [Check::NotAcknowledged]);
    assert_eq!(decode(&[write.clone(), call.clone()]).tripped, [Check::NotAcknowledged]);
    assert_eq!(decode(&[call, clocks(&[0x50 << 1], 0), write]).tripped, []);
}

#[test]
fn a_write_to_another_address_says_whether_it_was_answered() {
    for (acknowledged, ending) in [(2, "0x3d was written to"), (0, "and nobody acknowledged it")] {
        let file = bus(&[clocks(&[0x3d << 1, 0], acknowledged)]);
        let error = decode_for("ssd1306-i2c", file, &Options::default()).err().unwrap().to_string();
        assert!(error.ends_with(ending), "{error}");
    }
}

#[test]
fn a_lost_clock_is_not_taken_for_a_missing_acknowledgement() {
    for lost in 0..30 {
        let mut damaged = clocks(&SWITCH_ON, 5);
        damaged.remove(lost);
        let decoded = decode(&[clocks(&SWITCH_ON, 5), damaged]);
        assert!(matches!(decoded.summary.flaws[..], [Flaw::LostClocks { broken: 1, .. }]), "{lost}");
        assert!(!decoded.tripped.contains(&Check::NotAcknowledged), "{lost}");
    }
}

#[test]
fn a_spare_clock_after_an_unanswered_call_is_no_flaw() {
    let call = [clocks(&[0x50 << 1], 0), vec![false]].concat();
    assert_eq!(decode(&[call, clocks(&SWITCH_ON, 5)]).summary.flaws, []);
}

#[test]
fn the_i2c_wires_are_chosen_over_those_of_spi() {
    let file = bus(&[clocks(&SWITCH_ON, 5)])
        .replace("$enddef", "$var wire 1 y SCK $end $var wire 1 z MOSI $end $enddef");
    assert_eq!(decode_for("ssd1306-i2c", file, &Options::default()).unwrap().bytes, SWITCH_ON[1..]);
}

#[test]
fn a_very_long_transfer_stays_acknowledged() {
    let long = [&[0x3c << 1, 0x40][..], &[0x55; 66_000]].concat();
    let decoded = decode(&[clocks(&long, long.len())]);
    assert_eq!(
        (decoded.bytes.iter().filter(|&&byte| byte == 0x55).count(), decoded.tripped),
        (66_000, vec![])
    );
}
