//! What the handheld does, with no hardware in sight: edges and time go in; a scene, a pitch and changes to
//! storage come out.

mod input;
mod menu;
mod output;
mod round;

use mino_core::music::{Effect, Sequencer};
use mino_core::{Bot, Game, Settings};

use self::menu::Choice;
pub use self::output::Value;
use self::round::Round;
use crate::buttons::Button;
use crate::preferences::{Setting, Sound};
use crate::scores::{Contest, Entry, Name};
use crate::storage::Storage;

const TITLE_IDLE_MS: u64 = 30_000;
const MENU_IDLE_MS: u64 = 60_000;
const DEMO_MS: u64 = 60_000;
const DEMO_PACE_MS: u16 = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Screen {
    Title,
    Menu(Choice),
    Settings(Setting),
    Scores {
        contest: Contest,
        highlight: Option<u8>,
    },
    TestCard,
    Playing,
    Paused,
    /// Lost or won.
    Ended,
    NameEntry {
        rank: u8,
        name: Name,
        cursor: u8,
    },
    Demo {
        next_move_at: u64,
    },
    Standby,
}

pub(crate) struct App {
    screen: Screen,
    round: Round,
    pub(crate) storage: Storage,
    music: Sequencer,
    /// The seed of the next game.
    seed: Option<u64>,
    now: u64,
    /// When the last press or time-out came.
    idle_since: u64,
    /// A direction held down in a menu, and when it next repeats.
    repeat: Option<(Button, u64)>,
}

impl App {
    pub(crate) fn new(seed: Option<u64>) -> Self {
        Self {
            screen: Screen::Title,
            round: Round::new(Settings::default(), 0, 0),
            storage: Storage::default(),
            music: Sequencer::default(),
            seed,
            now: 0,
            idle_since: 0,
            repeat: None,
        }
    }

    /// Does all that is due by `now`.
    pub(crate) fn advance(&mut self, now: u64) {
        self.now = now;
        self.follow_game();
        self.repeat_held_button();
        if let Some((at, next)) = self.time_out()
            && at <= now
        {
            self.idle_since = now;
            if let Screen::Demo { .. } = next {
                self.round = Round::new(Settings::default(), now, now);
            }
            self.screen = next;
        }
    }

    pub(crate) fn deadline(&self) -> Option<u64> {
        let (game, bot) = match self.screen {
            Screen::Playing => (self.round.deadline(self.now), None),
            Screen::Demo { next_move_at } => (self.round.deadline(self.now), Some(next_move_at)),
            _ => (None, None),
        };
        let (time_out, repeat) = (self.time_out().map(|(at, _)| at), self.repeat.map(|(_, at)| at));
        crate::earliest(&[game, bot, time_out, repeat, self.music.deadline()])
    }

    /// The game on the screen, if there is one.
    pub(crate) fn game(&self) -> Option<&Game> {
        use Screen::*;
        matches!(self.screen, Playing | Paused | Ended | NameEntry { .. } | Demo { .. })
            .then_some(&self.round.game)
    }

    pub(crate) fn show_test_card(&mut self) {
        if self.screen == Screen::Playing {
            self.pause();
        }
        self.screen = Screen::TestCard;
    }

    /// When the screen gives way if nothing is pressed, and to what. A game waits for its player for ever.
    fn time_out(&self) -> Option<(u64, Screen)> {
        let (after_ms, next) = match self.screen {
            Screen::Title => {
                (TITLE_IDLE_MS, Screen::Demo { next_move_at: self.now + u64::from(DEMO_PACE_MS) })
            }
            Screen::Demo { .. } => (DEMO_MS, Screen::Standby),
            Screen::Menu(_) | Screen::Settings(_) | Screen::Scores { .. } => (MENU_IDLE_MS, Screen::Title),
            _ => return None,
        };
        Some((self.idle_since + after_ms, next))
    }

    /// Runs a game that is in motion up to the present, and answers what happened in it.
    fn follow_game(&mut self) {
        match self.screen {
            Screen::Playing => {
                let events = self.round.advance(self.now);
                if let Some(effect) = Effect::for_events(&events) {
                    self.play(effect);
                }
                if events.ended.is_some() {
                    self.end_game();
                }
            }
            Screen::Demo { next_move_at } => {
                if next_move_at <= self.now {
                    self.screen = Screen::Demo { next_move_at: self.now + u64::from(DEMO_PACE_MS) };
                    self.round.game.advance(self.now);
                    if let Some(input) = Bot::new(DEMO_PACE_MS).next_input(&self.round.game) {
                        self.round.game.tap(input, self.now);
                    }
                }
                self.round.advance(self.now);
            }
            _ => {}
        }
    }

    fn start_game(&mut self, line_goal: u16) {
        let seed = self.seed.unwrap_or(self.now);
        self.seed = Some(seed.wrapping_add(1));
        self.round = Round::new(Settings { line_goal, ..self.storage.preferences().rules() }, seed, self.now);
        self.rewind_tune();
        self.resume();
    }

    /// Brings back the suspended game, still paused, or starts a marathon if there is none.
    fn continue_or_start(&mut self) {
        let Some(game) = self.storage.suspended() else { return self.start_game(0) };
        self.round = Round::of(game.clone());
        self.round.is_in_storage = true;
        self.rewind_tune();
        self.screen = Screen::Paused;
    }

    /// Every pause suspends the game, so that the power may then go.
    fn pause(&mut self) {
        self.round.game.pause(self.now);
        self.round.is_in_storage = true;
        self.storage.suspend(Some(&self.round.game));
        self.music.pause_tune(self.now);
        self.screen = Screen::Paused;
    }

    fn resume(&mut self) {
        self.round.game.resume(self.now);
        if self.storage.preferences().sound() == Sound::Full {
            self.music.resume_tune(self.now);
        }
        self.screen = Screen::Playing;
    }

    /// The result is entered at once under the last name used, in case the power goes before one is chosen.
    fn end_game(&mut self) {
        let (game, contest) = (&self.round.game, self.round.contest());
        if let Some(result) = contest.result(game) {
            let (name, lines) =
                (self.storage.preferences().name, game.lines().try_into().unwrap_or(u16::MAX));
            self.round.rank = self.storage.top_ten_mut(contest).enter(contest, Entry { name, lines, result });
        }
        if self.round.is_in_storage {
            self.storage.suspend(None);
        }
        self.music.pause_tune(self.now);
        self.screen = Screen::Ended;
    }

    fn rewind_tune(&mut self) {
        self.music.start_tune(self.now);
        self.music.pause_tune(self.now);
    }

    fn play(&mut self, effect: Effect) {
        if self.storage.preferences().sound() != Sound::Off {
            self.music.play(effect, self.now);
        }
    }
}
