//! The buzzer's wave.

pub(crate) const SAMPLE_RATE: u32 = 44_100;

/// A square wave is loud for its height.
const AMPLITUDE: f32 = 0.1;
/// How far the output moves towards the ideal wave in one sample. Rounding the edges takes off the harshest aliases.
const SMOOTHING: f32 = 0.5;

/// A square wave whose phase carries on across changes of pitch.
#[derive(Debug)]
pub(crate) struct Square {
    sample_rate: u32,
    hz: u32,
    /// The position in the cycle, in `sample_rate`ths, so that the pitch is exact.
    phase: u32,
    level: f32,
}

impl Square {
    pub(crate) fn new(sample_rate: u32) -> Self {
        Self { sample_rate, hz: 0, phase: 0, level: 0.0 }
    }

    /// A pitch too high for the sample rate is silent, rather than heard as some other pitch.
    pub(crate) fn set_pitch(&mut self, hz: Option<u32>) {
        self.hz = hz.filter(|&hz| hz < self.sample_rate / 2).unwrap_or(0);
    }

    /// The next sample, between -1 and 1.
    pub(crate) fn sample(&mut self) -> f32 {
        self.phase = (self.phase + self.hz) % self.sample_rate;
        let ideal = match self.hz {
            0 => 0.0,
            _ if self.phase < self.sample_rate / 2 => AMPLITUDE,
            _ => -AMPLITUDE,
        };
        self.level += SMOOTHING * (ideal - self.level);
        self.level
    }

    pub(crate) fn sample_i16(&mut self) -> i16 {
        (self.sample() * f32::from(i16::MAX)) as i16
    }
}
