//! The I2C bus, shared by the parts and by a display that has an address.

use embedded_hal::i2c::{self, ErrorKind, ErrorType, NoAcknowledgeSource, Operation};
use mino_panel::Nanos;

use super::wire_nanos;
use crate::world::World;
use crate::{Ack, Board, Direction, I2cPart};

/// Eight bits and the acknowledgement.
const BITS_PER_BYTE: u64 = 9;

/// The I2C bus, with seven-bit addresses.
pub struct I2c(Board);

impl I2c {
    pub(crate) fn new(board: &Board) -> Self {
        Self(board.clone())
    }
}

impl ErrorType for I2c {
    type Error = ErrorKind;
}

impl i2c::I2c for I2c {
    fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
        let world = &mut *self.0.lock();
        // A driver's `Drop` runs as the firmware is stopped, but a real one would have no power.
        if !self.0.is_powered() {
            return Err(ErrorKind::Bus);
        }
        let byte_nanos = wire_nanos(BITS_PER_BYTE, world.hardware.i2c_hz);
        if world.hardware.profile.i2c_address() == Some(address) {
            transact_with_display(world, operations, byte_nanos);
            return Ok(());
        }
        let first = operations.first().map_or(Direction::Write, direction);
        let mut transfer = Transfer { address, now: &mut world.wire, byte_nanos };
        let started = transfer.clock_byte();
        let mut parts = world.parts.iter_mut().filter_map(|(_, part)| part.i2c());
        let part = parts
            .find_map(|part| (part.start(address, first, started) == Ack::Accepted).then_some(part))
            .ok_or(ErrorKind::NoAcknowledge(NoAcknowledgeSource::Address))?;
        let outcome = transfer.run(part, first, operations);
        part.stop(*transfer.now);
        outcome.map_err(ErrorKind::NoAcknowledge)
    }
}

impl embedded_hal_async::i2c::I2c for I2c {
    async fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
        i2c::I2c::transaction(self, address, operations)
    }
}

struct Transfer<'a> {
    address: u8,
    now: &'a mut Nanos,
    byte_nanos: u64,
}

impl Transfer<'_> {
    /// Charges one byte, and returns when it began.
    fn clock_byte(&mut self) -> Nanos {
        std::mem::replace(self.now, Nanos(self.now.0.saturating_add(self.byte_nanos)))
    }

    fn run(
        &mut self,
        part: &mut dyn I2cPart,
        mut current: Direction,
        operations: &mut [Operation<'_>],
    ) -> Result<(), NoAcknowledgeSource> {
        for operation in operations {
            // Neighbouring operations of one kind run on with no repeated start.
            if std::mem::replace(&mut current, direction(operation)) != current
                && part.start(self.address, current, self.clock_byte()) == Ack::Refused
            {
                return Err(NoAcknowledgeSource::Address);
            }
            match operation {
                Operation::Read(bytes) => bytes.fill_with(|| {
                    self.clock_byte();
                    part.read()
                }),
                Operation::Write(bytes) => {
                    for &byte in *bytes {
                        self.clock_byte();
                        if part.write(byte) == Ack::Refused {
                            return Err(NoAcknowledgeSource::Data);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn direction(operation: &Operation<'_>) -> Direction {
    match operation {
        Operation::Read(_) => Direction::Read,
        Operation::Write(_) => Direction::Write,
    }
}

/// The panels model no status byte, so reads give zeroes.
fn transact_with_display(world: &mut World, operations: &mut [Operation<'_>], byte_nanos: u64) {
    for run in operations.chunk_by_mut(|one, next| direction(one) == direction(next)) {
        let (mut written, mut read) = (Vec::new(), 0);
        for operation in run {
            match operation {
                Operation::Write(bytes) => written.extend_from_slice(bytes),
                Operation::Read(bytes) => {
                    bytes.fill(0);
                    read += bytes.len();
                }
            }
        }
        if !written.is_empty() {
            world.display.panel.write_i2c(&written, world.wire);
        }
        world.pass(byte_nanos.saturating_mul((1 + written.len() + read) as u64));
    }
}
