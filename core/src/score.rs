//! Points, levels and the garbage that a clear sends.

use crate::{MAX_LEVEL, Scoring, Settings, Spin};

const LINES_PER_LEVEL: u32 = 10;
const COMBO_POINTS: u32 = 50;
const BACK_TO_BACK_PERFECT_POINTS: u32 = 3200;
const PERFECT_GARBAGE: u8 = 10;

// By lines cleared; where there are three rows, for no spin, a mini and a full T-spin. A T cannot clear three
// lines as a mini, nor four at all.
static CLASSIC_POINTS: [u16; 5] = [0, 40, 100, 300, 1200];
static POINTS: [[u16; 5]; 3] = [[0, 100, 300, 500, 800], [100, 200, 400, 0, 0], [400, 800, 1200, 1600, 0]];
static PERFECT_POINTS: [u16; 5] = [0, 800, 1200, 1800, 2000];
static GARBAGE: [[u8; 5]; 3] = [[0, 0, 1, 2, 4], [0, 0, 1, 0, 0], [0, 2, 4, 6, 0]];
/// By combo count; longer combos send the last.
static COMBO_GARBAGE: [u8; 12] = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5];

/// A lock that cleared lines, was a T-spin, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clear {
    /// Lines cleared, 0 to 4.
    pub lines: u8,
    /// How the piece got there.
    pub spin: Spin,
    /// Whether this and the clear before it were each four lines or a T-spin.
    pub back_to_back: bool,
    /// How many pieces in a row cleared lines before this one.
    pub combo: u8,
    /// Whether it left the well empty.
    pub perfect: bool,
    /// What it scored.
    pub points: u32,
}

impl Clear {
    fn base_points(self, scoring: Scoring) -> u32 {
        let lines = usize::from(self.lines);
        if scoring == Scoring::Classic {
            return CLASSIC_POINTS[lines].into();
        }
        let plain = u32::from(POINTS[self.spin as usize][lines]);
        let chained = if self.back_to_back { plain * 3 / 2 } else { plain };
        let bonus = match self {
            Self { perfect: false, .. } => 0,
            Self { lines: 4, back_to_back: true, .. } => BACK_TO_BACK_PERFECT_POINTS,
            _ => PERFECT_POINTS[lines].into(),
        };
        chained + bonus + COMBO_POINTS * u32::from(self.combo)
    }

    /// The rows that it sends, before any waiting ones are cancelled.
    pub(crate) fn garbage(self) -> u8 {
        if self.perfect {
            return PERFECT_GARBAGE;
        }
        let combo = COMBO_GARBAGE[usize::from(self.combo).min(COMBO_GARBAGE.len() - 1)];
        GARBAGE[self.spin as usize][usize::from(self.lines)] + u8::from(self.back_to_back) + combo
    }
}

/// A game's running totals. Each stops at its largest value rather than overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub(crate) score: u32,
    pub(crate) lines: u32,
    pub(crate) pieces: u32,
    /// Pieces in a row that have cleared lines.
    pub(crate) streak: u8,
    /// Whether the last clear was four lines or a T-spin.
    pub(crate) chain: bool,
}

impl Tally {
    pub(crate) fn level(&self, settings: &Settings) -> u8 {
        (u32::from(settings.start_level) + self.lines / LINES_PER_LEVEL).min(MAX_LEVEL.into()) as u8
    }

    pub(crate) fn add_drop(&mut self, points: u32, settings: &Settings) {
        if settings.scoring == Scoring::Guideline {
            self.score = self.score.saturating_add(points);
        }
    }

    /// Counts a locked piece that filled `lines` rows, at most four.
    pub(crate) fn add_lock(
        &mut self,
        lines: u8,
        spin: Spin,
        perfect: bool,
        settings: &Settings,
    ) -> Option<Clear> {
        let mut clear = Clear { lines, spin, back_to_back: false, combo: 0, perfect, points: 0 };
        if lines == 0 {
            self.streak = 0;
        } else {
            let difficult = lines == 4 || spin != Spin::None;
            (clear.back_to_back, clear.combo) = (difficult && self.chain, self.streak);
            (self.chain, self.streak) = (difficult, self.streak.saturating_add(1));
        }
        clear.points = clear.base_points(settings.scoring) * u32::from(self.level(settings));
        self.score = self.score.saturating_add(clear.points);
        self.lines = self.lines.saturating_add(lines.into());
        self.pieces = self.pieces.saturating_add(1);
        (lines > 0 || spin != Spin::None).then_some(clear)
    }
}
