//! From real time to game time: full speed, slow motion, frozen, or one frame on.

use std::time::{Duration, Instant};

const SLOWDOWNS: [(u32, &str); 3] = [(1, "running"), (4, "slow motion, 1/4"), (16, "slow motion, 1/16")];
/// After a longer stall, such as a laptop's sleep, the game goes on from where it was.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);
/// How far a frame step looks for a frame.
const LONGEST_STEP_MS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Running,
    Frozen,
    Stepping { until_ms: u64 },
}

pub(super) struct Pace {
    mode: Mode,
    slowdown: usize,
    ticked_at: Instant,
    /// Game time that does not make a millisecond yet.
    owed: Duration,
}

impl Pace {
    pub(super) fn new(now: Instant) -> Self {
        Self { mode: Mode::Running, slowdown: 0, ticked_at: now, owed: Duration::ZERO }
    }

    /// The game time to run to. `next_change_ms` is the next time at which anything can happen.
    pub(super) fn tick(&mut self, now: Instant, game_ms: u64, next_change_ms: Option<u64>) -> u64 {
        let elapsed = now.duration_since(std::mem::replace(&mut self.ticked_at, now));
        match self.mode {
            Mode::Running => {
                self.owed += elapsed.min(LONGEST_CATCH_UP) / SLOWDOWNS[self.slowdown].0;
                let whole_ms = self.owed.subsec_millis().into();
                self.owed -= Duration::from_millis(whole_ms);
                game_ms.saturating_add(whole_ms)
            }
            Mode::Frozen => game_ms,
            Mode::Stepping { until_ms } => match next_change_ms.filter(|&next| next <= until_ms) {
                Some(next) => next.max(game_ms),
                None => {
                    self.mode = Mode::Frozen;
                    game_ms
                }
            },
        }
    }

    pub(super) fn toggle_freeze(&mut self) {
        self.mode = if self.is_frozen() { Mode::Running } else { Mode::Frozen };
    }

    pub(super) fn step_frame(&mut self, game_ms: u64) {
        self.mode = Mode::Stepping { until_ms: game_ms.saturating_add(LONGEST_STEP_MS) };
    }

    pub(super) fn frame_settled(&mut self) {
        if self.is_frozen() {
            self.mode = Mode::Frozen;
        }
    }

    pub(super) fn next_speed(&mut self) {
        self.slowdown = (self.slowdown + 1) % SLOWDOWNS.len();
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.mode != Mode::Running
    }

    pub(super) fn describe(&self) -> &'static str {
        if self.is_frozen() { "frozen" } else { SLOWDOWNS[self.slowdown].1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game_time_after(pace: &mut Pace, ticks: u32, each: Duration) -> u64 {
        let start = pace.ticked_at;
        (1..=ticks).fold(0, |game_ms, tick| pace.tick(start + each * tick, game_ms, None))
    }

    #[test]
    fn fractions_of_a_millisecond_add_up() {
        let mut pace = Pace::new(Instant::now());
        assert_eq!(game_time_after(&mut pace, 1_000, Duration::from_micros(4_400)), 4_400);
        pace.next_speed();
        assert_eq!(game_time_after(&mut pace, 1_000, Duration::from_micros(4_400)), 1_100);
    }

    #[test]
    fn a_stall_is_not_caught_up() {
        assert_eq!(game_time_after(&mut Pace::new(Instant::now()), 1, Duration::from_secs(3_600)), 250);
    }

    #[test]
    fn a_step_runs_from_deadline_to_deadline_until_a_frame_settles() {
        let now = Instant::now();
        let mut pace = Pace::new(now);
        pace.step_frame(100);
        assert_eq!(pace.tick(now, 100, Some(120)), 120);
        assert_eq!(pace.tick(now, 120, Some(900)), 900);
        pace.frame_settled();
        assert_eq!(pace.tick(now + Duration::from_secs(1), 900, Some(1_000)), 900);
    }
}
