//! A check that waits leaves its quiet strides to the emulator, and that must never show.

use std::cell::Cell;
use std::rc::Rc;

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal::spi::{SpiBus, SpiDevice};
use mino_panel::{Blank, Picture, Profile};
use mino_scenario::{Description, Emulator, Fault, RunOptions, Scenario, Target, Watcher};
use mino_sim::{Board, Boot, Device, Event, Hardware, Input, Outcome, Strides, Values, chip};

/// The emulator, which counts the calls that let time pass.
struct Counted {
    emulator: Emulator,
    is_led_by_hand: bool,
    calls: Rc<Cell<u32>>,
}

/// Takes one stride at a time, as any target can.
struct Plain<'a>(&'a mut Emulator);

macro_rules! forward {
    ($($emulator:tt)+) => {
        fn describe(&self) -> Description {
            self.$($emulator)+.describe()
        }
        fn boot(&mut self, boot: &Boot) -> Result<(), Fault> {
            self.$($emulator)+.boot(boot)
        }
        fn give(&mut self, input: &Input) -> Result<Outcome, Fault> {
            self.$($emulator)+.give(input)
        }
        fn now(&self) -> u64 {
            self.$($emulator)+.now()
        }
        fn deadline(&self) -> Option<u64> {
            self.$($emulator)+.deadline()
        }
        fn is_mid_frame(&self) -> bool {
            self.$($emulator)+.is_mid_frame()
        }
        fn values(&mut self) -> Result<Values, Fault> {
            Ok(Emulator::values(&self.$($emulator)+))
        }
        fn picture(&mut self) -> Result<Picture, Fault> {
            self.$($emulator)+.picture()
        }
        fn blank(&self) -> Option<Blank> {
            self.$($emulator)+.blank()
        }
        fn take_events(&mut self) -> Vec<Event> {
            Emulator::take_events(&mut self.$($emulator)+)
        }
    };
}

impl Target for Plain<'_> {
    forward!(0);
}

impl Target for Counted {
    forward!(emulator);

    fn stride(&mut self, strides: &mut Strides) -> Result<(), Fault> {
        self.calls.update(|calls| calls + 1);
        if self.is_led_by_hand {
            Plain(&mut self.emulator).stride(strides)
        } else {
            self.emulator.stride(strides)
        }
    }
}

fn send(board: &Board, command: u8, data: &[u8]) {
    let (mut spi, mut dc) = (board.spi_device(), board.dc());
    dc.set_low().unwrap();
    spi.write(&[command]).unwrap();
    dc.set_high().unwrap();
    spi.write(data).unwrap();
}

fn start(board: &Board) {
    for (command, data) in [(0x11, &[][..]), (0x3a, &[0x55]), (0x2c, &[0; 240 * 320 * 2]), (0x29, &[])] {
        send(board, command, data);
        board.delay().delay_ms(150);
    }
}

/// Mostly nothing, or a drawing that changes nothing. A held button adds a mishap now and then.
fn tick(board: &Board, random: &mut fastrand::Rng, count: &mut u8) {
    let is_held = |button| board.button(button).is_low().unwrap();
    let held = ["stray", "crash", "reset"].map(is_held);
    match (random.u32(..400), held) {
        (0, _) => *count += 1,
        (1..20, _) => send(board, 0x2c, &vec![*count; 2 * random.usize(1..2_000)]),
        (20, [true, ..]) => {
            let mut bus = board.spi_bus();
            send(board, 0x2c, &[*count; 4_000]);
            bus.write(&[0]).and_then(|()| SpiBus::<u8>::flush(&mut bus)).unwrap();
        }
        (20, [_, true, _]) => panic!("planted"),
        (20, [.., true]) => chip::reset(chip::Cause::Software),
        _ => {}
    }
    board.publish("count", *count);
}

fn devices() -> [Device; 2] {
    let hardware = || {
        let bare = Hardware::new(Profile::builtin("st7789").unwrap());
        ["stray", "crash", "reset", "idle"]
            .into_iter()
            .fold(bare, |hardware, name| hardware.button(name, &[]))
    };
    let polled = Device::polled("polled", hardware(), |board| {
        let (board, mut random, mut count) = (board.clone(), fastrand::Rng::with_seed(board.seed()), 0);
        start(&board);
        move |now_ms| {
            tick(&board, &mut random, &mut count);
            Some(now_ms + random.u64(1..4))
        }
    });
    let looping = Device::looping("looping", hardware(), |board| {
        let (mut random, mut count) = (fastrand::Rng::with_seed(board.seed()), 0);
        start(board);
        loop {
            tick(board, &mut random, &mut count);
            board.delay().delay_us(random.u32(300..3_000));
        }
    });
    [polled, looping]
}

struct Diary(Vec<String>);

impl Watcher for Diary {
    fn event(&mut self, event: &Event) {
        self.0.push(format!("{event:?}"));
    }

    fn input(&mut self, at_ms: u64, input: &Input) {
        self.0.push(format!("{at_ms} {input:?}"));
    }
}

/// All that a run tells, and how often it had to be called to stride.
fn run(device: &Device, text: &str, is_led_by_hand: bool) -> (Vec<String>, u32) {
    let (calls, mut diary) = (Rc::new(Cell::new(0)), Diary(Vec::new()));
    let mut target = Counted { emulator: Emulator::new(device), is_led_by_hand, calls: calls.clone() };
    let report =
        Scenario::parse("a.yaml", text, &[]).unwrap().run(&mut target, &RunOptions::default(), &mut diary);
    diary.0.extend(report.failures.iter().map(|failure| format!("{} {}", failure.at_ms, failure.problem)));
    diary.0.push(format!("{} {} {:?}", report.evidence.game_ms, target.now(), report.last_screen));
    (diary.0, calls.get())
}

fn tells_the_same_in_fewer_calls(device: &Device) {
    let checks = ["wait-until: { count: 200, within: 3s }", "expect-text: { text: NEVER, within: 3s }"];
    for (seed, held) in (0..8).zip(["idle", "stray", "crash", "reset"].into_iter().cycle()) {
        let check = checks[seed / 4];
        let text = format!(
            "seed: {seed}\nsteps:\n- wait-until: {{ count: 1, within: 9s }}\n- hold: {held}\n- {check}"
        );
        let ((told, calls), (expected, calls_by_hand)) =
            (run(device, &text, false), run(device, &text, true));
        assert_eq!(told, expected, "{text}");
        assert!(10 * calls < calls_by_hand, "{calls} and {calls_by_hand} calls for {text}");
    }
}

#[test]
fn a_wait_tells_the_same_in_fewer_calls() {
    devices().iter().for_each(tells_the_same_in_fewer_calls);
}

#[test]
fn so_does_one_in_a_process_of_its_own() {
    let [_, looping] = devices();
    tells_the_same_in_fewer_calls(&looping.isolated().unwrap());
}
