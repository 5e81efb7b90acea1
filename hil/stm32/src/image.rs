//! What a firmware's file puts in the chip's flash.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use mino_elf::Program;
use object::elf::ELFMAG;
use object::{Architecture, Object};

use crate::platform::{Platform, holds};

const MOST_BYTES: u64 = 256 << 20;
/// Where the flash of any STM32 lies.
const ANY_FLASH: Range<u64> = 0x0800_0000..0x0840_0000;

/// By default, a blank one.
#[derive(Default)]
pub(crate) struct Image {
    pub(crate) program: Arc<Program>,
    /// Addresses and what is stored there, in order.
    pub(crate) pieces: Vec<(u64, Vec<u8>)>,
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() || metadata.len() > MOST_BYTES {
        return Err("a firmware is a plain file of at most 256 MiB".into());
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).map_err(|error| error.to_string())?;
    Ok(bytes)
}

impl Image {
    pub(crate) fn open(path: &Path, platform: &Platform) -> Result<Self, String> {
        let bytes = read(path)?;
        let is_named =
            |wanted: &str| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted));
        let pieces = if bytes.starts_with(&ELFMAG) {
            from_elf(&bytes)?
        } else if is_named("hex") || is_named("ihex") {
            from_hex(&mino_files::read_text(path, MOST_BYTES).map_err(|error| error.to_string())?)?
        } else if is_named("bin") {
            vec![(platform.flash.start, bytes.clone())]
        } else {
            return Err("not an ELF file, and its name ends in neither .hex nor .bin".into());
        };
        Ok(Self { program: Program::new(path, bytes).into(), pieces: fitted(pieces, platform)? })
    }

    /// Firmware that was linked to follow a bootloader starts as that would start it.
    pub(crate) fn vector_table(&self) -> u32 {
        self.pieces.first().map_or(ANY_FLASH.start, |(start, _)| *start) as u32
    }

    pub(crate) fn build(&self) -> String {
        let mut sum = flate2::Crc::new();
        self.pieces.iter().for_each(|(_, bytes)| sum.update(bytes));
        let id = self.program.elf().and_then(|elf| elf.build_id().ok()?).map(<[u8]>::to_vec);
        id.unwrap_or_else(|| sum.sum().to_be_bytes().into())
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

fn from_elf(bytes: &[u8]) -> Result<Vec<(u64, Vec<u8>)>, String> {
    let segments = mino_elf::segments(bytes).map_err(|error| error.to_string())?;
    if !object::File::parse(bytes).is_ok_and(|elf| elf.architecture() == Architecture::Arm) {
        return Err("not a program for an Arm core".into());
    }
    Ok(segments.into_iter().map(|(address, bytes)| (address.into(), bytes)).collect())
}

fn from_hex(text: &str) -> Result<Vec<(u64, Vec<u8>)>, String> {
    let (mut pieces, mut base) = (Vec::new(), 0);
    for (line, number) in text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()) {
        match line.parse().map_err(|error| format!("line {number} is no Intel HEX record: {error}"))? {
            ihex::Record::Data { offset, value } => pieces.push((base + u64::from(offset), value)),
            ihex::Record::ExtendedLinearAddress(upper) => base = u64::from(upper) << 16,
            ihex::Record::ExtendedSegmentAddress(segment) => base = u64::from(segment) << 4,
            ihex::Record::EndOfFile => return Ok(pieces),
            _ => {}
        }
    }
    Err("the file is cut short: it has no last record".into())
}

/// Keeps what the chip stores, and checks that it can start.
fn fitted(mut pieces: Vec<(u64, Vec<u8>)>, platform: &Platform) -> Result<Vec<(u64, Vec<u8>)>, String> {
    let Platform { name, flash, .. } = platform;
    let place = |(start, bytes): &(u64, Vec<u8>)| *start..start + bytes.len() as u64;
    pieces.retain(|piece| !piece.1.is_empty() && ANY_FLASH.contains(&piece.0));
    pieces.sort_by_key(|(start, _)| *start);
    pieces.dedup_by(|next, last| {
        let follows = place(last).end == next.0;
        last.1.extend(next.1.iter().filter(|_| follows));
        follows
    });
    let fits = |place: &Range<u64>| platform.eeprom.iter().chain([flash]).any(|memory| holds(memory, place));
    if let Some(Range { end, .. }) = pieces.iter().map(place).find(|place| !fits(place)) {
        return Err(format!(
            "not for the {name}: it reaches {end:#x}, and that chip's flash ends at {:#x}",
            flash.end
        ));
    }
    let Some(([stack, start], _)) =
        pieces.first().and_then(|(_, bytes)| bytes.as_chunks::<4>().0.split_first_chunk())
    else {
        return Err(format!(
            "not for the {name}: it puts nothing in that chip's flash, at {:#x}",
            flash.start
        ));
    };
    let [stack, start] = [stack, start].map(|word| u64::from(u32::from_le_bytes(*word)));
    if !platform.is_ram(&(stack.saturating_sub(4)..stack)) {
        return Err(format!(
            "not for the {name}: its stack starts at {stack:#x}, where that chip has no RAM"
        ));
    }
    // Some are linked for an alias of the flash.
    let is_loaded = |address| pieces.iter().any(|piece| place(piece).contains(&address));
    if start % 2 == 0 || ANY_FLASH.contains(&start) && !is_loaded(start) {
        return Err(format!("its reset vector, {start:#x}, leads to none of its code"));
    }
    Ok(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(start: u64, words: &[u32]) -> Result<Vec<(u64, Vec<u8>)>, String> {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        fitted(vec![(start, bytes)], &Platform::of("stm32f103c8", None).unwrap())
    }

    #[test]
    fn an_image_for_another_chip_is_refused_with_the_cause() {
        assert!(fit(0x0800_0000, &[0x2000_5000, 0x0800_0009, 0]).is_ok());
        for (start, words, cause) in [
            (0x0800_0000, &[0x2000_5004, 0x0800_0009, 0][..], "its stack starts at 0x20005004"),
            (0x0800_FFF8, &[0x2000_5000, 0x0800_FFF9, 0], "it reaches 0x8010004"),
            (0x1000_0000, &[0x2000_5000, 0x1000_0009, 0], "it puts nothing in that chip's flash"),
            (0x0800_0000, &[0x2000_5000, 0x0800_4009, 0], "its reset vector, 0x8004009,"),
            (0x0800_0000, &[0x2000_5000], "it puts nothing"),
        ] {
            assert!(fit(start, words).unwrap_err().contains(cause), "{cause}");
        }
    }

    #[test]
    fn hex_records_are_placed_and_checked() {
        let text = ":020000040800F2\r\n:0400100001020304E2\r\n\r\n:00000001FF\r\n";
        assert_eq!(from_hex(text).unwrap(), [(0x0800_0010, vec![1, 2, 3, 4])]);
        assert!(from_hex(&text.replace("E2", "E3")).unwrap_err().starts_with("line 2 "));
        assert!(from_hex(":020000040800F2").unwrap_err().contains("cut short"));
    }
}
