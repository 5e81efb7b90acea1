//! A pin of the chip.

use std::future::pending;
use std::time::Duration;

use mino_panel::{Level, Line, Output};

use super::{End, Pin, Pull, Use, Wire as Connection};
use crate::bus::{BRIGHTNESS, InputPin, OutputPin, Source, Wire};
use crate::input::opposite;
use crate::interrupt::{self, Edge, Interrupt};
use crate::runtime::{self, Look};
use crate::world::{Asked, Listener, PinState, SoftSpi, World};
use crate::{Board, Value};

/// A WS2812 takes 24 bits of 1.25 us (its datasheet, "Data transfer time").
const TIME_FOR_A_COLOUR: Duration = Duration::from_micros(30);

impl Pin {
    /// Sets the chip's own resistor.
    pub fn pull(self, pull: Pull) {
        self.change(|state| state.pull = pull);
    }

    /// Drives the pin, or lets it go. An open drain does that in place of driving it high.
    pub fn drive(self, level: Option<Level>) {
        self.change(|state| state.driven = level);
    }

    /// Does both at once.
    pub fn set(self, driven: Option<Level>, pull: Pull) {
        self.change(|state| (state.driven, state.pull) = (driven, pull));
    }

    /// What it was last driven to.
    pub fn driven(self) -> Option<Level> {
        runtime::expect_board().lock().pin(self).driven
    }

    /// Reads the pin, as firmware does.
    pub fn read(self) -> Level {
        let board = runtime::expect_board();
        match self.input(&board) {
            Some(input) => input.read_level(),
            None => runtime::look(&board, Look::Other).level_of(self),
        }
    }

    /// The level on the pin. No time passes, and the firmware is not taken to have seen it.
    pub fn peek(self) -> Level {
        runtime::expect_board().lock().level_of(self)
    }

    /// Returns once the pin is at this level, or has been.
    pub async fn await_level(self, level: Level) {
        if self.read() != level {
            self.await_edge(if level == Level::High { Edge::Rising } else { Edge::Falling }).await;
        }
    }

    /// Returns at the next such edge.
    pub async fn await_edge(self, edge: Edge) {
        let board = runtime::expect_board();
        let Some(input) = self.input(&board) else {
            board.lock().remark_on_silence(self);
            return pending().await;
        };
        input.await_edge(edge).await;
    }

    /// Runs `handler` after each such edge. There is no interrupt to cancel if nothing can move the pin.
    pub fn on_edge(self, edge: Edge, handler: impl FnMut() + 'static) -> Option<Interrupt> {
        let board = runtime::expect_board();
        let mut world = board.lock();
        world.judge_pull(self);
        let Some(Source::Input(index)) = world.pin(self).source else {
            world.remark_on_silence(self);
            return None;
        };
        let name = world.inputs.names()[index].to_owned();
        drop(world);
        Some(interrupt::on_edge(&name, edge, handler))
    }

    /// How many such edges a button or a part has made on it, from which a HAL can keep a pending flag or a count.
    pub fn edges(self, edge: Edge) -> u64 {
        let board = runtime::expect_board();
        let mut world = board.lock();
        let Some(Source::Input(index)) = world.pin(self).source else { return 0 };
        world.inputs.pin(index).edges(edge)
    }

    /// Puts a square wave on the pin, which is high for `high` counts in each `period`.
    pub fn pwm(self, hz: u32, high: u32, period: u32) {
        let board = runtime::expect_board();
        let (period, high) = (period.max(1), high.min(period.max(1)));
        let percent =
            |on: u32| ((200 * u64::from(on) / u64::from(period)).div_ceil(2) as u32).max((on > 0).into());
        let wiring = board.lock().hardware.wiring.clone();
        board.lock().survey(Use::Drive(self, Level::High));
        if high == 0 || high == period {
            board.lock().pin(self).shown = None;
            self.drive(Some(Level::from(high > 0)));
        }
        for wire in wiring.on(self) {
            match &wire.end {
                End::Buzzer => board.lock().buzzer.sound(hz, percent(high)),
                _ if high == 0 || high == period => {}
                End::Backlight(lit) => {
                    board.backlight().drive(Level::High);
                    board
                        .publish(BRIGHTNESS, percent(if *lit == Level::High { high } else { period - high }));
                }
                End::Output(name) => publish(&board, name, "pwm", percent(high)),
                _ => {}
            }
        }
        board.lock().pin(self).shown = None;
    }

    /// Sends red, green and blue to each LED of a WS2812 strip. They are published as `NAME.0: "#ff8000"` and so on.
    pub fn light(self, colours: &[[u8; 3]]) {
        runtime::on_bus(&runtime::expect_board(), |world| {
            world.survey(Use::Drive(self, Level::Low));
            world.pass(crate::span::nanos(TIME_FOR_A_COLOUR).saturating_mul(colours.len() as u64));
            for wire in world.hardware.wiring.on(self) {
                let End::Output(name) = &wire.end else { continue };
                for (index, [red, green, blue]) in colours.iter().enumerate() {
                    let colour = format!("#{red:02x}{green:02x}{blue:02x}");
                    world.values.insert(format!("{name}.{index}"), colour.into());
                }
            }
        });
    }

