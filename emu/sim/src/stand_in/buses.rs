//! SPI and I2C, with a HAL's type parameters. Whatever those are, a bus is both blocking and async.

use std::marker::PhantomData;

use embedded_hal::i2c::{self, Operation};
use embedded_hal::spi;

use super::Parameters;
use crate::hal::{self, SpiError};

/// Stands for a HAL's async mode.
#[derive(Debug)]
pub struct Async;

/// Stands for a HAL's blocking mode.
#[derive(Debug)]
pub struct Blocking;

/// The SPI bus. Make it with `board.spi_bus().into()`.
pub struct Spi<'d, A = Async, B = ()>(hal::SpiBus, Parameters<'d, A, B>);

impl<A, B> From<hal::SpiBus> for Spi<'_, A, B> {
    fn from(bus: hal::SpiBus) -> Self {
        Self(bus, PhantomData)
    }
}

impl<A, B> spi::ErrorType for Spi<'_, A, B> {
    type Error = SpiError;
}

impl<A, B> spi::SpiBus for Spi<'_, A, B> {
    fn read(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        spi::SpiBus::read(&mut self.0, words)
    }

    fn write(&mut self, words: &[u8]) -> Result<(), SpiError> {
        spi::SpiBus::write(&mut self.0, words)
    }

    fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), SpiError> {
        spi::SpiBus::transfer(&mut self.0, read, write)
    }

    fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        spi::SpiBus::transfer_in_place(&mut self.0, words)
    }

    fn flush(&mut self) -> Result<(), SpiError> {
        spi::SpiBus::flush(&mut self.0)
    }
}

impl<A, B> embedded_hal_async::spi::SpiBus for Spi<'_, A, B> {
    async fn read(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        embedded_hal_async::spi::SpiBus::read(&mut self.0, words).await
    }

    async fn write(&mut self, words: &[u8]) -> Result<(), SpiError> {
        embedded_hal_async::spi::SpiBus::write(&mut self.0, words).await
    }

    async fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), SpiError> {
        embedded_hal_async::spi::SpiBus::transfer(&mut self.0, read, write).await
    }

    async fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        embedded_hal_async::spi::SpiBus::transfer_in_place(&mut self.0, words).await
    }

    async fn flush(&mut self) -> Result<(), SpiError> {
        embedded_hal_async::spi::SpiBus::flush(&mut self.0).await
    }
}

/// The I2C bus. Make it with `board.i2c().into()`.
pub struct I2c<'d, A = Async, B = ()>(hal::I2c, Parameters<'d, A, B>);

impl<A, B> From<hal::I2c> for I2c<'_, A, B> {
    fn from(bus: hal::I2c) -> Self {
        Self(bus, PhantomData)
    }
}

impl<A, B> i2c::ErrorType for I2c<'_, A, B> {
    type Error = i2c::ErrorKind;
}

impl<A, B> i2c::I2c for I2c<'_, A, B> {
    fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), Self::Error> {
        i2c::I2c::transaction(&mut self.0, address, operations)
    }
}

impl<A, B> embedded_hal_async::i2c::I2c for I2c<'_, A, B> {
    async fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), Self::Error> {
        embedded_hal_async::i2c::I2c::transaction(&mut self.0, address, operations).await
    }
}

/// Gives a bus the HALs' own names for its traits' methods: embassy's `blocking_write` and esp-hal's `write_async`.
/// A plain `write` is blocking in one and async in the other, so it is left to whichever trait is in scope.
/// These return when the last byte has left.
macro_rules! named_methods {
    ($bus:ident: $module:ident::$traits:ident, $error:ty, $finish:expr, { $(
        $method:ident, $blocking:ident, $asynchronous:ident($($argument:ident: $type:ty),*);
    )* }) => {
        impl<A, B> $bus<'_, A, B> {$(
            #[doc = concat!("embedded-hal's `", stringify!($method), "`.\n\n# Errors\n\nThe same as there.")]
            pub fn $blocking(&mut self, $($argument: $type),*) -> Result<(), $error> {
                $module::$traits::$method(self, $($argument),*)?;
                $finish(self)
            }

            #[doc = concat!("embedded-hal-async's `", stringify!($method), "`.\n\n# Errors\n\nThe same as there.")]
            pub async fn $asynchronous(&mut self, $($argument: $type),*) -> Result<(), $error> {
                embedded_hal_async::$module::$traits::$method(self, $($argument),*).await?;
                $finish(self)
            }
        )*}
    };
}

named_methods!(Spi: spi::SpiBus, SpiError, spi::SpiBus::flush, {
    read, blocking_read, read_async(words: &mut [u8]);
    write, blocking_write, write_async(words: &[u8]);
    transfer, blocking_transfer, transfer_async(read: &mut [u8], write: &[u8]);
    transfer_in_place, blocking_transfer_in_place, transfer_in_place_async(words: &mut [u8]);
});

named_methods!(I2c: i2c::I2c, i2c::ErrorKind, |_| Ok(()), {
    read, blocking_read, read_async(address: u8, buffer: &mut [u8]);
    write, blocking_write, write_async(address: u8, bytes: &[u8]);
    write_read, blocking_write_read, write_read_async(address: u8, bytes: &[u8], buffer: &mut [u8]);
});
