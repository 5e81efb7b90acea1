//! The buzzer's tap.

use embedded_hal::pwm::{ErrorType, SetDutyCycle};

use super::Controls;

/// A PWM buzzer whose tone the host hears at the end of each poll. From [`Link::buzzer`](crate::Link::buzzer).
pub struct Buzzer<'a, T> {
    controls: &'a Controls,
    pwm: T,
}

impl<'a, T> Buzzer<'a, T> {
    pub(crate) fn new(controls: &'a Controls, pwm: T) -> Self {
        Self { controls, pwm }
    }

    /// Notes a new pitch, and lends out the PWM to set it on: embedded-hal has no trait for that.
    pub fn tune(&mut self, hz: u32) -> &mut T {
        self.controls.pitch_hz.set(hz);
        &mut self.pwm
    }
}

impl<T: ErrorType> ErrorType for Buzzer<'_, T> {
    type Error = T::Error;
}

impl<T: SetDutyCycle> SetDutyCycle for Buzzer<'_, T> {
    fn max_duty_cycle(&self) -> u16 {
        self.pwm.max_duty_cycle()
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), T::Error> {
        self.pwm.set_duty_cycle(duty)?;
        // A pin that stays high is as silent as one that stays low.
        self.controls.sounding.set(duty > 0 && duty < self.pwm.max_duty_cycle());
        Ok(())
    }
}
