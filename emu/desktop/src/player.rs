//! Who has the buttons.

use std::path::Path;

use mino_scenario::Replay;
use mino_sim::window::{Request, Window};
use mino_sim::{ButtonState, Device, Emulator, Options};

use crate::{Error, tell};

pub(crate) enum Player {
    Scenario { replay: Box<Replay>, is_finished: bool },
    Person(Box<Emulator>),
}

impl Player {
    pub(crate) fn replay(
        device: &Device,
        options: &Options,
        path: &Path,
        until: Option<&str>,
    ) -> Result<Self, Error> {
        let replay = Replay::new(device, options.clone(), path, until)?;
        for failure in &replay.report().failures {
            tell(&format!("warning: {}", failure.located(path)));
        }
        Ok(Self::Scenario { replay: Box::new(replay), is_finished: false })
    }

    pub(crate) fn emulator(&mut self) -> &mut Emulator {
        match self {
            Self::Scenario { replay, .. } => replay.emulator(),
            Self::Person(emulator) => emulator,
        }
    }

    pub(crate) fn carry_out(&mut self, request: &Request) -> Result<(), Error> {
        match (self, request) {
            (Self::Person(emulator), _) => request.apply(emulator)?,
            (Self::Scenario { replay, is_finished }, Request::RunUntil(ms)) => {
                *is_finished = replay.run_until(*ms)?
            }
            (Self::Scenario { .. }, _) => {}
        }
        Ok(())
    }

    pub(crate) fn hand_over_if_finished(self, window: &mut Window) -> Result<Self, Error> {
        let Self::Scenario { replay, is_finished: true } = self else { return Ok(self) };
        let mut emulator = replay.into_emulator();
        for button in emulator.device().clone().buttons() {
            emulator.set_button(button, ButtonState::Released)?;
        }
        let news = "the replay is over: the buttons are yours";
        tell(news);
        window.say(news);
        Ok(Self::Person(Box::new(emulator)))
    }
}
