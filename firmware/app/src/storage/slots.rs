//! A record kept in a pair of slots, so that a write cut short never harms the copy before it.
//!
//! A slot is `version, sequence, length, payload, CRC-32` and begins on a page boundary. A save goes to the
//! slot that does not hold the newest good copy.

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

use super::{Health, Memory, NoAnswer, PAGE};

const VERSION: u8 = 1;
const HEADER: usize = 3;
const CHECKSUM: usize = 4;
const LARGEST_SLOT: usize = 8 * PAGE;
const ERASED: u8 = 0xFF;
const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// Room for a slot on its way to or from the chip.
type Buffer = [u8; LARGEST_SLOT];

/// Two slots of the same size, one after the other.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    address: u16,
    slot_size: u16,
}

/// What one slot turned out to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Blank,
    Garbage,
    OtherVersion,
    Good { sequence: u8 },
}

/// The newest good copy in a pair.
#[derive(Clone, Copy)]
struct Newest {
    slot: u16,
    sequence: u8,
}

impl Pair {
    pub(super) const fn new(first_page: usize, pages_per_slot: usize) -> Self {
        assert!(pages_per_slot * PAGE <= LARGEST_SLOT);
        Self { address: (first_page * PAGE) as u16, slot_size: (pages_per_slot * PAGE) as u16 }
    }

    /// The longest payload that fits.
    pub(super) const fn capacity(self) -> usize {
        self.slot_size as usize - HEADER - CHECKSUM
    }

    /// Hands the newest good payload to `decode`, which says whether it made sense.
    pub(super) fn load(self, memory: &mut dyn Memory, decode: &mut dyn FnMut(&[u8]) -> bool) -> Health {
        let mut buffer = [0; LARGEST_SLOT];
        match self.read_newest(memory, &mut buffer) {
            Ok(_) if decode(payload(&buffer)) => Health::Ok,
            Ok(_) => Health::Damaged,
            Err(health) => health,
        }
    }

    /// Stores a payload, unless it is there already, and reads it back.
    pub(super) fn save(self, memory: &mut dyn Memory, new: &[u8]) -> Result<(), Health> {
        let mut buffer = [0; LARGEST_SLOT];
        let (slot, sequence) = match self.read_newest(memory, &mut buffer) {
            Ok(_) if payload(&buffer) == new => return Ok(()),
            Ok(newest) => (1 - newest.slot, newest.sequence.wrapping_add(1)),
            Err(Health::Blank | Health::Damaged) => (0, 0),
            Err(health) => return Err(health),
        };

        let end = HEADER + new.len();
        buffer[..HEADER].copy_from_slice(&[VERSION, sequence, new.len() as u8]);
        buffer[HEADER..end].copy_from_slice(new);
        let checksum = self.checksum(&buffer[..end]);
        buffer[end..end + CHECKSUM].copy_from_slice(&checksum);
        let mut address = self.slot_address(slot);
        for page in buffer[..end + CHECKSUM].chunks(PAGE) {
            memory.write_page(address, page)?;
            address += PAGE as u16;
        }

        // A write-protected or worn chip acknowledges every byte, so only reading tells.
        let is_stored = self.read_slot(memory, slot, &mut buffer)? == Contents::Good { sequence };
        if is_stored && payload(&buffer) == new { Ok(()) } else { Err(Health::Unwritable) }
    }

    /// Leaves the newest good copy in `buffer`, or says why there is none.
    fn read_newest(self, memory: &mut dyn Memory, buffer: &mut Buffer) -> Result<Newest, Health> {
        use Contents::{Blank, Good, OtherVersion};
        let newest = match (self.read_slot(memory, 0, buffer)?, self.read_slot(memory, 1, buffer)?) {
            (OtherVersion, _) | (_, OtherVersion) => return Err(Health::Newer),
            (Good { sequence: first }, Good { sequence }) if sequence.wrapping_sub(first) as i8 > 0 => {
                return Ok(Newest { slot: 1, sequence });
            }
            (Good { sequence }, _) => Newest { slot: 0, sequence },
            (_, Good { sequence }) => return Ok(Newest { slot: 1, sequence }),
            (Blank, Blank) => return Err(Health::Blank),
            _ => return Err(Health::Damaged),
        };
        // The second slot was read over the first.
        let is_unchanged = self.read_slot(memory, 0, buffer)? == Good { sequence: newest.sequence };
        if is_unchanged { Ok(newest) } else { Err(Health::Absent) }
    }

    fn read_slot(
        self,
        memory: &mut dyn Memory,
        slot: u16,
        buffer: &mut Buffer,
    ) -> Result<Contents, NoAnswer> {
        let address = self.slot_address(slot);
        memory.read(address, &mut buffer[..HEADER])?;
        let [version, sequence, length, ..] = *buffer;
        if [version, sequence, length] == [ERASED; HEADER] {
            return Ok(Contents::Blank);
        }
        if usize::from(length) > self.capacity() {
            return Ok(Contents::Garbage);
        }
        let end = HEADER + usize::from(length);
        memory.read(address + HEADER as u16, &mut buffer[HEADER..end + CHECKSUM])?;
        Ok(if buffer[end..end + CHECKSUM] != self.checksum(&buffer[..end]) {
            Contents::Garbage
        } else if version != VERSION {
            Contents::OtherVersion
        } else {
            Contents::Good { sequence }
        })
    }

    fn slot_address(self, slot: u16) -> u16 {
        self.address + slot * self.slot_size
    }

    /// The pair's address is summed too, so that one record is never taken for another.
    fn checksum(self, bytes: &[u8]) -> [u8; CHECKSUM] {
        let mut digest = CRC.digest();
        digest.update(&self.address.to_le_bytes());
        digest.update(bytes);
        digest.finalize().to_le_bytes()
    }
}

fn payload(buffer: &Buffer) -> &[u8] {
    &buffer[HEADER..][..usize::from(buffer[2])]
}
