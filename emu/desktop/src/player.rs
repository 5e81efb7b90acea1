//! Who has the buttons.

use std::path::Path;

use mino_scenario::Replay;
use mino_sim::window::{Request, Window};
use mino_sim::{ButtonState, Device, Machine, Options};

use crate::{Error, tell};

pub(crate) enum Player {
    Scenario { replay: Box<Replay<dyn Machine>>, is_finished: bool },
    Person(Box<dyn Machine>),
}

impl Player {
    pub(crate) fn person(device: &Device, options: Options) -> Result<Self, Error> {
        let machine = device.power_on(options);
        match machine.crash() {
            Some(crash) => Err(crash.clone().into()),
            None => Ok(Self::Person(machine)),
        }
    }

    pub(crate) fn replay(
        device: &Device,
        options: &Options,
        path: &Path,
        until: Option<&str>,
    ) -> Result<Self, Error> {
        let replay = Replay::on_machine(device, options.clone(), path, until)?;
        for failure in &replay.report().failures {
            tell(&format!("warning: {}", failure.located(path)));
        }
        Ok(Self::Scenario { replay: Box::new(replay), is_finished: false })
    }

    pub(crate) fn machine(&mut self) -> &mut dyn Machine {
        match self {
            Self::Scenario { replay, .. } => replay.emulator(),
            Self::Person(machine) => &mut **machine,
        }
    }

    pub(crate) fn carry_out(&mut self, request: &Request) -> Result<(), Error> {
        match (self, request) {
            (Self::Person(machine), _) => request.apply_to(&mut **machine)?,
            (Self::Scenario { replay, is_finished }, Request::RunUntil(ms)) => {
                *is_finished = replay.run_until(*ms)?
            }
            (Self::Scenario { .. }, _) => {}
        }
        Ok(())
    }

    pub(crate) fn hand_over_if_finished(self, window: &mut Window) -> Result<Self, Error> {
        let Self::Scenario { replay, is_finished: true } = self else { return Ok(self) };
        let mut machine = replay.into_machine();
        for button in machine.device().clone().buttons() {
            machine.set_button(button, ButtonState::Released)?;
        }
        let news = "the replay is over: the buttons are yours";
        tell(news);
        window.say(news);
        Ok(Self::Person(machine))
    }
}
