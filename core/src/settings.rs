//! What a player chooses before a game.

/// The level stops rising here. Pieces already fall at once from level 19.
pub const MAX_LEVEL: u8 = 99;

/// How points are earned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scoring {
    /// Lines, drops, T-spins, back-to-back, combos and perfect clears.
    #[default]
    Guideline,
    /// Lines alone: 40, 100, 300 or 1200 times the level.
    Classic,
}

/// The options of one game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The first level; anything outside 1 to [`MAX_LEVEL`] is taken as the nearer of the two.
    pub start_level: u8,
    /// How points are earned.
    pub scoring: Scoring,
    /// Delayed auto shift: how long left or right is held before it repeats.
    pub das_ms: u16,
    /// Auto-repeat rate: the time between repeats. 0 slides to the wall at once.
    pub arr_ms: u16,
    /// The game is won on clearing this many lines; 0 plays on for ever.
    pub line_goal: u16,
    /// How long full rows stay on show. A press ends the delay early and acts on the next piece.
    pub clear_delay_ms: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            start_level: 1,
            scoring: Scoring::Guideline,
            das_ms: 167,
            arr_ms: 33,
            line_goal: 0,
            clear_delay_ms: 0,
        }
    }
}
