//! Frames: a zero, then postcard and its CRC-32C in COBS, then a zero.
//!
//! The first zero cuts off whatever noise came before, so stray text costs no frame.

use crc::{CRC_32_ISCSI, Crc};
use postcard::de_flavors::{Flavor, Slice};
use serde::{Deserialize, Serialize};

/// The longest frame, with its zeros.
pub const MAX_FRAME: usize = 256;

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);
const CRC_LEN: usize = 4;
/// Leaves room for the checksum, one byte of COBS and the zeros. cobs panics on some frames that only just overflow.
const MAX_MESSAGE: usize = MAX_FRAME - CRC_LEN - 3;

/// Frames `message` in `buffer`. `None` if it does not fit.
pub fn encode<'a>(message: &impl Serialize, buffer: &'a mut [u8; MAX_FRAME]) -> Option<&'a [u8]> {
    let mut plain = [0; MAX_FRAME];
    let length = postcard::to_slice(message, &mut plain[..MAX_MESSAGE]).ok()?.len();
    seal(&mut plain, length, buffer)
}

fn seal<'a>(plain: &mut [u8], length: usize, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let checksum = CRC.checksum(&plain[..length]).to_le_bytes();
    plain.get_mut(length..length + CRC_LEN)?.copy_from_slice(&checksum);
    let length = cobs::try_encode_including_sentinels(&plain[..length + CRC_LEN], buffer).ok()?;
    Some(&buffer[..length])
}

/// What lay between two zeros.
#[derive(Debug, PartialEq, Eq)]
pub enum Incoming<T> {
    /// A whole frame.
    Message(T),
    /// Stray bytes, a damaged frame, or a message from a later version.
    Noise,
}

/// Finds frames of up to `N` bytes in a stream of any bytes at all.
#[derive(Debug)]
pub struct Deframer<const N: usize = MAX_FRAME> {
    buffer: [u8; N],
    /// Counts on past `N`, so that an overlong frame is known for one.
    length: usize,
}

impl<const N: usize> Default for Deframer<N> {
    fn default() -> Self {
        Self { buffer: [0; N], length: 0 }
    }
}

impl<const N: usize> Deframer<N> {
    /// Takes the next byte, and gives what it completes.
    pub fn push<'a, T: Deserialize<'a>>(&'a mut self, byte: u8) -> Option<Incoming<T>> {
        if byte != 0 {
            if let Some(slot) = self.buffer.get_mut(self.length) {
                *slot = byte;
            }
            self.length = self.length.saturating_add(1);
            return None;
        }
        let length = core::mem::take(&mut self.length);
        if length == 0 {
            return None;
        }
        let message = self.buffer.get_mut(..length).and_then(unseal).and_then(parse);
        Some(message.map_or(Incoming::Noise, Incoming::Message))
    }
}

fn unseal(frame: &mut [u8]) -> Option<&[u8]> {
    let length = cobs::decode_in_place(frame).ok()?;
    let (plain, checksum) = frame[..length].split_last_chunk::<CRC_LEN>()?;
    (CRC.checksum(plain) == u32::from_le_bytes(*checksum)).then_some(plain)
}

/// Fields that a later sender added are passed over, and those that an earlier one lacks read as zero.
fn parse<'a, T: Deserialize<'a>>(plain: &'a [u8]) -> Option<T> {
    // The checksum of nothing is zero, which a stuck line or blank RAM could hit upon.
    plain.first()?;
    T::deserialize(&mut postcard::Deserializer::from_flavor(ThenZeros(Slice::new(plain)))).ok()
}

/// In postcard a zero byte is 0, `false`, `None`, and empty text or an empty list. Text and bytes are never padded.
struct ThenZeros<'a>(Slice<'a>);

impl<'a> Flavor<'a> for ThenZeros<'a> {
    type Remainder = ();
    type Source = ();

    fn pop(&mut self) -> postcard::Result<u8> {
        Ok(self.0.pop().unwrap_or(0))
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.0.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
