//! Pins and the delay.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::time::Duration;

use embedded_hal::digital;
use mino_panel::Level;

use crate::input::opposite;
use crate::interrupt::Edge;
use crate::{hal, thread};

/// An input pin. Make one with `board.button(name).into()`.
pub struct Input<'d>(hal::InputPin, PhantomData<&'d ()>);

impl From<hal::InputPin> for Input<'_> {
    fn from(pin: hal::InputPin) -> Self {
        Self(pin, PhantomData)
    }
}

impl Input<'_> {
    /// Whether the pin is high.
    pub fn is_high(&self) -> bool {
        self.level() == Level::High
    }

    /// Whether the pin is low.
    pub fn is_low(&self) -> bool {
        self.level() == Level::Low
    }

    /// The pin's level.
    pub fn level(&self) -> Level {
        self.0.read_level()
    }

    /// embassy's name for [`level`](Self::level).
    pub fn get_level(&self) -> Level {
        self.level()
    }

    /// Returns once the pin is high, or has been.
    pub async fn wait_for_high(&mut self) {
        self.0.await_level(Level::High).await;
    }

    /// Returns once the pin is low, or has been.
    pub async fn wait_for_low(&mut self) {
        self.0.await_level(Level::Low).await;
    }

    /// Returns when the pin next rises.
    pub async fn wait_for_rising_edge(&mut self) {
        self.0.await_edge(Edge::Rising).await;
    }

    /// Returns when the pin next falls.
    pub async fn wait_for_falling_edge(&mut self) {
        self.0.await_edge(Edge::Falling).await;
    }

    /// Returns when the pin next moves.
    pub async fn wait_for_any_edge(&mut self) {
        self.0.await_edge(Edge::Any).await;
    }
}

impl digital::ErrorType for Input<'_> {
    type Error = Infallible;
}

impl digital::InputPin for Input<'_> {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        self.0.is_high()
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        self.0.is_low()
    }
}

impl embedded_hal_async::digital::Wait for Input<'_> {
    async fn wait_for_high(&mut self) -> Result<(), Infallible> {
        self.0.wait_for_high().await
    }

    async fn wait_for_low(&mut self) -> Result<(), Infallible> {
        self.0.wait_for_low().await
    }

    async fn wait_for_rising_edge(&mut self) -> Result<(), Infallible> {
        self.0.wait_for_rising_edge().await
    }

    async fn wait_for_falling_edge(&mut self) -> Result<(), Infallible> {
        self.0.wait_for_falling_edge().await
    }

    async fn wait_for_any_edge(&mut self) -> Result<(), Infallible> {
        self.0.wait_for_any_edge().await
    }
}

/// An output pin. Make one with `board.dc().into()`, or with [`new`](Self::new).
pub struct Output<'d>(hal::OutputPin, PhantomData<&'d ()>);

impl From<hal::OutputPin> for Output<'_> {
    fn from(pin: hal::OutputPin) -> Self {
        Self(pin, PhantomData)
    }
}

impl Output<'_> {
    /// Takes a pin and gives it its first level.
    pub fn new(mut pin: hal::OutputPin, level: Level) -> Self {
        pin.drive(level);
        pin.into()
    }

    /// Drives the pin high.
    pub fn set_high(&mut self) {
        self.0.drive(Level::High);
    }

    /// Drives the pin low.
    pub fn set_low(&mut self) {
        self.0.drive(Level::Low);
    }

    /// Drives the pin to a level.
    pub fn set_level(&mut self, level: Level) {
        self.0.drive(level);
    }

    /// Drives the pin to the other level.
    pub fn toggle(&mut self) {
        self.0.drive(opposite(self.output_level()));
    }

    /// Whether it is driven high.
    pub fn is_set_high(&self) -> bool {
        self.output_level() == Level::High
    }

    /// Whether it is driven low.
    pub fn is_set_low(&self) -> bool {
        self.output_level() == Level::Low
    }

    /// The level that it is driven to.
    pub fn output_level(&self) -> Level {
        self.0.driven_level()
    }

    /// embassy's name for [`output_level`](Self::output_level).
    pub fn get_output_level(&self) -> Level {
        self.output_level()
    }
}

impl digital::ErrorType for Output<'_> {
    type Error = Infallible;
}

impl digital::OutputPin for Output<'_> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.0.set_low()
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.0.set_high()
    }
}

impl digital::StatefulOutputPin for Output<'_> {
    fn is_set_high(&mut self) -> Result<bool, Infallible> {
        self.0.is_set_high()
    }

    fn is_set_low(&mut self) -> Result<bool, Infallible> {
        self.0.is_set_low()
    }
}

/// A blocking delay that needs no board to be made, like esp-hal's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delay;

impl Delay {
    /// A delay for the calling firmware.
    pub const fn new() -> Self {
        Self
    }

    /// Waits for milliseconds.
    pub fn delay_millis(&self, ms: u32) {
        thread::sleep(Duration::from_millis(ms.into()));
    }

    /// Waits for microseconds.
    pub fn delay_micros(&self, us: u32) {
        thread::sleep(Duration::from_micros(us.into()));
    }

    /// Waits for nanoseconds.
    pub fn delay_nanos(&self, ns: u32) {
        thread::sleep(Duration::from_nanos(ns.into()));
    }
}

impl embedded_hal::delay::DelayNs for Delay {
    fn delay_ns(&mut self, ns: u32) {
        self.delay_nanos(ns);
    }

    fn delay_us(&mut self, us: u32) {
        self.delay_micros(us);
    }

    fn delay_ms(&mut self, ms: u32) {
        self.delay_millis(ms);
    }
}
