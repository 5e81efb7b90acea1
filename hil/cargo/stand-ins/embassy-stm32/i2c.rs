//! I2C, as a controller.

use std::marker::PhantomData;

pub use self::mode::Master;
use crate::gpio::Speed;
use crate::mode::{Async, Blocking};
use crate::shared::OwnedPin;
use crate::shared::i2c::Bus;
use crate::time::Hertz;

const NACK: Error = Error::Nack;

handlers!(EventInterruptHandler, ErrorInterruptHandler);
roles!(crate::Singleton => Instance[], TxDma[T], RxDma[T]);
roles!(crate::gpio::Pin => SclPin[T, A], SdaPin[T, A]);

errors! { pub enum Error { Bus, Arbitration, Nack, Timeout, Crc, Overrun, ZeroLengthTransfer } }

settings!(Config {
    frequency: Hertz = Hertz::khz(100),
    gpio_speed: Speed = Speed::Medium,
    sda_pullup: bool = false,
    scl_pullup: bool = false,
    #[cfg(feature = "time")]
    timeout: embassy_time::Duration = embassy_time::Duration::from_secs(1),
});

pub mod mode {
    pub trait MasterMode {}
    pub struct Master;
    impl MasterMode for Master {}
}

pub struct I2c<'d, M, Role = Master> {
    bus: Bus,
    kind: PhantomData<(&'d (), M, Role)>,
}

i2c_methods!([M, Role] I2c<'_, M, Role>, async [Role] I2c<'_, Async, Role>, u8);

fn judge(address: u16, _: &[Operation<'_>]) -> Result<u8, Error> {
    Ok(address as u8 & 0x7F)
}

/// Until 0.3 the rate was an argument of its own.
macro_rules! constructor {
    ($name:ident $($(#[$condition:meta])? $unused:ident)*) => {
        pub fn $name(
            _: impl Sized, scl: impl OwnedPin, sda: impl OwnedPin, $($(#[$condition])? $unused: impl Sized,)*
            #[cfg(not(since = "0.3"))] frequency: Hertz, _config: Config,
        ) -> Self {
            #[cfg(since = "0.3")]
            let frequency = _config.frequency;
            Self { bus: Bus::new(scl.number(), sda.number(), frequency.0), kind: PhantomData }
        }
    };
}

impl I2c<'_, Blocking> {
    constructor!(new_blocking);
}

impl I2c<'_, Async> {
    constructor!(new _interrupts _tx_dma _rx_dma);
}

impl<Role> I2c<'_, Async, Role> {
    pub async fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), Error> {
        self.perform(address, operations).await
    }

    pub async fn read(&mut self, address: u8, read: &mut [u8]) -> Result<(), Error> {
        self.perform(address, &mut [Operation::Read(read)]).await
    }

    pub async fn write(&mut self, address: u8, write: &[u8]) -> Result<(), Error> {
        self.perform(address, &mut [Operation::Write(write)]).await
    }

    pub async fn write_read(&mut self, address: u8, write: &[u8], read: &mut [u8]) -> Result<(), Error> {
        self.perform(address, &mut [Operation::Write(write), Operation::Read(read)]).await
    }
}

impl<M, Role> embassy_embedded_hal::SetConfig for I2c<'_, M, Role> {
    type Config = Hertz;
    type ConfigError = ();

    fn set_config(&mut self, rate: &Hertz) -> Result<(), ()> {
        self.bus.set_rate(rate.0);
        Ok(())
    }
}
