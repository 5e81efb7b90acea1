//! A chip's random number generator.

use crate::Board;

/// Random numbers that follow from the scenario's seed. With the feature `rand-core`, it has the traits of rand_core
/// 0.6, 0.9 and 0.10.
///
/// As with a chip's, every copy draws from one stream, which goes on through a power cycle. It claims to be a
/// `CryptoRng` so that such firmware builds, and is none.
#[derive(Clone)]
pub struct Rng(Board);

impl Rng {
    /// The generator of this board.
    pub fn new(board: &Board) -> Self {
        Self(board.clone())
    }

    /// The next number.
    pub fn random(&mut self) -> u32 {
        self.0.lock().random.u32(..)
    }

    /// Fills `bytes`.
    pub fn read(&mut self, bytes: &mut [u8]) {
        self.0.lock().random.fill(bytes);
    }
}

impl std::fmt::Debug for Rng {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Rng")
    }
}

#[cfg(feature = "rand-core")]
mod traits {
    use std::convert::Infallible;

    use super::Rng;

    macro_rules! rng_core {
        ($version:ident { $($more:item)? }) => {
            impl $version::RngCore for Rng {
                fn next_u32(&mut self) -> u32 {
                    self.random()
                }

                fn next_u64(&mut self) -> u64 {
                    self.0.lock().random.u64(..)
                }

                fn fill_bytes(&mut self, bytes: &mut [u8]) {
                    self.read(bytes);
                }

                $($more)?
            }

            impl $version::CryptoRng for Rng {}
        };
    }

    rng_core!(rand_core_09 {});
    rng_core!(rand_core_06 {
        fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), rand_core_06::Error> {
            self.read(bytes);
            Ok(())
        }
    });

    impl rand_core::TryRng for Rng {
        type Error = Infallible;

        fn try_next_u32(&mut self) -> Result<u32, Infallible> {
            Ok(self.random())
        }

        fn try_next_u64(&mut self) -> Result<u64, Infallible> {
            Ok(rand_core_09::RngCore::next_u64(self))
        }

        fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
            self.read(bytes);
            Ok(())
        }
    }

    impl rand_core::TryCryptoRng for Rng {}
}
