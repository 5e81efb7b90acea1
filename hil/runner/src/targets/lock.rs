//! Keeps other runs off a board, even while its port is closed or gone.
//!
//! The lock is the operating system's, on an open file, so it ends with the process however that dies. The
//! empty file that stays means nothing.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, io};

use mino_scenario::{Fault, slug};

use crate::terminal::shown;

/// How long to wait for a board that another run holds, unless a rig file says.
pub(crate) const USUAL_LOCK_WAIT: Duration = Duration::from_secs(600);

/// One board's names, each locked.
#[derive(Default)]
pub(crate) struct Lock {
    files: BTreeMap<String, File>,
    is_contested: bool,
}

impl Lock {
    /// Takes all of the names or none, so that two runs never wait for each other. A board that is not `found`
    /// keeps those that it had.
    pub(super) fn hold(&mut self, written: Option<String>, found: Vec<String>) -> Result<(), Fault> {
        self.is_contested = false;
        let mut held = std::mem::take(&mut self.files);
        let mut names = if found.is_empty() { held.keys().cloned().collect() } else { found };
        names.extend(written);
        names.sort();
        names.dedup();
        let take = |name: String| {
            let file = held.remove(&name).map_or_else(|| take(&name), |file| Ok(Some(file)))?;
            self.is_contested = file.is_none();
            let busy = || Fault::Rig(format!("{name} is busy: another run has locked it"));
            Ok((name.clone(), file.ok_or_else(busy)?))
        };
        self.files = names.into_iter().map(take).collect::<Result<_, Fault>>()?;
        Ok(())
    }

    /// Whether the last try failed because someone else has the board, which waiting may mend.
    pub(crate) fn is_contested(&self) -> bool {
        self.is_contested
    }
}

/// `None` if it is taken.
fn take(name: &str) -> Result<Option<File>, Fault> {
    let path = folder().join(file_name(name));
    let failed = |error| {
        Fault::Rig(format!("cannot lock {}: {error}; set MINO_LOCK_DIR to another folder", shown(&path)))
    };
    // Reading is enough to lock a file, and works on one that another user made.
    let file = match File::create_new(&path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => File::open(&path),
        created => created,
    }
    .map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(failed(error)),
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
