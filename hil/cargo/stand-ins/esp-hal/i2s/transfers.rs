//! From 1.2, a transfer owns its driver and its buffer.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub use Transfer as I2sRxDmaTransfer;
pub use Transfer as I2sTxDmaTransfer;

use super::master::{Error, Half};
use super::{Pace, Ring, now};
use crate::Async;
use crate::dma::{Buffer, DmaError};

pub trait Samples {
    /// Returns how long they last.
    fn start(&mut self, pace: Pace) -> Duration;

    fn silence(&mut self) {}
}

impl Samples for Buffer {
    fn start(&mut self, pace: Pace) -> Duration {
        pace.time_for(self.len())
    }

    fn silence(&mut self) {
        self.as_mut_slice().fill(0);
    }
}

impl Samples for Ring {
    fn start(&mut self, pace: Pace) -> Duration {
        Ring::start(self, pace);
        Duration::ZERO
    }
}

pub struct Transfer<'d, Dm, B> {
    driver: Half<'d, Dm>,
    buffer: B,
    end: Duration,
}

type Started<'d, Dm, B> = Result<Transfer<'d, Dm, B>, (Error, Half<'d, Dm>, B)>;

impl<'d, Dm> Half<'d, Dm> {
    pub fn build(self) -> Self {
        self
    }

    pub fn write<B: Samples>(self, mut buffer: B) -> Started<'d, Dm, B> {
        Ok(Transfer { end: now() + buffer.start(self.pace), driver: self, buffer })
    }

    pub fn read<B: Samples>(self, mut buffer: B) -> Started<'d, Dm, B> {
        buffer.silence();
        self.write(buffer)
    }
}

impl<'d, Dm, B> Transfer<'d, Dm, B> {
    pub fn stop(self) -> (Half<'d, Dm>, B) {
        (self.driver, self.buffer)
    }
}

impl<'d, Dm> Transfer<'d, Dm, Buffer> {
    pub fn is_done(&self) -> bool {
        mino_rt::nop();
        now() >= self.end
    }

    pub fn wait(self) -> (Result<(), DmaError>, Half<'d, Dm>, Buffer) {
        mino_rt::sim::thread::sleep(self.end.saturating_sub(now()));
        (Ok(()), self.driver, self.buffer)
    }
}

impl<'d> Transfer<'d, Async, Buffer> {
    pub async fn wait_for_done_async(&mut self) -> Result<(), DmaError> {
        mino_rt::sleep(self.end.saturating_sub(now())).await;
        Ok(())
    }

    pub async fn wait_async(mut self) -> (Result<(), DmaError>, Half<'d, Async>, Buffer) {
        (self.wait_for_done_async().await, self.driver, self.buffer)
    }
}

impl Transfer<'_, Async, Ring> {
    pub async fn wait_for_available_async(&mut self) -> Result<(), DmaError> {
        self.buffer.wait().await;
        Ok(())
    }
}

impl<Dm, B> Deref for Transfer<'_, Dm, B> {
    type Target = B;

    fn deref(&self) -> &B {
        &self.buffer
    }
}

impl<Dm, B> DerefMut for Transfer<'_, Dm, B> {
    fn deref_mut(&mut self) -> &mut B {
        &mut self.buffer
    }
}
