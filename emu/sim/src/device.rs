//! Firmware on hardware, in any of the three ways that people write it.

use std::sync::Arc;

use mino_panel::Profile;

use crate::{Board, Hardware, Values, runtime};

/// Firmware that is told the time and answers with its next deadline.
pub trait Firmware {
    /// Does whatever is due at `now_ms`, and returns when to be called again. It is also called
    /// after every change on an input pin, so `None` means "not until then".
    fn poll(&mut self, now_ms: u64) -> Option<u64>;

    /// Publishes the values that scenarios can `expect`.
    fn values(&self, _values: &mut Values) {}
}

/// A closure is a poll function. It can publish values through [`Board::publish`].
impl<F: FnMut(u64) -> Option<u64>> Firmware for F {
    fn poll(&mut self, now_ms: u64) -> Option<u64> {
        self(now_ms)
    }
}

/// Hardware with firmware on it. Each [`Emulator`](crate::Emulator) boots a fresh copy.
#[derive(Clone)]
pub struct Device {
    name: String,
    pub(crate) hardware: Hardware,
    pub(crate) program: Arc<dyn Fn(&Board) + Send + Sync>,
}

impl Device {
    /// Firmware with a poll function. Its delays take wire time only.
    pub fn polled<F: Firmware>(
        name: &str,
        hardware: Hardware,
        boot: impl Fn(&Board) -> F + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, hardware, move |board| runtime::run_polled(board, boot(board)))
    }

    /// Firmware written as `loop { ...; delay }`.
    ///
    /// Its delays are game time, and a frame settles at each. Delays before it first shows a drawing
    /// or reads an input are start-up waits, which take wire time only.
    pub fn looping(name: &str, hardware: Hardware, main: impl Fn(&Board) + Send + Sync + 'static) -> Self {
        Self::new(name, hardware, move |board| runtime::run_looping(board, &main))
    }

    /// Firmware written as one future, over embedded-hal-async and, with the `embassy` feature,
    /// embassy-time. Its timers follow the rules of [`looping`](Self::looping), rounded up to whole
    /// milliseconds.
    pub fn asynchronous(
        name: &str,
        hardware: Hardware,
        main: impl AsyncFn(&Board) + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, hardware, move |board| runtime::run_future(board, main(board)))
    }

    fn new(name: &str, hardware: Hardware, program: impl Fn(&Board) + Send + Sync + 'static) -> Self {
        Self { name: name.to_owned(), hardware, program: Arc::new(program) }
    }

    /// The same firmware on changed hardware.
    #[must_use]
    pub fn with_hardware(self, change: impl FnOnce(Hardware) -> Hardware) -> Self {
        Self { hardware: change(self.hardware), ..self }
    }

    /// The name that windows and reports show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The display module.
    pub fn profile(&self) -> &Profile {
        &self.hardware.profile
    }

    /// The buttons' names.
    pub fn buttons(&self) -> Vec<&str> {
        self.hardware.buttons.iter().map(|button| button.name.as_str()).collect()
    }

    /// The scenario steps that the parts add, such as `set` and `turn`.
    pub fn steps(&self) -> Vec<String> {
        let parts = self.hardware.parts.iter().map(|(_, make)| make(0));
        let mut steps: Vec<_> = parts.flat_map(|part| part.steps()).map(|&step| step.to_owned()).collect();
        steps.sort();
        steps.dedup();
        steps
    }
}
