//! A seeded player who knows nothing of the firmware but its buttons and controls.

use fastrand::Rng;
use mino_scenario::Action;
use mino_sim::{Control, Takes};

pub(crate) struct Monkey {
    rng: Rng,
    buttons: Vec<String>,
    controls: Vec<Control>,
}

impl Monkey {
    pub(crate) fn new(seed: u64, buttons: Vec<String>) -> Self {
        Self { rng: Rng::with_seed(seed), buttons, controls: Vec::new() }
    }

    /// Also works those of these that suit random play.
    pub(crate) fn with_controls<'a>(self, controls: impl Iterator<Item = &'a Control>) -> Self {
        Self { controls: controls.filter(|control| control.random(0).is_some()).cloned().collect(), ..self }
    }

    /// A seed for the firmware, and `steps` steps to run from a cold boot.
    pub(crate) fn round(&mut self, steps: usize) -> (u64, Vec<Action>) {
        // Each round has favourites. With even odds, a pause or back button would undo all progress.
        let mut bag = Vec::new();
        for button in &self.buttons {
            bag.extend(std::iter::repeat_n(button.clone(), 1 << self.rng.u32(0..5)));
        }
        let mut controls = Vec::new();
        for control in &self.controls {
            // A cut at every turn would keep the firmware from getting anywhere.
            let weight = if control.takes == Takes::ByteCount { 1 } else { 1 << self.rng.u32(0..5) };
            controls.extend(std::iter::repeat_n(control.clone(), weight));
        }
        let mut held = Vec::new();
        let seed = self.rng.u32(..).into();
        let action = |_| self.work(&controls, bag.len()).unwrap_or_else(|| self.action(&bag, &mut held));
        (seed, (0..steps).map(action).collect())
    }

    /// A step for one of `controls`, which share their turns with so many buttons, and with pauses.
    fn work(&mut self, controls: &[Control], buttons: usize) -> Option<Action> {
        if controls.is_empty() {
            return None;
        }
        let control = controls.get(self.rng.usize(..(controls.len() + buttons) * 4 / 3 + 1))?;
        Some(Action::Part { name: control.step.clone(), arguments: control.random(self.rng.u64(..))? })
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
