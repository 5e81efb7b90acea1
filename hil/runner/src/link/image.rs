//! The ELF file of a firmware.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use mino_elf::Program;
use mino_scenario::{Fault, printable};
use object::Object;
use sha2::{Digest, Sha256};

use crate::project::image_advice;
use crate::terminal::shown;

const MAX_BYTES: u64 = 1 << 30;

/// An ELF file, read whole.
pub(crate) struct Image {
    program: Program,
    build: Option<String>,
}

impl Image {
    pub(crate) fn open(path: &Path) -> Result<Self, Fault> {
        let refuse = |why: String| Fault::Input(format!("{}: {why}", shown(path)));
        let bytes = read(path).map_err(refuse)?;
        let damaged = |error| refuse(format!("not a whole ELF file ({error})"));
        let elf = object::File::parse(&*bytes).map_err(damaged)?;
        // espflash keeps no build id, and writes the file's hash into this section.
        let build = match elf.section_by_name(".flash.appdesc") {
            Some(_) => Some(hex(&Sha256::digest(&bytes))),
            None => elf.build_id().map_err(damaged)?.map(hex),
        };
        Ok(Self { program: Program::new(path, bytes), build })
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn path(&self) -> &Path {
        self.program.path()
    }

    #[cfg_attr(not(any(unix, feature = "probe")), expect(dead_code))]
    pub(crate) fn bytes(&self) -> &[u8] {
        self.program.bytes()
    }

    /// The GNU build id, or an ESP32's own, in hexadecimal.
    pub(crate) fn build(&self) -> Result<&str, Fault> {
        self.build.as_deref().ok_or_else(|| {
            let path = shown(self.path());
            Fault::Input(format!("{path} has no build id to check a board against: link it with --build-id"))
        })
    }

    /// As [`build`](Self::build), or else a hash of the file, for a board whose flash has been compared with it.
    #[cfg(feature = "board-file")]
    pub(crate) fn identity(&self) -> String {
        self.build.clone().unwrap_or_else(|| hex(&Sha256::digest(self.bytes())[..8]))
    }

    /// The source line of an address, as `FILE:LINE in FUNCTION`.
    ///
    /// Code inlined from the standard library is put down to its caller, which is what one wants to read.
    pub(crate) fn locate(&self, pc: u32) -> Option<String> {
        let calls = self.program.calls_at(pc);
        let mut places = calls.iter().filter_map(|call| {
            Some(format!("{}:{} in {}", call.file.as_ref()?.display(), call.line?, call.function))
        });
        let own = places.clone().find(|place| !place.contains("/library/core/"));
        own.or(places.next()).map(|place| printable(&place).into())
    }
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    let metadata = path.metadata().map_err(|error| format!("{error}{}", image_advice()))?;
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        return Err("not an ELF file, which is a plain file of at most 1 GiB".into());
    }
    let mut file = File::open(path).map_err(|error| error.to_string())?;
    let mut bytes = vec![0; object::elf::ELFMAG.len()];
    if file.read_exact(&mut bytes).is_err() || bytes != object::elf::ELFMAG {
        return Err("not an ELF file; give the linker's output, not a .bin, .hex or .uf2 made from it".into());
    }
    file.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
