//! Makes a failing list of steps as short as it can.

use mino_scenario::Action;
use mino_sim::Value;

/// Trying every pair is quadratic, so it waits until the list is this short.
const PAIRS_UP_TO: usize = 24;
/// A cut after more bytes than this is only halved.
const CUTS_TRIED: i64 = 32;

/// Shrinks until no step, run of steps or pair of steps can go, no two steps can be one press, and no wait
/// can be shorter or cut of the power sooner.
pub(crate) fn shrink(
    actions: Vec<Action>,
    buttons: &[String],
    still_fails: impl FnMut(&[Action]) -> bool,
) -> Vec<Action> {
    let mut shrinker = Shrinker { best: actions, still_fails };
    loop {
        let before = shrinker.best.clone();
        shrinker.drop_runs();
        shrinker.drop_pairs();
        shrinker.hasten_cuts();
        shrinker.simplify();
        shrinker.take_shortcuts(buttons);
        shrinker.shorten_waits();
        if shrinker.best == before {
            return before;
        }
    }
}

struct Shrinker<F> {
    best: Vec<Action>,
    still_fails: F,
}

impl<F: FnMut(&[Action]) -> bool> Shrinker<F> {
    /// Keeps the change if the steps still fail with it.
    fn attempt(&mut self, change: impl FnOnce(&mut Vec<Action>)) -> bool {
        let mut candidate = self.best.clone();
        change(&mut candidate);
        let fails = (self.still_fails)(&candidate);
        if fails {
            self.best = candidate;
        }
        fails
    }

    fn drop_runs(&mut self) {
        let mut length = self.best.len();
        while length > 0 {
            let mut start = 0;
            while start < self.best.len() {
                let end = self.best.len().min(start + length);
                if !self.attempt(|steps| drop(steps.drain(start..end))) {
                    start = end;
                }
            }
            length /= 2;
        }
    }

    /// Two steps that undo each other, such as pausing and resuming, can only go together.
    fn drop_pairs(&mut self) {
        let count = self.best.len();
        if count <= PAIRS_UP_TO {
            let mut pairs = (0..count).flat_map(|second| (0..second).map(move |first| [second, first]));
            pairs.any(|pair| self.attempt(|steps| drop(pair.map(|index| steps.remove(index)))));
        }
    }

    /// Prefers `press` to `hold`, and one longer wait to steps that only pass the time.
    fn simplify(&mut self) {
        for index in (0..self.best.len()).rev() {
            match (self.best[index].clone(), self.best.get(index + 1).cloned()) {
                (Action::Hold(buttons), _) => self.attempt(|steps| steps[index] = Action::Press(buttons)),
                (first, Some(second)) => passing_ms(&first).zip(passing_ms(&second)).is_some_and(|(a, b)| {
                    self.attempt(|steps| drop(steps.splice(index..index + 2, [Action::Wait { ms: a + b }])))
                }),
                _ => false,
            };
        }
    }

    /// Random play often reaches by a menu what one other button does.
    fn take_shortcuts(&mut self, buttons: &[String]) {
        if self.best.len() <= PAIRS_UP_TO {
            let mut shortcuts =
                (1..self.best.len()).flat_map(|end| buttons.iter().map(move |button| (end, button)));
            shortcuts.any(|(end, button)| {
                self.attempt(|steps| drop(steps.splice(end - 1..=end, [Action::Press(vec![button.clone()])])))
            });
        }
    }

    /// A late cut needs many saves to lead up to it. Only some bytes of a save matter, so this cannot bisect.
    fn hasten_cuts(&mut self) {
        for index in 0..self.best.len() {
            let Action::Part { name, arguments } = self.best[index].clone() else { continue };
            let Some((part, &Value::Number(bytes))) = arguments.first_key_value() else { continue };
            if name == "cut-power" {
                (0..bytes.min(CUTS_TRIED)).chain((bytes > CUTS_TRIED).then_some(bytes / 2)).any(|fewer| {
                    let arguments = [(part.clone(), fewer.into())].into();
                    self.attempt(|steps| steps[index] = Action::Part { name: name.clone(), arguments })
                });
            }
        }
    }

    fn shorten_waits(&mut self) {
        for index in 0..self.best.len() {
            let Action::Wait { ms: mut enough } = self.best[index] else { continue };
            let mut too_short = 0;
            while enough - too_short > 1 {
                let ms = too_short.midpoint(enough);
                if self.attempt(|steps| steps[index] = Action::Wait { ms }) {
                    enough = ms;
                } else {
                    too_short = ms;
                }
            }
        }
    }
}

fn passing_ms(action: &Action) -> Option<u64> {
    Some(action.game_ms()).filter(|&ms| ms > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn press(button: &str) -> Action {
        Action::Press(vec![button.into()])
    }

    #[test]
    fn steps_that_only_pass_time_become_one_wait_of_the_least_length() {
        let steps =
            vec![press("a"), Action::Wait { ms: 700 }, press("b"), Action::Wait { ms: 700 }, press("a")];
        let shrunk = shrink(steps, &[], |steps| steps.iter().map(Action::game_ms).sum::<u64>() >= 1_500);
        assert_eq!(shrunk, [Action::Wait { ms: 1_500 }]);
    }

    #[test]
    fn two_steps_that_cancel_go_together() {
        let steps = vec![press("toggle"), Action::PowerCycle, press("toggle")];
        let fails = |steps: &[Action]| {
            steps.contains(&Action::PowerCycle)
                && steps.iter().filter(|step| **step == press("toggle")).count() % 2 == 0
        };
        assert_eq!(shrink(steps, &[], fails), [Action::PowerCycle]);
    }
}
