//! Firmware with a defmt timestamp and panic handler of its own. A program has one of each, so this is a test apart.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

use mino_sim::panel::Profile;
use mino_sim::{Crash, Device, Emulator, EventKind, Hardware};

defmt::timestamp!("{=u64:us}", 0x0123_4567_89ab_cdef);

#[defmt::panic_handler]
fn own_handler() -> ! {
    panic!("the firmware's own handler")
}

#[test]
fn lines_are_read_past_the_timestamp_and_the_handler_runs() {
    let device = Device::looping("own", Hardware::new(Profile::builtin("st7789").unwrap()), |_| {
        defmt::panic!("out of {=u8}", 3);
    });
    let emulator = Emulator::power_on(&device, Default::default());
    let events = emulator.board().take_events();
    assert!(
        events.iter().any(|event| matches!(&event.kind, EventKind::Log(line) if line.contains("out of 3")))
    );
    assert!(
        matches!(emulator.crash(), Some(Crash::Panic { message, .. }) if message.contains("own handler"))
    );
}
