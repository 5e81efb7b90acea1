//! What the handheld shows, sounds and tells a test.

use super::{App, Screen};
use crate::preferences::Setting;
use crate::scores::{Contest, Entry};
use crate::screens::{Banner, Dialog, Item, List, Scene, ScoreTable, Title};

/// One of the values that [`Handheld::values`](crate::Handheld::values) publishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A count or a score.
    Number(i64),
    /// A name.
    Text(&'a str),
}

impl App {
    /// What should be on the glass; `None` in standby.
    pub(crate) fn scene(&self) -> Option<Scene> {
        let preferences = self.storage.preferences();
        let (banner, dialog) = match self.screen {
            Screen::Standby => return None,
            Screen::TestCard => return Some(Scene::TestCard),
            Screen::Title => {
                let (has_suspended_game, storage) =
                    (self.storage.suspended().is_some(), self.storage.health());
                return Some(Scene::Title(Title { best: self.best().copied(), has_suspended_game, storage }));
            }
            Screen::Menu(choice) => {
                let choices = self.choices();
                let items =
                    choices.iter().map(|choice| Item { label: choice.words().0, value: None }).collect();
                let (selected, help) = (choice.place_in(choices), choice.words().1);
                return Some(Scene::List(List { heading: "MENU", items, selected, help }));
            }
            Screen::Settings(setting) => {
                let item = |&other: &Setting| Item {
                    label: other.words().0,
                    value: Some(preferences.figure(other)),
                };
                let (items, selected) = (Setting::ALL.iter().map(item).collect(), setting as usize);
                return Some(Scene::List(List {
                    heading: "SETTINGS",
                    items,
                    selected,
                    help: setting.words().1,
                }));
            }
            Screen::Scores { contest, highlight } => {
                let top_ten = self.storage.top_ten(contest).clone();
                return Some(Scene::Scores(ScoreTable { contest, top_ten, highlight }));
            }
            Screen::Playing => (None, None),
            Screen::Demo { .. } => (Some(Banner::loud("DEMO")), None),
            Screen::Paused => (None, Some(Dialog::Paused { is_saved: self.storage.is_game_saved() })),
            Screen::Ended => (None, Some(self.round.verdict())),
            Screen::NameEntry { rank, name, cursor } => {
                (None, Some(Dialog::NameEntry { rank, name, cursor }))
            }
        };
        Some(Scene::Play(self.round.playfield(preferences.has_ghost(), banner, dialog)))
    }

    /// What the buzzer should be playing, in hertz.
    pub(crate) fn pitch(&mut self) -> Option<u32> {
        self.music.pitch(self.now)
    }

    pub(crate) fn screen_name(&self) -> &'static str {
        match self.screen {
            Screen::Title => "title",
            Screen::Menu(_) => "menu",
            Screen::Settings(_) => "settings",
            Screen::Scores { .. } => "high-scores",
            Screen::TestCard => "test-card",
            Screen::Playing => "playing",
            Screen::Paused => "paused",
            Screen::Ended if self.round.is_won() => "finished",
            Screen::Ended => "game-over",
            Screen::NameEntry { .. } => "name-entry",
            Screen::Demo { .. } => "demo",
            Screen::Standby => "standby",
        }
    }

    pub(crate) fn values(&self, publish: &mut dyn FnMut(&'static str, Value<'_>)) {
        let game = self.game();
        let mode = match game.map(Contest::of) {
            None => "none",
            Some(Contest::Sprint) => "sprint",
            Some(_) => "marathon",
        };
        let best = self.best();
        let best_name = best.and_then(|best| str::from_utf8(best.name.as_bytes()).ok());
        for (name, text) in [
            ("screen", self.screen_name()),
            ("mode", mode),
            ("storage", self.storage.health().name()),
            ("suspended", if self.storage.suspended().is_some() { "true" } else { "false" }),
            ("best-name", best_name.unwrap_or("none")),
        ] {
            publish(name, Value::Text(text));
        }
        let start_level = self.storage.preferences().rules().start_level;
        for (name, number) in [
            ("score", game.map_or(0, |game| game.score())),
            ("lines", game.map_or(0, |game| game.lines())),
            ("level", game.map_or(start_level, |game| game.level()).into()),
            ("pieces", game.map_or(0, |game| game.pieces())),
            ("best", best.map_or(0, |best| best.result)),
        ] {
            publish(name, Value::Number(number.into()));
        }
    }

    /// The best marathon under the scoring that is set.
    fn best(&self) -> Option<&Entry> {
        self.storage.top_ten(Contest::marathon(self.storage.preferences().rules().scoring)).entries().first()
    }
}
