//! A stretch of a timeline, as `templates/reels.js` reads it.
//!
//! A reel is a zlib stream. It holds a line of JSON, `{"commands": [...], "moments": [...]}`, and then the paint of each
//! moment whose kind is `frame` or `key`, in unsigned LEB128 numbers:
//!
//! | Part | Numbers |
//! |---|---|
//! | head | how many patches there are, and how many boxes of flicker |
//! | each patch | x; y; width; height; 1 + its command's place, or 0; frames ago; name; how many bytes of [`Runs`] follow |
//! | each box of flicker | x; y; width; height |
//!
//! A name is 1 + the number of the patch's [`Colours`], or 0. With runs it is given to them, and without it stands for them.

use std::ops::Range;

use miniz_oxide::deflate::compress_to_vec_zlib;
use mino_panel::{Canvas, Colours, Command, Patch, Rect, Runs};
use serde::Serialize;
use serde_json::json;

/// A reel is full at this size, beside three times that of the picture that it starts with.
const FULL_BYTES: usize = 400_000;
/// What the browser may have to unpack, for each byte in the page.
const MOST_EXPANSION: usize = 20;
/// Higher levels take several times as long, for little.
const COMPRESSION_LEVEL: u8 = 1;

pub(crate) struct Reel {
    /// Its place among all the run's reels.
    pub(crate) number: usize,
    pub(crate) frames: Range<u64>,
    pub(crate) at_ms: Range<u64>,
    pub(crate) packed: Vec<u8>,
    weight: usize,
    has_failure: bool,
}

#[derive(Default)]
pub(super) struct Draft {
    number: usize,
    first_frame: u64,
    at_ms: Range<u64>,
    commands: Vec<Command>,
    /// JSON objects, with a comma between them.
    moments: Vec<u8>,
    paint: Vec<u8>,
    /// For each number of colours, whether this reel has told what goes by it.
    is_named: Vec<bool>,
    key_bytes: usize,
    pub(super) has_failure: bool,
}

impl Draft {
    pub(super) fn after(last: &Self, first_frame: u64) -> Self {
        Self {
            number: last.number + 1,
            first_frame,
            at_ms: last.at_ms.end..last.at_ms.end,
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, at_ms: u64, moment: impl Serialize) {
        #[derive(Serialize)]
        struct Timed<M> {
            at: u64,
            #[serde(flatten)]
            moment: M,
        }
        self.moments.extend((!self.moments.is_empty()).then_some(b','));
        serde_json::to_writer(&mut self.moments, &Timed { at: at_ms, moment })
            .expect("a moment is plain data");
        self.at_ms.end = self.at_ms.end.max(at_ms);
    }

    /// Gives the last moment its pixels, and adds them to the canvas. `frame` is the number of the latest.
    pub(super) fn paint(&mut self, canvas: &mut Canvas, frame: u64, patches: &[Patch], flickered: &[Rect]) {
        self.write(&[patches.len() as u64, flickered.len() as u64]);
        for patch in patches {
            let (command, age) = patch.origin.map_or((0, 0), |origin| {
                (1 + self.place_of(origin.command), frame.saturating_sub(origin.frame))
            });
            let (number, runs) = match patch.colours {
                Colours::Same => (None, None),
                Colours::Once(ref runs) => (None, Some(runs)),
                Colours::Named(number, ref runs) => (Some(number), Some(runs)),
                Colours::Known(number) if self.is_named.get(usize::from(number)) == Some(&true) => {
                    (Some(number), None)
                }
                Colours::Known(number) => (Some(number), canvas.named(number)),
            };
            let (name, runs) =
                (number.map_or(0, |number| self.name(number)), runs.map_or(&[][..], Runs::bytes));
            self.write_rect(patch.rect);
            self.write(&[command, age, name, runs.len() as u64]);
            self.paint.extend_from_slice(runs);
            canvas.add(patch);
        }
        flickered.iter().for_each(|&part| self.write_rect(part));
    }

    fn name(&mut self, number: u16) -> u64 {
        self.is_named.resize(self.is_named.len().max(usize::from(number) + 1), false);
        self.is_named[usize::from(number)] = true;
        1 + u64::from(number)
    }

    fn write_rect(&mut self, Rect { x, y, width, height }: Rect) {
        self.write(&[x, y, width, height].map(u64::from));
    }

    fn place_of(&mut self, command: Command) -> u64 {
        let known = self.commands.iter().position(|&known| known == command);
        known.unwrap_or_else(|| {
            self.commands.push(command);
            self.commands.len() - 1
        }) as u64
    }

    fn write(&mut self, numbers: &[u64]) {
        for &(mut number) in numbers {
            while number >= 0x80 {
                self.paint.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.paint.push(number as u8);
        }
    }

    /// Says that all so far is the picture and the state that the reel starts with.
    pub(super) fn end_key(&mut self) {
        self.key_bytes = self.moments.len() + self.paint.len();
    }

    pub(super) fn is_full(&self) -> bool {
        self.moments.len() + self.paint.len() > FULL_BYTES + 3 * self.key_bytes
    }

    pub(super) fn seal(self, end_frame: u64) -> Reel {
        let commands: Vec<_> = self.commands.iter().map(Command::to_string).collect();
        let head = format!("{{\"commands\":{},\"moments\":[", json!(commands));
        let bytes = [head.as_bytes(), &self.moments, b"]}\n", &self.paint].concat();
        let packed = compress_to_vec_zlib(&bytes, COMPRESSION_LEVEL);
        Reel {
            number: self.number,
            frames: self.first_frame..end_frame,
            at_ms: self.at_ms,
            weight: packed.len().max(bytes.len() / MOST_EXPANSION),
            packed,
            has_failure: self.has_failure,
        }
    }
}

/// Drops reels until the rest are light enough, or only one is left: first the one that is furthest ahead of a failure
/// or of the end, and of two alike the later.
pub(super) fn thin(reels: &mut Vec<Reel>, most_bytes: usize) {
    while reels.len() > 1 && reels.iter().map(|reel| reel.weight).sum::<usize>() > most_bytes {
        let mut next_stop = reels[reels.len() - 1].number;
        let distances = reels.iter().enumerate().rev().map(|(index, reel)| {
            next_stop = if reel.has_failure { reel.number } else { next_stop };
            (next_stop - reel.number, index)
        });
        let (_, furthest) = distances.max().unwrap_or_default();
        reels.remove(furthest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers of the reels that are left of twenty, where there is room for `room`.
    fn kept(failures: &[usize], room: usize) -> Vec<usize> {
        let mut reels = Vec::new();
        for number in 0..20 {
            let draft = Draft { number, has_failure: failures.contains(&number), ..Draft::default() };
            reels.push(Reel { weight: 1, ..draft.seal(0) });
            thin(&mut reels, room);
        }
        reels.iter().map(|reel| reel.number).collect()
    }

    #[test]
    fn what_led_to_each_failure_and_to_the_end_is_kept() {
        assert_eq!(kept(&[], 3), [17, 18, 19]);
        assert_eq!(kept(&[5], 5), [3, 4, 5, 18, 19]);
        assert_eq!(kept(&[2, 4, 6, 8], 3), [2, 4, 6]);
        assert_eq!(kept(&[], 0), [19]);
    }
}
