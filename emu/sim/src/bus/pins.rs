//! Digital pins.

use std::convert::Infallible;
use std::future::{pending, poll_fn};
use std::task::Poll;

use embedded_hal::digital::{self, ErrorType};
use mino_panel::{Level, Line, Nanos, Output};

use crate::board::WorldGuard;
use crate::interrupt::Edge;
use crate::runtime::{self, Look};
use crate::world::Source;
use crate::{Board, Value};

/// What an SPI part's chip select is called.
const CHIP_SELECT: &str = "cs";

/// A pin that the firmware drives.
pub struct OutputPin {
    board: Board,
    wire: Wire,
    level: Level,
}

// A tag of its own is quicker to test, twice for each command.
#[repr(u8)]
pub(crate) enum Wire {
    Display(Line),
    /// A bit of the display's parallel bus.
    Data(u8),
    /// That bus's write strobe.
    Strobe,
    Part {
        index: usize,
        pin: String,
    },
    /// A line of a key matrix, by its place among the inputs.
    Matrix {
        index: usize,
        resting: Level,
    },
    /// A pin whose level is published under this name.
    Indicator(String),
}

impl OutputPin {
    pub(crate) fn new(board: &Board, wire: Wire) -> Self {
        let level = match wire {
            Wire::Display(line) => board.lock().display.panel.level(line),
            Wire::Strobe | Wire::Part { .. } => Level::High,
            Wire::Matrix { resting, .. } => resting,
            Wire::Data(_) | Wire::Indicator(_) => Level::Low,
        };
        Self { board: board.clone(), wire, level }
    }

    /// The level that it was last given.
    pub(crate) fn driven_level(&self) -> Level {
        self.level
    }

    #[inline]
    pub(crate) fn drive(&mut self, level: Level) {
        let earlier = std::mem::replace(&mut self.level, level);
        match self.wire {
            Wire::Display(Line::DataCommand) => self.board.drive_dc(level),
            _ => self.drive_other(earlier),
        }
    }

    fn drive_other(&self, earlier: Level) {
        let level = self.level;
        match &self.wire {
            Wire::Display(line) => {
                let world = &mut *self.board.lock();
                world.display.set_line(*line, level, world.wire);
                world.note_caller();
            }
            Wire::Data(bit) => self.board.lock().display.set_data_bit(*bit, level),
            Wire::Strobe if (earlier, level) == (Level::Low, Level::High) => {
                runtime::on_bus(&self.board, |world| {
                    world.before_display_data(&[world.display.data]);
                    world.display.strobe(&mut world.wire);
                })
            }
            Wire::Part { index, pin } => {
                let mut world = self.board.lock();
                let at = world.wire;
                world.parts[*index].pin_set(pin, level, at);
                world.follow_call();
                if pin.eq_ignore_ascii_case(CHIP_SELECT) && world.parts[*index].is_on_spi() {
                    return world.set_chip_select(Some(*index), level);
                }
                drop(world);
                drop(runtime::look(&self.board, Look::Other));
            }
            Wire::Matrix { index, .. } => {
                runtime::look(&self.board, Look::Other).inputs.drive_line(*index, level)
            }
            Wire::Indicator(name) => {
                self.board.publish(name, Value::from(if level == Level::High { "high" } else { "low" }));
            }
            Wire::Strobe => {}
        }
    }
}

impl ErrorType for OutputPin {
    type Error = Infallible;
}

impl digital::OutputPin for OutputPin {
    #[inline]
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.drive(Level::Low);
        Ok(())
    }

    #[inline]
    fn set_high(&mut self) -> Result<(), Infallible> {
        self.drive(Level::High);
        Ok(())
    }
}

impl digital::StatefulOutputPin for OutputPin {
    fn is_set_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.driven_level() == Level::High)
    }

    fn is_set_low(&mut self) -> Result<bool, Infallible> {
        Ok(self.driven_level() == Level::Low)
    }
}

