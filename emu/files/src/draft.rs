//! A file that nobody sees until it is whole.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::place::Place;
use super::{Kind, Obstacle, WriteError};

/// A file being written beside its place, which it takes in one step on [`commit`](Self::commit). If it is
/// dropped instead, what was there stays. Writes are buffered.
///
/// A link is followed and kept. A pipe or a device is written to directly.
#[derive(Debug)]
pub struct Draft {
    named: PathBuf,
    file: BufWriter<File>,
    /// Where the draft is, and where it goes.
    moves: Option<(TempPath, PathBuf)>,
}

impl Draft {
    /// Starts a file, making its folder first.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written to, or what is at `path` is read-only or of another kind.
    pub fn new(path: &Path, kind: Kind) -> Result<Self, WriteError> {
        let start = || -> Result<_, Obstacle> {
            let Place::File(real) = Place::of(path)? else {
                return Ok((File::options().append(true).open(path)?, None));
            };
            let permissions = check_replaceable(&real, kind)?;
            let (file, draft) = start_beside(&real)?.into_parts();
            // Some file systems have no permissions to set.
            let _ = permissions.map(|permissions| file.set_permissions(permissions));
            Ok((file, Some((draft, real))))
        };
        let (file, moves) = start().map_err(|cause| WriteError::new(path, cause))?;
        Ok(Self { named: path.into(), file: BufWriter::new(file), moves })
    }

    /// An unbuffered handle that stays good after the commit, for a file that must go on growing in its place.
    /// Its writer has to keep it valid at every moment.
    ///
    /// # Errors
    ///
    /// If the system has no more handles.
    pub fn handle(&self) -> Result<File, WriteError> {
        self.file.get_ref().try_clone().map_err(|error| WriteError::new(&self.named, error))
    }

    /// Puts the file in its place, once all of it is on the disk.
    ///
    /// # Errors
    ///
    /// If the disk is full or fails.
    pub fn commit(self) -> Result<(), WriteError> {
        let Self { named, mut file, moves } = self;
        let finish = || {
            file.flush()?;
            let Some((draft, real)) = moves else { return Ok(()) };
            if file.get_ref().metadata()?.len() > 0 {
                file.get_ref().sync_data()?;
            }
            draft.persist(real).map_err(|failed| failed.error)
        };
        finish().map_err(|error| WriteError::new(&named, error))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub(super) fn write_new(name: &dyn Fn(u32) -> PathBuf, bytes: &[u8]) -> io::Result<PathBuf> {
    let mut draft = start_beside(&std::path::absolute(name(1))?)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_data()?;
    for path in (1..=u32::MAX).map(name) {
        match draft.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
            Err(failed) => return Err(failed.error),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

/// Returns the permissions of the file that is there, if one is.
pub(super) fn check_replaceable(real: &Path, kind: Kind) -> Result<Option<Permissions>, Obstacle> {
    let file = match File::open(real) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    let permissions = file.metadata()?.permissions();
    let mut head = Vec::new();
    file.take(Kind::HEAD_BYTES as u64).read_to_end(&mut head)?;
    if !kind.may_replace(real, &head) {
        Err(Obstacle::OtherKind(kind))
    } else if permissions.readonly() {
        Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only").into())
    } else {
        Ok(Some(permissions))
    }
}

/// Tries the nearest folder that exists, and leaves nothing behind.
pub(super) fn check_folder(real: &Path) -> io::Result<()> {
    real.ancestors()
        .skip(1)
        .find(|folder| folder.exists())
        .map_or(Ok(()), |folder| start_in(folder).map(drop))
}

fn start_beside(real: &Path) -> io::Result<NamedTempFile> {
    let folder = real.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    start_in(folder)
}

/// Opens the file itself, since tempfile would keep it from other users and name it in errors.
fn start_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".mino-").suffix(".tmp").make_in(folder, |path| File::create_new(path))
}
