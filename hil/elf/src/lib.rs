//! Reads a running Cortex-M by its ELF file: what goes into its flash, its variables, its calls and its log.
//!
//! The bytes may come from a simulator or through a probe.

mod log;
mod stack;
mod variables;

use std::path::{Path, PathBuf};

use object::elf::{PT_LOAD, SHF_ALLOC, SHT_NOBITS};
use object::read::elf::{ElfFile32, ProgramHeader, SectionHeader};
use object::{Endianness, Object, ObjectSymbol};

pub use self::log::Log;
pub use self::stack::Stack;
pub use self::variables::Variable;

type Elf<'a> = ElfFile32<'a, Endianness>;

/// A firmware's file. One that is no ELF file has no names.
#[derive(Clone, Default)]
pub struct Program {
    path: PathBuf,
    bytes: Vec<u8>,
}

/// Why a file has nothing to put on a chip.
#[derive(Debug, thiserror::Error)]
pub enum Unloadable {
    /// It is something else.
    #[error("not a whole ELF file for a 32-bit chip")]
    NotElf,
    /// A segment lies past its end.
    #[error("cut short")]
    CutShort,
}

impl Program {
    /// `bytes` are those of the file at `path`, from which lines are read when they are needed.
    pub fn new(path: &Path, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), bytes }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The file, if it is an ELF file.
    pub fn elf(&self) -> Option<ElfFile32<'_, Endianness>> {
        Elf::parse(&*self.bytes).ok()
    }

    /// The address of RTT's control block.
    pub fn rtt(&self) -> Option<u32> {
        Some(self.elf()?.symbol_by_name("_SEGGER_RTT")?.address() as u32)
    }
}

/// The addresses that an ELF file loads, with what it stores there.
///
/// It goes by sections. Without `--nmagic`, LLD puts the file's own header in a segment, below the flash origin and so
/// perhaps over a bootloader.
///
/// # Errors
///
/// If the file is not whole.
pub fn segments(file: &[u8]) -> Result<Vec<(u32, Vec<u8>)>, Unloadable> {
    let elf = Elf::parse(file).map_err(|_| Unloadable::NotElf)?;
    let endian = elf.endian();
    let stored = elf.elf_section_table().iter().filter(|section| {
        section.sh_flags(endian) & SHF_ALLOC != 0
            && section.sh_type(endian) != SHT_NOBITS
            && section.sh_size(endian) > 0
    });
    let mut pieces = Vec::new();
    for segment in elf.elf_program_headers().iter().filter(|segment| segment.p_type(endian) == PT_LOAD) {
        let data = segment.data(endian, file).map_err(|()| Unloadable::CutShort)?;
        let starts = stored
            .clone()
            .filter_map(|section| section.sh_offset(endian).checked_sub(segment.p_offset(endian)));
        if let Some(first) = starts.min().filter(|&first| (first as usize) < data.len()) {
            pieces.push((segment.p_paddr(endian).wrapping_add(first), data[first as usize..].to_vec()));
        }
    }
    Ok(pieces)
}
