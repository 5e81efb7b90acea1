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
        let kind = self.peek(0);
        self.dealt = self.dealt.wrapping_add(1);
        kind
    }

    /// The piece that comes after `ahead` more have been dealt.
    pub(crate) fn peek(self, ahead: u32) -> Kind {
        let index = self.dealt.wrapping_add(ahead);
        let mut random = splitmix(self.seed, index / BAG_SIZE);
        let (mut kinds, wanted) = (Kind::ALL, (index % BAG_SIZE) as usize);
        for place in 0..=wanted {
            kinds.swap(place, place + draw(&mut random, Kind::ALL.len() - place));
        }
        kinds[wanted]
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
    let scaled = u64::from(*random) * bound as u64;
    *random = scaled as u32;
    (scaled >> 32) as usize
}
