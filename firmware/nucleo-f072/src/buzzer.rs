//! The buzzer, on channel 1 of TIM3.

use core::convert::Infallible;

use embassy_stm32::Peri;
use embassy_stm32::peripherals::TIM3;
use embassy_stm32::timer::low_level::{OutputCompareMode, Timer};
use embassy_stm32::timer::simple_pwm::PwmPin;
use embassy_stm32::timer::{Ch1, Channel};
use embedded_hal::pwm::{ErrorType, SetDutyCycle};
use mino_firmware::{CORE_HZ, Pitch};

/// Counting this fast, 16 bits reach down to 31 Hz, and a pitch of 4 kHz is within two cents.
const COUNT_HZ: u32 = 2_000_000;

pub struct Buzzer {
    timer: Timer<'static, TIM3>,
    period: u16,
    _pin: PwmPin<'static, TIM3, Ch1>,
}

impl Buzzer {
    /// Starts silent.
    pub fn new(timer: Peri<'static, TIM3>, pin: PwmPin<'static, TIM3, Ch1>) -> Self {
        let timer = Timer::new(timer);
        timer.regs_core().psc().write_value((CORE_HZ / COUNT_HZ - 1) as u16);
        timer.set_output_compare_mode(Channel::Ch1, OutputCompareMode::PwmMode1);
        timer.enable_channel(Channel::Ch1, true);
        timer.start();
        Self { timer, period: u16::MAX, _pin: pin }
    }
}

impl Pitch for Buzzer {
    fn set_frequency(&mut self, hz: u32) {
        self.period = ((COUNT_HZ + hz / 2) / hz.max(1)).clamp(2, u16::MAX.into()) as u16;
        self.timer.regs_core().arr().write(|arr| arr.set_arr(self.period - 1));
        // Restarts the count, which may already be past the end of a shorter period.
        self.timer.regs_core().egr().write(|egr| egr.set_ug(true));
    }
}

impl ErrorType for Buzzer {
    type Error = Infallible;
}

impl SetDutyCycle for Buzzer {
    fn max_duty_cycle(&self) -> u16 {
        self.period
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Infallible> {
        self.timer.set_compare_value(Channel::Ch1, duty);
        Ok(())
    }
}
