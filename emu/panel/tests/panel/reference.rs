//! The bulk paths and the partial repaints, against a model that does one pixel at a time.

use mino_panel::{Level, Profile, Start};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::bench::{Bench, seeded};

const WIDTH: usize = 176;
const HEIGHT: usize = 220;

/// An ILI9225 module as its description reads, with no thought of speed.
struct Plain {
    registers: [usize; 0x40],
    /// In the colours and at the columns that the glass shows.
    memory: Vec<Option<u32>>,
}

impl Plain {
    fn new() -> Self {
        let mut registers = [0; 0x40];
        for (index, value) in
            [(0x01, 0x011c), (0x03, 0x1030), (0x07, 0x17), (0x31, 219), (0x36, 175), (0x38, 219)]
        {
            registers[index] = value;
        }
        Self { registers, memory: vec![None; WIDTH * HEIGHT] }
    }

    fn bit(&self, index: usize, bit: u32) -> bool {
        self.registers[index] >> bit & 1 == 1
    }

    fn pixel(&mut self, word: u16) {
        let [first, green, third] = [(word >> 11, 5), (word >> 5 & 63, 6), (word & 31, 5)]
            .map(|(value, bits)| (value << (8 - bits) | value >> (2 * bits - 8)) as u8);
        let (red, blue) = if self.bit(0x03, 12) { (first, third) } else { (third, first) };
        let (x, y) = (self.registers[0x20], self.registers[0x21]);
        if x < WIDTH && y < HEIGHT {
            let x = if self.bit(0x01, 8) { x } else { WIDTH - 1 - x };
            self.memory[y * WIDTH + x] = Some(u32::from_be_bytes([0, red, green, blue]));
        }
        let fast = usize::from(self.bit(0x03, 3));
        if self.step(fast) {
            self.step(1 - fast);
        }
    }

    fn step(&mut self, axis: usize) -> bool {
        let (last, first) = (self.registers[0x36 + 2 * axis], self.registers[0x37 + 2 * axis]);
        let (up, at) = (self.bit(0x03, 4 + axis as u32), self.registers[0x20 + axis]);
        let wraps = if up { at >= last } else { at <= first };
        self.registers[0x20 + axis] = match (wraps, up) {
            (true, true) => first,
            (true, false) => last,
            (false, true) => at + 1,
            (false, false) => at - 1,
        };
        wraps
    }

    fn glass(&self) -> Vec<u32> {
        let [last, first, step] = [0x31, 0x32, 0x33].map(|index| self.registers[index]);
        let invert = if self.bit(0x07, 2) { 0 } else { 0xffffff };
        let mut glass = Vec::new();
        for y in 0..HEIGHT {
            let line = if self.bit(0x01, 9) { HEIGHT - 1 - y } else { y };
            let scrolls = (first..=last).contains(&line);
            let row = if scrolls { first + (line - first + step) % (last - first + 1) } else { line };
            glass.extend(
                self.memory[row * WIDTH..][..WIDTH].iter().map(|cell| cell.map_or(0, |seen| seen ^ invert)),
            );
        }
        glass
    }
}

#[derive(Clone, Debug)]
enum Step {
    Register(u8, u16),
    /// Sent in writes of so many bytes.
    Pixels(Vec<u16>, usize),
    Settle,
}

fn step() -> impl Strategy<Value = Step> {
    // Most addresses fall near an edge of the memory, on either side of it.
    let address = prop_oneof![0..6_u16, 170..182_u16, 214..226_u16];
    let addressed = proptest::sample::select(vec![0x20, 0x21, 0x36, 0x37, 0x38, 0x39]);
    prop_oneof![
        8 => (addressed, address).prop_map(|(index, value)| Step::Register(index, value)),
        1 => any::<u16>().prop_map(|bits| Step::Register(0x01, 0x1c | bits & 0x0300)),
        3 => any::<u16>().prop_map(|bits| Step::Register(0x03, bits & 0x1038)),
        1 => any::<u16>().prop_map(|bits| Step::Register(0x07, 0x13 | bits & 0x04)),
        1 => (0x31..=0x33_u8, 0..220_u16).prop_map(|(index, row)| Step::Register(index, row)),
        6 => (vec(any::<u16>(), 0..300), prop_oneof![1..8_usize, Just(1000)]).prop_map(|(words, size)| Step::Pixels(words, size)),
        1 => Just(Step::Settle),
    ]
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_ili9225_equals_a_plain_model(steps in vec(step(), 0..50)) {
        let (mut bench, mut plain) = (Bench::warm("ili9225"), Plain::new());
        let mut before = vec![0; WIDTH * HEIGHT];
        for step in steps.into_iter().chain([Step::Settle]) {
            match step {
                Step::Register(index, value) => {
                    bench.write(Level::Low, &[index]).write(Level::High, &value.to_be_bytes());
                    plain.registers[usize::from(index)] = value.into();
                }
                Step::Pixels(words, size) => {
                    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
                    bytes.chunks(size).fold(bench.send("22:"), |bench, bytes| bench.write(Level::High, bytes));
                    words.into_iter().for_each(|word| plain.pixel(word));
                }
                Step::Settle => {
                    let (frame, glass) = (bench.settle(), plain.glass());
                    prop_assert!(bench.panel.picture().pixels() == glass);
                    let changed = before.iter().zip(&glass).filter(|(before, now)| before != now).count();
                    prop_assert_eq!(frame.changed_pixels, changed as u64);
                    before = glass;
                }
            }
        }
    }

    /// Also shows that no traffic makes a model panic.
    #[test]
    fn settling_often_and_splitting_writes_change_no_picture(
        name in proptest::sample::select(Profile::builtin_names().collect::<Vec<_>>()),
        traffic in vec((command(), vec(prop_oneof![Just(0_u8), any::<u8>()], 0..40)), 0..80),
    ) {
        let (mut often, mut once) = (Bench::new(name, Start::Warm), Bench::new(name, Start::Warm));
        for (command, data) in &traffic {
            once.write(Level::Low, &[*command]).write(Level::High, data);
            data.chunks(3).fold(often.write(Level::Low, &[*command]), |bench, part| bench.write(Level::High, part));
            often.settle();
        }
        once.settle();
        prop_assert_eq!(often.panel.picture(), once.panel.picture());
    }
}

/// Mostly commands that mean something to one of the controllers.
fn command() -> impl Strategy<Value = u8> {
    prop_oneof![1 => any::<u8>(), 6 => 0x20..=0x3c_u8, 2 => Just(0x2c_u8), 2 => Just(0x22_u8), 1 => 0x11..=0x13_u8, 2 => proptest::sample::select(&[0x04, 0x15, 0x44, 0x45, 0x4f, 0x5c, 0x61, 0x75, 0x90, 0x91, 0xa0, 0xb6, 0xc0, 0xf6][..])]
}
