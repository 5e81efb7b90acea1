//! Firmware that panics, faults, hangs or reboots fails its test, says where, and leaves the next test alone.

use crate::common::Desk;
use crate::elf::{LINKED, LOCK_PIECE, SPIN};

/// The source file of the function that the faults are planted in.
const PLANTED_IN: &str = "core/src/game/";

fn crash(target: &str, code: &[u16], phrases: &[&str]) {
    let elf = LINKED.patched(LOCK_PIECE, code);
    let desk = Desk::with(&["press: [start, up]"]);
    desk.scenario("second", &["press: start", "expect: { screen: playing }"]);
    let outcome = desk.run_on(target, &["--elf", &elf.path]).expect(1, phrases);
    assert_eq!(outcome.column("status"), ["failed", "passed"]);
}

/// `code`, then `words` at the next multiple of four, for instructions that load relative to the program counter.
fn with_constants(code: &[u16], words: impl FnOnce(u32) -> Vec<u32>) -> Vec<u16> {
    const NOP: u16 = 0xBF00;
    let start = LINKED.address(LOCK_PIECE);
    let mut patch = if start.is_multiple_of(4) { vec![] } else { vec![NOP] };
    patch.extend(code);
    let words = words(start + 2 * patch.len() as u32);
    patch.extend(words.iter().flat_map(|&word| [word as u16, (word >> 16) as u16]));
    patch
}

/// Calls the image's own handler of an index out of bounds.
fn panic_at_line_42() -> Vec<u16> {
    let code = [
        0x2009, // movs r0, #9       the index
        0x2104, // movs r1, #4       the length
        0xA202, // adr  r2, location
        0x4B01, // ldr  r3, handler
        0x4798, // blx  r3
        SPIN,
    ];
    let handler = LINKED.address("panic_bounds_check") | 1;
    // The location is a file name's address and length, a line and a column.
    with_constants(&code, |at| vec![handler, at + 20, 4, 42, 1, u32::from_le_bytes(*b"x.rs")])
}

#[test]
#[ignore = "needs Renode"]
fn a_panic_reaches_the_host_over_the_probe_and_the_uart() {
    for target in ["renode:probe", "renode"] {
        crash(target, &panic_at_line_42(), &["panic", "the len is 4 but the index is 9", "x.rs:42"]);
    }
}

#[test]
#[ignore = "needs Renode"]
fn a_hard_fault_is_located() {
    const UDF: u16 = 0xDE00;
    crash("renode:probe", &[UDF], &["HardFault", PLANTED_IN]);
}

#[test]
#[ignore = "needs Renode"]
fn a_hang_is_located() {
    crash("renode", &[SPIN], &["watchdog", PLANTED_IN]);
}

/// No tick can note where this one is, so it takes the probe.
#[test]
#[ignore = "needs Renode"]
fn a_hang_with_interrupts_off_is_located_by_the_probe() {
    const CPSID_I: u16 = 0xB672;
    crash("renode:probe", &[CPSID_I, SPIN], &["watchdog", PLANTED_IN]);
}

#[test]
#[ignore = "needs Renode"]
fn an_unexpected_reboot_is_located() {
    let code = [
        0x4803, // ldr  r0, AIRCR
        0x4904, // ldr  r1, SYSRESETREQ
        0x0C02, // lsrs r2, r0, #16    a count that outlasts a tick
        0x3A01, // subs r2, #1
        0xD1FD, // bne  .-2
        0x6001, // str  r1, [r0]
        SPIN, SPIN,
    ];
    crash(
        "renode:probe",
        &with_constants(&code, |_| vec![0xE000_ED0C, 0x05FA_0004]),
        &["reboot", PLANTED_IN],
    );
}
