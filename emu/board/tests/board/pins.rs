use std::time::Duration;

use embedded_hal::i2c::I2c;
use embedded_hal::spi::SpiBus;
use mino_sim::chip::{self, Cause, Naming, Pin, SpiPins, Wake};
use mino_sim::panel::{Level, SpiSettings};
use mino_sim::{Board, ButtonState, Emulator, EventKind, Options, Value, thread};

use crate::{VERSION_1, read};

const HIGH: Option<Level> = Some(Level::High);
const LOW: Option<Level> = Some(Level::Low);

fn pin(name: &str) -> Pin {
    Naming::LetteredPorts.parse(name).unwrap()
}

fn boot(main: impl Fn() + Send + Sync + 'static) -> Emulator {
    Emulator::boot(&read(VERSION_1).unwrap().device("pins", main), Options::default()).unwrap()
}

fn publish(name: &str, value: impl Into<Value>) {
    Board::current().unwrap().publish(name, value);
}

fn findings(mut emulator: Emulator) -> Vec<String> {
    emulator.run_until(1_000).unwrap();
    let findings = emulator.take_events().into_iter().filter_map(|event| match event.kind {
        EventKind::Finding(finding) => Some(finding.to_string()),
        _ => None,
    });
    findings.collect()
}

fn spi(sck: &str, mosi: &str, hz: u32) -> mino_sim::hal::SpiBus {
    chip::spi(SpiPins { sck: Some(pin(sck)), mosi: Some(pin(mosi)), miso: None }, SpiSettings { hz, mode: 0 })
}

fn send_to_display(sck: &'static str, mosi: &'static str) -> Vec<String> {
    findings(boot(move || {
        thread::sleep(Duration::from_millis(200));
        ["PB0", "PA4", "PB12"].map(pin).iter().for_each(|pin| pin.drive(LOW));
        let mut bus = spi(sck, mosi, 1_000_000);
        bus.write(&[0]).and_then(|()| bus.flush()).unwrap();
        pin("PA4").drive(HIGH);
    }))
}

#[test]
fn a_part_that_is_selected_on_another_bus_does_not_contend() {
    assert_eq!(send_to_display("PA5", "PA7"), [""; 0]);
}

#[test]
fn a_bus_on_the_wrong_pins_names_the_pin_and_its_line() {
    let [swapped] = &send_to_display("PA7", "PA5")[..] else { panic!() };
    assert!(swapped.contains("`sck` is on PA5 (mino.toml:10)") && swapped.contains("swapped"), "{swapped}");
    let [elsewhere] = &send_to_display("PB3", "PB5")[..] else { panic!() };
    assert!(elsewhere.contains("PA5 (mino.toml:10), but the firmware uses PB3 as `sck`"), "{elsewhere}");
}

#[test]
fn a_wrong_pin_is_named_although_the_firmware_panics_over_it() {
    let device = read(VERSION_1).unwrap().device("pins", || {
        spi("PA7", "PA5", 1_000_000).write(&[0]).unwrap();
        panic!("no display");
    });
    let events = Emulator::power_on(&device, Options::default()).take_events();
    let is_named =
        |kind: &_| matches!(kind, EventKind::Finding(found) if found.to_string().contains("swapped"));
    assert!(events.iter().any(|event| is_named(&event.kind)), "{events:?}");
}

#[test]
fn each_bus_runs_at_its_own_rate() {
    let emulator = boot(|| {
        let began = chip::uptime();
        spi("PB13", "PB15", 100_000).write(&[0xFF; 10]).unwrap();
        publish("micros", (chip::uptime() - began).as_micros() as u32);
    });
    assert_eq!(emulator.values()["micros"], Value::from(800));
}

#[test]
fn a_button_needs_a_pull_from_the_chip_or_the_board() {
    let read = |name: &'static str, pull| {
        findings(boot(move || {
            pin(name).pull(pull);
            pin(name).read();
        }))
    };
    assert_eq!([read("PA0", HIGH), read("PA1", None)].concat(), [""; 0]);
    assert!(
        read("PA0", None)[0].contains("`up` is on PA0 (mino.toml:13) and pulls it low, but the pin floats")
    );
    assert!(read("PA0", LOW)[0].contains("turn on the pin's pull-up"));
}

