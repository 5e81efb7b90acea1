//! A seeded player who knows nothing of the firmware but its buttons.

use fastrand::Rng;
use mino_scenario::Action;

pub(crate) struct Monkey {
    rng: Rng,
    buttons: Vec<String>,
}

impl Monkey {
    pub(crate) fn new(seed: u64, buttons: Vec<String>) -> Self {
        Self { rng: Rng::with_seed(seed), buttons }
    }

    /// A seed for the firmware, and `steps` steps to run from a cold boot.
    pub(crate) fn round(&mut self, steps: usize) -> (u64, Vec<Action>) {
        // Each round has favourites. With even odds, a pause or back button would undo all progress.
        let mut bag = Vec::new();
        for button in &self.buttons {
            bag.extend(std::iter::repeat_n(button.clone(), 1 << self.rng.u32(0..5)));
        }
        let mut held = Vec::new();
        (self.rng.u32(..).into(), (0..steps).map(|_| self.action(&bag, &mut held)).collect())
    }

    fn action(&mut self, bag: &[String], held: &mut Vec<String>) -> Action {
        let Some(button) = self.rng.choice(bag).cloned() else { return self.pause() };
        if let Some(position) = held.iter().position(|other| *other == button) {
            return Action::Release(vec![held.remove(position)]);
        }
        match self.rng.u32(0..100) {
            0..65 => Action::Press(vec![button]),
            65..72 => {
                held.push(button.clone());
                Action::Hold(vec![button])
            }
            _ => self.pause(),
        }
    }

    /// Mostly brief; now and then long enough for an idle timer, or a cut in the power.
    fn pause(&mut self) -> Action {
        let longest_ms = match self.rng.u32(0..100) {
            0..2 => return Action::PowerCycle,
            2..4 => 90_000,
            4..20 => 3_000,
            20..60 => 300,
            _ => 30,
        };
        Action::Wait { ms: self.rng.u64(1..=longest_ms) }
    }
}
