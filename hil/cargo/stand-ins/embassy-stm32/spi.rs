//! SPI, as a controller.

use std::marker::PhantomData;

pub use embedded_hal_02::spi::{MODE_0, MODE_1, MODE_2, MODE_3, Mode, Phase, Polarity};

use crate::gpio::{Pull, Speed};
use crate::mode::{Async, Blocking};
use crate::shared::spi::Bus;
pub use crate::shared::spi::Word;
use crate::shared::{Owned, OwnedPin, chip::Pin};
use crate::time::Hertz;

/// The HAL divides the clock by the first of 2, 4, 8 and so on whose entry here is above the ratio that was asked for.
const RATIO_LIMITS: [u32; 7] = [3, 6, 12, 24, 40, 96, 192];

roles!(crate::Singleton => Instance[], TxDma[T], RxDma[T]);
roles!(crate::gpio::Pin => SckPin[T, A], MosiPin[T, A], MisoPin[T, A], CsPin[T, A]);

errors! { pub enum Error { Framing, Crc, ModeFault, Overrun } }

plain! {
    pub enum BitOrder { LsbFirst, MsbFirst }
}

settings!(Config {
    mode: Mode = MODE_0,
    bit_order: BitOrder = BitOrder::MsbFirst,
    frequency: Hertz = Hertz::mhz(1),
    miso_pull: Pull = Pull::None,
    gpio_speed: Speed = Speed::VeryHigh,
    rise_fall_speed: Speed = Speed::VeryHigh,
    nss_output_disable: bool = false,
});

pub mod mode {
    pub trait CommunicationMode {}
    pub struct Master;
    impl CommunicationMode for Master {}
}

pub struct Spi<'d, M, Role = mode::Master> {
    bus: Bus,
    clock: Hertz,
    config: Config,
    kind: PhantomData<(&'d (), M, Role)>,
}

spi_methods!([M, Role] Spi<'_, M, Role>, async [Role] Spi<'_, Async, Role>, W: Word);

impl<M, Role> Spi<'_, M, Role> {
    #[track_caller]
    fn on<T>(_: impl Owned<It = T>, pins: [Option<Pin>; 3], config: Config) -> Self {
        let mut spi =
            Self { bus: Bus::new(pins), clock: crate::rcc::frequency::<T>(), config, kind: PhantomData };
        _ = spi.set_config(&config);
        spi
    }

    #[track_caller]
    pub fn set_config(&mut self, config: &Config) -> Result<(), ()> {
        let ratio = self.clock.0 / config.frequency.0;
        assert!(ratio > 0, "SPI cannot run at {}, since its clock is {}", config.frequency, self.clock);
        let frequency = self.clock / (2 << RATIO_LIMITS.iter().filter(|&&limit| limit <= ratio).count());
        self.config = Config { frequency, ..*config };
        self.bus.is_lsb_first = config.bit_order == BitOrder::LsbFirst;
        self.bus.set(frequency.0, config.mode.polarity, config.mode.phase);
        Ok(())
    }

    pub fn get_current_config(&self) -> Config {
        self.config
    }
}

impl Spi<'_, Blocking> {
    #[track_caller]
    pub fn new_blocking(
        spi: impl Owned,
        sck: impl OwnedPin,
        mosi: impl OwnedPin,
        miso: impl OwnedPin,
        config: Config,
    ) -> Self {
        Self::on(spi, [sck.number(), mosi.number(), miso.number()].map(Some), config)
    }

    #[track_caller]
    pub fn new_blocking_txonly(
        spi: impl Owned,
        sck: impl OwnedPin,
        mosi: impl OwnedPin,
        config: Config,
    ) -> Self {
        Self::on(spi, [Some(sck.number()), Some(mosi.number()), None], config)
    }

    #[track_caller]
    pub fn new_blocking_rxonly(
        spi: impl Owned,
        sck: impl OwnedPin,
        miso: impl OwnedPin,
        config: Config,
    ) -> Self {
        Self::on(spi, [Some(sck.number()), None, Some(miso.number())], config)
    }

    #[track_caller]
    pub fn new_blocking_txonly_nosck(spi: impl Owned, mosi: impl OwnedPin, config: Config) -> Self {
        Self::on(spi, [None, Some(mosi.number()), None], config)
    }
}

impl Spi<'_, Async> {
    #[track_caller]
    pub fn new(
        spi: impl Owned,
        sck: impl OwnedPin,
        mosi: impl OwnedPin,
        miso: impl OwnedPin,
        _: impl Sized,
        _: impl Sized,
        #[cfg(since = "0.6")] _: impl Sized,
        config: Config,
    ) -> Self {
        Self::on(spi, [sck.number(), mosi.number(), miso.number()].map(Some), config)
    }

    #[track_caller]
    pub fn new_txonly(
        spi: impl Owned,
        sck: impl OwnedPin,
        mosi: impl OwnedPin,
        _: impl Sized,
        #[cfg(since = "0.6")] _: impl Sized,
        config: Config,
    ) -> Self {
        Self::on(spi, [Some(sck.number()), Some(mosi.number()), None], config)
    }

    #[track_caller]
    pub fn new_txonly_nosck(
        spi: impl Owned,
        mosi: impl OwnedPin,
        _: impl Sized,
        #[cfg(since = "0.6")] _: impl Sized,
        config: Config,
    ) -> Self {
        Self::on(spi, [None, Some(mosi.number()), None], config)
    }
}

impl<M, Role> embassy_embedded_hal::SetConfig for Spi<'_, M, Role> {
    type Config = Config;
    type ConfigError = ();

    fn set_config(&mut self, config: &Config) -> Result<(), ()> {
        self.set_config(config)
    }
}
