//! The SPI driver.

use std::borrow::Cow;
use std::marker::PhantomData;

use embedded_hal::spi::SpiBus as _;
use mino_rt::sim::chip::{self, SpiPins};
use mino_rt::sim::hal;
use mino_rt::sim::panel::{Level, SpiSettings};

pub use super::dma::{SpiDma, SpiDmaBus, SpiDmaTransfer};
use super::{BitOrder, Error, Mode};
use crate::clock::APB;
use crate::gpio::interconnect::{PeripheralInput, PeripheralOutput};
use crate::time::Rate;
use crate::{Async, Blocking};

/// The clock's two dividers together.
const MOST_DIVISOR: u32 =
    if cfg!(any(feature = "esp32", feature = "esp32s2")) { 8_192 * 64 } else { 16 * 64 };

instances!(AnySpi: SPI2 2, SPI3 3);

settings! {
    Config {
        frequency with_frequency: Rate = Rate::from_mhz(1),
        mode with_mode: Mode = Mode::_0,
        read_bit_order with_read_bit_order: BitOrder = BitOrder::MsbFirst,
        write_bit_order with_write_bit_order: BitOrder = BitOrder::MsbFirst,
    }
}

errors!(
    pub enum ConfigError {
        FrequencyOutOfRange,
        UnsupportedFrequency,
    }
);

/// What the drivers with and without DMA share.
pub(super) struct Port {
    bus: hal::SpiBus,
    pins: SpiPins,
    /// The peripheral's own, which is low for each call.
    chip_select: Option<chip::Pin>,
    config: Config,
}

impl Config {
    /// The rate is the nearest that divides the bus's clock.
    fn settings(&self) -> SpiSettings {
        let (source, wanted) = (APB.as_hz(), self.frequency.as_hz().max(1));
        let rates = [source / wanted, source.div_ceil(wanted)].map(|by| source / by.clamp(1, MOST_DIVISOR));
        let hz = if wanted - rates[1].min(wanted) <= rates[0].abs_diff(wanted) { rates[1] } else { rates[0] };
        SpiSettings { hz, mode: self.mode as u8 }
    }
}

impl Port {
    pub(super) fn configure(&mut self, config: &Config) -> Result<(), ConfigError> {
        if config.frequency > APB || config.frequency.as_hz() == 0 {
            return Err(ConfigError::FrequencyOutOfRange);
        }
        (self.config, self.bus) = (*config, chip::spi(self.pins, config.settings()));
        Ok(())
    }

    /// Selects the device, and gives the bytes as they go on the wire.
    fn begin<'a>(&self, write: &'a [u8]) -> Cow<'a, [u8]> {
        self.chip_select.inspect(|pin| pin.drive(Some(Level::Low)));
        match self.config.write_bit_order {
            BitOrder::MsbFirst => write.into(),
            BitOrder::LsbFirst => write.iter().map(|byte| byte.reverse_bits()).collect(),
        }
    }

    fn end(&self, read: &mut [u8]) {
        if self.config.read_bit_order == BitOrder::LsbFirst {
            read.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        self.chip_select.inspect(|pin| pin.drive(Some(Level::High)));
    }

    pub(super) fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), Error> {
        let write = self.begin(write);
        let bus = &mut self.bus;
        let result = if read.is_empty() { bus.write_to_the_end(&write) } else { bus.transfer(read, &write) };
        self.end(read);
        result.map_err(|_| Error::Unknown)
    }

    pub(super) async fn transfer_async(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), Error> {
        use embedded_hal_async::spi::SpiBus;
        let (write, bus) = (self.begin(write), &mut self.bus);
        let result = match read {
            [] => SpiBus::write(bus, &write).await,
            _ => SpiBus::transfer(bus, read, &write).await,
        };
        let result = result.and(SpiBus::flush(bus).await);
        self.end(read);
        result.map_err(|_| Error::Unknown)
    }
}

