//! Button override, at the pin, so that the firmware's debouncing is tested too.

use embedded_hal::digital::{ErrorType, InputPin};

use super::Controls;

/// A button's pin. In test mode its level is the host's to set. From [`Link::button`](crate::Link::button).
pub struct Button<'a, T> {
    controls: &'a Controls,
    bit: u32,
    high_when_pressed: bool,
    pin: T,
}

impl<'a, T> Button<'a, T> {
    pub(crate) fn new(controls: &'a Controls, bit: u32, pin: T) -> Self {
        Self { controls, bit, high_when_pressed: false, pin }
    }

    /// For a button that reads high when pressed.
    pub fn active_high(self) -> Self {
        Self { high_when_pressed: true, ..self }
    }
}

impl<T: ErrorType> ErrorType for Button<'_, T> {
    type Error = T::Error;
}

impl<T: InputPin> InputPin for Button<'_, T> {
    fn is_high(&mut self) -> Result<bool, T::Error> {
        let high = self.pin.is_high()?;
        let Controls { test, held, real, .. } = self.controls;
        if test.get().is_none() {
            return Ok(high);
        }
        real.set(real.get() & !self.bit | if high == self.high_when_pressed { self.bit } else { 0 });
        Ok((held.get() & self.bit != 0) == self.high_when_pressed)
    }

    fn is_low(&mut self) -> Result<bool, T::Error> {
        self.is_high().map(|high| !high)
    }
}
