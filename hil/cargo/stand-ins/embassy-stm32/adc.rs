//! ADCs. The reference is the supply, 3.3 V.

use std::marker::PhantomData;
use std::time::Duration;

#[cfg(not(series = "f1"))]
pub use crate::pac::adc::vals::Res as Resolution;
pub use crate::pac::adc::vals::SampleTime;
use crate::shared::{Owned, OwnedPin, chip::Pin};

pub const VREF_DEFAULT_MV: u32 = 3_300;
pub const VREF_CALIB_MV: u32 = 3_300;
pub const VDDA_CALIB_MV: u32 = 3_300;
pub const VREF_INT: u32 = 1_210;
pub const ADC_MAX: u32 = 4_095;
/// A usual conversion's time. The sampling time that firmware sets is left out.
const CONVERSION: Duration = Duration::from_micros(2);

handlers!(InterruptHandler);
roles!(crate::Singleton => Instance[], RxDma[T]);

plain! {
    pub enum Averaging { Disabled, Samples2, Samples4, Samples8, Samples16, Samples32, Samples64, Samples128, Samples256, Samples512, Samples1024 }
    pub enum Source { Pin(u16), Millivolts(u32) }
}

settings!(AdcConfig {
    #[cfg(not(series = "f1"))] resolution: Option<Resolution> = None,
    averaging: Option<Averaging> = None,
});

pub trait AdcChannel<T>: Sized {
    #[doc(hidden)]
    fn source(&self) -> Source;

    #[cfg(since = "0.5")]
    fn degrade_adc<'a>(self) -> AnyAdcChannel<'a, T> {
        AnyAdcChannel(self.source(), PhantomData)
    }

    #[cfg(not(since = "0.5"))]
    fn degrade_adc(self) -> AnyAdcChannel<T> {
        AnyAdcChannel(self.source(), PhantomData)
    }
}

#[cfg(since = "0.5")]
pub struct AnyAdcChannel<'a, T>(Source, PhantomData<(&'a (), T)>);
#[cfg(not(since = "0.5"))]
pub struct AnyAdcChannel<T>(Source, PhantomData<T>);

#[cfg(since = "0.5")]
type Any<'a, T> = AnyAdcChannel<'a, T>;
#[cfg(not(since = "0.5"))]
type Any<'a, T> = AnyAdcChannel<T>;

impl<T> AdcChannel<T> for Any<'_, T> {
    fn source(&self) -> Source {
        self.0
    }
}

#[cfg(since = "0.3")]
impl<T, P: crate::gpio::Pin> AdcChannel<T> for crate::Peri<'_, P> {
    fn source(&self) -> Source {
        Source::Pin(OwnedPin::number(self).0)
    }
}

#[cfg(not(since = "0.3"))]
impl<T, P: crate::gpio::Pin> AdcChannel<T> for P {
    fn source(&self) -> Source {
        Source::Pin(OwnedPin::number(self).0)
    }
}

/// The chip's own voltages, as an F4's datasheet gives them at 25 degrees.
macro_rules! internal {
    ($($name:ident $enable:ident $millivolts:expr;)*) => {$(
        pub struct $name;

        impl<T> AdcChannel<T> for $name {
            fn source(&self) -> Source { Source::Millivolts($millivolts) }
        }

        impl $name {
            pub fn start_time_us() -> u32 { 10 }
        }

        impl<T> Adc<'_, T> {
            pub fn $enable(&self) -> $name { $name }
        }
    )*};
}

internal! {
    VrefInt enable_vrefint VREF_INT;
    Vref enable_vref VREF_INT;
    Temperature enable_temperature 760;
    Vbat enable_vbat VREF_DEFAULT_MV / 4;
}

#[cfg(not(series = "f1"))]
pub fn resolution_to_max_count(resolution: Resolution) -> u32 {
    (1 << crate::rcc::number_in(resolution)) - 1
}

/// With the bits in a reading.
pub struct Adc<'d, T>(u32, PhantomData<(&'d (), T)>);

impl<T> Adc<'_, T> {
    no_effect! { set_sample_time(SampleTime); set_averaging(Averaging); }

    #[cfg(not(all(series = "g4", since = "0.5")))]
    pub fn new(
        adc: impl Owned<It = T>,
        #[cfg(any(series = "f0", series = "f3", tree = "l0"))] _: impl Sized,
    ) -> Self {
        Self::new_with_config(adc, AdcConfig::default())
    }

    #[cfg(all(series = "g4", since = "0.5"))]
    pub fn new(adc: impl Owned<It = T>, config: AdcConfig) -> Self {
        Self::new_with_config(adc, config)
    }

    pub fn new_with_config(_: impl Owned<It = T>, _config: AdcConfig) -> Self {
        let bits = if cfg!(series = "h7") { 16 } else { 12 };
        #[cfg(not(series = "f1"))]
        let bits = _config.resolution.map_or(bits, |resolution| crate::rcc::number_in(resolution) as u32);
        Self(bits, PhantomData)
    }

    #[cfg(not(series = "f1"))]
    pub fn set_resolution(&mut self, resolution: Resolution) {
        self.0 = crate::rcc::number_in(resolution) as u32;
    }

    fn convert(&self, source: Source) -> u16 {
        match source {
            Source::Pin(number) => Pin(number).convert(self.0),
            Source::Millivolts(millivolts) => (millivolts * ((1 << self.0) - 1) / VREF_DEFAULT_MV) as u16,
        }
    }

    pub fn blocking_read(
        &mut self,
        channel: &mut impl AdcChannel<T>,
        #[cfg(since = "0.5")] _: SampleTime,
    ) -> u16 {
        mino_rt::sim::thread::sleep(CONVERSION);
        self.convert(channel.source())
    }

    #[cfg(any(tree = "f1", tree = "l0"))]
    pub async fn read(
        &mut self,
        channel: &mut impl AdcChannel<T>,
        #[cfg(since = "0.5")] _: SampleTime,
    ) -> u16 {
        mino_rt::sleep(CONVERSION).await;
        self.convert(channel.source())
    }

    #[cfg(not(any(tree = "f1", tree = "l0")))]
    pub async fn read<'a, C: AdcChannel<T> + 'a>(
        &mut self,
        _: impl Sized,
        #[cfg(since = "0.6")] _: impl Sized,
        sequence: impl Iterator<Item = (&'a mut C, SampleTime)>,
        readings: &mut [u16],
    ) {
        let sources: Vec<_> = sequence.map(|(channel, _)| channel.source()).collect();
        mino_rt::sleep(CONVERSION * readings.len() as u32).await;
        readings
            .iter_mut()
            .zip(sources.iter().cycle())
            .for_each(|(reading, &source)| *reading = self.convert(source));
    }
}
