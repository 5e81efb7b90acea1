//! `SpiBus` and `SpiDevice`. The display has no data-out pin, so reading from it gives zeroes.

use embedded_hal::spi::{self, ErrorKind, ErrorType, Operation};
use mino_panel::{Level, Line};

use crate::Board;
use crate::world::World;

/// The failure that [`Board::fail_spi_after`] plants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the SPI transfer failed")]
#[non_exhaustive]
pub struct SpiError;

impl spi::Error for SpiError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Other
    }
}

/// The display's bus. As on real chips, `write` returns with bytes still in flight.
pub struct SpiBus(Board);

impl SpiBus {
    pub(crate) fn new(board: &Board) -> Self {
        Self(board.clone())
    }

    fn perform(&self, mut operation: Operation<'_, u8>) -> Result<(), SpiError> {
        perform_on_display(&mut self.0.lock(), &mut operation)
    }
}

impl ErrorType for SpiBus {
    type Error = SpiError;
}

impl spi::SpiBus for SpiBus {
    fn read(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        self.perform(Operation::Read(words))
    }

    fn write(&mut self, words: &[u8]) -> Result<(), SpiError> {
        let world = &mut *self.0.lock();
        world.display.queue(words, &mut world.wire)
    }

    fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), SpiError> {
        self.perform(Operation::Transfer(read, write))
    }

    fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        self.perform(Operation::TransferInPlace(words))
    }

    fn flush(&mut self) -> Result<(), SpiError> {
        let world = &mut *self.0.lock();
        world.display.flush(&mut world.wire);
        Ok(())
    }
}

impl embedded_hal_async::spi::SpiBus for SpiBus {
    async fn read(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        spi::SpiBus::read(self, words)
    }

    async fn write(&mut self, words: &[u8]) -> Result<(), SpiError> {
        spi::SpiBus::write(self, words)
    }

    async fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), SpiError> {
        spi::SpiBus::transfer(self, read, write)
    }

    async fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        spi::SpiBus::transfer_in_place(self, words)
    }

    async fn flush(&mut self) -> Result<(), SpiError> {
        spi::SpiBus::flush(self)
    }
}

/// One chip on the bus. Each transaction selects it, runs to the last byte and deselects it.
pub struct SpiDevice {
    board: Board,
    /// `None` is the display.
    part: Option<usize>,
}

impl SpiDevice {
    pub(crate) fn display(board: &Board) -> Self {
        Self { board: board.clone(), part: None }
    }

    #[track_caller]
    pub(crate) fn part(board: &Board, index: usize) -> Self {
        let (name, part) = &mut board.lock().parts[index];
        assert!(part.spi().is_some(), "the part {name:?} is not on the SPI bus");
        Self { board: board.clone(), part: Some(index) }
    }
}

impl ErrorType for SpiDevice {
    type Error = SpiError;
}

impl spi::SpiDevice for SpiDevice {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), SpiError> {
        let world = &mut *self.board.lock();
        world.display.flush(&mut world.wire);
        if let Some(index) = self.part {
            transact_with_part(world, index, operations);
            return Ok(());
        }
        world.display.set_line(Line::ChipSelect, Level::Low, world.wire);
        let outcome = operations.iter_mut().try_for_each(|operation| perform_on_display(world, operation));
        world.display.set_line(Line::ChipSelect, Level::High, world.wire);
        outcome
    }
}

impl embedded_hal_async::spi::SpiDevice for SpiDevice {
    async fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), SpiError> {
        spi::SpiDevice::transaction(self, operations)
    }
}

#[inline]
fn perform_on_display(world: &mut World, operation: &mut Operation<'_, u8>) -> Result<(), SpiError> {
    match operation {
        Operation::Write(words) => world.display.send(words, &mut world.wire),
        Operation::DelayNs(nanos) => {
            world.pass((*nanos).into());
            Ok(())
        }
        _ => read_from_display(world, operation),
    }
}

#[cold]
fn read_from_display(world: &mut World, operation: &mut Operation<'_, u8>) -> Result<(), SpiError> {
    let mut sent = Vec::new();
    exchange(operation, |byte| {
        sent.push(byte);
        0
    });
    world.display.send(&sent, &mut world.wire)
}

#[inline(never)]
fn transact_with_part(world: &mut World, index: usize, operations: &mut [Operation<'_, u8>]) {
    let Some(part) = world.parts[index].1.spi() else { return };
    let now = &mut world.wire;
    part.select(*now);
    for operation in operations {
        if let Operation::DelayNs(nanos) = operation {
            now.0 = now.0.saturating_add((*nanos).into());
        }
        exchange(operation, |byte| {
            now.0 = now.0.saturating_add(world.display.nanos_for(1));
            part.exchange(byte)
        });
    }
    part.deselect(*now);
}

/// Clocks an operation's bytes through `chip`, sending zeroes where it gives none.
fn exchange(operation: &mut Operation<'_, u8>, mut chip: impl FnMut(u8) -> u8) {
    let (read, write): (&mut [u8], &[u8]) = match operation {
        Operation::Read(read) => (read, &[]),
        Operation::Write(write) => (&mut [], write),
        Operation::Transfer(read, write) => (read, write),
        Operation::TransferInPlace(words) => return words.iter_mut().for_each(|word| *word = chip(*word)),
        Operation::DelayNs(_) => return,
    };
    for position in 0..read.len().max(write.len()) {
        let answer = chip(write.get(position).copied().unwrap_or(0));
        if let Some(word) = read.get_mut(position) {
            *word = answer;
        }
    }
}
