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

    /// Whether it is one letter that is part of something larger. A highlight that fits tightly also lets the ink
    /// out, but all along a side, and it needs no edge of the screen to complete the letter.
    fn is_fragment(&self, screen: Screen<'_>) -> bool {
        let [letter] = self.letters[..] else { return false };
        let [x, y, width, height] = {
            let Rect { x, y, width, height } = self.ink.0;
            [x, y, width, height].map(|side| side as i32)
        };
        let is_at_edge = self.points(Want::NotInk).any(|(point, _)| screen.at(point) == OFF_SCREEN);
        let leaks = |side: &mut dyn Iterator<Item = Point>, (dx, dy): Point| {
            let is_ink = |point| screen.at(point) == letter.ink;
            let (touches, is_whole) = side.fold((false, true), |(touches, is_whole), (x, y)| {
                let beyond = is_ink((x + dx, y + dy));
                (touches || beyond && is_ink((x, y)), is_whole && beyond)
            });
            touches && (is_at_edge || !is_whole)
        };
        leaks(&mut (y..y + height).map(|y| (x, y)), (-1, 0))
            || leaks(&mut (x..x + width).map(|x| (x, y)), (0, -1))
            || leaks(&mut (x..x + width).map(|x| (x, y + height - 1)), (0, 1))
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
    starts.map(word).filter(|word| word.is_clean(screen, &chosen) && !word.is_fragment(screen)).collect()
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