/// A pin that the firmware reads or awaits.
pub struct InputPin {
    board: Board,
    source: Source,
}

impl InputPin {
    pub(crate) fn new(board: &Board, source: Source) -> Self {
        Self { board: board.clone(), source }
    }

    #[inline]
    pub(crate) fn read_level(&self) -> Level {
        if let Source::Input(index) = self.source
            && self.board.is_powered()
            && let Some(level) = self.board.glances().take(index)
        {
            self.board.count_progress();
            return level;
        }
        self.read_under_lock()
    }

    fn read_under_lock(&self) -> Level {
        let (level, world) = self.sample();
        if matches!(self.source, Source::Input(_)) {
            self.board.glances().allow(&world);
        }
        level
    }

    /// Waits for a level. An edge to it is enough, even if the pin has gone back by the time the task runs.
    pub(crate) async fn await_level(&self, level: Level) {
        if self.read_level() != level {
            self.await_edge(if level == Level::High { Edge::Rising } else { Edge::Falling }).await;
        }
    }

    pub(crate) async fn await_edge(&self, edge: Edge) {
        let index = match self.source {
            Source::Input(index) => index,
            Source::Display(output) => return self.await_display(output, edge).await,
        };
        let before = self.sample().1.inputs.pin(index).edges(edge);
        poll_fn(|context| {
            let inputs = &mut self.sample().1.inputs;
            if inputs.pin(index).edges(edge) > before {
                return Poll::Ready(());
            }
            inputs.await_edge(index, context.waker());
            Poll::Pending
        })
        .await;
    }

    /// The display's pins move at times that it knows beforehand.
    async fn await_display(&self, output: Output, edge: Edge) {
        let Some(at) = self.next_display_edge(output, edge) else { return pending().await };
        runtime::sleep_for(&self.board, at.0.saturating_sub(self.board.wire_time().0)).await;
    }

    pub(crate) fn next_display_edge(&self, output: Output, edge: Edge) -> Option<Nanos> {
        let (level, world) = self.sample();
        let next_change = |after| world.display.panel.next_change(output, after);
        let is_next = !matches!((edge, level), (Edge::Rising, Level::High) | (Edge::Falling, Level::Low));
        next_change(world.wire).and_then(|at| if is_next { Some(at) } else { next_change(at) })
    }

    fn sample(&self) -> (Level, WorldGuard<'_>) {
        let mut guard = runtime::look(&self.board, Look::Other);
        let world = &mut *guard;
        let level = match self.source {
            Source::Input(index) => {
                world.schedule.end_start_up();
                world.inputs.catch_up(world.wire);
                world.inputs.sample(index)
            }
            Source::Display(output) => {
                world.display.flush();
                world.display.panel.output(output, world.wire)
            }
        };
        (level, guard)
    }
}

impl ErrorType for InputPin {
    type Error = Infallible;
}

impl digital::InputPin for InputPin {
    #[inline]
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.read_level() == Level::High)
    }

    #[inline]
    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(self.read_level() == Level::Low)
    }
}

impl embedded_hal_async::digital::Wait for InputPin {
    async fn wait_for_high(&mut self) -> Result<(), Infallible> {
        self.await_level(Level::High).await;
        Ok(())
    }

    async fn wait_for_low(&mut self) -> Result<(), Infallible> {
        self.await_level(Level::Low).await;
        Ok(())
    }

    async fn wait_for_rising_edge(&mut self) -> Result<(), Infallible> {
        self.await_edge(Edge::Rising).await;
        Ok(())
    }

    async fn wait_for_falling_edge(&mut self) -> Result<(), Infallible> {
        self.await_edge(Edge::Falling).await;
        Ok(())
    }

    async fn wait_for_any_edge(&mut self) -> Result<(), Infallible> {
        self.await_edge(Edge::Any).await;
        Ok(())
    }
}
