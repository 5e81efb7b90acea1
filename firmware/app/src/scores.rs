//! The top tens.

use mino_core::{Game, Outcome, Scoring};

use crate::render::Figure;

pub(crate) const PLACES: usize = 10;
const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-!";
const ENTRY_LEN: usize = 9;

/// Three characters of [`ALPHABET`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Name([u8; 3]);

impl Name {
    pub(crate) const DEFAULT: Self = Self(*b"AAA");
    pub(crate) const LAST: u8 = 2;

    pub(crate) fn from_bytes(bytes: [u8; 3]) -> Option<Self> {
        bytes.iter().all(|&byte| index_of(byte).is_some()).then_some(Self(bytes))
    }

    pub(crate) fn as_bytes(&self) -> &[u8; 3] {
        &self.0
    }

    /// Moves the character at `place` through the alphabet, which wraps round.
    pub(crate) fn roll(&mut self, place: u8, step: i8) {
        let character = &mut self.0[usize::from(place)];
        *character = ALPHABET[crate::cycle(index_of(*character).unwrap_or(0), step, ALPHABET.len())];
    }
}

fn index_of(character: u8) -> Option<usize> {
    ALPHABET.iter().position(|&other| other == character)
}

/// The kinds of game whose results can be compared, each with a top ten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contest {
    Marathon,
    /// A marathon with classic scoring, which earns far less.
    Classic,
    Sprint,
}

impl Contest {
    pub(crate) const ALL: [Self; 3] = [Self::Marathon, Self::Classic, Self::Sprint];

    pub(crate) fn marathon(scoring: Scoring) -> Self {
        if scoring == Scoring::Classic { Self::Classic } else { Self::Marathon }
    }

    pub(crate) fn of(game: &Game) -> Self {
        if game.settings().line_goal > 0 { Self::Sprint } else { Self::marathon(game.settings().scoring) }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Marathon => "MARATHON",
            Self::Classic => "CLASSIC",
            Self::Sprint => "SPRINT",
        }
    }

    /// What a game that has ended achieved, if it counts.
    pub(crate) fn result(self, game: &Game) -> Option<u32> {
        match self {
            Self::Sprint => (game.outcome() == Some(Outcome::GoalReached)).then(|| play_time_ms(game)),
            _ => Some(game.score()).filter(|&score| score > 0),
        }
    }

    pub(crate) fn figure(self, result: u32) -> Figure {
        if self == Self::Sprint { Figure::Stopwatch(result) } else { Figure::Count(result) }
    }

    fn beats(self, result: u32, other: u32) -> bool {
        if self == Self::Sprint { result < other } else { result > other }
    }
}

/// In 32 bits, which a Cortex-M0 divides far more cheaply. It stops after 49 days.
pub(crate) fn play_time_ms(game: &Game) -> u32 {
    game.play_time_ms().try_into().unwrap_or(u32::MAX)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) name: Name,
    pub(crate) lines: u16,
    /// Points, or a sprint's milliseconds.
    pub(crate) result: u32,
}

/// The best first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct TopTen(heapless::Vec<Entry, PLACES>);

impl TopTen {
    pub(crate) const LONGEST: usize = PLACES * ENTRY_LEN;

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// Enters a result below any that equals it, and gives its place, from 0, if it earns one.
    pub(crate) fn enter(&mut self, contest: Contest, entry: Entry) -> Option<u8> {
        let rank = self.0.iter().take_while(|other| !contest.beats(entry.result, other.result)).count();
        if rank == PLACES {
            return None;
        }
        self.0.truncate(PLACES - 1);
        self.0.insert(rank, entry).ok()?;
        Some(rank as u8)
    }

    pub(crate) fn rename(&mut self, rank: u8, name: Name) {
        if let Some(entry) = self.0.get_mut(usize::from(rank)) {
            entry.name = name;
        }
    }

    pub(crate) fn encode<'a>(&self, buffer: &'a mut [u8; Self::LONGEST]) -> &'a [u8] {
        for (bytes, entry) in buffer.as_chunks_mut::<ENTRY_LEN>().0.iter_mut().zip(&self.0) {
            bytes[..3].copy_from_slice(entry.name.as_bytes());
            bytes[3..5].copy_from_slice(&entry.lines.to_le_bytes());
            bytes[5..].copy_from_slice(&entry.result.to_le_bytes());
        }
        &buffer[..self.0.len() * ENTRY_LEN]
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let (entries, []) = bytes.as_chunks::<ENTRY_LEN>() else { return None };
        let mut top_ten = Self::default();
        for &[first, second, third, low, high, ref result @ ..] in entries {
            let name = Name::from_bytes([first, second, third])?;
            let entry =
                Entry { name, lines: u16::from_le_bytes([low, high]), result: u32::from_le_bytes(*result) };
            top_ten.0.push(entry).ok()?;
        }
        Some(top_ten)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(result: u32) -> Entry {
        Entry { name: Name::DEFAULT, lines: 0, result }
    }

    #[test]
    fn a_full_table_drops_its_worst_and_ties_go_to_the_earlier() {
        let mut table = TopTen::default();
        for score in 1..=10 {
            assert_eq!(table.enter(Contest::Marathon, entry(score * 100)), Some(0));
        }
        assert_eq!(table.enter(Contest::Marathon, entry(100)), None);
        assert_eq!(table.enter(Contest::Marathon, entry(101)), Some(9));
        assert_eq!(table.enter(Contest::Marathon, entry(1000)), Some(1));
        assert_eq!(table.entries().last(), Some(&entry(200)));
    }

    #[test]
    fn the_quickest_sprint_comes_first() {
        let mut table = TopTen::default();
        let ranks = [60_000, 50_000, 70_000, 50_000].map(|ms| table.enter(Contest::Sprint, entry(ms)));
        assert_eq!(ranks, [Some(0), Some(0), Some(2), Some(1)]);
    }

    #[test]
    fn a_letter_rolls_round_the_alphabet() {
        let mut name = Name::DEFAULT;
        name.roll(0, 1);
        name.roll(2, -1);
        assert_eq!(name.as_bytes(), b"BA!");
    }

    #[test]
    fn a_cut_overlong_or_misspelt_table_is_refused() {
        let entry = b"ABC\x01\x00\x64\x00\x00\x00";
        assert!(TopTen::decode(&entry.repeat(PLACES)).is_some());
        assert_eq!(TopTen::decode(&entry.repeat(PLACES + 1)), None);
        assert_eq!(TopTen::decode(&entry[..8]), None);
        assert_eq!(TopTen::decode(b"AbC\x01\x00\x64\x00\x00\x00"), None);
    }
}
