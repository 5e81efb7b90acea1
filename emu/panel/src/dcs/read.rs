//! The answers to reads, as a four-wire serial bus carries them.

use super::commands::*;
use super::{Dcs, Format};
use crate::Chip;
use crate::controller::tearing::Tearing;

impl Dcs {
    pub(super) fn is_read(&self, command: u8) -> bool {
        matches!(command, RDDID..=RDDSDR | RAMRD | RAMRDC | RDTESCAN | RDID1..=RDID3)
            || self.model.answers.iter().any(|(code, _)| *code == command)
    }

    pub(super) fn next_answer_byte(&mut self, chip: &Chip) -> u8 {
        let index = self.answered;
        self.answered += 1;
        if matches!(self.command, RAMRD | RAMRDC) {
            // One byte of nothing comes first, and then three for each pixel whatever COLMOD says.
            let Some(index) = index.checked_sub(1) else { return 0 };
            if index.is_multiple_of(3) {
                self.pixel_read = self.port.read(chip);
            }
            return self.pixel_read[index % 3] & 0xfc;
        }
        let answer = self.answer(chip);
        let byte = |index: Option<usize>| index.and_then(|index| answer.get(index)).copied().unwrap_or(0);
        match (self.answer_index, self.command) {
            (Some(first), _) => byte(Some(first + index)),
            // A standard answer of more than one byte comes after a dummy clock.
            (None, RDDID | RDDST | RDTESCAN) => byte(index.checked_sub(1)) << 7 | byte(Some(index)) >> 1,
            (None, _) => byte(Some(index)),
        }
    }

    fn answer(&self, chip: &Chip) -> Vec<u8> {
        let bits = |flags: [bool; 8]| flags.into_iter().fold(0, |byte, flag| byte << 1 | u8::from(flag));
        let (awake, normal, scrolling) = (!self.asleep, !self.partial_mode, self.scroll_start.is_some());
        let format = match self.port.format {
            Format::Rgb111 => 1,
            Format::Rgb444 => 3,
            Format::Rgb565 => 5,
            Format::Rgb666 | Format::Rgb666Low => 6,
        };
        match self.command {
            RDDID => self.model.id.to_vec(),
            RDID1..=RDID3 => vec![self.model.id[usize::from(self.command - RDID1)]],
            RDDST => vec![
                u8::from(awake) << 7 | self.madctl >> 1 & 0x7e,
                format << 4 | bits([false, false, false, false, self.idle, self.partial_mode, awake, normal]),
                bits([
                    scrolling,
                    false,
                    self.inverted,
                    false,
                    false,
                    self.display_on,
                    self.tearing_on,
                    false,
                ]),
                0,
            ],
            RDDPM => vec![bits([
                awake,
                self.idle,
                self.partial_mode,
                awake,
                normal,
                self.display_on,
                false,
                false,
            ])],
            RDDMADCTL => vec![self.madctl],
            RDDCOLMOD => vec![self.colmod & 0x70 | format],
            RDDIM => vec![u8::from(scrolling) << 7 | u8::from(self.inverted) << 5],
            RDDSM => vec![u8::from(self.tearing_on) << 7],
            RDDSDR => vec![if awake { 0xc0 } else { 0 }],
            RDTESCAN => (Tearing::line(chip.now, self.memory_size.1) as u16).to_be_bytes().to_vec(),
            command => {
                let own = self.model.answers.iter().find(|(code, _)| *code == command);
                own.map_or(Vec::new(), |(_, answer)| answer.to_vec())
            }
        }
    }
}
