//! Keeps other runs off a board, even while its port is closed or gone.
//!
//! The lock is the operating system's, on an open file, so it ends with the process however that dies. The
//! empty file that stays means nothing.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::{env, io};

use mino_scenario::{Fault, slug};

pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    pub(super) fn take(identity: &str) -> Result<Self, Fault> {
        let path = folder().join(file_name(identity));
        let failed = |error| {
            Fault::Rig(format!(
                "cannot lock {}: {error}; set MINO_LOCK_DIR to another folder",
                path.display()
            ))
        };
        // Reading is enough to lock a file, and works on one that another user made.
        let file = match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => File::open(&path),
            created => created,
        }
        .map_err(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Self { _file: file }),
            Err(TryLockError::WouldBlock) => {
                Err(Fault::Rig(format!("{identity} is busy: another run has locked it")))
            }
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }
}

/// Not `TMPDIR`, which differs between users and between CI jobs.
fn folder() -> PathBuf {
    let shared = || if cfg!(unix) { "/tmp".into() } else { env::temp_dir() };
    env::var_os("MINO_LOCK_DIR").map_or_else(shared, PathBuf::from)
}

/// A slug alone is cut short, and could be the same for two boards.
fn file_name(identity: &str) -> String {
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(identity.as_bytes());
    format!("mino-{}-{checksum:08x}.lock", slug(identity))
}
