//! The steps that work buttons, parts and the power.

use mino_sim::{ButtonState, Values};

use super::Session;
use crate::aim::Aim;
use crate::step::PRESS_MS;
use crate::text::{find, unknown};
use crate::{Fault, Input, Outcome, Problem};

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl Session<'_> {
    /// Holds a button for 40 ms, then releases it for 40 ms.
    pub fn press(&mut self, button: &str) -> Result<(), Problem> {
        let (name, state) = self.buttons[self.button_index(button)?].clone();
        if state == ButtonState::Pressed || self.is_filmed() {
            self.hold(button)?;
            self.wait_ms(PRESS_MS)?;
            self.release(button)?;
            return self.wait_ms(PRESS_MS);
        }
        let down_ms = self.catch_up();
        let [up_ms, until_ms] = press_ends(down_ms);
        if let Some(watcher) = &mut self.watcher {
            watcher.input(down_ms, &Input::Button(name.clone(), ButtonState::Pressed));
            watcher.input(up_ms, &Input::Button(name.clone(), ButtonState::Released));
        }
        self.evidence.game_ms = until_ms;
        self.send(&Input::Press { button: name, release_ms: up_ms, until_ms })
    }

    /// Puts a button down, if it is up.
    pub fn hold(&mut self, button: &str) -> Result<(), Problem> {
        self.set_button(button, ButtonState::Pressed)
    }

    /// Lets a button up, if it is down.
    pub fn release(&mut self, button: &str) -> Result<(), Problem> {
        self.set_button(button, ButtonState::Released)
    }

    fn set_button(&mut self, button: &str, state: ButtonState) -> Result<(), Problem> {
        let index = self.button_index(button)?;
        if std::mem::replace(&mut self.buttons[index].1, state) == state {
            return Ok(());
        }
        self.give(&Input::Button(self.buttons[index].0.clone(), state))
    }

    fn button_index(&self, button: &str) -> Result<usize, Fault> {
        let names = || self.buttons.iter().map(|(name, _)| name.as_str());
        let index = find(button, names()).and_then(|found| names().position(|name| name == found));
        index.ok_or_else(|| Fault::Input(unknown("button", button, names())))
    }

    /// The device's own spelling of a button, if it has the button and that is up.
    pub(crate) fn released_button(&self, button: &str) -> Option<&str> {
        let (name, state) = &self.buttons[self.button_index(button).ok()?];
        (*state == ButtonState::Released).then_some(name)
    }

    /// Restarts the firmware. Its storage stays.
    pub fn power_cycle(&mut self) -> Result<(), Problem> {
        self.finish_frame()?;
        (self.tone, self.unread) = Default::default();
        self.give(&Input::PowerCycle)
    }

    /// Carries out a step that one of the device's parts adds, such as `set` or `turn`. A touch may give `text`
    /// in place of `x` and `y`.
    pub fn part_step(&mut self, name: &str, arguments: &Values) -> Result<(), Problem> {
        let aim = Aim::of(&self.controls, name, arguments).map_err(Fault::Input)?;
        let arguments = aim.map_or_else(|| Ok(arguments.clone()), |aim| aim.take(self))?;
        self.give(&Input::Step(name.into(), arguments))
    }

    fn give(&mut self, input: &Input) -> Result<(), Problem> {
        self.catch_up();
        if let Some(watcher) = &mut self.watcher {
            watcher.input(self.evidence.game_ms, input);
        }
        let mut outcome = Outcome::default();
        let result = self.drive(|target| target.give(input).map(|given| outcome = given));
        self.evidence.restart = outcome.restart.or(self.evidence.restart);
        result.and_then(|()| self.wait_ms(outcome.takes_ms))
    }

    /// Comes before every input, and gives its time.
    fn catch_up(&mut self) -> u64 {
        self.evidence.game_ms = self.evidence.game_ms.max(self.target.now());
        self.evidence.game_ms
    }
}

/// When a button that goes down at this time comes up, and when its press is over.
pub(crate) fn press_ends(down_ms: u64) -> [u64; 2] {
    [1, 2].map(|levels| down_ms.saturating_add(levels * PRESS_MS))
}
