//! A UART, or one half of it.

use std::time::Duration;

use mino_rt::sim::chip::{Pin, Serial};
use mino_rt::sim::hal::UartError;

const BITS_PER_BYTE: u32 = 10;

#[derive(Clone)]
pub(crate) struct Port {
    pub(crate) serial: Serial,
    byte_time: Duration,
    /// What `BufRead` has shown, and the firmware has yet to consume.
    pub(crate) shown: Vec<u8>,
}

impl Port {
    pub(crate) fn new(tx: Option<Pin>, rx: Option<Pin>, baud: u32) -> Self {
        let byte_time = Duration::from_secs(BITS_PER_BYTE.into()) / baud.max(1);
        Self { serial: Serial::new(tx, rx, baud), byte_time, shown: Vec::new() }
    }

    pub(crate) fn holding(self, bytes: usize) -> Self {
        self.serial.part().inspect(|part| part.set_buffer(bytes));
        self
    }

    pub(crate) fn set_baud(&self, baud: u32) {
        self.serial.part().inspect(|part| part.set_baud(baud));
    }

    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> Result<usize, UartError> {
        self.take_shown(buffer).map_or_else(|| self.serial.read(buffer), Ok)
    }

    pub(crate) async fn read_async(&mut self, buffer: &mut [u8]) -> Result<usize, UartError> {
        match self.take_shown(buffer) {
            Some(count) => Ok(count),
            None => self.serial.read_async(buffer).await,
        }
    }

    /// Stops when the buffer is full, or if `until_idle` when a byte's time has passed with none.
    pub(crate) async fn fill(&mut self, buffer: &mut [u8], until_idle: bool) -> Result<usize, UartError> {
        let mut filled = 0;
        while filled < buffer.len() {
            filled += self.read_async(&mut buffer[filled..]).await?;
            if until_idle && filled < buffer.len() {
                mino_rt::sleep(2 * self.byte_time).await;
                if !self.serial.has_received() {
                    break;
                }
            }
        }
        Ok(filled)
    }

    fn take_shown(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let count = buffer.len().min(self.shown.len());
        buffer.iter_mut().zip(self.shown.drain(..count)).for_each(|(place, byte)| *place = byte);
        (count > 0).then_some(count)
    }
}

