//! Everything that the program is doing, with no terminal or clock in it.

mod keys;
mod menu;

use mino_core::music::{Effect, Sequencer};

use crate::config::Config;
use crate::round::Round;
use crate::store::{Entry, Scores, Store, StoreError};
pub(crate) use menu::Item;

/// What the terminal says about keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyboard {
    /// Presses and releases, so the game can repeat held keys itself.
    Releases,
    /// Presses alone, with the system's repeats among them. Each is one move and nothing is assumed held.
    Taps,
}

/// The games run only on `Playing`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Screen {
    Playing,
    /// Before several play on a keyboard without releases.
    Warning,
    Menu(Item),
    Help,
    Scores,
    Results,
    Boss,
    /// The outcome of saving.
    Notice {
        title: &'static str,
        text: String,
    },
}

/// What only the session can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Quit,
    Interrupt,
    Suspend,
    Redraw,
}

#[derive(Debug)]
pub(crate) struct App {
    pub(crate) config: Config,
    pub(crate) store: Store,
    pub(crate) round: Round,
    pub(crate) screen: Screen,
    pub(crate) keyboard: Keyboard,
    pub(crate) scores: Result<Scores, StoreError>,
    /// Each player's result in the last round that ended.
    pub(crate) results: Vec<Entry>,
    /// Rounds won by each player since the program started.
    pub(crate) wins: Vec<u32>,
    /// Whether the window is too small to play in.
    cramped: bool,
    /// The screen that the warning stands in front of.
    first_screen: Option<Screen>,
    music: Sequencer,
    now: u64,
}

impl App {
    /// Starts at time 0: playing, or at the menu if the round is paused.
    pub(crate) fn new(config: Config, store: Store, round: Round) -> Self {
        let paused = round.players.iter().any(|player| player.game.is_paused());
        let first_screen = if paused { Screen::Menu(Item::Resume) } else { Screen::Playing };
        let mut app = Self {
            scores: store.scores(),
            wins: vec![0; round.players.len()],
            results: Vec::new(),
            screen: Screen::Warning,
            keyboard: Keyboard::Taps,
            cramped: false,
            first_screen: Some(first_screen),
            music: Sequencer::default(),
            now: 0,
            config,
            store,
            round,
        };
        app.show(Screen::Warning);
        if app.round.players.len() == 1 {
            app.dismiss_warning();
        }
        app
    }

    /// Moves the clock on. Keys and other changes then happen at this time.
    pub(crate) fn advance(&mut self, now: u64) {
        self.now = now;
        self.round.advance(now);
        self.follow_round();
    }

    /// When something next changes with no key; `None` when paused and silent.
    pub(crate) fn deadline(&self) -> Option<u64> {
        let music = self.music.deadline().filter(|_| self.config.sound);
        self.round.deadline(self.now).into_iter().chain(music).min()
    }

    pub(crate) fn pitch(&mut self) -> Option<u32> {
        self.music.pitch(self.now).filter(|_| self.config.sound && self.screen != Screen::Boss)
    }

    pub(crate) fn set_keyboard(&mut self, keyboard: Keyboard) {
        self.keyboard = keyboard;
        if keyboard == Keyboard::Releases && self.screen == Screen::Warning {
            self.dismiss_warning();
        }
    }

    pub(crate) fn set_cramped(&mut self, cramped: bool) {
        self.cramped = cramped;
        if cramped {
            self.pause();
        }
    }

    pub(crate) fn pause(&mut self) {
        if self.screen == Screen::Playing {
            self.show(Screen::Menu(Item::Resume));
        }
    }

    fn show(&mut self, screen: Screen) {
        let now = self.now;
        self.screen = match screen {
            Screen::Playing if self.round.is_over() => Screen::Results,
            Screen::Playing if self.cramped => Screen::Menu(Item::Resume),
            other => other,
        };
        if self.screen == Screen::Playing {
            self.round.apply(now, |_, game| game.resume(now));
            self.music.resume_tune(now);
        } else {
            self.round.apply(now, |_, game| game.pause(now));
            self.music.pause_tune(now);
        }
    }

    fn dismiss_warning(&mut self) {
        let screen = self.first_screen.take().unwrap_or(Screen::Playing);
        self.show(screen);
    }

    fn restart(&mut self) {
        let seed = self.config.next_seed();
        self.round = Round::new(self.config.settings(), seed, self.round.versus, self.now);
        self.music = Sequencer::default();
        self.show(Screen::Playing);
    }

    /// Sounds what has happened in the games, and ends the round when they have ended.
    fn follow_round(&mut self) {
        if let Some(effect) = self.round.take_effect() {
            self.music.play(effect, self.now);
        }
        if self.screen == Screen::Playing && self.round.is_over() {
            self.finish_round();
        }
    }

    fn finish_round(&mut self) {
        let seats = self.config.seats.iter().zip(&self.round.players);
        self.results = seats.map(|(seat, player)| Entry::new(&seat.name, &player.game)).collect();
        self.scores = self.store.record(self.round.scoring(), &self.results);
        if let [(1, winner), (2, _), ..] = self.round.standings()[..] {
            self.wins[winner] += 1;
            self.music.play(Effect::Victory, self.now);
        }
        self.show(Screen::Results);
    }
}
