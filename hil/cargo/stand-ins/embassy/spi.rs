//! An SPI peripheral. In these HALs each call returns when its last bit has left.

use embedded_hal_1::spi::{Operation, SpiBus};
use embedded_hal_02::spi::{Phase, Polarity};
use embedded_hal_async::spi::SpiBus as AsyncBus;
use mino_rt::sim::chip::{self, Pin, SpiPins};
use mino_rt::sim::hal;
use mino_rt::sim::panel::SpiSettings;

pub trait Word: Copy + Default + 'static {
    fn to_u16(self) -> u16;
    fn from_u16(word: u16) -> Self;
    fn as_bytes(words: &[Self]) -> Option<&[u8]>;
}

macro_rules! words {
    ($($type:ty: $as_bytes:expr),*) => {$(
        impl Word for $type {
            fn to_u16(self) -> u16 { self.into() }
            fn from_u16(word: u16) -> Self { word as Self }
            fn as_bytes(words: &[Self]) -> Option<&[u8]> { $as_bytes(words) }
        }
    )*};
}

words!(u8: Some, u16: |_| None);

pub(crate) struct Bus {
    pins: SpiPins,
    wires: hal::SpiBus,
    pub(crate) is_lsb_first: bool,
}

impl Bus {
    /// The clock, MOSI and MISO. It is of no use until it is [set](Self::set).
    pub(crate) fn new([sck, mosi, miso]: [Option<Pin>; 3]) -> Self {
        let pins = SpiPins { sck, mosi, miso };
        Self { pins, wires: chip::spi(pins, SpiSettings { hz: 1, mode: 0 }), is_lsb_first: false }
    }

    pub(crate) fn set(&mut self, hz: u32, polarity: Polarity, phase: Phase) {
        let mode = 2 * u8::from(polarity == Polarity::IdleHigh)
            + u8::from(phase == Phase::CaptureOnSecondTransition);
        self.wires = chip::spi(self.pins, SpiSettings { hz, mode });
    }

    pub(crate) fn perform<W: Word>(&mut self, operation: Operation<'_, W>) {
        // Only a failure that a test plants makes these fail.
        if let (Operation::Write(words), false) = (&operation, self.is_lsb_first)
            && let Some(bytes) = W::as_bytes(words)
        {
            _ = self.wires.write_to_the_end(bytes);
            return;
        }
        let mut bytes = self.outgoing(&operation);
        _ = match operation {
            Operation::Write(_) => self.wires.write_to_the_end(&bytes),
            _ => SpiBus::transfer_in_place(&mut self.wires, &mut bytes),
        };
        self.incoming(operation, &bytes);
    }

    pub(crate) async fn perform_async<W: Word>(&mut self, operation: Operation<'_, W>) {
        let mut bytes = self.outgoing(&operation);
        _ = match operation {
            Operation::Write(_) => AsyncBus::write(&mut self.wires, &bytes).await,
            _ => AsyncBus::transfer_in_place(&mut self.wires, &mut bytes).await,
        };
        _ = SpiBus::flush(&mut self.wires);
        self.incoming(operation, &bytes);
    }

    /// A word in the order of the wire, or the other way.
    fn ordered<W>(&self, word: u16) -> u16 {
        if self.is_lsb_first { word.reverse_bits() >> (16 - 8 * size_of::<W>()) } else { word }
    }

    fn outgoing<W: Word>(&self, operation: &Operation<'_, W>) -> Vec<u8> {
        let (sent, heard): (&[W], _) = match operation {
            Operation::Write(words) => (words, 0),
            Operation::TransferInPlace(words) => (words, 0),
            Operation::Transfer(read, write) => (write, read.len()),
            Operation::Read(words) => (&[], words.len()),
            Operation::DelayNs(_) => (&[], 0),
        };
        let words = sent.iter().map(|word| self.ordered::<W>(word.to_u16()));
        let mut bytes: Vec<_> = match size_of::<W>() {
            1 => words.map(|word| word as u8).collect(),
            _ => words.flat_map(u16::to_be_bytes).collect(),
        };
        bytes.resize(sent.len().max(heard) * size_of::<W>(), 0);
        bytes
    }

