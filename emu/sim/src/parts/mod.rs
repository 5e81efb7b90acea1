//! The parts that come with the simulator.

mod eeprom;
mod eeprom_file;
mod encoder;
mod sensor;

pub use eeprom::{Eeprom, EepromChip};
pub use eeprom_file::{EepromFile, EepromFileError};
pub use encoder::Encoder;
pub use sensor::RegisterSensor;
