//! `SpiBus` and `SpiDevice`: a bus, which reaches whichever of its chips are selected.

use embedded_hal::spi::{self, ErrorKind, ErrorType, Operation};
use mino_panel::{Check, Level, Line, SpiSettings};

use super::{Reach, wire_nanos};
use crate::hardware::Use;
use crate::part::Slot;
use crate::runtime::{self, Look};
use crate::world::{SpiError, World};
use crate::{Board, SpiPart};

impl spi::Error for SpiError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Other
    }
}

/// The bus itself, for firmware that works the chip selects. As on real chips, a `write` to the display returns
/// with bytes still in flight.
pub struct SpiBus {
    board: Board,
    lane: Lane,
    /// The answer to the last byte sent singly.
    #[cfg(feature = "eh02")]
    pub(crate) received: u8,
}

/// What a bus reaches, and how fast.
struct Lane {
    reach: Reach,
    /// `None` leaves them as the hardware says.
    settings: Option<SpiSettings>,
    byte_nanos: u64,
}

impl Lane {
    fn new(world: &World, reach: Reach, settings: Option<SpiSettings>) -> Self {
        let hz = settings.map_or(world.hardware.spi_hz(), |settings| settings.hz);
        Self { reach, settings, byte_nanos: wire_nanos(8, hz) }
    }

    fn whole(board: &Board) -> Self {
        let world = &mut *board.lock();
        let has_display = world.hardware.profile.i2c_address().is_none();
        let reach = Reach::whole(world, has_display, Slot::is_on_spi);
        Self::new(world, reach, None)
    }

    /// Returns whether all that is sent is the display's alone to take or to complain of.
    #[inline]
    fn begin(&mut self, world: &mut World) -> bool {
        let Reach { has_display, ref parts, .. } = self.reach;
        let is_displays = has_display
            && (parts.is_empty()
                || world.display.panel.level(Line::ChipSelect) == Level::Low
                    && parts.iter().all(|&index| !world.parts[index].is_selected));
        if let Some(settings) = self.settings {
            self.reach.report_fault(world);
            if has_display && world.display.panel.level(Line::ChipSelect) == Level::Low {
                world.display.set_spi(settings, self.byte_nanos);
            } else if self.reach.is_empty() {
                world.judge_empty_spi(&self.reach);
            }
        }
        is_displays
    }
}

impl SpiBus {
    pub(crate) fn new(board: &Board) -> Self {
        Self::on(board, Lane::whole(board))
    }

    pub(crate) fn reaching(board: &Board, reach: Reach, settings: Option<SpiSettings>) -> Self {
        let lane = Lane::new(&board.lock(), reach, settings);
        Self::on(board, lane)
    }

    fn on(board: &Board, lane: Lane) -> Self {
        Self {
            board: board.clone(),
            lane,
            #[cfg(feature = "eh02")]
            received: 0,
        }
    }

    /// A `write` and a `flush` in one, which is quicker.
    ///
    /// # Errors
    ///
    /// Only where a test has planted a failure.
    #[doc(hidden)]
    pub fn write_to_the_end(&mut self, words: &[u8]) -> Result<(), SpiError> {
        runtime::on_bus(&self.board, |world| world.perform(&mut self.lane, &mut Operation::Write(words)))
    }

    fn perform(&mut self, mut operation: Operation<'_, u8>) -> Result<(), SpiError> {
        drop(runtime::look(&self.board, Look::Other));
        runtime::on_bus(&self.board, |world| world.perform(&mut self.lane, &mut operation))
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
        runtime::on_bus(&self.board, |world| {
            if !self.lane.begin(world) {
                return world.perform_bytewise(&self.lane, &mut Operation::Write(words));
            }
            world.before_display_data(words);
            world.display.queue(words, &mut world.wire)
        })
    }

    fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), SpiError> {
        self.perform(Operation::Transfer(read, write))
    }

    fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        self.perform(Operation::TransferInPlace(words))
    }

    fn flush(&mut self) -> Result<(), SpiError> {
        runtime::on_bus(&self.board, |world| world.display.flush());
        Ok(())
    }
}

impl embedded_hal_async::spi::SpiBus for SpiBus {
    async fn read(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        runtime::in_background(&self.board.clone(), || spi::SpiBus::read(self, words)).await
    }

