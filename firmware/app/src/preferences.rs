//! The owner's settings.

use mino_core::{Scoring, Settings};

use crate::render::Figure;
use crate::scores::Name;

const TOP_START_LEVEL: usize = 15;
/// Whole frames at 60 Hz, which is how players know them.
const DAS_MS: [u16; 10] = [67, 83, 100, 117, 133, 150, 167, 200, 250, 300];
const ARR_MS: [u16; 7] = [0, 17, 33, 50, 67, 83, 100];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Level,
    Scoring,
    Ghost,
    Das,
    Arr,
    Sound,
}

impl Setting {
    pub(crate) const ALL: [Self; 6] =
        [Self::Level, Self::Scoring, Self::Ghost, Self::Das, Self::Arr, Self::Sound];

    /// Its label, and a line of help.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Level => ("LEVEL", "THE SPEED TO START AT"),
            Self::Scoring => ("SCORING", "CLASSIC COUNTS LINES ALONE"),
            Self::Ghost => ("GHOST", "SHOWS WHERE A PIECE LANDS"),
            Self::Das => ("DAS", "WAIT BEFORE A SHIFT REPEATS"),
            Self::Arr => ("ARR", "TIME BETWEEN REPEATS"),
            Self::Sound => ("SOUND", "THE TUNE AND THE EFFECTS"),
        }
    }

    fn choices(self) -> usize {
        match self {
            Self::Level => TOP_START_LEVEL,
            Self::Scoring | Self::Ghost => 2,
            Self::Das => DAS_MS.len(),
            Self::Arr => ARR_MS.len(),
            Self::Sound => Sound::ALL.len(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sound {
    Full,
    Effects,
    Off,
}

impl Sound {
    const ALL: [Self; 3] = [Self::Full, Self::Effects, Self::Off];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Preferences {
    /// For each [`Setting`], which of its choices.
    chosen: [u8; Setting::ALL.len()],
    /// The name last entered, which the next is likely to be.
    pub(crate) name: Name,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { chosen: [0, 0, 0, 6, 2, 0], name: Name::DEFAULT }
    }
}

impl Preferences {
    pub(crate) const LEN: usize = 9;

    pub(crate) fn change(&mut self, setting: Setting, step: i8) {
        self.chosen[setting as usize] = crate::cycle(self.choice(setting), step, setting.choices()) as u8;
    }

    pub(crate) fn figure(&self, setting: Setting) -> Figure {
        let (choice, rules) = (self.choice(setting), self.rules());
        match setting {
            Setting::Level => Figure::Count(rules.start_level.into()),
            Setting::Scoring => Figure::Word(["GUIDELINE", "CLASSIC"][choice]),
            Setting::Ghost => Figure::Word(["ON", "OFF"][choice]),
            Setting::Das => Figure::Milliseconds(rules.das_ms),
            Setting::Arr => Figure::Milliseconds(rules.arr_ms),
            Setting::Sound => Figure::Word(["ALL", "EFFECTS", "OFF"][choice]),
        }
    }

    pub(crate) fn rules(&self) -> Settings {
        Settings {
            start_level: self.choice(Setting::Level) as u8 + 1,
            scoring: [Scoring::Guideline, Scoring::Classic][self.choice(Setting::Scoring)],
            das_ms: DAS_MS[self.choice(Setting::Das)],
            arr_ms: ARR_MS[self.choice(Setting::Arr)],
            ..Settings::default()
        }
    }

    pub(crate) fn has_ghost(&self) -> bool {
        self.choice(Setting::Ghost) == 0
    }

    pub(crate) fn sound(&self) -> Sound {
        Sound::ALL[self.choice(Setting::Sound)]
    }

    pub(crate) fn encode(&self) -> [u8; Self::LEN] {
        let mut bytes = [0; Self::LEN];
        let (chosen, name) = bytes.split_at_mut(self.chosen.len());
        chosen.copy_from_slice(&self.chosen);
        name.copy_from_slice(self.name.as_bytes());
        bytes
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let (&chosen, name) = bytes.split_first_chunk()?;
        let this = Self { chosen, name: Name::from_bytes(name.try_into().ok()?)? };
        Setting::ALL.iter().all(|&setting| this.choice(setting) < setting.choices()).then_some(this)
    }

    fn choice(&self, setting: Setting) -> usize {
        self.chosen[setting as usize].into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_are_those_of_the_rules() {
        assert_eq!(Preferences::default().rules(), Settings::default());
    }

    #[test]
    fn the_last_choice_of_each_setting_is_read_and_the_next_is_refused() {
        for setting in Setting::ALL {
            let mut bytes = Preferences::default().encode();
            bytes[setting as usize] = setting.choices() as u8 - 1;
            assert!(!Preferences::decode(&bytes).unwrap().figure(setting).text().is_empty());
            bytes[setting as usize] += 1;
            assert_eq!(Preferences::decode(&bytes), None);
        }
    }
}
