//! Short writes and pixels reach the panel many at a time, and nobody can tell. With a trace they come one by one.

use std::time::Duration;

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiDevice;
use fastrand::Rng;
use mino_sim::panel::Profile;
use mino_sim::time::Instant;
use mino_sim::{Board, Device, EventKind, Hardware, interrupt};

use crate::{boot, is_down, say};

/// Each command with its data.
type Script = Vec<(u8, Vec<u8>)>;

fn dcs_window([left, right, top, bottom]: [u8; 4]) -> Script {
    vec![(0x2a, vec![0, left, 0, right]), (0x2b, vec![0, top, 0, bottom]), (0x2c, vec![])]
}

fn ili9225_window([left, right, top, bottom]: [u8; 4]) -> Script {
    let registers = [(0x36, right), (0x37, left), (0x38, bottom), (0x39, top), (0x20, left), (0x21, top)];
    registers.into_iter().map(|(index, value)| (index, vec![0, value])).chain([(0x22, vec![])]).collect()
}

/// Draws small windows, some of them wrongly, amid everything else that firmware does.
fn scribble(board: &Board, window: fn([u8; 4]) -> Script, set_up: &[(u8, &[u8])], random: &mut Rng) {
    let (mut spi, mut dc) = (board.spi_device(), board.dc());
    let mut send = |command: u8, data: &[u8], piece: usize| {
        dc.set_low().unwrap();
        spi.write(&[command]).unwrap();
        dc.set_high().unwrap();
        spi.write(&[]).unwrap();
        data.chunks(piece).for_each(|piece| spi.write(piece).unwrap());
    };
    set_up.iter().for_each(|(command, data)| send(*command, data, 4));
    let (began, is_restless) = (Instant::now(), random.bool());
    for round in 0..6_000 {
        // A few places, so that drawings repeat and pixels flicker. The last overhangs the memory.
        let (left, top) = (random.choice([0, 9, 60]).unwrap(), random.choice([0, 5, 100, 218]).unwrap());
        let [width, height] = [(); 2].map(|()| random.choice([1, 1, 2, 9, 30]).unwrap());
        let mut script = window([left, left + width - 1, top, top + height - 1]);
        let length = 2 * usize::from(width) * usize::from(height) + usize::from(random.u8(..) == 0);
        script.last_mut().unwrap().1 = (0..length).map(|_| random.u8(..3)).collect();
        match random.u8(..) {
            0..4 => drop(script.remove(random.usize(..script.len()))),
            4 => script.insert(random.usize(..script.len()), (0x0e, vec![])),
            5 => script[0].1.clear(),
            6..20 => _ = is_down(board),
            20..23 if !is_restless => board.delay().delay_ms(2),
            23..26 => {
                let tell = move || say(format_args!("{round} {:?}", began.elapsed()));
                interrupt::after(Duration::from_micros(random.u64(..300)), tell);
            }
            _ => {}
        }
        let piece = random.choice([1, 4, 4, 4, 7, 64, 512]).unwrap();
        script.iter().for_each(|(command, data)| send(*command, data, piece));
    }
    say(format_args!("{:?}", began.elapsed()));
}

fn compare(module: &str, window: fn([u8; 4]) -> Script, set_up: &'static [(u8, &[u8])]) {
    for seed in 0..4 {
        let [together, singly] = [false, true].map(|is_traced| {
            let hardware = Hardware::new(Profile::builtin(module).unwrap()).button("a", &["Space"]);
            let mut emulator = boot(&Device::looping("scribbler", hardware, move |board| {
                if is_traced {
                    board.record_trace();
                }
                scribble(board, window, set_up, &mut Rng::with_seed(seed));
            }));
            emulator.run_until(5_000).unwrap();
            (emulator.take_events(), emulator.board().picture())
        });
        let count = |is_kind: fn(&EventKind) -> bool| singly.0.iter().filter(|it| is_kind(&it.kind)).count();
        assert!(count(|kind| matches!(kind, EventKind::Frame(frame) if frame.flicker_pixels > 0)) > 0);
        assert!(count(|kind| matches!(kind, EventKind::Finding(_) | EventKind::Repeats(_))) > 2);
        assert!(count(|kind| matches!(kind, EventKind::Log(_))) > 40);
        assert_eq!(together.0.len(), singly.0.len(), "seed {seed}");
        for (one, other) in together.0.iter().zip(&singly.0) {
            assert_eq!(format!("{one:?}"), format!("{other:?}"), "seed {seed}");
        }
        assert!(together.1 == singly.1, "seed {seed}");
    }
}

#[test]
fn on_a_dcs_controller() {
    compare("st7735", dcs_window, &[(0x11, &[]), (0x3a, &[0x05]), (0x29, &[])]);
}

#[test]
fn on_the_ili9225() {
    compare(
        "ili9225",
        ili9225_window,
        &[(0x11, &[0x10, 0x3b]), (0x03, &[0x10, 0x38]), (0x07, &[0x10, 0x17])],
    );
}
