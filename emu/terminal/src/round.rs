//! The players' games side by side: one clock, the same pieces, and garbage passed between them.

use std::cmp::Reverse;

use mino_core::music::Effect;
use mino_core::{Clear, Game, Scoring, Settings};

/// How long the name of a clear stays on show.
const CALLOUT_MS: u64 = 1500;
/// One step of the line-clear animation.
pub(crate) const WIPE_STEP_MS: u16 = crate::config::CLEAR_DELAY_MS / 5;

#[derive(Debug)]
pub(crate) struct Player {
    pub(crate) game: Game,
    /// The last clear, and the play time at which it leaves the screen.
    callout: Option<(Clear, u64)>,
}

impl Player {
    pub(crate) fn is_out(&self) -> bool {
        self.game.outcome().is_some()
    }

    pub(crate) fn callout(&self) -> Option<Clear> {
        self.callout_left_ms().and(self.callout).map(|(clear, _)| clear)
    }

    fn callout_left_ms(&self) -> Option<u64> {
        let (_, until) = self.callout.filter(|_| !self.is_out())?;
        until.checked_sub(self.game.play_time_ms()).filter(|&ms| ms > 0)
    }

    /// When this player's part of the screen next changes: by the rules, the timer or an animation.
    fn deadline(&self, now: u64) -> Option<u64> {
        let second = 1000 - self.game.play_time_ms() % 1000;
        let wipe = self.game.clearing().map(|ms| u64::from(WIPE_STEP_MS - ms % WIPE_STEP_MS));
        let wait = [wipe, self.callout_left_ms()].into_iter().flatten().fold(second, u64::min);
        Some(self.game.deadline()?.min(now + wait))
    }
}

#[derive(Debug)]
pub(crate) struct Round {
    pub(crate) players: Vec<Player>,
    pub(crate) versus: bool,
    effect: Option<Effect>,
}

impl Round {
    pub(crate) fn new(settings: impl Iterator<Item = Settings>, seed: u64, versus: bool, now: u64) -> Self {
        Self::of(settings.map(|settings| Game::new(settings, seed, now)), versus)
    }

    pub(crate) fn of(games: impl IntoIterator<Item = Game>, versus: bool) -> Self {
        let players = games.into_iter().map(|game| Player { game, callout: None }).collect();
        Self { players, versus, effect: None }
    }

    /// Runs every game up to `now`, in step, so that garbage arrives at the same moment however late this is called.
    pub(crate) fn advance(&mut self, now: u64) {
        loop {
            let next = self.players.iter().filter_map(|player| player.game.deadline()).fold(now, u64::min);
            self.apply(next, |_, game| game.advance(next));
            if next == now {
                return;
            }
        }
    }

    /// Calls `change` with each player's number and game, and passes on what results.
    pub(crate) fn apply(&mut self, now: u64, mut change: impl FnMut(usize, &mut Game)) {
        for (index, player) in self.players.iter_mut().enumerate() {
            change(index, &mut player.game);
        }
        for index in 0..self.players.len() {
            self.collect_events(index, now);
        }
        if self.is_over() {
            self.players.iter_mut().for_each(|player| player.game.pause(now));
        }
    }

    pub(crate) fn deadline(&self, now: u64) -> Option<u64> {
        self.players.iter().filter_map(|player| player.deadline(now)).min()
    }

    /// The most important sound called for since this was last asked.
    pub(crate) fn take_effect(&mut self) -> Option<Effect> {
        self.effect.take()
    }

    pub(crate) fn scoring(&self) -> Scoring {
        self.players[0].game.settings().scoring
    }

    /// Whether everyone is out or, in versus, there is no one left to play against.
    pub(crate) fn is_over(&self) -> bool {
        self.players.iter().filter(|player| !player.is_out()).count() <= usize::from(self.versus)
    }

    /// Each player's place from 1 and number, best first: by survival in versus, else by score. Equals share a place.
    pub(crate) fn standings(&self) -> Vec<(usize, usize)> {
        let merit = |player: &Player| match self.versus {
            true => (!player.is_out(), player.game.play_time_ms()),
            false => (false, player.game.score().into()),
        };
        let mut merits: Vec<_> = self.players.iter().map(merit).zip(0..).collect();
        merits.sort_by_key(|&(merit, _)| Reverse(merit));
        let place = |merit| 1 + merits.iter().filter(|(other, _)| *other > merit).count();
        merits.iter().map(|&(merit, index)| (place(merit), index)).collect()
    }

    fn collect_events(&mut self, index: usize, now: u64) {
        let player = &mut self.players[index];
        let events = player.game.take_events();
        if let Some(clear) = events.clear {
            player.callout = Some((clear, player.game.play_time_ms().saturating_add(CALLOUT_MS)));
        }
        self.effect = self.effect.max(Effect::for_events(&events));
        if self.versus && events.garbage_sent > 0 {
            self.send_garbage(index, events.garbage_sent, now);
        }
    }

    /// The target moves on with each piece, so that no one is picked on.
    fn send_garbage(&mut self, from: usize, rows: u8, now: u64) {
        let turn = self.players[from].game.pieces() as usize;
        let opponents =
            (0..self.players.len()).filter(|&index| index != from && !self.players[index].is_out());
        let opponents: Vec<usize> = opponents.collect();
        if let Some(choice) = turn.checked_rem(opponents.len()) {
            self.players[opponents[choice]].game.receive_garbage(rows, now);
        }
    }
}
