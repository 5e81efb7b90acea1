//! A sensor that is a map of 256 byte-wide registers, as most are.

use std::ops::RangeInclusive;

use mino_panel::Nanos;
use serde::{Deserialize, Serialize};

use crate::{Ack, Direction, I2cPart, Part, SpiPart, Step};

/// On SPI, the top bit of the first byte asks for a read.
const SPI_READ: u8 = 0x80;

/// A register-map sensor, on I2C or SPI.
///
/// The first byte written picks a register, and the pointer then steps on with each byte read or
/// written. On SPI the first byte's top bit asks for a read. `set: { NAME.FIELD: 215 }` puts a
/// reading into a field, where it stays through a power cycle.
#[derive(Serialize, Deserialize)]
pub struct RegisterSensor {
    i2c_address: Option<u8>,
    #[serde(with = "serde_bytes")]
    registers: [u8; 256],
    fields: Vec<Field>,
    pointer: u8,
    phase: Phase,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Phase {
    Addressing,
    Reading,
    Writing,
}

#[derive(Serialize, Deserialize)]
struct Field {
    name: String,
    /// Its registers, the most significant first.
    registers: Vec<u8>,
}

impl Field {
    /// Signed or unsigned: which it is, is the firmware's business.
    fn range(&self) -> RangeInclusive<i128> {
        let count = 1_i128 << (8 * self.registers.len().min(8));
        -count / 2..=count - 1
    }
}

impl RegisterSensor {
    /// A sensor at this I2C address, with every register zero.
    pub fn on_i2c(address: u8) -> Self {
        Self { i2c_address: Some(address), ..Self::on_spi() }
    }

    /// A sensor on the SPI bus, with every register zero.
    pub fn on_spi() -> Self {
        Self {
            i2c_address: None,
            registers: [0; 256],
            fields: Vec::new(),
            pointer: 0,
            phase: Phase::Addressing,
        }
    }

    /// Gives a register its starting value, such as a chip id.
    #[must_use]
    pub fn register(mut self, register: u8, value: u8) -> Self {
        self.registers[usize::from(register)] = value;
        self
    }

    /// Names a reading that `set` can change. List its registers from the most significant down.
    #[must_use]
    pub fn field(mut self, name: &str, registers: &[u8]) -> Self {
        self.fields.push(Field { name: name.to_owned(), registers: registers.to_vec() });
        self
    }

    /// Every register, to see what the firmware has written.
    pub fn registers(&self) -> &[u8; 256] {
        &self.registers
    }

    fn next_register(&mut self) -> &mut u8 {
        let index = usize::from(self.pointer);
        self.pointer = self.pointer.wrapping_add(1);
        &mut self.registers[index]
    }
}

impl Part for RegisterSensor {
    fn i2c(&mut self) -> Option<&mut dyn I2cPart> {
        self.i2c_address.is_some().then_some(self)
    }

    fn spi(&mut self) -> Option<&mut dyn SpiPart> {
        self.i2c_address.is_none().then_some(self)
    }

    fn steps(&self) -> &'static [&'static str] {
        &["set"]
    }

    fn step(&mut self, step: &mut Step<'_>) -> Result<(), String> {
        let Some(field) = self.fields.iter().find(|field| Some(field.name.as_str()) == step.field) else {
            let names: Vec<_> = self.fields.iter().map(|field| field.name.as_str()).collect();
            return Err(format!("after the sensor's name and a dot comes one of: {}", names.join(", ")));
        };
        let (mut number, range) = (step.number()?, field.range());
        if !range.contains(&number.into()) {
            return Err(format!(
                "{number} does not fit: the field holds {} to {}",
                range.start(),
                range.end()
            ));
        }
        for &register in field.registers.iter().rev() {
            self.registers[usize::from(register)] = number.to_le_bytes()[0];
            number >>= 8;
        }
        Ok(())
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_stdvec(self).ok()
    }

    fn restore(&mut self, state: &[u8]) {
        if let Ok(saved) = postcard::from_bytes(state) {
            *self = saved;
        }
    }
}

impl I2cPart for RegisterSensor {
    fn start(&mut self, address: u8, _direction: Direction, _at: Nanos) -> Ack {
        self.phase = Phase::Addressing;
        if self.i2c_address == Some(address) { Ack::Accepted } else { Ack::Refused }
    }

    fn write(&mut self, byte: u8) -> Ack {
        match std::mem::replace(&mut self.phase, Phase::Writing) {
            Phase::Addressing => self.pointer = byte,
            _ => *self.next_register() = byte,
        }
        Ack::Accepted
    }

    fn read(&mut self) -> u8 {
        *self.next_register()
    }

    fn stop(&mut self, _at: Nanos) {}
}

impl SpiPart for RegisterSensor {
    fn select(&mut self, _at: Nanos) {
        self.phase = Phase::Addressing;
    }

    fn exchange(&mut self, byte: u8) -> u8 {
        match self.phase {
            Phase::Addressing => {
                self.pointer = byte & !SPI_READ;
                self.phase = if byte & SPI_READ == 0 { Phase::Writing } else { Phase::Reading };
            }
            Phase::Writing => *self.next_register() = byte,
            Phase::Reading => return *self.next_register(),
        }
        0
    }
}
