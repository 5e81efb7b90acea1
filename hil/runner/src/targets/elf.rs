//! What of an ELF file goes onto a chip.

use mino_scenario::Fault;
use serde::{Deserialize, Serialize};

use crate::link::Image;
use crate::project::image_advice;
use crate::terminal::shown;

/// Bytes, and where they are stored on the chip.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Segment {
    pub(super) address: u32,
    pub(super) bytes: Vec<u8>,
}

#[cfg(unix)]
impl Segment {
    pub(super) fn end(&self) -> u64 {
        u64::from(self.address) + self.bytes.len() as u64
    }
}

pub(super) fn segments(image: &Image) -> Result<Vec<Segment>, Fault> {
    let refuse = |why: &str| Fault::Input(format!("{} {why}{}", shown(image.path()), image_advice()));
    let segments = mino_elf::segments(image.bytes()).map_err(|error| refuse(&format!("is {error}")))?;
    let segments: Vec<_> = segments.into_iter().map(|(address, bytes)| Segment { address, bytes }).collect();
    if segments.is_empty() { Err(refuse("has nothing to load")) } else { Ok(segments) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As LLD links for a flash origin of 27000h without `--nmagic`: the file's header is loaded at 20000h.
    fn linked(section: &[u8; 15]) -> Image {
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let elf = [
            b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0".to_vec(),
            words(&[0x28_0002, 1, 0x27001, 52, 136, 0, 0x20_0034, 0x28_0002, 0x2_0003]),
            words(&[1, 0, 0x20000, 0x20000, 116, 116, 4, 0x10000]),
            words(&[1, 116, 0x27000, 0x27000, 4, 4, 5, 4]),
            [b"code\0", &section[..]].concat(),
            words(&[0; 10]),
            words(&[1, 1, 6, 0x27000, 116, 4, 0, 0, 4, 0]),
            words(&[0, 3, 0, 0, 120, 16, 0, 0, 1, 0]),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, elf.concat()).unwrap();
        Image::open(file.path()).unwrap()
    }

    #[test]
    fn a_segment_with_no_section_is_not_written_over_the_bootloader() {
        let segments = segments(&linked(b".text\0\0\0\0\0\0\0\0\0\0")).unwrap();
        let written: Vec<_> = segments.iter().map(|segment| (segment.address, &segment.bytes[..])).collect();
        assert_eq!(written, [(0x27000, &b"code"[..])]);
    }

    #[test]
    fn an_esp32s_build_is_the_hash_of_its_whole_file() {
        let image = linked(b".flash.appdesc\0");
        let hash = <sha2::Sha256 as sha2::Digest>::digest(image.bytes());
        assert_eq!(image.build().unwrap(), hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    }
}
