//! Replays a recording of a real 24-series EEPROM against the model, and fails where they differ.
//!
//!     eeprom-replay ADDRESS_HEX SIZE PAGE WRITE_CYCLE_MICROSECONDS < recording
//!
//! Each line holds a time in microseconds, `S`, `Sr` or `P`, and then bytes in hex, each followed
//! by `+` for ACK or `-` for NACK. The first byte is the address and direction. The chip starts erased.

use std::error::Error;
use std::time::Duration;

use mino_sim::panel::Nanos;
use mino_sim::{Ack, Direction, Eeprom, EepromChip, I2cPart};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [address, size, page, cycle] = &arguments[..] else {
        return Err("usage: eeprom-replay ADDRESS_HEX SIZE PAGE WRITE_CYCLE_MICROSECONDS".into());
    };
    let mut eeprom = Eeprom::new(EepromChip {
        address: u8::from_str_radix(address, 16)?,
        size: size.parse()?,
        page: page.parse()?,
        write_cycle: Duration::from_micros(cycle.parse()?),
    });
    let mut answers = 0;
    for (index, line) in std::io::stdin().lines().enumerate() {
        answers += replay(&mut eeprom, &line?).map_err(|error| format!("line {}: {error}", index + 1))?;
    }
    if answers == 0 {
        return Err("the recording is empty".into());
    }
    println!("eeprom: {answers} answers agree");
    Ok(())
}

/// Returns how many of the chip's answers were compared.
fn replay(eeprom: &mut Eeprom, line: &str) -> Result<usize> {
    let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
    let [time, condition, bytes @ ..] = &words[..] else { return Ok(0) };
    let at = Nanos((time.parse::<f64>()? * 1_000.0) as u64);
    if *condition == "P" {
        eeprom.stop(at);
    }
    let mut direction = None;
    for word in bytes {
        let (digits, ack) = match word.strip_suffix('+') {
            Some(digits) => (digits, Ack::Accepted),
            None => (word.trim_end_matches('-'), Ack::Refused),
        };
        let byte = u8::from_str_radix(digits, 16)?;
        let agrees = match direction {
            None => {
                let direction =
                    direction.insert(if byte & 1 == 0 { Direction::Write } else { Direction::Read });
                eeprom.start(byte >> 1, *direction, at) == ack
            }
            Some(Direction::Write) => eeprom.write(byte) == ack,
            Some(Direction::Read) => eeprom.read() == byte,
        };
        if !agrees {
            return Err(format!("the model does not answer {word}").into());
        }
    }
    Ok(bytes.len())
}
