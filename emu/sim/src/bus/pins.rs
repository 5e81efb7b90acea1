//! Digital pins.

use std::convert::Infallible;
use std::future::poll_fn;
use std::task::Poll;

use embedded_hal::digital::{self, ErrorType};
use mino_panel::{Level, Line};

use crate::Board;
use crate::input::Pin;

/// A pin that the firmware drives.
pub struct OutputPin {
    board: Board,
    wire: Wire,
}

enum Wire {
    Display(Line),
    Part { index: usize, pin: String },
}

impl OutputPin {
    pub(crate) fn display(board: &Board, line: Line) -> Self {
        Self { board: board.clone(), wire: Wire::Display(line) }
    }

    pub(crate) fn part(board: &Board, index: usize, pin: &str) -> Self {
        Self { board: board.clone(), wire: Wire::Part { index, pin: pin.to_owned() } }
    }

    fn set(&mut self, level: Level) -> Result<(), Infallible> {
        let world = &mut *self.board.lock();
        match &self.wire {
            Wire::Display(line) => world.display.set_line(*line, level, world.wire),
            Wire::Part { index, pin } => world.parts[*index].1.pin_set(pin, level, world.wire),
        }
        Ok(())
    }
}

impl ErrorType for OutputPin {
    type Error = Infallible;
}

impl digital::OutputPin for OutputPin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.set(Level::Low)
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.set(Level::High)
    }
}

/// A pin that the firmware reads or awaits.
pub struct InputPin {
    board: Board,
    index: usize,
}

impl InputPin {
    pub(crate) fn new(board: &Board, index: usize) -> Self {
        Self { board: board.clone(), index }
    }

    fn look<T>(&self, see: impl FnOnce(&Pin, Level) -> T) -> T {
        let world = &mut *self.board.lock();
        world.schedule.end_start_up();
        world.inputs.catch_up(world.wire);
        let level = world.inputs.sample(self.index);
        see(world.inputs.pin(self.index), level)
    }

    async fn wait_until(&self, done: impl Fn(&Pin, Level) -> bool) -> Result<(), Infallible> {
        poll_fn(|context| {
            if self.look(&done) {
                return Poll::Ready(Ok(()));
            }
            let wakers = &mut self.board.lock().inputs.wakers;
            if !wakers.iter().any(|waker| waker.will_wake(context.waker())) {
                wakers.push(context.waker().clone());
            }
            Poll::Pending
        })
        .await
    }

    async fn wait_for_more(&self, edges: fn(&Pin) -> u64) -> Result<(), Infallible> {
        let before = self.look(|pin, _| edges(pin));
        self.wait_until(|pin, _| edges(pin) > before).await
    }
}

impl ErrorType for InputPin {
    type Error = Infallible;
}

impl digital::InputPin for InputPin {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.look(|_, level| level == Level::High))
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(self.look(|_, level| level == Level::Low))
    }
}

impl embedded_hal_async::digital::Wait for InputPin {
    async fn wait_for_high(&mut self) -> Result<(), Infallible> {
        self.wait_until(|_, level| level == Level::High).await
    }

    async fn wait_for_low(&mut self) -> Result<(), Infallible> {
        self.wait_until(|_, level| level == Level::Low).await
    }

    async fn wait_for_rising_edge(&mut self) -> Result<(), Infallible> {
        self.wait_for_more(|pin| pin.rises).await
    }

    async fn wait_for_falling_edge(&mut self) -> Result<(), Infallible> {
        self.wait_for_more(|pin| pin.falls).await
    }

    async fn wait_for_any_edge(&mut self) -> Result<(), Infallible> {
        self.wait_for_more(|pin| pin.rises + pin.falls).await
    }
}
