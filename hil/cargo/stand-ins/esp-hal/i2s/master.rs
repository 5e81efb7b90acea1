//! The driver's settings and pins. Only the rate, the width and the number of channels have an effect.

use std::marker::PhantomData;

use super::Pace;
pub use super::transfers::*;
use crate::dma::{DmaChannel, DmaError};
use crate::gpio::interconnect::{PeripheralInput, PeripheralOutput};
use crate::time::Rate;
use crate::{Async, Blocking};

instances!(AnyI2s: I2S0 0, I2S1 1);

errors! {
    pub enum Error { Unknown, DmaError(DmaError), IllegalArgument }
    pub enum ConfigError { ChannelsOutOfRange, WsWidthOutOfRange }
}

plain! {
    pub enum DataFormat {
        Data32Channel32, Data32Channel24, Data32Channel16, Data32Channel8, Data24Channel24, Data16Channel16,
        Data16Channel8, Data8Channel8,
    }
    pub enum BitOrder { MsbFirst, LsbFirst }
    pub enum Endianness { LittleEndian, BigEndian }
    pub enum WsWidth { HalfFrame, OneChannel, Bit, Bits(u16) }
    pub enum Polarity { ActiveHigh, ActiveLow }
    /// A bit for each that carries samples.
    pub struct Channels(u16);
}

impl DataFormat {
    pub fn data_bits(&self) -> u8 {
        match self {
            Self::Data8Channel8 => 8,
            Self::Data16Channel16 | Self::Data16Channel8 => 16,
            Self::Data24Channel24 => 24,
            _ => 32,
        }
    }
}

impl Channels {
    pub const STEREO: Self = Self(0b11);
    pub const MONO: Self = Self(0b01);
    pub const LEFT: Self = Self(0b01);
    pub const RIGHT: Self = Self(0b10);

    pub const fn new(_count: u8, mask: u16, _fill: Option<u32>) -> Self {
        Self(mask)
    }
}

settings! {
    Config {
        sample_rate with_sample_rate: Rate = Rate::from_hz(44_100),
        channels with_channels: Channels = Channels::STEREO,
        data_format with_data_format: DataFormat = DataFormat::Data16Channel16,
    }
}

pub use Config as TdmConfig;

impl Config {
    ignored! {
        with_ws_width(WsWidth), with_ws_polarity(Polarity), with_msb_shift(bool), with_endianness(Endianness),
        with_bit_order(BitOrder), with_signal_loopback(bool),
    }

    pub fn new_tdm_philips() -> Self {
        Self::default()
    }

    pub fn new_tdm_msb() -> Self {
        Self::default()
    }
}

pub struct I2s<'d, Dm> {
    pub i2s_rx: Half<'d, Dm>,
    pub i2s_tx: Half<'d, Dm>,
}

/// What sends, or what receives.
pub struct Half<'d, Dm> {
    pub(super) pace: Pace,
    mode: PhantomData<&'d Dm>,
}

pub use {Half as I2sRx, Half as I2sTx};

opaque!(I2s<Dm>, Half<Dm>);

impl<'d> I2s<'d, Blocking> {
    pub fn new(i2s: impl Instance + 'd, _: impl DmaChannel, config: Config) -> Result<Self, ConfigError> {
        mino_rt::sim::chip::unmodelled(&format!("I2S{}", i2s.number()));
        let frame = config.channels.0.count_ones() * u32::from(config.data_format.data_bits() / 8);
        Ok(Self::at(Pace(u64::from(config.sample_rate.as_hz()) * u64::from(frame))))
    }

    pub fn into_async(self) -> I2s<'d, Async> {
        I2s::at(self.i2s_tx.pace)
    }
}

impl<'d, Dm> I2s<'d, Dm> {
    ignored!(with_mclk(impl PeripheralOutput<'d>));

    fn at(pace: Pace) -> Self {
        Self { i2s_rx: Half { pace, mode: PhantomData }, i2s_tx: Half { pace, mode: PhantomData } }
    }
}

impl<'d, Dm> Half<'d, Dm> {
    ignored! {
        with_bclk(impl PeripheralOutput<'d>), with_ws(impl PeripheralOutput<'d>), with_dout(impl PeripheralOutput<'d>),
        with_din(impl PeripheralInput<'d>),
    }
}
