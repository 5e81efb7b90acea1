//! The ADC.

use std::marker::PhantomData;
use std::time::Duration;

use crate::gpio::Pull;
use crate::shared::{OwnedPin, chip::Pin};

/// 96 cycles of 48 MHz (RP2040 datasheet, 4.9.2).
const CONVERSION: Duration = Duration::from_micros(2);
/// The sensor's 706 mV at 27 degrees (4.9.5).
const ROOM_TEMPERATURE: u16 = 876;

modes!();
handlers!(InterruptHandler);
roles!(crate::gpio::Pin => AdcPin[]);
settings!(Config {});

plain! { pub enum Error { ConversionFailed } }

pub trait AdcSample {
    fn from_reading(reading: u16) -> Self;
}

impl AdcSample for u16 {
    fn from_reading(reading: u16) -> Self {
        reading
    }
}

impl AdcSample for u8 {
    fn from_reading(reading: u16) -> Self {
        (reading >> 4) as u8
    }
}

/// A pin, or the temperature sensor.
pub struct Channel<'d>(Option<Pin>, PhantomData<&'d ()>);

impl Channel<'_> {
    pub fn new_pin(pin: impl OwnedPin, pull: Pull) -> Self {
        pull.on(pin.number());
        Self(Some(pin.number()), PhantomData)
    }

    pub fn new_temp_sensor(_: impl Sized) -> Self {
        Self(None, PhantomData)
    }

    fn convert(&self) -> u16 {
        self.0.map_or(ROOM_TEMPERATURE, |pin| pin.convert(12))
    }
}

pub struct Adc<'d, M>(PhantomData<(&'d (), M)>);

impl<M> Adc<'_, M> {
    pub fn blocking_read(&mut self, channel: &mut Channel<'_>) -> Result<u16, Error> {
        mino_rt::sim::thread::sleep(CONVERSION);
        Ok(channel.convert())
    }
}

impl Adc<'_, Blocking> {
    pub fn new_blocking(_: impl Sized, _: Config) -> Self {
        Self(PhantomData)
    }
}

impl Adc<'_, Async> {
    pub fn new(_: impl Sized, _: impl Sized, _: Config) -> Self {
        Self(PhantomData)
    }

    pub async fn read(&mut self, channel: &mut Channel<'_>) -> Result<u16, Error> {
        mino_rt::sleep(CONVERSION).await;
        Ok(channel.convert())
    }

    pub async fn read_many<S: AdcSample>(
        &mut self,
        channel: &mut Channel<'_>,
        samples: &mut [S],
        divider: u16,
        dma: impl Sized,
    ) -> Result<(), Error> {
        self.read_many_multichannel(std::slice::from_mut(channel), samples, divider, dma).await
    }

    pub async fn read_many_multichannel<S: AdcSample>(
        &mut self,
        channels: &mut [Channel<'_>],
        samples: &mut [S],
        divider: u16,
        _: impl Sized,
    ) -> Result<(), Error> {
        let period = CONVERSION.max(CONVERSION * (u32::from(divider) + 1) / 96);
        mino_rt::sleep(period * samples.len() as u32).await;
        for (sample, channel) in samples.iter_mut().zip(channels.iter().cycle()) {
            *sample = S::from_reading(channel.convert());
        }
        Ok(())
    }
}
