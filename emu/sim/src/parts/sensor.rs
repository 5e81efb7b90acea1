//! A sensor that is a map of 256 byte-wide registers, as most are.

use std::ops::RangeInclusive;

use mino_panel::Nanos;
use serde::{Deserialize, Serialize};

use crate::{Ack, Control, Direction, I2cPart, Part, SpiPart, Step, Takes};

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
    range: RangeInclusive<i64>,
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
        // Signed or unsigned: which it is, is the firmware's business.
        let range = match 8 * registers.len() {
            bits @ ..64 => -(1 << bits) / 2..=(1 << bits) - 1,
            _ => i64::MIN..=i64::MAX,
        };
        self.fields.push(Field { name: name.to_owned(), registers: registers.to_vec(), range });
        self
    }

    /// Narrows the last field to the readings that the real sensor can give, for scenarios, the window's slider and
    /// random play.
    ///
    /// # Panics
    ///
    /// If there is no field yet, or it cannot hold these readings.
    #[must_use]
    pub fn within(mut self, range: RangeInclusive<i64>) -> Self {
        let field = self.fields.last_mut().expect("add a field before its range");
        let fits =
            !range.is_empty() && field.range.contains(range.start()) && field.range.contains(range.end());
        assert!(fits, "the field {:?} cannot hold {range:?}", field.name);
        field.range = range;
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

    fn controls(&self) -> Vec<Control> {
        let control = |field: &Field| {
            let bytes = field.registers.iter().map(|&register| self.registers[usize::from(register)]);
            let fill = |top: i64| bytes.clone().fold(top, |number, byte| number << 8 | i64::from(byte));
            let initial = Some(fill(0)).filter(|unsigned| unsigned <= field.range.end()).unwrap_or(fill(-1));
            Control::new("set", &field.name, Takes::Level { range: field.range.clone(), initial })
        };
        self.fields.iter().map(control).collect()
    }

    fn step(&mut self, step: &mut Step<'_>) -> Result<(), String> {
        let field = self.fields.iter().find(|field| Some(field.name.as_str()) == step.field);
        let (field, mut number) = (field.ok_or("the sensor has no fields")?, step.number()?);
        for &register in field.registers.iter().rev() {
            self.registers[usize::from(register)] = number.to_le_bytes()[0];
            number >>= 8;
        }
        Ok(())
    }

    saved_whole!();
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