    async fn write(&mut self, words: &[u8]) -> Result<(), SpiError> {
        runtime::in_background(&self.board.clone(), || spi::SpiBus::write(self, words)).await
    }

    async fn transfer(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), SpiError> {
        runtime::in_background(&self.board.clone(), || spi::SpiBus::transfer(self, read, write)).await
    }

    async fn transfer_in_place(&mut self, words: &mut [u8]) -> Result<(), SpiError> {
        runtime::in_background(&self.board.clone(), || spi::SpiBus::transfer_in_place(self, words)).await
    }

    async fn flush(&mut self) -> Result<(), SpiError> {
        spi::SpiBus::flush(self)
    }
}

/// One chip on the bus. Each transaction selects it, runs to the last byte and deselects it.
pub struct SpiDevice {
    board: Board,
    lane: Lane,
    /// `None` is the display.
    part: Option<usize>,
}

impl SpiDevice {
    pub(crate) fn display(board: &Board) -> Self {
        Self { board: board.clone(), lane: Lane::whole(board), part: None }
    }

    #[track_caller]
    pub(crate) fn part(board: &Board, index: usize) -> Self {
        let lane = Lane::whole(board);
        let slot = &mut board.lock().parts[index];
        assert!(slot.is_on_spi(), "the part {:?} is not on the SPI bus", slot.name);
        Self { board: board.clone(), lane, part: Some(index) }
    }

    #[inline(never)]
    fn write_under_lock(&mut self, words: &[u8]) -> Result<(), SpiError> {
        runtime::on_bus(&self.board, |world| {
            if self.part.is_some() || world.selected_parts > 0 || !world.display.is_clear() {
                return world.transact(&mut self.lane, self.part, &mut [Operation::Write(words)]);
            }
            world.before_display_data(words);
            world.display.transaction(words, &mut world.wire);
            self.board.outbox().open(world);
            Ok(())
        })
    }

    fn transact(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), SpiError> {
        if self.part.is_some() && operations.iter().any(reads) {
            drop(runtime::look(&self.board, Look::Other));
        }
        runtime::on_bus(&self.board, |world| world.transact(&mut self.lane, self.part, operations))
    }
}

impl ErrorType for SpiDevice {
    type Error = SpiError;
}

impl spi::SpiDevice for SpiDevice {
    #[inline]
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), SpiError> {
        match *operations {
            // Nearly every transaction is this.
            [Operation::Write(words)] => self.write(words),
            _ => self.transact(operations),
        }
    }

    #[inline]
    fn write(&mut self, words: &[u8]) -> Result<(), SpiError> {
        if self.part.is_none() && self.board.outbox().post(self.board.dc_level(), words) {
            return Ok(());
        }
        self.write_under_lock(words)
    }
}

impl embedded_hal_async::spi::SpiDevice for SpiDevice {
    async fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), SpiError> {
        runtime::in_background(&self.board.clone(), || spi::SpiDevice::transaction(self, operations)).await
    }
}

