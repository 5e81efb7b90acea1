//! One game, and how it is shown.

use mino_core::{Clear, Events, Game, Outcome, Settings, Spin};

use crate::render::Figure;
use crate::scores::{Contest, play_time_ms};
use crate::screens::{Banner, Dialog, Playfield, Sidebar, Well};

pub(super) const SPRINT_LINES: u16 = 40;
const PRAISE_MS: u64 = 1500;

pub(super) struct Round {
    pub(super) game: Game,
    /// Whether the suspended game in storage is an earlier moment of this one.
    pub(super) is_in_storage: bool,
    /// The place that it has earned in a top ten.
    pub(super) rank: Option<u8>,
    /// A word for a good clear, and when it goes away.
    praise: Option<(&'static str, u64)>,
}

impl Round {
    pub(super) fn new(rules: Settings, seed: u64, now: u64) -> Self {
        Self::of(Game::new(Settings { clear_delay_ms: Well::CLEAR_MS, ..rules }, seed, now))
    }

    pub(super) fn of(game: Game) -> Self {
        Self { game, is_in_storage: false, rank: None, praise: None }
    }

    pub(super) fn contest(&self) -> Contest {
        Contest::of(&self.game)
    }

    /// Runs the game up to `now`, and says what has happened since last asked.
    pub(super) fn advance(&mut self, now: u64) -> Events {
        self.game.advance(now);
        let events = self.game.take_events();
        let word = events.clear.and_then(praise).or(events.level_up.then_some("LEVEL UP"));
        let lasting = self.praise.filter(|&(_, until)| now < until);
        self.praise = word.map(|word| (word, now + PRAISE_MS)).or(lasting);
        events
    }

    /// When the picture next changes, for a game that is running and has been advanced to `now`.
    pub(super) fn deadline(&self, now: u64) -> Option<u64> {
        let clearing =
            self.game.clearing().map(|ms| u32::from(Well::CLEAR_STEP_MS - ms % Well::CLEAR_STEP_MS));
        let clock = (self.contest() == Contest::Sprint).then(|| 1000 - play_time_ms(&self.game) % 1000);
        let after = |ms: Option<u32>| ms.map(|ms| now + u64::from(ms));
        crate::earliest(&[
            self.game.deadline(),
            after(clearing),
            after(clock),
            self.praise.map(|(_, until)| until),
        ])
    }

    pub(super) fn playfield(
        &self,
        with_ghost: bool,
        banner: Option<Banner>,
        dialog: Option<Dialog>,
    ) -> Playfield {
        let (game, contest) = (&self.game, self.contest());
        let level = ("LEVEL", Figure::Count(game.level().into()));
        let readings = if contest == Contest::Sprint {
            let to_go = u32::from(game.settings().line_goal).saturating_sub(game.lines());
            [("TIME", Figure::Clock(play_time_ms(game) / 1000)), level, ("TO GO", Figure::Count(to_go))]
        } else {
            [("SCORE", Figure::Count(game.score())), level, ("LINES", Figure::Count(game.lines()))]
        };
        let praise = self.praise.filter(|_| dialog.is_none()).map(|(word, _)| Banner::loud(word));
        Playfield {
            well: Well::of(game, with_ghost),
            sidebar: Sidebar::of(game, readings),
            banner: banner.or(praise).unwrap_or(Banner::quiet(contest.title())),
            dialog,
        }
    }

    pub(super) fn is_won(&self) -> bool {
        self.game.outcome() == Some(Outcome::GoalReached)
    }

    /// The dialog for a game that has ended.
    pub(super) fn verdict(&self) -> Dialog {
        match self.contest() {
            Contest::Sprint if self.is_won() => {
                Dialog::Finished { time: Figure::Stopwatch(play_time_ms(&self.game)) }
            }
            Contest::Sprint => Dialog::GameOver { label: "LINES", result: Figure::Count(self.game.lines()) },
            _ => Dialog::GameOver { label: "SCORE", result: Figure::Count(self.game.score()) },
        }
    }
}

fn praise(clear: Clear) -> Option<&'static str> {
    Some(match clear {
        Clear { perfect: true, .. } => "ALL CLEAR!",
        Clear { back_to_back: true, .. } => "BACK TO BACK!",
        Clear { lines: 4, .. } => "TETRIS!",
        Clear { spin: Spin::Full, .. } => "T-SPIN!",
        Clear { spin: Spin::Mini, .. } => "MINI T-SPIN",
        Clear { combo: 2.., .. } => "COMBO!",
        _ => return None,
    })
}
