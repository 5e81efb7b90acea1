//! Counts the detents of a quadrature encoder.

use embedded_hal::digital::InputPin;

const EDGES_PER_DETENT: i16 = 4;

/// An encoder whose pins rest high.
pub struct Knob<P> {
    pins: [P; 2],
    phase: i16,
    edges: i16,
}

impl<P: InputPin> Knob<P> {
    /// `a` leads when the knob turns clockwise.
    pub fn new(a: P, b: P) -> Self {
        Self { pins: [a, b], phase: 0, edges: 0 }
    }

    /// The detents completed since the last call, clockwise being positive.
    pub(crate) fn detents(&mut self) -> i16 {
        let phase = match self.pins.each_mut().map(|pin| pin.is_low().unwrap_or(false)) {
            [false, false] => 0,
            [true, false] => 1,
            [true, true] => 2,
            [false, true] => 3,
        };
        // A jump of two phases could have gone either way.
        self.edges += [0, 1, 0, -1][(phase - self.phase).rem_euclid(EDGES_PER_DETENT) as usize];
        self.phase = phase;
        let detents = self.edges / EDGES_PER_DETENT;
        self.edges %= EDGES_PER_DETENT;
        detents
    }
}
