//! Finding, writing and removing a suite's files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Fault;
use crate::files::{self, Kind, WriteError, shown};

impl From<WriteError> for Fault {
    fn from(error: WriteError) -> Self {
        Self::Input(error.to_string())
    }
}

/// Writes a file whole or not at all, making its folder first. It replaces a file of any kind, so for a path that
/// a user gave there is [`files::write`].
///
/// # Errors
///
/// If the file cannot be written.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Fault> {
    Ok(files::write(path, Kind::ANY, bytes)?)
}

/// For evidence: a file that this run has nothing for must not show an earlier run's.
pub(crate) fn write_or_remove(path: PathBuf, bytes: Option<&Vec<u8>>) -> Result<Option<PathBuf>, Fault> {
    match bytes {
        Some(bytes) => write_file(&path, bytes).map(|()| Some(path)),
        None => remove_file(&path).map(|()| None),
    }
}

/// Removes a file, if it is there.
pub(crate) fn remove_file(path: &Path) -> Result<(), Fault> {
    match fs::remove_file(path) {
        Err(error) if path.exists() => Err(Fault::Input(format!("cannot remove {}: {error}", shown(path)))),
        _ => Ok(()),
    }
}

/// The files at or under `path` that are `wanted`, in order of name. A file named outright is always wanted.
/// Hidden folders, Cargo's `target` and links to folders are passed over.
pub(crate) fn find_files(path: &Path, wanted: &dyn Fn(&str) -> bool) -> io::Result<Vec<PathBuf>> {
    if !path.metadata()?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut entries = path.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || entry.path().join("CACHEDIR.TAG").exists() {
            continue;
        }
        if entry.file_type()?.is_dir() {
            found.extend(find_files(&entry.path(), wanted)?);
        } else if wanted(&name) {
            found.push(entry.path());
        }
    }
    Ok(found)
}