/// embedded-hal's traits, and what else every driver with a `port` has.
macro_rules! bus {
    ($name:ident) => {
        set_config!($name);

        impl<Dm> $name<'_, Dm> {
            pub fn apply_config(&mut self, config: &Config) -> Result<(), ConfigError> {
                self.port.configure(config)
            }

            pub fn write(&mut self, words: &[u8]) -> Result<(), Error> {
                self.port.transfer(&mut [], words)
            }

            pub fn read(&mut self, words: &mut [u8]) -> Result<(), Error> {
                self.port.transfer(words, &vec![0; words.len()])
            }

            pub fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), Error> {
                let write = words.to_vec();
                self.port.transfer(words, &write)
            }
        }

        impl $name<'_, Async> {
            pub async fn write_async(&mut self, words: &[u8]) -> Result<(), Error> {
                self.port.transfer_async(&mut [], words).await
            }

            pub async fn read_async(&mut self, words: &mut [u8]) -> Result<(), Error> {
                self.port.transfer_async(words, &vec![0; words.len()]).await
            }

            pub async fn transfer_async(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), Error> {
                self.port.transfer_async(read, write).await
            }

            pub async fn transfer_in_place_async(&mut self, words: &mut [u8]) -> Result<(), Error> {
                let write = words.to_vec();
                self.port.transfer_async(words, &write).await
            }

            pub async fn flush_async(&mut self) -> Result<(), Error> {
                Ok(())
            }
        }

        impl<Dm> embedded_hal::spi::ErrorType for $name<'_, Dm> {
            type Error = Error;
        }

        impl<Dm> embedded_hal::spi::SpiBus for $name<'_, Dm> {
            fn read(&mut self, words: &mut [u8]) -> Result<(), Error> {
                Self::read(self, words)
            }

            fn write(&mut self, words: &[u8]) -> Result<(), Error> {
                Self::write(self, words)
            }

            fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), Error> {
                self.port.transfer(read, write)
            }

            fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), Error> {
                Self::transfer_in_place(self, words)
            }

            fn flush(&mut self) -> Result<(), Error> {
                Ok(())
            }
        }

        impl embedded_hal_async::spi::SpiBus for $name<'_, Async> {
            async fn read(&mut self, words: &mut [u8]) -> Result<(), Error> {
                self.read_async(words).await
            }

            async fn write(&mut self, words: &[u8]) -> Result<(), Error> {
                self.write_async(words).await
            }

            async fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), Error> {
                self.transfer_async(read, write).await
            }

            async fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), Error> {
                self.transfer_in_place_async(words).await
            }

            async fn flush(&mut self) -> Result<(), Error> {
                Ok(())
            }
        }
    };
}

pub struct Spi<'d, Dm> {
    pub(super) port: Port,
    mode: PhantomData<&'d Dm>,
}

modes!(Spi { port });
bus!(Spi);
bus!(SpiDmaBus);

impl<'d> Spi<'d, Blocking> {
    pub fn new(_: impl Instance + 'd, config: Config) -> Result<Self, ConfigError> {
        let pins = SpiPins::default();
        let mut port = Port { bus: chip::spi(pins, config.settings()), pins, chip_select: None, config };
        port.configure(&config).map(|()| Self { port, mode: PhantomData })
    }
}

impl<'d, Dm> Spi<'d, Dm> {
    fn with(mut self, connect: impl FnOnce(&mut SpiPins)) -> Self {
        connect(&mut self.port.pins);
        self.port.bus = chip::spi(self.port.pins, self.port.config.settings());
        self
    }

    pub fn with_sck(self, sck: impl PeripheralOutput<'d>) -> Self {
        self.with(|pins| pins.sck = sck.line())
    }

    pub fn with_mosi(self, mosi: impl PeripheralOutput<'d>) -> Self {
        self.with(|pins| pins.mosi = mosi.line())
    }

    pub fn with_miso(self, miso: impl PeripheralInput<'d>) -> Self {
        self.with(|pins| pins.miso = miso.line())
    }

    pub fn with_sio0(self, mosi: impl PeripheralOutput<'d>) -> Self {
        self.with_mosi(mosi)
    }

    pub fn with_sio1(self, miso: impl PeripheralInput<'d>) -> Self {
        self.with_miso(miso)
    }

    pub fn with_cs(mut self, chip_select: impl PeripheralOutput<'d>) -> Self {
        self.port.chip_select = chip_select.line();
        self.port.end(&mut []);
        self
    }

    pub fn transfer(&mut self, words: &mut [u8]) -> Result<(), Error> {
        self.transfer_in_place(words)
    }
}