    /// What moves the pin from outside, unless the chip overrules it.
    fn input(self, board: &Board) -> Option<InputPin> {
        let mut world = board.lock();
        world.judge_pull(self);
        let state = world.pin(self);
        state.source.filter(|_| state.driven.is_none()).map(|source| InputPin::new(board, source))
    }

    fn change(self, change: impl FnOnce(&mut PinState)) {
        runtime::with_board(|board| {
            let mut guard = board.lock();
            let world = &mut *guard;
            let state = world.pin(self);
            change(state);
            let (driven, earlier, level) = (state.driven, state.shown, state.driven.or(state.pull));
            state.shown = level;
            if let Some(driven) = driven {
                world.survey(Use::Drive(self, driven));
            }
            match (&world.pin(self).listeners[..], level) {
                (_, Some(_)) if earlier == level => {}
                // These two move for every command, which is worth a short cut.
                ([Listener::Display(Line::ChipSelect)], Some(level)) => {
                    world.follow_pin(Line::ChipSelect, level)
                }
                ([Listener::Display(Line::DataCommand)], Some(level)) => {
                    drop(guard);
                    board.drive_dc(level);
                }
                _ => {
                    let listeners = world.pin(self).listeners.clone();
                    drop(guard);
                    listeners.iter().for_each(|listener| listener.hear(board, self, earlier, level));
                }
            }
        });
    }
}

impl Listener {
    fn of(world: &World, wire: &Connection) -> Option<Self> {
        let (owner, terminal) = match &wire.end {
            End::Terminal(owner, terminal) => (owner.as_deref(), terminal.as_str()),
            End::Backlight(lit) => return Some(Self::Backlight(*lit)),
            End::Output(name) => return Some(Self::Output(name.clone())),
            End::Button { .. } | End::Buzzer | End::Voltage(_) => return None,
        };
        Some(match (owner, terminal) {
            (_, "sck") => Self::SpiClock,
            (_, "scl" | "sda") => Self::I2c(world.hardware.wiring.to(owner, "scl")?.pin),
            (_, "mosi" | "miso" | "tx" | "rx") => return None,
            (Some(part), _) => Self::Part(part.to_owned(), terminal.to_owned()),
            (None, "cs") => Self::Display(Line::ChipSelect),
            (None, "dc") => Self::Display(Line::DataCommand),
            (None, "reset") => Self::Display(Line::Reset),
            (None, "wr") => Self::Strobe,
            (None, _) => Self::Data(terminal.strip_prefix('d')?.parse().ok()?),
        })
    }

    /// A pin that floats is taken to be where modules' own resistors pull it.
    fn hear(&self, board: &Board, pin: Pin, earlier: Option<Level>, level: Option<Level>) {
        let pulled_up = level.unwrap_or(Level::High);
        match self {
            Self::Display(Line::DataCommand) => board.drive_dc(level.unwrap_or(Level::Low)),
            Self::Display(line) => board.lock().follow_pin(*line, pulled_up),
            Self::Backlight(lit) => {
                let is_lit = level == Some(*lit);
                board.backlight().drive(Level::from(is_lit));
                board.publish(BRIGHTNESS, 100 * u32::from(is_lit));
            }
            Self::Data(bit) => OutputPin::new(board, Wire::Data(*bit)).drive(pulled_up),
            Self::Strobe if (earlier, level) == (Some(Level::Low), Some(Level::High)) => {
                let mut strobe = board.wr();
                strobe.drive(Level::Low);
                strobe.drive(Level::High);
            }
            Self::Strobe => {}
            Self::Part(part, terminal) => {
                board.lock().chip.soft_spi = SoftSpi::default();
                let mut output = board.output(part, terminal);
                output.drive(level.unwrap_or(output.driven_level()));
            }
            Self::Output(name) => match level {
                Some(Level::High) => publish(board, name, "high", 100),
                Some(Level::Low) => publish(board, name, "low", 0),
                None => publish(board, name, "floating", 0),
            },
            Self::SpiClock if (earlier, level) == (Some(Level::Low), Some(Level::High)) => {
                by_hand(board, |world| world.clock_soft_spi(pin));
            }
            Self::SpiClock => {}
            Self::I2c(scl) => by_hand(board, |world| world.follow_soft_i2c(*scl)),
        }
    }
}

/// An edge of a bus that the firmware clocks itself. It costs as much as a read.
fn by_hand(board: &Board, edge: impl FnOnce(&mut World)) {
    runtime::on_bus(board, |world| {
        edge(world);
        world.pass(mino_clock::READ_NANOS);
    });
}

