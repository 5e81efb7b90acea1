//! The entries of the menu.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    Continue,
    Marathon,
    Sprint,
    HighScores,
    Settings,
    TestCard,
}

impl Choice {
    const ALL: [Self; 6] =
        [Self::Continue, Self::Marathon, Self::Sprint, Self::HighScores, Self::Settings, Self::TestCard];

    pub(super) fn offered(has_suspended_game: bool) -> &'static [Self] {
        &Self::ALL[usize::from(!has_suspended_game)..]
    }

    /// Its label, and a line of help.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Continue => ("CONTINUE", "THE GAME THAT YOU PAUSED"),
            Self::Marathon => ("MARATHON", "PLAY UNTIL YOU TOP OUT"),
            Self::Sprint => ("SPRINT", "40 LINES AGAINST THE CLOCK"),
            Self::HighScores => ("HIGH SCORES", "THE TOP TENS"),
            Self::Settings => ("SETTINGS", "LEVEL, CONTROLS AND SOUND"),
            Self::TestCard => ("TEST CARD", "CHECK THE DISPLAY"),
        }
    }

    pub(super) fn place_in(self, offered: &[Self]) -> usize {
        offered.iter().position(|&choice| choice == self).unwrap_or(0)
    }
}
