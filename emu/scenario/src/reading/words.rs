//! From glyphs that fit to the words that explain the picture best.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use mino_panel::{Picture, Rect};

use super::face::{Point, Want};
use super::letters::{Letter, OFF_SCREEN, Row, Screen};

/// Letters that each start where the last one left the pen.
pub(super) struct Word<'a> {
    /// Which of the picture's rows it is on.
    pub(super) row_number: usize,
    pub(super) row: Row<'a>,
    pub(super) letters: Vec<Letter<'a>>,
    /// What it explains: where, and how many pixels. Fonts that share their shapes give words that are equal in this.
    pub(super) ink: (Rect, u32),
}

impl Word<'_> {
    fn points(&self, kind: Want) -> impl Iterator<Item = (Point, &Letter<'_>)> {
        self.letters.iter().flat_map(move |letter| {
            let wants = self.row.face.wants(letter.shape).iter().filter(move |(_, want)| *want == kind);
            wants.map(move |&(point, _)| (self.row.place(letter.x, point), letter))
        })
    }

    /// Whether it is one letter whose ink goes on to its left, and which the edge of the screen completes.
    fn is_background(&self, screen: Screen<'_>) -> bool {
        self.letters.len() == 1
            && self.points(Want::NotInk).any(|(point, _)| screen.at(point) == OFF_SCREEN)
            && self
                .points(Want::Ink)
                .any(|((x, y), letter)| x == self.ink.0.x as i32 && screen.at((x - 1, y)) == letter.ink)
    }

    /// Whether all ink where glyphs may reach into each other is some letter's.
    fn is_clean(&self, screen: Screen<'_>, neighbours: &[Letter<'_>]) -> bool {
        let Row { scale, y: top, .. } = self.row;
        self.points(Want::Shared).all(|((x, y), letter)| {
            let is_its_ink = |other: &Letter<'_>| {
                other.shape.has_ink(((x - other.x).div_euclid(scale), (y - top) / scale))
            };
            screen.at((x, y)) != letter.ink || neighbours.iter().any(is_its_ink)
        })
    }
}

/// Where several glyphs fit at one pen, as `e` and `é` do, the one that leads to the most ink is meant.
pub(super) fn chain<'a>(
    screen: Screen<'_>,
    row_number: usize,
    row: Row<'a>,
    mut letters: Vec<Letter<'a>>,
) -> Vec<Word<'a>> {
    letters.sort_by_key(|letter| (Reverse(letter.x), letter.shape.weight));
    let mut best: BTreeMap<i32, (u32, Letter<'a>)> = BTreeMap::new();
    for letter in letters {
        let weight = letter.shape.weight + best.get(&row.pen_after(&letter)).map_or(0, |(weight, _)| *weight);
        if best.get(&letter.x).is_none_or(|(other, _)| weight >= *other) {
            best.insert(letter.x, (weight, letter));
        }
    }
    let chosen: Vec<_> = best.values().map(|(_, letter)| *letter).collect();
    let follow_another: BTreeSet<_> = chosen.iter().map(|letter| row.pen_after(letter)).collect();
    let word = |&(weight, first): &(u32, Letter<'a>)| {
        let next = |letter: &Letter<'a>| best.get(&row.pen_after(letter)).map(|(_, next)| *next);
        let letters: Vec<_> = std::iter::successors(Some(first), next).collect();
        let bounds = letters.iter().map(|letter| row.bounds(letter)).fold(row.bounds(&first), Rect::union);
        Word { row_number, row, letters, ink: (bounds, weight * (row.scale * row.scale) as u32) }
    };
    let starts = best.values().filter(|(_, letter)| !follow_another.contains(&letter.x));
    starts.map(word).filter(|word| word.is_clean(screen, &chosen) && !word.is_background(screen)).collect()
}

/// Drops each word that lies on one with more ink: a letter of one font is often part of a word in another.
pub(super) fn choose<'a>(picture: &Picture, mut words: Vec<Word<'a>>) -> Vec<Word<'a>> {
    let width = picture.width() as usize;
    let (mut is_taken, mut chosen) = (vec![false; picture.pixels().len()], HashSet::new());
    words.sort_by_key(|word| Reverse(word.ink.1));
    words.retain(|word| {
        if chosen.contains(&word.ink) {
            return true;
        }
        if word.points(Want::Ink).any(|((x, y), _)| is_taken[y as usize * width + x as usize]) {
            return false;
        }
        for bounds in word.letters.iter().map(|letter| word.row.bounds(letter)) {
            for y in bounds.y..bounds.y + bounds.height {
                is_taken[y as usize * width + bounds.x as usize..][..bounds.width as usize].fill(true);
            }
        }
        chosen.insert(word.ink)
    });
    words
}
