//! What is said when an I2C address is refused.

use embedded_hal::i2c::I2c;
use mino_sim::chip::{self, End, Pin, WAITING_FOR, Wire, Wiring};
use mino_sim::{Device, Emulator, EventKind, Sensor};

use crate::hardware;

/// The hints, and what the firmware is said to wait for, once it has read in vain from `address`.
fn said_of(address: u8, command: Option<u8>) -> (Vec<String>, String) {
    let wire = |(pin, name): (u16, &str)| Wire {
        pin: Pin(pin),
        end: End::Terminal(Some("air".into()), name.into()),
        line: 1,
    };
    let wiring = Wiring { wires: [(0, "scl"), (1, "sda")].map(wire).into(), ..Wiring::default() };
    let hardware = hardware("st7789").part("air", |_| Sensor::builtin("sht4x").unwrap()).wired(wiring);
    let device = Device::looping("impatient", hardware, move |_| {
        let mut bus = chip::i2c(Some(Pin(0)), Some(Pin(1)), 400_000);
        command.inspect(|&command| bus.write(address, &[command]).unwrap());
        assert!((0..9).all(|_| bus.read(address, &mut [0; 6]).is_err()));
    });
    let mut emulator = Emulator::boot(&device, Default::default()).unwrap();
    let hint = |kind| if let EventKind::Hint(hint) = kind { Some(hint) } else { None };
    let hints = emulator.take_events().into_iter().filter_map(|event| hint(event.kind)).collect();
    (hints, emulator.values()[WAITING_FOR].to_string())
}

#[test]
fn a_sensor_that_is_measuring_or_has_nothing_to_tell_is_not_called_missing() {
    for command in [Some(0xfd), None] {
        assert_eq!(said_of(0x44, command), (vec![], "it keeps reading `air`".into()));
    }
    let (hints, waiting) = said_of(0x45, None);
    assert_eq!(hints, ["nothing on I2C answers at 0x45: is a part missing from mino.toml?"]);
    assert_eq!(waiting, "it keeps calling 0x45 on I2C, where nothing answers");
}