/// Gives abilities to a type whose method `tx` or `rx` lends a [`Port`]. Its module's `Error` has an `Overrun`.
macro_rules! serial_type {
    ($parameters:tt $type:ty: $($ability:ident)*) => {
        serial_type!(@errors $parameters $type);
        $(serial_type!(@$ability $parameters $type);)*
    };
    (error) => {
        impl From<mino_rt::sim::hal::UartError> for Error {
            fn from(_: mino_rt::sim::hal::UartError) -> Self { Self::Overrun }
        }

        impl embedded_io::Error for Error {
            fn kind(&self) -> embedded_io::ErrorKind { embedded_io::ErrorKind::Other }
        }

        impl embedded_hal_nb::serial::Error for Error {
            fn kind(&self) -> embedded_hal_nb::serial::ErrorKind { embedded_hal_nb::serial::ErrorKind::Overrun }
        }
    };
    (@errors [$($parameter:tt)*] $type:ty) => {
        impl<$($parameter)*> embedded_io::ErrorType for $type { type Error = Error; }
        impl<$($parameter)*> embedded_hal_nb::serial::ErrorType for $type { type Error = Error; }
    };
    (@sends [$($parameter:tt)*] $type:ty) => {
        impl<$($parameter)*> $type {
            pub fn blocking_flush(&mut self) -> Result<(), Error> { Ok(()) }
            pub fn busy(&self) -> bool { false }
        }

        impl<$($parameter)*> embedded_io::Write for $type {
            fn write(&mut self, bytes: &[u8]) -> Result<usize, Error> { self.tx().serial.write(bytes); Ok(bytes.len()) }
            fn flush(&mut self) -> Result<(), Error> { Ok(()) }
        }

        impl<$($parameter)*> embedded_io_async::Write for $type {
            async fn write(&mut self, bytes: &[u8]) -> Result<usize, Error> { self.tx().serial.write_async(bytes).await; Ok(bytes.len()) }
            async fn flush(&mut self) -> Result<(), Error> { Ok(()) }
        }

        impl<$($parameter)*> embedded_hal_nb::serial::Write for $type {
            fn write(&mut self, byte: u8) -> nb::Result<(), Error> { Ok(self.tx().serial.write(&[byte])) }
            fn flush(&mut self) -> nb::Result<(), Error> { Ok(()) }
        }

        impl<$($parameter)*> embedded_hal_02::serial::Write<u8> for $type {
            type Error = Error;
            fn write(&mut self, byte: u8) -> nb::Result<(), Error> { Ok(self.tx().serial.write(&[byte])) }
            fn flush(&mut self) -> nb::Result<(), Error> { Ok(()) }
        }

        impl<$($parameter)*> embedded_hal_02::blocking::serial::write::Default<u8> for $type {}
    };
    (@sends_whole [$($parameter:tt)*] $type:ty) => {
        impl<$($parameter)*> $type {
            pub fn blocking_write(&mut self, bytes: &[u8]) -> Result<(), Error> { Ok(self.tx().serial.write(bytes)) }
            pub async fn write(&mut self, bytes: &[u8]) -> Result<(), Error> { Ok(self.tx().serial.write_async(bytes).await) }
            pub async fn flush(&mut self) -> Result<(), Error> { Ok(()) }
        }
    };
    (@receives [$($parameter:tt)*] $type:ty) => {
        impl<$($parameter)*> embedded_hal_nb::serial::Read for $type {
            fn read(&mut self) -> nb::Result<u8, Error> {
                let mut byte = [0];
                let count = self.rx().serial.try_read(&mut byte).map_err(Error::from)?;
                if count == 0 { Err(nb::Error::WouldBlock) } else { Ok(byte[0]) }
            }
        }

        impl<$($parameter)*> embedded_hal_02::serial::Read<u8> for $type {
            type Error = Error;
            fn read(&mut self) -> nb::Result<u8, Error> { embedded_hal_nb::serial::Read::read(self) }
        }
    };
    (@receives_whole [$($parameter:tt)*] $type:ty) => {
        impl<$($parameter)*> $type {
            pub fn blocking_read(&mut self, buffer: &mut [u8]) -> Result<(), Error> {
                buffer.chunks_mut(1).try_for_each(|byte| Ok(_ = self.rx().read(byte)?))
            }

            pub async fn read(&mut self, buffer: &mut [u8]) -> Result<(), Error> { Ok(_ = self.rx().fill(buffer, false).await?) }
            pub async fn read_until_idle(&mut self, buffer: &mut [u8]) -> Result<usize, Error> { Ok(self.rx().fill(buffer, true).await?) }
        }
    };
    (@buffers [$($parameter:tt)*] $type:ty) => {
        impl<$($parameter)*> embedded_io::Read for $type {
            fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> { Ok(self.rx().read(buffer)?) }
        }

        impl<$($parameter)*> embedded_io::ReadReady for $type {
            fn read_ready(&mut self) -> Result<bool, Error> { Ok(!self.rx().shown.is_empty() || self.rx().serial.has_received()) }
        }

        impl<$($parameter)*> embedded_io_async::Read for $type {
            async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> { Ok(self.rx().read_async(buffer).await?) }
        }

        impl<$($parameter)*> embedded_io_async::BufRead for $type {
            async fn fill_buf(&mut self) -> Result<&[u8], Error> {
                let (port, mut buffer) = (self.rx(), [0; 256]);
                let count = port.read_async(&mut buffer).await?;
                port.shown = buffer[..count].into();
                Ok(&port.shown)
            }

            fn consume(&mut self, count: usize) { self.rx().shown.drain(..count); }
        }
    };
}

/// Declares a UART's two halves and the whole, which all have the same parameters.
macro_rules! serial_types {
    ($whole:ident $tx:ident $rx:ident [$($parameter:tt)*] $phantom:ty, $($sends:ident)*, $($receives:ident)*) => {
        pub struct $tx<$($parameter)*>(crate::shared::serial::Port, std::marker::PhantomData<$phantom>);
        pub struct $rx<$($parameter)*>(crate::shared::serial::Port, std::marker::PhantomData<$phantom>);
        pub struct $whole<$($parameter)*>($tx<$($parameter)*>, $rx<$($parameter)*>);

        impl<$($parameter)*> $tx<$($parameter)*> {
            fn on(port: crate::shared::serial::Port) -> Self { Self(port, std::marker::PhantomData) }
            fn tx(&mut self) -> &mut crate::shared::serial::Port { &mut self.0 }
        }

        impl<$($parameter)*> $rx<$($parameter)*> {
            fn on(port: crate::shared::serial::Port) -> Self { Self(port, std::marker::PhantomData) }
            fn rx(&mut self) -> &mut crate::shared::serial::Port { &mut self.0 }
        }

        impl<$($parameter)*> $whole<$($parameter)*> {
            fn on(port: crate::shared::serial::Port) -> Self { Self($tx::on(port.clone()), $rx::on(port)) }
            fn tx(&mut self) -> &mut crate::shared::serial::Port { self.0.tx() }
            fn rx(&mut self) -> &mut crate::shared::serial::Port { self.1.rx() }
            pub fn split(self) -> ($tx<$($parameter)*>, $rx<$($parameter)*>) { (self.0, self.1) }
            pub fn split_ref(&mut self) -> (&mut $tx<$($parameter)*>, &mut $rx<$($parameter)*>) { (&mut self.0, &mut self.1) }
        }

        serial_type!([$($parameter)*] $tx<$($parameter)*>: $($sends)*);
        serial_type!([$($parameter)*] $rx<$($parameter)*>: $($receives)*);
        serial_type!([$($parameter)*] $whole<$($parameter)*>: $($sends)* $($receives)*);
    };
}
