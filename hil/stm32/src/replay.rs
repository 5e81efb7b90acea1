//! The stand-in firmware, which does on the emulator's board what the binary has done on Renode.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::rc::Rc;

use embedded_hal::spi::SpiBus as _;
use mino_elf::{Log, Stack};
use mino_sim::chip::{self, End, Pin, Serial, SpiPins, Wiring, replay};
use mino_sim::hal::{I2c, SpiBus};
use mino_sim::panel::{Level, SpiSettings};
use mino_sim::{Ack, Board, Direction};

use crate::bench::{Signal, Surroundings};
use crate::protocol::{Kind, NO_PIN, Order, Orders, Record, Wired};
use crate::{Binary, Running};

/// Renode runs no further than this without an answer, so that its records stay few and Ctrl-C is heard.
const LONGEST_RUN_NANOS: u64 = 20_000_000;
/// A firmware that ends in one of these has failed.
const DEAD_ENDS: [&str; 8] = [
    "Error_Handler",
    "assert_failed",
    "__assert_func",
    "abort",
    "rust_begin_unwind",
    "core::panicking::",
    "panic_halt::",
    "vApplicationStackOverflowHook",
];

pub(crate) struct Replay<'a> {
    running: &'a Running,
    binary: &'a Binary,
    pub(crate) board: Board,
    boot: u64,
    pub(crate) orders: Orders,
    /// On a bench.
    pub(crate) surroundings: Option<Surroundings>,
    /// The pins that the board may drive, each with the level that Renode was last told.
    inputs: Vec<(Pin, Option<Level>)>,
    /// Each button's pin, and its level at power-on if it needs the chip's pull.
    buttons: BTreeMap<Pin, Option<Level>>,
    pulled: BTreeSet<Pin>,
    spis: BTreeMap<(u32, u32), SpiBus>,
    i2c: Option<I2c>,
    serials: BTreeMap<u32, (u32, Serial)>,
    stack: Rc<RefCell<Stack>>,
    log: Log,
    /// Whether the firmware has used a bus since it last paused.
    is_drawing: bool,
}

/// One boot, which ends when the board's power is cut or the firmware stops.
pub(crate) fn run(running: &Running) {
    let (binary, board) = (running.binary(), Board::current().expect("this is a device's firmware"));
    let stack = Rc::new(RefCell::new(Stack::new(binary.image.program.clone())));
    let traced = stack.clone();
    replay::name_callers(move || traced.borrow().callers());
    let mut session = Replay {
        running,
        binary,
        board,
        boot: 0,
        orders: Orders::default(),
        surroundings: running.state().surroundings.take(),
        inputs: Vec::new(),
        buttons: BTreeMap::new(),
        pulled: BTreeSet::new(),
        spis: BTreeMap::new(),
        i2c: None,
        serials: BTreeMap::new(),
        stack,
        log: Log::new(&binary.image.program),
        is_drawing: false,
    };
    session.boot();
    let mut allowed = u64::MAX;
    loop {
        let orders = std::mem::take(&mut session.orders);
        let (question, answer) = session.exchange(&orders);
        if question.kind == Kind::Sync && session.surroundings.is_some() {
            allowed = Surroundings::take_turn(&mut session, &question);
        }
        replay::at_once(|| session.look_at_inputs());
        let until = replay::still_until().min(replay::now() + LONGEST_RUN_NANOS).min(allowed);
        session.orders.add_timed(Order::Go, until, [answer, 0], &[]);
    }
}

fn pin(number: u8) -> Option<Pin> {
    (number != NO_PIN).then_some(Pin(number.into()))
}

fn level(code: u32) -> Option<Level> {
    (code & 3 != 0).then(|| Level::from(code & 3 == 2))
}

fn class(end: &End) -> Wired {
    match end {
        End::Terminal(owner, line) => match (owner, line.as_str()) {
            (_, "sda" | "scl") => Wired::Data,
            (_, "busy" | "tearing") => Wired::Reactive,
            (None, _) => Wired::Display,
            (_, "sck" | "mosi" | "miso" | "cs" | "tx" | "rx") => Wired::Plain,
            _ => Wired::Reactive,
        },
        _ => Wired::Plain,
    }
}

/// D0 to D7 and WR, if the display has them.
fn parallel_pins(wiring: &Wiring) -> Option<Vec<u8>> {
    let lines = (0..8).map(|bit| format!("d{bit}")).chain(["wr".into()]);
    lines.map(|line| Some(wiring.to(None, &line)?.pin.0 as u8)).collect()
}

