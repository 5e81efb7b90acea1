//! With the EEPROM in any state the game can be played, and the handheld says what is wrong.

use mino_handheld::EEPROM;
use mino_scenario::{PixelComparator, Session};
use mino_sim::{Device, Eeprom, EepromChip};

fn with_eeprom(chip: EepromChip, fill: fn(&mut [u8])) -> Device {
    mino_handheld::device().with_hardware(|hardware| {
        hardware.part(EEPROM, move |_| {
            let mut eeprom = Eeprom::new(chip);
            fill(eeprom.contents_mut());
            eeprom
        })
    })
}

fn snapshot(session: &mut Session, name: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_comparator(Box::new(PixelComparator));
    settings.set_omit_expression(true);
    let png = session.picture().unwrap().to_png();
    settings.bind(|| insta::assert_binary_snapshot!(&format!("{name}.png"), png));
}

/// Checks the title, then plays a piece and pauses, which tries to save.
fn play(device: &Device, storage: &str) -> Session<'static> {
    let mut session = Session::emulate(device, 7).unwrap();
    session.expect("storage", storage).unwrap();
    snapshot(&mut session, storage);
    ["start", "up", "start"].into_iter().try_for_each(|button| session.press(button)).unwrap();
    session.expect("pieces", 1).unwrap();
    session
}

#[test]
fn corrupt() {
    let noise =
        |bytes: &mut [u8]| bytes.iter_mut().zip(0_u32..).for_each(|(byte, at)| *byte = (at * at / 7) as u8);
    let mut session = play(&with_eeprom(EepromChip::LC32, noise), "damaged");
    session.power_cycle().unwrap();
    session.expect("storage", "ok").unwrap();
    session.expect("suspended", true).unwrap();
}

#[test]
fn absent() {
    let elsewhere = EepromChip { address: 0x51, ..EepromChip::LC32 };
    let mut session = play(&with_eeprom(elsewhere, |_| ()), "absent");
    snapshot(&mut session, "not-saved");
    // The game can still be left and taken up again, for as long as the power stays on.
    ["select", "start"].into_iter().try_for_each(|button| session.press(button)).unwrap();
    session.expect("pieces", 1).unwrap();
}

#[test]
fn written_by_later_firmware() {
    let version_2 = |bytes: &mut [u8]| bytes[..8].copy_from_slice(&[2, 1, 1, 0xAB, 0x3E, 0x48, 0x16, 0x42]);
    play(&with_eeprom(EepromChip::LC32, version_2), "newer");
}

#[test]
fn unwritable() {
    // A chip with smaller pages wraps each write round, so what is read back is not what was sent.
    let device = with_eeprom(EepromChip { page: 8, ..EepromChip::LC32 }, |_| ());
    let mut session = Session::emulate(&device, 7).unwrap();
    ["start", "start", "select"].into_iter().try_for_each(|button| session.press(button)).unwrap();
    session.expect("storage", "unwritable").unwrap();
    snapshot(&mut session, "unwritable");
}