    fn incoming<W: Word>(&self, operation: Operation<'_, W>, bytes: &[u8]) {
        if let Operation::Read(words) | Operation::Transfer(words, _) | Operation::TransferInPlace(words) =
            operation
        {
            for (word, bytes) in words.iter_mut().zip(bytes.chunks(size_of::<W>())) {
                *word = W::from_u16(
                    self.ordered::<W>(bytes.iter().fold(0, |word, &byte| word << 8 | u16::from(byte))),
                );
            }
        }
    }
}

/// The methods and traits of a type whose field `bus` is a [`Bus`]. `$word` is a parameter if they take any [`Word`].
macro_rules! spi_methods {
    ([$($parameter:tt)*] $type:ty, async [$($async_parameter:tt)*] $async_type:ty, $word:ident $(: $bound:path)?) => {
        impl embedded_hal_1::spi::Error for Error {
            fn kind(&self) -> embedded_hal_1::spi::ErrorKind { embedded_hal_1::spi::ErrorKind::Other }
        }

        impl<$($parameter)*> embedded_hal_1::spi::ErrorType for $type {
            type Error = Error;
        }

        impl<$($parameter)*> embedded_hal_02::blocking::spi::Write<u8> for $type {
            type Error = Error;
            fn write(&mut self, words: &[u8]) -> Result<(), Error> { self.blocking_write(words) }
        }

        impl<$($parameter)*> embedded_hal_02::blocking::spi::Transfer<u8> for $type {
            type Error = Error;
            fn transfer<'w>(&mut self, words: &'w mut [u8]) -> Result<&'w [u8], Error> {
                self.blocking_transfer_in_place(words).map(|()| &*words)
            }
        }

        spi_methods!(@each [$($parameter)*] $type, [$($async_parameter)*] $async_type, $word, [$($word: $bound)?]
            read blocking_read Read(words: &mut [$word]),
            write blocking_write Write(words: &[$word]),
            transfer blocking_transfer Transfer(read: &mut [$word], write: &[$word]),
            transfer_in_place blocking_transfer_in_place TransferInPlace(words: &mut [$word]));
    };
    (@each [$($parameter:tt)*] $type:ty, [$($async_parameter:tt)*] $async_type:ty, $word:ident, $generic:tt
        $($name:ident $blocking:ident $operation:ident($($argument:ident: $kind:ty),*)),*) => {
        impl<$($parameter)*> $type {
            $(spi_methods!(@method $generic [] $blocking perform [] $operation($($argument: $kind),*));)*
        }

        impl<$($async_parameter)*> $async_type {
            $(spi_methods!(@method $generic [async] $name perform_async [.await] $operation($($argument: $kind),*));)*
        }

        spi_methods!(@trait $generic [$($parameter)*] embedded_hal_1::spi::SpiBus<$word>, $type {
            $(fn $name(&mut self, $($argument: $kind),*) -> Result<(), Error> { self.$blocking($($argument),*) })*
            fn flush(&mut self) -> Result<(), Error> { Ok(()) }
        });
        spi_methods!(@trait $generic [$($async_parameter)*] embedded_hal_async::spi::SpiBus<$word>, $async_type {
            $(async fn $name(&mut self, $($argument: $kind),*) -> Result<(), Error> { Self::$name(self, $($argument),*).await })*
            async fn flush(&mut self) -> Result<(), Error> { Ok(()) }
        });
    };
    (@method [$($generic:tt)*] [$($async:tt)?] $name:ident $how:ident [$($await:tt)*] $operation:ident($($argument:ident: $kind:ty),*)) => {
        pub $($async)? fn $name<$($generic)*>(&mut self, $($argument: $kind),*) -> Result<(), Error> {
            self.bus.$how(embedded_hal_1::spi::Operation::$operation($($argument),*))$($await)*;
            Ok(())
        }
    };
    (@trait [$($generic:tt)*] [$($parameter:tt)*] $trait:path, $type:ty { $($body:tt)* }) => {
        impl<$($parameter)*, $($generic)*> $trait for $type { $($body)* }
    };
}
