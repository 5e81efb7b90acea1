//! The envelope of every stored file: a line naming its kind, a version byte, a postcard body, and the CRC-32 of
//! all that, least significant byte first.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::StoreError;

const MAX_BYTES: u64 = 64 * 1024;
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

pub(super) trait Stored: Serialize + DeserializeOwned {
    /// What the file is, for its first line and for messages.
    const KIND: &str;
    const VERSION: u8;

    fn header() -> Vec<u8> {
        format!("Mino {}\n", Self::KIND).into_bytes()
    }
}

pub(super) fn read<T: Stored>(path: &Path) -> Result<T, StoreError> {
    let foreign = || StoreError::Foreign { path: path.into(), kind: T::KIND };
    let damaged = |cause: &str| StoreError::Damaged { path: path.into(), cause: cause.into() };
    let failed = |cause| StoreError::Read { path: path.into(), cause };
    // Opening a pipe would wait for ever.
    if !fs::metadata(path).map_err(failed)?.is_file() {
        return Err(foreign());
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)).map_err(failed)?;

    let header = T::header();
    match bytes.strip_prefix(&header[..]).ok_or_else(foreign)? {
        &[version, ..] if version > T::VERSION => Err(StoreError::Newer { path: path.into(), version }),
        [_, body @ .., a, b, c, d]
            if [*a, *b, *c, *d] == CRC.checksum(&bytes[..bytes.len() - 4]).to_le_bytes() =>
        {
            postcard::from_bytes(body).map_err(|_| damaged("its contents cannot be decoded"))
        }
        _ => Err(damaged("its checksum is wrong")),
    }
}

/// Writes `value` in full to a temporary file in `folder`, ready to be renamed into place.
pub(super) fn stage<T: Stored>(folder: &Path, value: &T) -> io::Result<NamedTempFile> {
    let mut bytes = T::header();
    bytes.push(T::VERSION);
    bytes = postcard::to_extend(value, bytes).map_err(|error| io::Error::other(error.to_string()))?;
    bytes.extend(CRC.checksum(&bytes).to_le_bytes());

    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(&bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
