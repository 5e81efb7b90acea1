//! The I2C bus, shared by the parts and by a display that has an address.

use embedded_hal::i2c::{self, ErrorKind, ErrorType, NoAcknowledgeSource, Operation};
use mino_panel::{Level, Nanos};

use super::wire_nanos;
use crate::runtime::{self, Look};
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
        if operations.iter().any(|operation| direction(operation) == Direction::Read) {
            drop(runtime::look(&self.0, Look::Other));
        }
        runtime::on_bus(&self.0, |world| {
            // A driver's `Drop` runs as the firmware is stopped, but a real one would have no power.
            if !self.0.is_powered() {
                return Err(ErrorKind::Bus);
            }
            let byte_nanos = world.i2c_byte_nanos();
            if world.hardware.profile.i2c_address() != Some(address) {
                let outcome = transact_with_part(world, address, operations, byte_nanos);
                world.follow_call();
                return outcome;
            }
            transact_with_display(world, operations, byte_nanos);
            Ok(())
        })
    }
}

impl embedded_hal_async::i2c::I2c for I2c {
    async fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
        let outcome = i2c::I2c::transaction(self, address, operations);
        runtime::share_bus_time(&self.0).await;
        outcome
    }
}

impl World {
    pub(crate) fn i2c_byte_nanos(&self) -> u64 {
        wire_nanos(BITS_PER_BYTE, self.hardware.i2c_hz)
    }
}

/// What is written to a display, without its control byte, and the level of D/C that this stands for.
pub(crate) fn split_control(written: &[u8]) -> Option<(Level, &[u8])> {
    written.split_first().map(|(control, bytes)| (Level::of_control_byte(*control), bytes))
}

fn transact_with_part(
    world: &mut World,
    address: u8,
    operations: &mut [Operation<'_>],
    byte_nanos: u64,
) -> Result<(), ErrorKind> {
    let first = operations.first().map_or(Direction::Write, direction);
    let mut transfer = Transfer { address, now: &mut world.wire, byte_nanos };
    let started = transfer.clock_byte();
    let mut parts = world.parts.iter_mut();
    let part = parts
        .find_map(|part| {
            (part.is_on_i2c() && part.start(address, first, started) == Ack::Accepted).then_some(part)
        })
        .ok_or(ErrorKind::NoAcknowledge(NoAcknowledgeSource::Address))?;
    let outcome = transfer.run(part, first, operations);
    part.stop(*transfer.now);
    outcome.map_err(ErrorKind::NoAcknowledge)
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

fn transact_with_display(world: &mut World, operations: &mut [Operation<'_>], byte_nanos: u64) {
    for run in operations.chunk_by_mut(|one, next| direction(one) == direction(next)) {
        let (mut written, mut read) = (Vec::new(), 0);
        for operation in run {
            match operation {
                Operation::Write(bytes) => written.extend_from_slice(bytes),
                Operation::Read(bytes) => {
                    world.display.panel.read(bytes, world.wire);
                    read += bytes.len();
                }
            }
        }
        if let Some((dc, bytes)) = split_control(&written) {
            world.before_display(dc, bytes);
            world.display.panel.write_i2c(&written, world.wire);
        }
        world.pass(byte_nanos.saturating_mul((1 + written.len() + read) as u64));
    }
}
