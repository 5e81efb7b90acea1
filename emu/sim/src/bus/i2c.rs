//! An I2C bus, shared by parts and by a display that has an address.

use embedded_hal::i2c::{self, ErrorKind, ErrorType, NoAcknowledgeSource, Operation};
use mino_panel::Level;

use super::{Reach, wire_nanos};
use crate::hardware::Use;
use crate::part::Slot;
use crate::runtime::{self, Look};
use crate::world::{I2cTransfer, Party, World};
use crate::{Ack, Board, Direction, I2cPart};

/// Eight bits and the acknowledgement.
const BITS_PER_BYTE: u64 = 9;

/// An I2C bus, with seven-bit addresses.
pub struct I2c {
    board: Board,
    reach: Reach,
    transfer: I2cTransfer,
}

impl I2c {
    pub(crate) fn new(board: &Board) -> Self {
        let mut world = board.lock();
        let (reach, hz) = (Reach::whole(&mut world, true, Slot::is_on_i2c), world.hardware.i2c_hz);
        Self::reaching(board, reach, hz)
    }

    pub(crate) fn reaching(board: &Board, reach: Reach, hz: u32) -> Self {
        let transfer = I2cTransfer { byte_nanos: wire_nanos(BITS_PER_BYTE, hz), ..I2cTransfer::default() };
        Self { board: board.clone(), reach, transfer }
    }
}

/// A transfer piece by piece, as a chip's peripheral makes it.
#[doc(hidden)]
impl I2c {
    pub fn start(&mut self, address: u8, direction: Direction) -> Ack {
        runtime::on_bus(&self.board, |world| {
            world.i2c_start(&mut self.reach, &mut self.transfer, address, direction)
        })
    }

    pub fn send(&mut self, bytes: &[u8]) -> Ack {
        runtime::on_bus(&self.board, |world| world.i2c_write(&mut self.transfer, bytes))
    }

    pub fn receive(&mut self, bytes: &mut [u8]) {
        runtime::on_bus(&self.board, |world| world.i2c_read(&mut self.transfer, bytes));
    }

    pub fn stop(&mut self) {
        runtime::on_bus(&self.board, |world| world.i2c_stop(&mut self.transfer));
    }
}

impl ErrorType for I2c {
    type Error = ErrorKind;
}

impl i2c::I2c for I2c {
    fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
        if operations.iter().any(|operation| direction(operation) == Direction::Read) {
            drop(runtime::look(&self.board, Look::Other));
        }
        let Self { board, reach, transfer } = self;
        runtime::on_bus(board, |world| {
            // A driver's `Drop` runs as the firmware is stopped, but a real one would have no power.
            if !board.is_powered() {
                return Err(ErrorKind::Bus);
            }
            let outcome = world.i2c_run(reach, transfer, address, operations);
            world.i2c_stop(transfer);
            outcome.map_err(ErrorKind::NoAcknowledge)
        })
    }
}

impl embedded_hal_async::i2c::I2c for I2c {
    async fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
        runtime::in_background(&self.board.clone(), || i2c::I2c::transaction(self, address, operations)).await
    }
}

impl World {
    pub(crate) fn i2c_byte_nanos(&self) -> u64 {
        wire_nanos(BITS_PER_BYTE, self.hardware.i2c_hz)
    }

    fn i2c_run(
        &mut self,
        reach: &mut Reach,
        transfer: &mut I2cTransfer,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), NoAcknowledgeSource> {
        let nothing = &mut [Operation::Write(&[])];
        let mut current = None;
        for operation in if operations.is_empty() { nothing } else { operations } {
            // Neighbouring operations of one kind run on with no repeated start.
            if current.replace(direction(operation)) != current
                && self.i2c_start(reach, transfer, address, direction(operation)) == Ack::Refused
            {
                return Err(NoAcknowledgeSource::Address);
            }
            match operation {
                Operation::Read(bytes) => self.i2c_read(transfer, bytes),
                Operation::Write(bytes) if self.i2c_write(transfer, bytes) == Ack::Accepted => {}
                Operation::Write(_) => return Err(NoAcknowledgeSource::Data),
            }
        }
        Ok(())
    }

    pub(crate) fn i2c_start(
        &mut self,
        reach: &mut Reach,
        transfer: &mut I2cTransfer,
        address: u8,
        direction: Direction,
    ) -> Ack {
        reach.report_fault(self);
        self.end_display_write(transfer);
        let began = self.wire;
        self.pass(transfer.byte_nanos);
        reach.pins.iter().for_each(|pins| self.survey(Use::Start(pins, Some(address))));
        let party = if reach.has_display && self.hardware.profile.i2c_address() == Some(address)
            || self.is_surveyed()
        {
            Some(Party::Display)
        } else {
            let answers =
                |&index: &usize| self.parts[index].start(address, direction, began) == Ack::Accepted;
            reach.parts.iter().copied().find(answers).map(Party::Part)
        };
        if reach.pins.is_some() && party != Some(Party::Display) {
            self.judge_i2c_call(reach, address, party.and_then(Party::part));
        }
        if party.is_none() {
            self.i2c_stop(transfer);
            return Ack::Refused;
        }
        (transfer.party, transfer.began) = (party, began);
        Ack::Accepted
    }

    pub(crate) fn i2c_write(&mut self, transfer: &mut I2cTransfer, bytes: &[u8]) -> Ack {
        let (sent, ack) = match transfer.party {
            Some(Party::Display) => {
                self.survey(Use::Send(bytes));
                transfer.written.extend_from_slice(bytes);
                (bytes.len(), Ack::Accepted)
            }
            Some(Party::Part(index)) => {
                let refused = bytes.iter().position(|&byte| self.parts[index].write(byte) == Ack::Refused);
                refused.map_or((bytes.len(), Ack::Accepted), |place| (place + 1, Ack::Refused))
            }
            None => (1, Ack::Refused),
        };
        self.pass(transfer.byte_nanos.saturating_mul(sent as u64));
        ack
    }

    pub(crate) fn i2c_read(&mut self, transfer: &mut I2cTransfer, bytes: &mut [u8]) {
        match transfer.party {
            Some(Party::Display) => self.display.panel.read(bytes, self.wire),
            Some(Party::Part(index)) => bytes.fill_with(|| self.parts[index].read()),
            None => bytes.fill(0xFF),
        }
        self.pass(transfer.byte_nanos.saturating_mul(bytes.len() as u64));
    }

    pub(crate) fn i2c_stop(&mut self, transfer: &mut I2cTransfer) {
        self.end_display_write(transfer);
        match transfer.party.take() {
            Some(Party::Display) => return,
            Some(Party::Part(index)) => self.parts[index].stop(self.wire),
            None => {}
        }
        self.follow_call();
    }

    fn end_display_write(&mut self, transfer: &mut I2cTransfer) {
        if let Some((dc, bytes)) = split_control(&transfer.written) {
            self.before_display(dc, bytes);
            self.display.panel.write_i2c(&transfer.written, transfer.began);
            transfer.written.clear();
        }
    }
}

/// What is written to a display, without its control byte, and the level of D/C that this stands for.
fn split_control(written: &[u8]) -> Option<(Level, &[u8])> {
    written.split_first().map(|(control, bytes)| (Level::of_control_byte(*control), bytes))
}

fn direction(operation: &Operation<'_>) -> Direction {
    match operation {
        Operation::Read(_) => Direction::Read,
        Operation::Write(_) => Direction::Write,
    }
}
