//! What each button does on each screen.

use mino_core::Input;
use mino_core::music::Effect;

use super::round::SPRINT_LINES;
use super::{App, Choice, Screen};
use crate::buttons::Button::{self, *};
use crate::buttons::Edge;
use crate::cycle;
use crate::preferences::Setting;
use crate::scores::{Contest, Name};

const REPEAT_DELAY_MS: u64 = 400;
const REPEAT_MS: u64 = 100;

impl App {
    /// Acts on an edge at the time last advanced to.
    pub(crate) fn handle(&mut self, edge: Edge) {
        match edge {
            Edge::Press(button) => {
                self.seed.get_or_insert(self.now);
                self.repeat = self.repeats(button).then_some((button, self.now + REPEAT_DELAY_MS));
                self.press(button);
            }
            Edge::Release(button) => {
                self.repeat.take_if(|&mut (held, _)| held == button);
                if let (Screen::Playing, Some(input)) = (self.screen, control(button)) {
                    self.round.game.release(input, self.now);
                }
            }
        }
        self.follow_game();
    }

    pub(super) fn repeat_held_button(&mut self) {
        if let Some((button, _)) = self.repeat.take_if(|&mut (_, at)| at <= self.now)
            && self.repeats(button)
        {
            self.repeat = Some((button, self.now + REPEAT_MS));
            self.press(button);
        }
    }

    /// Nothing repeats that writes to the EEPROM, which a button held down in a bag would wear out.
    fn repeats(&self, button: Button) -> bool {
        matches!((self.screen, button), (Screen::NameEntry { .. }, Up | Down))
    }

    fn press(&mut self, button: Button) {
        self.idle_since = self.now;
        match (self.screen, button) {
            (Screen::Playing, _) => match control(button) {
                Some(input) => self.round.game.press(input, self.now),
                None => self.pause(),
            },
            (Screen::Paused, Start) => self.resume(),
            (Screen::Paused, Select) => self.go(Screen::Title),
            (Screen::Ended, Start) => self.leave_result(),
            (Screen::Title, Start) => self.continue_or_start(),
            (Screen::Title, A | Select) => self.go(Screen::Menu(self.choices()[0])),
            (Screen::Menu(choice), _) => self.press_in_menu(choice, button),
            (Screen::Settings(setting), _) => self.press_in_settings(setting, button),
            (Screen::Scores { contest, highlight }, _) => self.press_in_scores(contest, highlight, button),
            (Screen::NameEntry { rank, name, cursor }, _) => self.press_in_name(rank, name, cursor, button),
            (Screen::TestCard, B) => self.go(Screen::Menu(Choice::TestCard)),
            (Screen::Demo { .. } | Screen::Standby, _) => self.screen = Screen::Title,
            (Screen::Title | Screen::Paused | Screen::Ended | Screen::TestCard, _) => {}
        }
    }

    fn press_in_menu(&mut self, choice: Choice, button: Button) {
        let (choices, scoring) = (self.choices(), self.storage.preferences().rules().scoring);
        match (button, choice) {
            (Up | Down, _) => {
                self.go(Screen::Menu(choices[cycle(choice.place_in(choices), step(button), choices.len())]));
            }
            (A | Start, Choice::Continue) => self.continue_or_start(),
            (A | Start, Choice::Marathon) => self.start_game(0),
            (A | Start, Choice::Sprint) => self.start_game(SPRINT_LINES),
            (A | Start, Choice::HighScores) => {
                self.enter(Screen::Scores { contest: Contest::marathon(scoring), highlight: None });
            }
            (A | Start, Choice::Settings) => self.enter(Screen::Settings(Setting::ALL[0])),
            (A | Start, Choice::TestCard) => self.enter(Screen::TestCard),
            (B, _) => self.go(Screen::Title),
            (Left | Right | Select, _) => {}
        }
    }

    fn press_in_settings(&mut self, setting: Setting, button: Button) {
        match button {
            Up | Down => {
                self.go(Screen::Settings(
                    Setting::ALL[cycle(setting as usize, step(button), Setting::ALL.len())],
                ));
            }
            Left | Right | A => {
                self.storage.preferences_mut().change(setting, step(button));
                self.play(Effect::Cursor);
            }
            B | Start => self.go(Screen::Menu(Choice::Settings)),
            Select => {}
        }
    }

    fn press_in_scores(&mut self, contest: Contest, highlight: Option<u8>, button: Button) {
        match button {
            Left | Right => {
                let contest = Contest::ALL[cycle(contest as usize, step(button), Contest::ALL.len())];
                self.go(Screen::Scores { contest, highlight: None });
            }
            // Straight after a game, the way out leads to the next one.
            A | B | Start if highlight.is_some() => self.go(Screen::Title),
            A | B | Start => self.go(Screen::Menu(Choice::HighScores)),
            Up | Down | Select => {}
        }
    }

    fn press_in_name(&mut self, rank: u8, mut name: Name, mut cursor: u8, button: Button) {
        match (button, cursor) {
            (Start, _) | (A, Name::LAST) => return self.sign(rank, name),
            (Up | Down, _) => name.roll(cursor, -step(button)),
            (Right | A, _) => cursor = (cursor + 1).min(Name::LAST),
            (Left | B, _) => cursor = cursor.saturating_sub(1),
            (Select, _) => return,
        }
        self.go(Screen::NameEntry { rank, name, cursor });
    }

    fn leave_result(&mut self) {
        let Some(rank) = self.round.rank else { return self.go(Screen::Title) };
        self.screen = Screen::NameEntry { rank, name: self.storage.preferences().name, cursor: 0 };
        self.play(Effect::Victory);
    }

    fn sign(&mut self, rank: u8, name: Name) {
        let contest = self.round.contest();
        self.storage.top_ten_mut(contest).rename(rank, name);
        self.storage.preferences_mut().name = name;
        self.enter(Screen::Scores { contest, highlight: Some(rank) });
    }

    pub(super) fn choices(&self) -> &'static [Choice] {
        Choice::offered(self.storage.suspended().is_some())
    }

    fn go(&mut self, screen: Screen) {
        self.screen = screen;
        self.play(Effect::Cursor);
    }

    fn enter(&mut self, screen: Screen) {
        self.screen = screen;
        self.play(Effect::Confirm);
    }
}

/// What a button does in play; `start` pauses instead.
fn control(button: Button) -> Option<Input> {
    Some(match button {
        Left => Input::Left,
        Right => Input::Right,
        Down => Input::SoftDrop,
        Up => Input::HardDrop,
        A => Input::Clockwise,
        B => Input::Anticlockwise,
        Select => Input::Hold,
        Start => return None,
    })
}

fn step(button: Button) -> i8 {
    if matches!(button, Left | Up) { -1 } else { 1 }
}
