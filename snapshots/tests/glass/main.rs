//! Snapshots that a scenario cannot take: of the traffic itself, and of screens that need a faulty EEPROM.

mod notices;
mod traffic;