impl World {
    #[inline(never)]
    fn transact(
        &mut self,
        lane: &mut Lane,
        part: Option<usize>,
        operations: &mut [Operation<'_, u8>],
    ) -> Result<(), SpiError> {
        self.display.flush();
        self.set_chip_select(part, Level::Low);
        let outcome = operations.iter_mut().try_for_each(|operation| self.perform(lane, operation));
        self.set_chip_select(part, Level::High);
        outcome
    }

    /// Drives a part's chip select, or else the display's.
    #[inline]
    pub(super) fn set_chip_select(&mut self, part: Option<usize>, level: Level) {
        match part {
            Some(index) => self.set_part_select(index, level),
            None => self.display.set_line(Line::ChipSelect, level, self.wire),
        }
    }

    #[inline(never)]
    fn set_part_select(&mut self, index: usize, level: Level) {
        let slot = &mut self.parts[index];
        match (level, slot.is_selected) {
            (Level::Low, false) => {
                slot.select(self.wire);
                self.selected_parts += 1;
            }
            (Level::High, true) => {
                slot.deselect(self.wire);
                self.selected_parts -= 1;
            }
            _ => return,
        }
        self.follow_call();
    }

    #[inline]
    pub(crate) fn before_display_data(&mut self, bytes: &[u8]) {
        self.before_display(self.display.panel.level(Line::DataCommand), bytes);
    }

    #[inline]
    fn perform(&mut self, lane: &mut Lane, operation: &mut Operation<'_, u8>) -> Result<(), SpiError> {
        let is_displays = lane.begin(self);
        match operation {
            Operation::Write(words) if is_displays => {
                self.before_display_data(words);
                self.display.send(words, &mut self.wire)
            }
            Operation::DelayNs(nanos) => {
                self.pass((*nanos).into());
                Ok(())
            }
            _ => self.perform_bytewise(lane, operation),
        }
    }

    #[inline(never)]
    fn perform_bytewise(&mut self, lane: &Lane, operation: &mut Operation<'_, u8>) -> Result<(), SpiError> {
        let Reach { has_display, hears_display, ref parts, .. } = lane.reach;
        if has_display {
            self.display.flush();
        }
        let is_display_selected = has_display && self.display.panel.level(Line::ChipSelect) == Level::Low;
        let selected = parts.iter().filter(|&&index| self.parts[index].is_selected).count();
        if let (Some(_), Some(&part)) =
            (&lane.reach.pins, parts.iter().find(|&&index| self.parts[index].is_selected))
        {
            self.chip.note_asked(crate::world::Asked::Part(part));
        }
        if selected + usize::from(is_display_selected) > 1 {
            self.report_contention(parts, is_display_selected);
        }
        let outcome = exchange(operation, |byte| {
            let answer = self.exchange_with_parts(parts, byte);
            // With nothing selected the display complains, but not of the idle clocks that a card needs.
            if is_display_selected || has_display && selected == 0 && byte != u8::MAX {
                self.before_display_data(&[byte]);
                let displays = self.display.exchange(byte, &mut self.wire)?;
                return Ok(if hears_display { answer | displays } else { answer });
            }
            self.survey(Use::Send(&[byte]));
            self.pass(lane.byte_nanos);
            Ok(answer)
        });
        self.follow_call();
        outcome
    }

    fn exchange_with_parts(&mut self, parts: &[usize], byte: u8) -> u8 {
        let exchange = |slot: &mut Slot| if slot.is_selected { slot.exchange(byte) } else { 0 };
        parts.iter().fold(0, |others, &index| others | exchange(&mut self.parts[index]))
    }

    /// A byte whose clock the firmware has made itself, in its own time.
    pub(crate) fn send_by_hand(&mut self, reach: &Reach, byte: u8) {
        self.exchange_with_parts(&reach.parts, byte);
        if reach.has_display && self.display.panel.level(Line::ChipSelect) == Level::Low {
            self.before_display_data(&[byte]);
            self.display.panel.write(&[byte], self.wire);
        }
        self.follow_call();
    }

    #[cold]
    fn report_contention(&mut self, parts: &[usize], is_display_selected: bool) {
        let parts = parts.iter().map(|&index| &self.parts[index]);
        let parts = parts.filter(|slot| slot.is_selected).map(|slot| format!("`{}`", slot.name));
        let chips: Vec<_> =
            is_display_selected.then(|| "the display".to_owned()).into_iter().chain(parts).collect();
        let detail = format!("{} were selected together", chips.join(" and "));
        self.display.panel.report(Check::BusContention, self.wire, detail);
    }
}

/// Clocks an operation's bytes through `chip`, sending zeroes where it gives none.
fn exchange(
    operation: &mut Operation<'_, u8>,
    mut chip: impl FnMut(u8) -> Result<u8, SpiError>,
) -> Result<(), SpiError> {
    let (read, write): (&mut [u8], &[u8]) = match operation {
        Operation::Read(read) => (read, &[]),
        Operation::Write(write) => (&mut [], write),
        Operation::Transfer(read, write) => (read, write),
        Operation::TransferInPlace(words) => {
            return words.iter_mut().try_for_each(|word| chip(*word).map(|answer| *word = answer));
        }
        Operation::DelayNs(_) => return Ok(()),
    };
    for position in 0..read.len().max(write.len()) {
        let answer = chip(write.get(position).copied().unwrap_or(0))?;
        if let Some(word) = read.get_mut(position) {
            *word = answer;
        }
    }
    Ok(())
}

fn reads(operation: &Operation<'_, u8>) -> bool {
    !matches!(operation, Operation::Write(_) | Operation::DelayNs(_))
}
