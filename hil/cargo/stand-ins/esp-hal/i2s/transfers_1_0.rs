//! Before 1.2, a transfer borrows its samples. One that has an end is over by the time that the call returns.

use std::marker::PhantomData;

use super::Ring;
use super::master::{Error, Half};
use crate::Async;
use crate::dma::{DmaDescriptor, DmaError};

pub mod asynch {
    pub use super::{Stream as I2sReadDmaTransferAsync, Stream as I2sWriteDmaTransferAsync};
}

/// A slice or an array of numbers, or a reference to one.
pub trait Samples {
    fn bytes(&self) -> usize;
}

impl<Word> Samples for [Word] {
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

impl<Word, const N: usize> Samples for [Word; N] {
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

impl<S: Samples + ?Sized> Samples for &S {
    fn bytes(&self) -> usize {
        S::bytes(self)
    }
}

impl<S: Samples + ?Sized> Samples for &mut S {
    fn bytes(&self) -> usize {
        S::bytes(self)
    }
}

pub struct Over<'t, I>(PhantomData<&'t I>);
pub struct Circular<'t, I>(Ring, PhantomData<&'t I>);
pub struct Stream<'d, B>(Ring, PhantomData<(&'d (), B)>);

impl<Dm> Half<'_, Dm> {
    pub fn build(self, _: &'static mut [DmaDescriptor]) -> Self {
        self
    }

    pub fn write_words<Word>(&mut self, words: &[Word]) -> Result<(), Error> {
        self.write_dma(&words).map(drop)
    }

    pub fn read_words<Word: Copy + Default>(&mut self, words: &mut [Word]) -> Result<(), Error> {
        words.fill(Word::default());
        self.write_words(words)
    }

    pub fn write_dma(&mut self, words: &impl Samples) -> Result<Over<'_, Self>, Error> {
        mino_rt::sim::thread::sleep(self.pace.time_for(words.bytes()));
        Ok(Over(PhantomData))
    }

    pub fn write_dma_circular(&mut self, words: &impl Samples) -> Result<Circular<'_, Self>, Error> {
        Ok(Circular(self.ring(words), PhantomData))
    }

    pub fn read_dma_circular(&mut self, words: &mut impl Samples) -> Result<Circular<'_, Self>, Error> {
        self.write_dma_circular(words)
    }

    fn ring(&self, words: &impl Samples) -> Ring {
        let mut ring = Ring::of(words.bytes());
        ring.start(self.pace);
        ring
    }
}

impl<'d> Half<'d, Async> {
    pub async fn write_dma_async(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        mino_rt::sleep(self.pace.time_for(bytes.len())).await;
        Ok(())
    }

    pub async fn read_dma_async(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.fill(0);
        self.write_dma_async(bytes).await
    }

    pub fn write_dma_circular_async<B: Samples>(self, words: B) -> Result<Stream<'d, B>, Error> {
        Ok(Stream(self.ring(&words), PhantomData))
    }

    pub fn read_dma_circular_async<B: Samples>(self, words: B) -> Result<Stream<'d, B>, Error> {
        self.write_dma_circular_async(words)
    }
}

impl<I> Over<'_, I> {
    pub fn wait(self) -> Result<(), DmaError> {
        Ok(())
    }

    pub fn is_done(&mut self) -> bool {
        true
    }
}

impl<I> Circular<'_, I> {
    pub fn available(&mut self) -> Result<usize, DmaError> {
        Ok(self.0.available_bytes())
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<usize, DmaError> {
        if bytes.len() > self.0.available_bytes() { Err(DmaError::Overflow) } else { Ok(self.0.push(bytes)) }
    }

    pub fn push_with(&mut self, fill: impl FnOnce(&mut [u8]) -> usize) -> Result<usize, DmaError> {
        Ok(self.0.push_with(fill))
    }

    pub fn pop(&mut self, bytes: &mut [u8]) -> Result<usize, DmaError> {
        Ok(self.0.pop(bytes))
    }

    pub fn stop(self) -> Result<(), DmaError> {
        Ok(())
    }
}

impl<B> Stream<'_, B> {
    pub async fn available(&mut self) -> Result<usize, Error> {
        Ok(self.0.wait().await)
    }

    pub async fn push(&mut self, bytes: &[u8]) -> Result<usize, Error> {
        self.push_with(|_| bytes.len()).await
    }

    pub async fn push_with(&mut self, fill: impl FnOnce(&mut [u8]) -> usize) -> Result<usize, Error> {
        self.0.wait().await;
        Ok(self.0.push_with(fill))
    }

    pub async fn pop(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
        self.0.wait().await;
        Ok(self.0.pop(bytes))
    }
}
