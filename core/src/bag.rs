//! The 7-bag. Its generator is a hash of the seed and a counter, so any piece ahead can be read without dealing it.

use crate::{Kind, WIDTH};

const BAG_SIZE: u32 = Kind::ALL.len() as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bag {
    pub(crate) seed: u64,
    pub(crate) dealt: u32,
}

impl Bag {
    pub(crate) fn deal(&mut self) -> Kind {
        let [kind] = self.peek();
        self.dealt = self.dealt.wrapping_add(1);
        kind
    }

    /// The next `N` pieces.
    pub(crate) fn peek<const N: usize>(self) -> [Kind; N] {
        let mut kinds = [Kind::I; N];
        self.peek_into(&mut kinds);
        kinds
    }

    fn peek_into(self, kinds: &mut [Kind]) {
        let (mut number, mut place) = (self.dealt / BAG_SIZE, (self.dealt % BAG_SIZE) as usize);
        let mut bag = self.shuffled(number);
        for kind in kinds {
            if place == bag.len() {
                (number, place) = (number + 1, 0);
                bag = self.shuffled(number);
            }
            *kind = bag[place];
            place += 1;
        }
    }

    fn shuffled(self, number: u32) -> [Kind; 7] {
        let (mut kinds, mut random) = (Kind::ALL, splitmix(self.seed, number));
        for place in 0..BAG_SIZE as usize {
            kinds.swap(place, place + draw(&mut random, Kind::ALL.len() - place));
        }
        kinds
    }

    /// The open column of garbage that rises now. Asking does not change the pieces.
    pub(crate) fn garbage_gap(self) -> usize {
        draw(&mut splitmix(!self.seed, self.dealt), WIDTH)
    }
}

/// The upper half of output `index` of SplitMix64.
fn splitmix(seed: u64, index: u32) -> u32 {
    let mut z = seed.wrapping_add((u64::from(index) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    ((z ^ (z >> 31)) >> 32) as u32
}

/// Reads `random` as a fraction and takes its first digit in base `bound`, which needs no division.
fn draw(random: &mut u32, bound: usize) -> usize {
    // In halves, since a Cortex-M0 has no long multiply.
    let bound = bound as u32;
    let upper = (*random >> 16) * bound + (((*random & 0xFFFF) * bound) >> 16);
    *random = random.wrapping_mul(bound);
    (upper >> 16) as usize
}

#[cfg(test)]
mod tests {
    /// Saved games depend on every bit, though the lowest decides only about one bag in a million.
    #[test]
    fn splitmix_gives_the_upper_halves_of_its_published_outputs() {
        let outputs = [0, 1, 2, 3].map(|index| super::splitmix(0, index));
        assert_eq!(outputs, [0xe220_a839, 0x6e78_9e6a, 0x06c4_5d18, 0xf88b_b8a8]);
    }
}