#[test]
fn what_the_firmware_waits_for_and_what_has_no_model_are_named() {
    let mut emulator = boot(|| {
        chip::unmodelled("I2S");
        thread::spawn(|| thread::block_on(pin("PB10").await_level(Level::Low)));
        while chip::i2c(Some(pin("PB6")), Some(pin("PB7")), 400_000).write(0x44, &[0]).is_err() {
            thread::sleep(Duration::from_millis(10));
        }
    });
    emulator.run_until(100).unwrap();
    assert_eq!(
        emulator.values()[chip::WAITING_FOR].to_string(),
        "`int` of `touch` is on PB10 (mino.toml:27); it keeps calling 0x44 on I2C, where nothing answers"
    );
    let is_hint = |kind| matches!(kind, EventKind::Hint(hint) if hint.starts_with("I2S has no model"));
    assert!(emulator.take_events().into_iter().any(|event| is_hint(event.kind)));
}

#[test]
fn outputs_and_voltages_have_their_names() {
    let mut emulator = boot(|| {
        pin("PC13").pwm(1_000, 1, 4);
        pin("PC14").light(&[[1, 2, 3], [255, 128, 0]]);
        loop {
            publish("battery-reading", pin("PA2").convert(12));
            publish("ladder", pin("PA3").millivolts());
            thread::sleep(Duration::from_millis(10));
        }
    });
    emulator.set_button("left", ButtonState::Pressed).unwrap();
    emulator.run_until(20).unwrap();
    let values = emulator.values();
    let shown =
        ["led.percent", "horn", "horn.1", "battery-reading", "ladder"].map(|name| values[name].to_string());
    assert_eq!(shown, ["25", "floating", "#ff8000", "2296", "600"]);
}

#[test]
fn i2c_that_is_worked_by_hand_reaches_a_part_both_ways() {
    let mut emulator = boot(|| {
        let (scl, sda) = (pin("PB6"), pin("PB7"));
        chip::i2c(Some(scl), Some(sda), 400_000).write(0x50, &[0, 7, 0xA6]).unwrap();
        thread::sleep(Duration::from_millis(10));
        let set = |pin: Pin, is_high: bool| pin.drive(LOW.filter(|_| !is_high));
        let start =
            || [(sda, true), (scl, true), (sda, false), (scl, false)].map(|(pin, level)| set(pin, level));
        let nine_bits = |byte: u8| {
            (0..9).rev().fold(0_u16, |heard, bit| {
                set(sda, (u16::from(byte) << 1 | 1) >> bit & 1 == 1);
                set(scl, true);
                let is_high = sda.read() == Level::High;
                set(scl, false);
                heard << 1 | u16::from(is_high)
            })
        };
        start();
        let refusals: u16 = [0xA0, 0, 7].map(|byte| nine_bits(byte) & 1).iter().sum();
        start();
        publish("refusals", refusals + (nine_bits(0xA1) & 1));
        publish("byte", nine_bits(0xFF) >> 1);
    });
    emulator.run_until(100).unwrap();
    assert_eq!(["refusals", "byte"].map(|name| emulator.values()[name].clone()), [0, 0xA6].map(Value::from));
}

#[test]
fn each_reset_has_its_cause_and_keeps_what_the_chip_keeps() {
    let mut emulator = boot(|| {
        let story = format!(
            "{}{:?} ",
            String::from_utf8(chip::kept("story").unwrap_or_default()).unwrap(),
            chip::cause()
        );
        chip::keep("story", story.as_bytes());
        publish("story", story);
        match chip::cause() {
            Cause::PowerOn => {
                thread::sleep(Duration::from_secs(6));
                chip::reset(Cause::Software)
            }
            Cause::Software => {
                for _ in 0..10 {
                    chip::arm_watchdog(Some(Duration::from_millis(150)));
                    thread::sleep(Duration::from_millis(100));
                }
                chip::keep("story", b"Fed ");
                thread::sleep(Duration::from_secs(60));
            }
            Cause::Watchdog => {
                chip::sleep_deeply(Wake { after: Some(Duration::from_secs(5)), pins: Vec::new() })
            }
            Cause::Timer => chip::sleep_deeply(Wake { after: None, pins: vec![(pin("PA0"), Level::Low)] }),
            Cause::Pin(_) => {}
        }
    });
    emulator.run_until(30_000).unwrap();
    assert!(!emulator.values().contains_key("story"), "it sleeps");
    emulator.set_button("up", ButtonState::Pressed).unwrap();
    emulator.run_until(30_100).unwrap();
    assert_eq!(emulator.values()["story"], Value::from("Fed Watchdog Timer Pin(Pin(0)) "));
    emulator.power_cycle().unwrap();
    assert_eq!(emulator.values()["story"], Value::from("PowerOn "));
}
