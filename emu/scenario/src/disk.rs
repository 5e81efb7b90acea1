//! Finding, writing and removing a suite's files.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{fs, io};

use mino_files::{self as files, Kind, shown};

use crate::Fault;

/// For evidence: a file that this run has nothing for must not show an earlier run's.
pub(crate) fn write_or_remove(path: PathBuf, bytes: Option<&Vec<u8>>) -> Result<Option<PathBuf>, Fault> {
    match bytes {
        Some(bytes) => Ok(files::write(&path, Kind::PNG, bytes).map(|()| Some(path))?),
        None if fs::read(&path).is_ok_and(|png| Kind::PNG.recognises(&png)) => {
            remove_file(&path).map(|()| None)
        }
        None => Ok(None),
    }
}

/// Removes a file, if it is there.
pub(crate) fn remove_file(path: &Path) -> Result<(), Fault> {
    match fs::remove_file(path) {
        Err(error) if path.exists() => Err(Fault::Input(format!("cannot remove {}: {error}", shown(path)))),
        _ => Ok(()),
    }
}

/// What a search does with a link to a folder.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Links {
    Follow,
    PassOver,
}

/// The files at or under `path` that are `wanted`, in order of name. A file named outright is always wanted.
/// Hidden files and folders and Cargo's `target` are passed over, and no folder is searched twice.
pub(crate) fn find_files(
    path: &Path,
    links: Links,
    wanted: &dyn Fn(&str) -> bool,
) -> io::Result<Vec<PathBuf>> {
    if !path.metadata()?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let (mut found, mut searched) = (Vec::new(), BTreeSet::new());
    // A folder that is also linked to goes by its own name, so links wait their turn.
    let mut folders = VecDeque::from([path.to_owned()]);
    while let Some(folder) = folders.pop_front() {
        let naming = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", shown(&folder)));
        if !searched.insert(folder.canonicalize().map_err(naming)?) {
            continue;
        }
        let mut entries =
            folder.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(naming)?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.starts_with('.') || path.join("CACHEDIR.TAG").exists() {
                continue;
            }
            if entry.file_type()?.is_dir() {
                folders.push_front(path);
            } else if wanted(&name) && !path.is_dir() {
                found.push(path);
            // A broken link may have led to a folder, unless its name is a file's.
            } else if links == Links::Follow && (path.is_dir() || !path.exists() && !name.contains('.')) {
                folders.push_back(path);
            }
        }
    }
    found.sort();
    Ok(found)
}

pub(crate) fn is_yaml(name: &str) -> bool {
    [".yaml", ".yml"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// The one spelling of a path, whose last part need not exist.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let in_folder = || Some(path.with_file_name(".").canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into())
}
