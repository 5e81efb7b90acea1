//! A chip's random number generator.

use crate::Board;

/// Random numbers that follow from the scenario's seed.
#[derive(Clone, Debug)]
pub struct Rng(fastrand::Rng);

impl Rng {
    /// A generator for this board.
    pub fn new(board: &Board) -> Self {
        Self(fastrand::Rng::with_seed(board.seed()))
    }

    /// The next number.
    pub fn random(&mut self) -> u32 {
        self.0.u32(..)
    }

    /// Fills `bytes`.
    pub fn read(&mut self, bytes: &mut [u8]) {
        self.0.fill(bytes);
    }
}
