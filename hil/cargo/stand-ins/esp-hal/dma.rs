//! DMA's channels and buffers. Descriptors describe nothing.

#[cfg(not(since = "1.2"))]
pub use crate::i2s::transfers::{
    Circular as DmaTransferRxCircular, Circular as DmaTransferTxCircular, Over as DmaTransferRx,
    Over as DmaTransferTx,
};
#[cfg(since = "1.2")]
pub use crate::i2s::{Ring as DmaRxStreamBuf, Ring as DmaTxStreamBuf};
use crate::peripherals;

pub const CHUNK_SIZE: usize = 4_092;

errors! {
    pub enum DmaError { OutOfDescriptors, DescriptorError, Overflow, BufferTooSmall, UnsupportedMemoryRegion, InvalidChunkSize, Late }
    pub enum DmaBufError { BufferTooSmall, InsufficientDescriptors, UnsupportedMemoryRegion, InvalidChunkSize }
}

plain!(
    pub struct DmaDescriptor;
);

impl DmaDescriptor {
    pub const EMPTY: Self = Self;
}

/// From 1.2, memory is wrapped in this before it makes a buffer. Here any will do.
pub mod aligned {
    pub enum DmaAlignedMut {}

    impl DmaAlignedMut {
        #[allow(clippy::new_ret_no_self)]
        pub fn new<T: ?Sized>(memory: &mut T) -> Result<&mut T, super::DmaBufError> {
            Ok(memory)
        }
    }
}

pub trait DmaChannel {}
pub trait DmaChannelFor<P>: DmaChannel {}

impl<C: DmaChannel, P> DmaChannelFor<P> for C {}

macro_rules! channels {
    ($($name:ident)*) => { $(impl DmaChannel for peripherals::$name<'_> {})* };
}

channels!(DMA_CH0 DMA_CH1 DMA_CH2 DMA_CH3 DMA_CH4 DMA_I2S0 DMA_I2S1 DMA_SPI2 DMA_SPI3);

type Descriptors = &'static mut [DmaDescriptor];

pub struct Buffer {
    descriptors: Descriptors,
    bytes: &'static mut [u8],
    length: usize,
}

pub type DmaTxBuf = Buffer;
pub type DmaRxBuf = Buffer;

impl std::fmt::Debug for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a DMA buffer of {} bytes", self.length)
    }
}

impl Buffer {
    pub fn new(descriptors: Descriptors, bytes: &'static mut [u8]) -> Result<Self, DmaBufError> {
        if descriptors.len() < bytes.len().div_ceil(CHUNK_SIZE + 3) {
            return Err(DmaBufError::InsufficientDescriptors);
        }
        Ok(Self { descriptors, length: bytes.len(), bytes })
    }

    pub fn split(self) -> (Descriptors, &'static mut [u8]) {
        (self.descriptors, self.bytes)
    }

    pub fn capacity(&self) -> usize {
        self.bytes.len()
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[track_caller]
    pub fn set_length(&mut self, length: usize) {
        assert!(length <= self.capacity(), "the DMA buffer is too small for {length} bytes");
        self.length = length;
    }

    #[track_caller]
    pub fn fill(&mut self, bytes: &[u8]) {
        self.set_length(bytes.len());
        self.bytes[..bytes.len()].copy_from_slice(bytes);
    }

    pub fn as_slice(&self) -> &[u8] {
        self.bytes
    }

    pub fn as_mut_slice(&mut self) -> &mut [u8] {
        self.bytes
    }
}

#[doc(hidden)]
pub fn memory(bytes: usize) -> (&'static mut [u8], Descriptors) {
    (vec![0; bytes].leak(), vec![DmaDescriptor; bytes.div_ceil(CHUNK_SIZE)].leak())
}

#[macro_export]
macro_rules! dma_buffers {
    ($rx:expr, $tx:expr) => {{
        let (rx, tx) = ($crate::dma::memory($rx), $crate::dma::memory($tx));
        (rx.0, rx.1, tx.0, tx.1)
    }};
    ($size:expr) => {
        $crate::dma_buffers!($size, $size)
    };
}

#[macro_export]
macro_rules! dma_descriptors {
    ($($sizes:expr),+) => {{
        let (_, rx, _, tx) = $crate::dma_buffers!($($sizes),+);
        (rx, tx)
    }};
}

#[macro_export]
macro_rules! dma_tx_buffer {
    ($size:expr) => {{
        let (bytes, descriptors) = $crate::dma::memory($size);
        $crate::dma::Buffer::new(descriptors, bytes)
    }};
}

#[macro_export]
macro_rules! dma_rx_buffer {
    ($size:expr) => {
        $crate::dma_tx_buffer!($size)
    };
}

#[macro_export]
macro_rules! dma_tx_stream_buffer {
    ($size:expr $(, $chunk:expr)?) => {
        $crate::i2s::Ring::of($size)
    };
}
