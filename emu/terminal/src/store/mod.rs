//! Saved games and high scores on disk. A file that cannot be understood is never written over.

mod file;
mod saves;
mod scores;

use std::io;
use std::path::PathBuf;

pub(crate) use saves::load;
pub(crate) use scores::{Entry, Scores};

/// Why a saved game or the high scores cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the fields")]
pub enum StoreError {
    /// The file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// The data folder cannot be written to.
    #[error("cannot write in {}: {cause}", folder.display())]
    Write { folder: PathBuf, cause: io::Error },
    /// The file is of some other kind.
    #[error("{} is not a Mino {kind}; it is left as it is", path.display())]
    Foreign { path: PathBuf, kind: &'static str },
    /// The file has changed since it was written.
    #[error("{} is damaged ({cause}); it is left as it is", path.display())]
    Damaged { path: PathBuf, cause: String },
    /// The file needs a later release.
    #[error("{} is from a newer Mino (format {version}); it is left as it is", path.display())]
    Newer { path: PathBuf, version: u8 },
    /// There is nothing to resume.
    #[error("there is no saved game in {}", folder.display())]
    NoSave { folder: PathBuf },
}

impl StoreError {
    fn is_not_found(&self) -> bool {
        matches!(self, Self::Read { cause, .. } if cause.kind() == io::ErrorKind::NotFound)
    }
}

/// The data folder, which is made when something is first written.
#[derive(Debug)]
pub(crate) struct Store {
    folder: PathBuf,
}

impl Store {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn write_error(&self, cause: io::Error) -> StoreError {
        StoreError::Write { folder: self.folder.clone(), cause }
    }
}
