//! A sensor's side of I2C and SPI: a register pointer, or commands and their replies.

use std::time::Duration;

use crate::{Ack, Direction, I2cPart, SpiPart};
use mino_panel::Nanos;

use super::Sensor;
use super::description::Reply;

/// One transfer, and the pointer that outlasts it.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Transfer {
    pointer: u8,
    increments: bool,
    /// `None` until a register has been named.
    direction: Option<Direction>,
    command: Vec<u8>,
    /// What is left of the reply, last byte first.
    unread: Vec<u8>,
}

impl Sensor {
    fn point_at(&mut self, register: u8, byte: u8, increment_bit: u8) {
        let transfer = &mut self.state.transfer;
        transfer.pointer = register & !increment_bit;
        transfer.increments = byte & increment_bit == increment_bit;
    }

    fn next_register(&mut self) -> u8 {
        let Transfer { pointer, increments, .. } = self.state.transfer;
        if increments {
            let wraps = self.description.last_register == Some(pointer);
            self.state.transfer.pointer = if wraps { 0 } else { pointer.wrapping_add(1) };
        }
        pointer
    }

    fn write_next(&mut self, byte: u8) {
        let (register, description) = (self.next_register(), self.description.clone());
        let (writable, clearable) =
            (description.writable.ones(register), description.clearable.ones(register));
        let stored = &mut self.state.registers[usize::from(register)];
        *stored = (*stored & !writable | byte & writable) & (byte | !clearable);
        if description.clock.as_ref().is_some_and(|clock| clock.registers[0] == register) {
            self.state.ticked_at = self.state.now;
        }
        description
            .on
            .iter()
            .filter(|rule| rule.write.is_written_by(register, byte))
            .for_each(|rule| self.obey(rule));
        self.follow_period();
        if description.paired_writes {
            self.state.transfer.direction = None;
        }
    }

    fn read_next(&mut self) -> u8 {
        let (register, description) = (self.next_register(), self.description.clone());
        let byte = self.state.registers[usize::from(register)];
        description.on.iter().filter(|rule| rule.read == Some(register)).for_each(|rule| self.obey(rule));
        byte
    }

    /// Carries out the first rule for the command that has just ended.
    fn end_command(&mut self) {
        let (heard, description) =
            (std::mem::take(&mut self.state.transfer.command), self.description.clone());
        let rules = description.on.iter().filter(|rule| rule.r#if.hold(&self.state.registers));
        let mut commands = rules.flat_map(|rule| rule.command.iter().map(move |command| (rule, command)));
        let found = commands.find(|(_, command)| {
            command.0.len() == heard.len() && command.starts_with(&heard, description.crc)
        });
        let Some((rule, command)) = found else { return };
        if let Some(first) = rule.store {
            let open = command.0.iter().zip(heard).filter_map(|(pattern, byte)| {
                pattern.filter(|pattern| pattern.mask != 0xFF).map(|pattern| byte & !pattern.mask)
            });
            self.state.registers[usize::from(first)..]
                .iter_mut()
                .zip(open)
                .for_each(|(place, bits)| *place = bits);
        }
        self.state.reply = None;
        self.obey(rule);
        // A conversion for which the chip stretches the clock takes no time.
        self.catch_up(self.state.now);
    }

    fn reply(&self, (first, count): Reply) -> Vec<u8> {
        let bytes = &self.state.registers[usize::from(first)..];
        let bytes = &bytes[..bytes.len().min(count.into())];
        let Some(crc) = self.description.crc else { return bytes.to_vec() };
        bytes.chunks(crc.every.get().into()).flat_map(|word| [word, &[crc.of(word)]].concat()).collect()
    }
}

impl I2cPart for Sensor {
    fn is_at(&self, address: u8) -> bool {
        self.address == Some(address)
    }

    fn start(&mut self, address: u8, direction: Direction, at: Nanos) -> Ack {
        if !self.is_at(address) {
            return Ack::Refused;
        }
        self.stop(at);
        if self.state.now < self.state.busy_until {
            return Ack::Refused;
        }
        self.state.transfer.direction = None;
        if direction == Direction::Read && self.description.takes_commands() {
            let Some(reply) = self.state.reply.take().or(self.description.reply) else { return Ack::Refused };
            self.state.transfer.unread = self.reply(reply).into_iter().rev().collect();
        }
        Ack::Accepted
    }

    fn write(&mut self, byte: u8) -> Ack {
        let (description, state) = (&self.description, &mut self.state);
        if description.takes_commands() {
            state.transfer.command.push(byte);
            let rules = description.on.iter().filter(|rule| rule.r#if.hold(&state.registers));
            let mut commands = rules.flat_map(|rule| &rule.command);
            if !commands.any(|command| command.starts_with(&state.transfer.command, description.crc)) {
                return Ack::Refused;
            }
        } else if state.transfer.direction.replace(Direction::Write).is_none() {
            self.point_at(byte, byte, self.description.increment_bit);
        } else {
            self.write_next(byte);
        }
        Ack::Accepted
    }

    fn read(&mut self) -> u8 {
        if self.description.takes_commands() {
            return self.state.transfer.unread.pop().unwrap_or(0xFF);
        }
        self.read_next()
    }

    fn stop(&mut self, at: Nanos) {
        self.catch_up(Duration::from_nanos(at.0));
        self.end_command();
    }
}

impl SpiPart for Sensor {
    fn select(&mut self, at: Nanos) {
        self.catch_up(Duration::from_nanos(at.0));
        self.state.transfer.direction = None;
    }

    fn exchange(&mut self, byte: u8) -> u8 {
        match (self.state.transfer.direction, self.description.spi) {
            (Some(Direction::Read), _) => return self.read_next(),
            (Some(Direction::Write), _) => self.write_next(byte),
            (None, Some(spi)) => {
                self.point_at((byte & !spi.read_bit).wrapping_add(spi.base), byte, spi.increment_bit);
                let direction = if byte & spi.read_bit == 0 { Direction::Write } else { Direction::Read };
                self.state.transfer.direction = Some(direction);
            }
            (None, None) => {}
        }
        0
    }
}

impl Transfer {
    /// The pointer is at zero, and steps on.
    pub(super) fn after_reset() -> Self {
        Self { increments: true, ..Self::default() }
    }
}