fn publish(board: &Board, name: &str, level: &str, percent: u32) {
    board.lock().tell_levels(name, &["high", "low", "floating"]);
    board.lock().values.insert(format!("{name}.percent"), Value::from(percent));
    board.publish(name, level);
}

/// Leaves every pin as a chip in reset does, and ties low the chip selects that have no wire.
pub(super) fn release_all(board: &Board) {
    let mut world = board.lock();
    let wiring = world.hardware.wiring.clone();
    for (index, wire) in wiring.wires.iter().enumerate() {
        let mut listeners: Vec<_> =
            wiring.on(wire.pin).filter_map(|wire| Listener::of(&world, wire)).collect();
        // A bus is clocked once, however many things share it.
        let mut on_bus = 0;
        listeners.retain(|listener| {
            on_bus += usize::from(matches!(listener, Listener::SpiClock | Listener::I2c(_)));
            on_bus < 2 || !matches!(listener, Listener::SpiClock | Listener::I2c(_))
        });
        let source = match &wire.end {
            End::Button { name, millivolts: None, .. } => world.inputs.find(name).map(Source::Input),
            End::Terminal(None, terminal) if terminal == "busy" => Some(Source::Display(Output::Busy)),
            End::Terminal(None, terminal) if terminal == "tearing" => Some(Source::Display(Output::Tearing)),
            End::Terminal(Some(part), terminal) if terminal != "rx" => {
                world.inputs.find(&format!("{part}.{terminal}")).map(Source::Input)
            }
            _ => None,
        };
        let state = world.pin(wire.pin);
        (state.listeners, state.source) = (listeners.into(), state.source.or(source));
        if matches!(wire.end, End::Button { has_resistor: false, millivolts: None, .. }) {
            state.bare_button = Some(index);
        }
    }
    drop(world);
    wiring.wires.iter().for_each(|wire| wire.pin.drive(None));
    for (owner, _) in wiring.terminals("sck").chain(wiring.terminals("wr")) {
        if wiring.to(owner, "cs").is_none() {
            owner.map_or_else(|| board.cs(), |part| board.output(part, "cs")).drive(Level::Low);
        }
    }
}

impl World {
    #[inline]
    pub(super) fn pin(&mut self, Pin(number): Pin) -> &mut PinState {
        let (pins, index) = (&mut self.chip.pins, usize::from(number));
        if pins.len() <= index {
            pins.resize_with(index + 1, PinState::default);
        }
        &mut pins[index]
    }

    fn follow_pin(&mut self, line: Line, level: Level) {
        self.chip.soft_spi = SoftSpi::default();
        self.display.set_line(line, level, self.wire);
        self.note_caller();
    }

    pub(super) fn level_of(&mut self, pin: Pin) -> Level {
        let now = self.wire;
        self.inputs.catch_up(now);
        let &mut PinState { driven, pull, source, ref listeners, .. } = self.pin(pin);
        let bus = listeners.iter().find_map(|listener| match listener {
            Listener::I2c(scl) => Some(*scl),
            _ => None,
        });
        match (bus, source) {
            // Modules bring their own pull-ups.
            (Some(scl), _) if scl != pin && self.pin(scl).i2c.holds_sda_low() => Level::Low,
            (Some(_), _) => driven.unwrap_or(Level::High),
            (None, Some(Source::Input(index))) => driven.unwrap_or(self.inputs.pin(index).level),
            (None, Some(Source::Display(output))) => driven.unwrap_or(self.display.panel.output(output, now)),
            (None, None) => driven.or(pull).unwrap_or(Level::Low),
        }
    }

    #[inline]
    fn judge_pull(&mut self, pin: Pin) {
        let pull = self.pin(pin).pull;
        self.survey(Use::Read(pin, pull));
        self.chip.note_asked(Asked::Pin(pin));
        let &mut PinState { bare_button: Some(index), driven: None, .. } = self.pin(pin) else { return };
        let wiring = &self.hardware.wiring;
        let wire = &wiring.wires[index];
        let End::Button { name, .. } = &wire.end else { return };
        let Some(button) = self.hardware.buttons.iter().find(|button| button.name == *name) else { return };
        if pull != Some(opposite(button.pressed)) {
            let (pressed, needed) =
                if button.pressed == Level::Low { ("low", "up") } else { ("high", "down") };
            let (state, other) = match pull {
                None => ("floats while it is up", "`resistor = true` if the board has one"),
                Some(_) => ("is pulled that way already", "change its `active`"),
            };
            self.miswired(format!(
                "{} and pulls it {pressed}, but the pin {state}: turn on the pin's pull-{needed}, or {other}",
                wiring.describe(wire)
            ));
        }
    }

    fn remark_on_silence(&mut self, pin: Pin) {
        let name = self.hardware.wiring.naming.spell(pin);
        self.remark(format!("the firmware waits for {name}, and nothing in mino.toml moves that pin"));
    }
}