impl Replay<'_> {
    /// Gives orders, and does what the chip then does up to its next question. Returns that, and its answer.
    pub(crate) fn exchange(&mut self, orders: &Orders) -> (Record, u32) {
        let mut state = self.running.state();
        let records = if state.boots == self.boot {
            state.connection.exchange(orders)
        } else {
            Err("its Renode has gone on to another boot".into())
        };
        drop(state);
        let carried_out =
            records.unwrap_or_else(|failure| replay::stop(failure)).into_iter().map(|mut record| {
                self.surroundings.iter().for_each(|surroundings| surroundings.reroute(&mut record));
                replay::run_to(record.nanos, self.is_drawing);
                let answer = replay::at_once(|| self.carry_out(&record));
                (record, answer)
            });
        carried_out.fold(None, |_, last| Some(last)).expect("records end with a question")
    }

    fn tell(&mut self, signal: Signal<'_>) {
        self.surroundings.iter_mut().for_each(|surroundings| surroundings.tell(signal));
    }

    fn boot(&mut self) {
        let Binary { image, board, .. } = self.binary;
        let mut state = self.running.state();
        if state.boots == 0 {
            self.describe();
        }
        if replay::is_first_boot() {
            state.unmodelled.clear();
            self.orders.add(Order::Erase, 0, 0, &[]);
            for (start, bytes) in image.pieces.iter().filter(|_| self.surroundings.is_none()) {
                self.orders.add(Order::Load, *start as u32, 0, bytes);
            }
        }
        let numbers = [image.vector_table(), replay::is_traced().into()];
        self.orders.add_timed(Order::Boot, self.board.seed(), numbers, &[]);
        state.boots += 1;
        self.boot = state.boots;
        drop(state);

        for wire in &board.wiring.wires {
            let is_button = matches!(wire.end, End::Button { millivolts: None, .. });
            let needs_pull = matches!(wire.end, End::Button { has_resistor: false, .. });
            self.buttons.extend(is_button.then(|| (wire.pin, needs_pull.then(|| wire.pin.peek()))));
            if is_button || class(&wire.end) >= Wired::Data {
                self.inputs.push((wire.pin, None));
            }
        }
        replay::at_once(|| self.binary.known_inputs.iter().for_each(|pin| _ = pin.read()));
    }

    fn describe(&mut self) {
        let (Binary { image, variables, board, .. }, orders) = (self.binary, &mut self.orders);
        let wiring = &board.wiring;
        orders.add(Order::Survey, wiring.surveyor.is_some().into(), 0, &[]);
        for wire in &wiring.wires {
            let wired = wiring.on(wire.pin).map(|wire| class(&wire.end)).max().unwrap_or(Wired::Plain);
            orders.add(Order::Wire, wire.pin.0.into(), wired as u32, &[]);
            if let End::Terminal(owner, line) = &wire.end
                && line == "sck"
                && wiring.to(owner.as_deref(), "miso").is_some()
            {
                let select = wiring.to(owner.as_deref(), "cs").map_or(NO_PIN.into(), |wire| wire.pin.0);
                orders.add(Order::Answerer, wire.pin.0.into(), select.into(), &[]);
            }
        }
        orders.add(Order::Parallel, 0, 0, &parallel_pins(wiring).unwrap_or_default());
        if self.surroundings.is_some() {
            return orders.add(Order::Free, 0, 0, &[]);
        }
        orders.add(Order::Rtt, image.program.rtt().unwrap_or(0), 0, &[]);
        variables.iter().for_each(|variable| orders.add(Order::Watch, variable.address, variable.size, &[]));
    }

    /// Returns the answer, if the record is a question.
    fn carry_out(&mut self, &Record { kind, first, second, ref bytes, .. }: &Record) -> u32 {
        let pins = first.to_le_bytes().map(pin);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        self.is_drawing |= matches!(kind, Kind::Spi | Kind::Parallel | Kind::I2cStart | Kind::I2cWrite);
        match (kind, &mut self.i2c) {
            (Kind::Pin, _) => {
                let (pin, pull) = (Pin(first as u16), level(second >> 2));
                _ = if pull.is_some() { self.pulled.insert(pin) } else { self.pulled.remove(&pin) };
                pin.set(level(second), pull);
                if self.inputs.iter().all(|(input, _)| *input != pin) {
                    self.tell(Signal::Level(pin, level(second).or(pull)));
                } else if self.surroundings.is_some() {
                    // As when a part acknowledges on a bus that is worked by hand.
                    self.look_at_inputs();
                }
            }
            (Kind::Wave, _) => Pin(first as u16 & 0xFF).pwm(second, first >> 8, 1 << 16),
            (Kind::Voltage, _) => return Pin(first as u16).millivolts(),
            (Kind::Spi | Kind::SpiExchange, _) => {
                let [sck, mosi, miso, _] = pins;
                let settings = SpiSettings { hz: second.max(1), mode: (first >> 24) as u8 };
                self.tell(Signal::Spi([sck, mosi], settings, bytes));
                let bus = self
                    .spis
                    .entry((first, second))
                    .or_insert_with(|| chip::spi(SpiPins { sck, mosi, miso }, settings));
                let mut answer = [0];
                // Only a test plants failures.
                let _ = if kind == Kind::Spi { bus.write(bytes) } else { bus.transfer(&mut answer, bytes) };
                let _ = bus.flush();
                return answer[0].into();
            }
            (Kind::Parallel, _) => replay::strobe(bytes),
            (Kind::I2cStart, open) => {
                let address = (first >> 16) as u8;
                let direction = if address % 2 == 1 { Direction::Read } else { Direction::Write };
                let bus = open.get_or_insert_with(|| chip::i2c(pins[0], pins[1], second.max(1)));
                let is_answered = bus.start(address >> 1, direction) == Ack::Accepted;
                self.tell(Signal::I2cStart([pins[0], pins[1]], second));
                self.tell(Signal::I2c(&[address], is_answered));
                return is_answered.into();
            }
            (Kind::I2cWrite, Some(bus)) => {
                bus.send(bytes);
                self.tell(Signal::I2c(bytes, true));
            }
            (Kind::I2cRead, Some(bus)) => {
                let mut byte = [0];
                bus.receive(&mut byte);
                self.tell(Signal::I2c(&byte, true));
                return byte[0].into();
            }
            (Kind::I2cStop, open) => {
                open.take().iter_mut().for_each(I2c::stop);
                self.tell(Signal::I2cStop);
            }
            (Kind::Reset, _) => self.tell(Signal::Reset),
            (Kind::Uart, _) => self.send_serial(first, second, bytes),
            (Kind::Rtt, _) => _ = self.board.log().write_str(&self.log.text(bytes)),
            (Kind::Log, _) => _ = self.board.log().write_str(&text(bytes)),
            (Kind::Rest, _) => {
                self.is_drawing = false;
                replay::pause();
            }
            (Kind::Sampled, _) => self.sample(first, second),
            (Kind::Value, _) => {
                if let Some(variable) = self.binary.variables.get(first as usize) {
                    self.board.publish(&variable.name, variable.read(bytes));
                }
            }
            (Kind::Stack, _) => self.stack.borrow_mut().follow(bytes),
            (Kind::Note, _) => replay::remark(&text(bytes)),
            (Kind::Unmodelled, _) => {
                chip::unmodelled(&text(bytes));
                self.running.state().unmodelled.insert(text(bytes));
            }
            (Kind::Stuck, _) => replay::remark(&self.accusation(&text(bytes))),
            (Kind::Stop, _) => replay::stop(self.accusation(&text(bytes))),
            (Kind::Parked, _) => {
                if self.stack.borrow().is_within(&DEAD_ENDS) {
                    replay::stop(self.accusation("has given up, and is in an endless loop"));
                }
            }
            (Kind::CoreClock, _) => self.running.state().crystal_core_hz = Some(first),
            (Kind::Sync | Kind::Reply | Kind::I2cWrite | Kind::I2cRead, _) => {}
        }
        0
    }

    fn accusation(&self, what: &str) -> String {
        format!("the firmware {what}; it was in {}", self.stack.borrow().place())
    }

    /// A port is read whole, so a button that lacks its pull counts as read only once it moves. Its turn may be to come.
    fn sample(&self, port: u32, inputs: u32) {
        let read = (0..16).filter(|bit| inputs >> bit & 1 == 1).map(|bit| Pin(port as u16 * 16 + bit));
        let counts = |pin: &Pin| {
            self.buttons.get(pin).is_some_and(|rest| self.pulled.contains(pin) || *rest != Some(pin.peek()))
        };
        let is_surveyed = self.binary.board.wiring.surveyor.is_some();
        read.filter(|pin| is_surveyed || counts(pin)).for_each(|pin| _ = pin.read());
    }

    fn send_serial(&mut self, route: u32, baud: u32, bytes: &[u8]) {
        let [tx, rx, ..] = route.to_le_bytes().map(pin);
        if baud > 0 && self.serials.get(&route).is_none_or(|(known, _)| *known != baud) {
            self.serials.retain(|other, _| other >> 8 != route >> 8 || rx.is_none());
            self.serials.insert(route, (baud, Serial::new(tx, rx, baud)));
        }
        let (Some(tx), [_, ..]) = (tx, bytes) else { return };
        // On a bench nobody reads the log.
        if let Some((_, serial)) = self.serials.get(&route)
            && (self.surroundings.is_none() || serial.part().is_some())
        {
            serial.write(bytes);
        }
        self.tell(Signal::Serial(tx, bytes));
    }

    fn look_at_inputs(&mut self) {
        for (pin, known) in &mut self.inputs {
            let level = pin.peek();
            if known.replace(level) != Some(level) {
                self.orders.add(Order::Level, pin.0.into(), (level == Level::High).into(), &[]);
                self.surroundings.iter_mut().for_each(|bench| bench.tell(Signal::Level(*pin, Some(level))));
            }
        }
        let mut bytes = [0; 256];
        for (route, (_, serial)) in self.serials.iter().filter(|(_, (_, serial))| serial.part().is_some()) {
            if let Ok(count @ 1..) = serial.try_read(&mut bytes) {
                self.orders.add(Order::Receive, route >> 8, 0, &bytes[..count]);
            }
        }
    }
}
