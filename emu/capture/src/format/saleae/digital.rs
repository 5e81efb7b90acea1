//! One channel of a `.sal`.
//!
//! Saleae does not publish the layout. This is what real captures of versions 1 and 2 hold; version 3 is read as
//! version 2. Every chunk must add up, so another layout is refused and not misread. Numbers are little-endian.
//!
//! ```text
//! file     "<SALEAE>", u32 version, u32 100, u8 1, f64 samples a second, 16 bytes of date,
//!          optional first sample kept, optional end of those kept, u64 count, chunks
//! optional u8 0, or u8 1 and u64
//! chunk 1  u64 start, u64 end, u64 length, 16 bytes of rate, u64 size, runs,
//!          u64 count, index entries (u64 sample, u64 offset, u32 level)
//! chunk 2  u64 start, u64 end, u16 level, u64 size, runs
//! run      its length less one, high bits first: six in the first byte and seven in each further one.
//!          The bit above them says that another byte follows.
//! ```

use std::io::{self, Read};
use std::ops::Range;

use super::MAGIC;
use crate::format::archive::Stream;
use crate::format::tracks::{Run, Track};
use crate::{Error, Unreadable};

const DIGITAL: u32 = 100;
const INDEX_ENTRY_BYTES: u64 = 20;
/// Version 1 gives a chunk's level after its runs, so a chunk is held whole.
const LARGEST_CHUNK: u64 = 8 << 20;

pub(super) struct Digital<'f> {
    bytes: Stream<'f>,
    version: u32,
    /// Samples a second.
    pub(super) rate: f64,
    /// The samples that were not trimmed away.
    pub(super) kept: Range<u64>,
    chunks_left: u64,
    runs: Vec<u8>,
    /// How much of `runs` has been handed out.
    used: usize,
    /// The samples of this chunk that are still to come, and the level of the first.
    ahead: Range<u64>,
    high: bool,
}

impl<'f> Digital<'f> {
    pub(super) fn open(mut bytes: Stream<'f>) -> Result<Self, Error> {
        require(array::<8>(&mut bytes)? == MAGIC)?;
        let version = u32::from_le_bytes(array(&mut bytes)?);
        if !(1..=3).contains(&version) {
            return Err(Unreadable::SaleaeVersion(version).into());
        }
        require(u32::from_le_bytes(array(&mut bytes)?) == DIGITAL && array(&mut bytes)? == [1])?;
        let rate = f64::from_le_bytes(array(&mut bytes)?);
        require(rate.is_finite() && rate >= 1.0)?;
        let _date = array::<16>(&mut bytes)?;
        let kept = optional(&mut bytes)?.unwrap_or(0)..optional(&mut bytes)?.unwrap_or(u64::MAX);
        let chunks_left = number(&mut bytes)?;
        let mut track = Self {
            bytes,
            version,
            rate,
            kept,
            chunks_left,
            runs: Vec::new(),
            used: 0,
            ahead: 0..0,
            high: false,
        };
        if track.next_chunk()? {
            track.kept.start = track.kept.start.max(track.ahead.start);
        }
        Ok(track)
    }

    /// Says whether there was one.
    fn next_chunk(&mut self) -> Result<bool, Error> {
        let bytes = &mut self.bytes;
        if self.chunks_left == 0 {
            require(bytes.read(&mut [0])? == 0)?;
            return Ok(false);
        }
        self.chunks_left -= 1;
        self.ahead = number(bytes)?..number(bytes)?;
        let level = if self.version == 1 {
            let _length_and_rate = array::<24>(bytes)?;
            read_runs(bytes, &mut self.runs)?;
            let entries = number(bytes)?;
            require(entries > 0 && array(bytes)? == [0; 16])?;
            let level = u32::from_le_bytes(array(bytes)?);
            let rest = (entries - 1).saturating_mul(INDEX_ENTRY_BYTES);
            require(io::copy(&mut bytes.take(rest), &mut io::sink())? == rest)?;
            level
        } else {
            let level = u16::from_le_bytes(array(bytes)?);
            read_runs(bytes, &mut self.runs)?;
            level.into()
        };
        require(level <= 1 && self.ahead.start <= self.ahead.end)?;
        (self.used, self.high) = (0, level == 1);
        Ok(true)
    }

    #[inline]
    fn run_length(&mut self) -> Option<u64> {
        let mut next = || self.runs.get(self.used).copied().inspect(|_| self.used += 1);
        let first = next()?;
        let (mut length, mut more) = (u64::from(first & 0x3f), first & 0x40 != 0);
        while more {
            let byte = next()?;
            (length, more) = (length.checked_mul(0x80)? | u64::from(byte & 0x7f), byte & 0x80 != 0);
        }
        length.checked_add(1).filter(|_| first < 0x80)
    }
}

impl Track for Digital<'_> {
    #[inline]
    fn next_run(&mut self) -> Result<Option<Run>, Error> {
        while self.used == self.runs.len() {
            require(self.ahead.is_empty())?;
            let end = self.ahead.end;
            if !self.next_chunk()? {
                return Ok(None);
            }
            require(self.ahead.start == end)?;
        }
        let length = self.run_length().filter(|&length| length <= self.ahead.end - self.ahead.start);
        self.ahead.start += length.ok_or(Unreadable::SaleaeLayout)?;
        let run = Run { high: self.high, end: self.ahead.start };
        self.high = !self.high;
        Ok(Some(run))
    }
}

fn require(as_known: bool) -> Result<(), Error> {
    if as_known { Ok(()) } else { Err(Unreadable::SaleaeLayout.into()) }
}

fn array<const N: usize>(bytes: &mut impl Read) -> io::Result<[u8; N]> {
    let mut array = [0; N];
    bytes.read_exact(&mut array).map(|()| array)
}

fn number(bytes: &mut impl Read) -> io::Result<u64> {
    array(bytes).map(u64::from_le_bytes)
}

fn optional(bytes: &mut impl Read) -> Result<Option<u64>, Error> {
    let [present] = array(bytes)?;
    require(present <= 1)?;
    Ok((present == 1).then(|| number(bytes)).transpose()?)
}

fn read_runs(bytes: &mut impl Read, runs: &mut Vec<u8>) -> Result<(), Error> {
    let size = number(bytes)?;
    require(size <= LARGEST_CHUNK)?;
    runs.resize(size as usize, 0);
    Ok(bytes.read_exact(runs)?)
}
