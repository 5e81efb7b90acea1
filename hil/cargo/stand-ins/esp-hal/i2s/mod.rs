//! I2S, with nothing attached: samples take their time and go nowhere, and those that come are zeroes.

pub mod master;
#[cfg_attr(not(since = "1.2"), path = "transfers_1_0.rs")]
pub(crate) mod transfers;

use std::time::Duration;

use mino_rt::sim::time::Instant;

use crate::dma::CHUNK_SIZE;

fn now() -> Duration {
    Instant::now().since_boot()
}

/// The bytes that are clocked in a second.
#[derive(Clone, Copy, Debug)]
pub struct Pace(u64);

impl Pace {
    fn time_for(self, bytes: usize) -> Duration {
        Duration::from_nanos((bytes as u64 * 1_000_000_000).div_ceil(self.0.max(1)))
    }
}

/// A buffer that DMA goes round for ever. Firmware that falls behind is not told.
#[derive(Debug)]
pub struct Ring {
    capacity: usize,
    pace: Option<Pace>,
    /// When the firmware will have caught up with the DMA.
    level_at: Duration,
}

impl Ring {
    #[doc(hidden)]
    pub fn of(capacity: usize) -> Self {
        Self { capacity, pace: None, level_at: Duration::ZERO }
    }

    fn start(&mut self, pace: Pace) {
        (self.pace, self.level_at) = (Some(pace), now());
    }

    /// DMA hands the buffer back a descriptor at a time, and a ring has three or more.
    fn chunk(&self) -> usize {
        (self.capacity / 3).next_multiple_of(4).clamp(1, CHUNK_SIZE)
    }

    pub fn available_bytes(&mut self) -> usize {
        let Some(pace) = self.pace else { return self.capacity };
        mino_rt::nop();
        self.level_at = self.level_at.max(now().saturating_sub(pace.time_for(self.capacity)));
        let chunks = now().saturating_sub(self.level_at).as_nanos() / pace.time_for(self.chunk()).as_nanos();
        (chunks as usize * self.chunk()).min(self.capacity)
    }

    async fn wait(&mut self) -> usize {
        let time = self.pace.map(|pace| pace.time_for(self.chunk())).unwrap_or_default();
        mino_rt::sleep((self.level_at + time).saturating_sub(now())).await;
        self.available_bytes()
    }

    pub fn push_with(&mut self, fill: impl FnOnce(&mut [u8]) -> usize) -> usize {
        let mut room = vec![0; self.available_bytes()];
        let count = fill(&mut room).min(room.len());
        self.level_at += self.pace.map(|pace| pace.time_for(count)).unwrap_or_default();
        count
    }

    pub fn push(&mut self, bytes: &[u8]) -> usize {
        self.push_with(|_| bytes.len())
    }

    pub fn pop(&mut self, bytes: &mut [u8]) -> usize {
        let count = self.push(bytes);
        bytes[..count].fill(0);
        count
    }
}
