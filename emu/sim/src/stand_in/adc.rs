//! The ADC, as embassy's HALs have it.

use std::convert::Infallible;
use std::marker::PhantomData;

use super::{Async, Parameters};
use crate::hal;

/// An analogue pin. Make one with `board.adc(part, channel).into()`.
pub struct Channel<'d>(hal::AdcChannel, PhantomData<&'d ()>);

impl From<hal::AdcChannel> for Channel<'_> {
    fn from(channel: hal::AdcChannel) -> Self {
        Self(channel, PhantomData)
    }
}

/// The converter, which reads any [`Channel`].
pub struct Adc<'d, A = Async>(Parameters<'d, A>);

impl<A> Default for Adc<'_, A> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<A> Adc<'_, A> {
    /// Makes one conversion, with embassy-rp's signature.
    ///
    /// # Errors
    ///
    /// Never.
    pub async fn read(&mut self, channel: &mut Channel<'_>) -> Result<u16, Infallible> {
        Ok(channel.0.sample())
    }

    /// Makes one conversion, with embassy-stm32's signature.
    pub fn blocking_read(&mut self, channel: &mut Channel<'_>) -> u16 {
        channel.0.sample()
    }
}
