//! A passive buzzer on a PWM channel.

use embedded_hal::pwm::SetDutyCycle;

/// A PWM channel whose frequency can be set, which embedded-hal has no trait for.
pub trait Pitch {
    /// Sets the frequency. The duty cycle is always set afterwards, so it need not be kept.
    fn set_frequency(&mut self, hz: u32);
}

pub(crate) struct Buzzer<Pwm> {
    pwm: Pwm,
    /// What it is playing, once that is known.
    playing: Option<Option<u32>>,
}

impl<Pwm: SetDutyCycle + Pitch> Buzzer<Pwm> {
    pub(crate) fn new(pwm: Pwm) -> Self {
        Self { pwm, playing: None }
    }

    /// Plays a square wave, or nothing. A failure is no reason to stop a game, and is retried at the next call.
    pub(crate) fn play(&mut self, pitch: Option<u32>) {
        if self.playing == Some(pitch) {
            return;
        }
        let duty = pitch.map_or(0, |hz| {
            self.pwm.set_frequency(hz);
            self.pwm.max_duty_cycle() / 2
        });
        self.playing = self.pwm.set_duty_cycle(duty).ok().map(|()| pitch);
    }
}
