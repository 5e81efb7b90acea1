//! A panel with a hand on its wires.

use mino_panel::{Cause, Check, Frame, Level, Line, Nanos, Panel, Profile, Start};
use proptest::test_runner::{Config, RngSeed};

pub(crate) const RED: u32 = 0xff0000;
pub(crate) const GREEN: u32 = 0x00ff00;
pub(crate) const BLUE: u32 = 0x0000ff;
pub(crate) const WHITE: u32 = 0xffffff;

pub(crate) const WARNS: bool = true;
pub(crate) const FAILS: bool = false;

pub(crate) struct Bench {
    pub(crate) panel: Panel,
    pub(crate) now: Nanos,
}

impl Bench {
    pub(crate) fn new(name: &str, start: Start) -> Self {
        Self::of(&Profile::builtin(name).unwrap(), start)
    }

    pub(crate) fn warm(name: &str) -> Self {
        Self::new(name, Start::Warm)
    }

    pub(crate) fn of(profile: &Profile, start: Start) -> Self {
        let mut bench = Self { panel: Panel::new(profile, start), now: Nanos(0) };
        bench.set(Line::ChipSelect, Level::Low);
        bench
    }

    pub(crate) fn set(&mut self, line: Line, level: Level) -> &mut Self {
        self.panel.set_line(line, level, self.now);
        self
    }

    pub(crate) fn wait(&mut self, span: Nanos) -> &mut Self {
        self.now += span;
        self
    }

    pub(crate) fn write(&mut self, dc: Level, bytes: &[u8]) -> &mut Self {
        self.set(Line::DataCommand, dc);
        self.panel.write(bytes, self.now);
        self
    }

    /// Sends words of hex, one write each: `2a:` is a command, and `0005` is data.
    pub(crate) fn send(&mut self, words: &str) -> &mut Self {
        for word in words.split_whitespace() {
            let hex = word.trim_end_matches(':');
            let byte = |index| u8::from_str_radix(&hex[index..index + 2], 16).unwrap();
            self.write(Level::from(hex == word), &(0..hex.len()).step_by(2).map(byte).collect::<Vec<_>>());
        }
        self
    }

    pub(crate) fn settle(&mut self) -> Frame {
        self.panel.settle(self.now)
    }

    /// Every pixel that is not black, as (x, y, colour).
    pub(crate) fn lit(&mut self) -> Vec<(u32, u32, u32)> {
        self.settle();
        let picture = self.panel.picture();
        let pixels = (0..).zip(picture.pixels()).filter(|(_, colour)| **colour != 0);
        pixels.map(|(index, &colour)| (index % picture.width(), index / picture.width(), colour)).collect()
    }

    pub(crate) fn tripped(&mut self) -> Vec<Check> {
        self.panel.take_findings().iter().map(|finding| finding.check).collect()
    }

    /// What has tripped by the next picture, each with whether it only warns.
    pub(crate) fn verdicts(&mut self) -> Vec<(Check, bool)> {
        self.settle();
        self.panel.take_findings().iter().map(|finding| (finding.check, finding.is_warning())).collect()
    }

    /// What has tripped by the next picture, each with its cause.
    pub(crate) fn causes(&mut self) -> Vec<(Check, Option<Cause>)> {
        self.settle();
        self.panel.take_findings().iter().map(|finding| (finding.check, finding.cause)).collect()
    }

    pub(crate) fn pixel(&mut self, x: u32, y: u32) -> u32 {
        self.settle();
        self.panel.picture().pixels()[(y * self.panel.picture().width() + x) as usize]
    }

    pub(crate) fn read<const N: usize>(&mut self) -> [u8; N] {
        let mut answer = [0; N];
        self.panel.read(&mut answer, self.now);
        answer
    }

    pub(crate) fn details(&mut self) -> Vec<String> {
        self.panel.take_findings().into_iter().map(|finding| finding.detail).collect()
    }
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(9225), failure_persistence: None, ..Config::default() }
}
