//! Stored pictures, in the files that insta uses for a binary snapshot, so that one picture serves both.
//!
//! | File | Holds |
//! |---|---|
//! | `NAME.snap`, `NAME.snap.png` | insta's header, and the accepted picture |
//! | `NAME.snap.new`, `NAME.snap.new.png` | the same for a pending picture |

mod cause;
mod difference;
mod shot;

use std::path::{Path, PathBuf};
use std::{fs, io};

use mino_panel::Picture;

pub use cause::Cause;
pub use difference::Difference;
pub use shot::{Comparison, Shot};

use crate::disk::{Links, find_files, remove_file};
use crate::files::{self, Kind};
use crate::text::quote;
use crate::{Fault, Look};

const ACCEPTED: &str = ".snap";
const PENDING: &str = ".snap.new";
const HEADER: &str = "---\nextension: png\nsnapshot_kind: binary\n---\n";
/// Another test's text snapshot may have the same name. Anything else there is a damaged header.
const HEADER_KIND: Kind = Kind::new("the header of a picture", |head| {
    let head = files::decode_text(head);
    !head.starts_with("---") || head.contains("extension: png") || head.matches("---").count() < 2
});
const MAX_NAME_BYTES: usize = 100;

/// insta takes what follows a dot for the extension, so a name has none.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_ ".contains(c);
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(is_plain) {
        return Ok(());
    }
    Err(format!(
        "{} cannot name a snapshot: use up to {MAX_NAME_BYTES} letters, digits, spaces, `-` and `_`",
        quote(name)
    ))
}

/// A folder of stored pictures.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Snapshots {
    folder: PathBuf,
}

impl Snapshots {
    /// The pictures in `folder`, which need not exist yet.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The pictures of the scenario file at `path`.
    pub fn beside(path: &Path) -> Self {
        Self::in_folder(path.with_file_name("snapshots"))
    }

    /// Every pending picture at or under `path`, compared with the accepted one. A scenario file stands for
    /// its own pictures.
    ///
    /// # Errors
    ///
    /// If the folder, the scenario or a pending picture cannot be read.
    pub fn pending_under(path: &Path) -> Result<Vec<(Self, Shot)>, Fault> {
        let suffix = format!("{PENDING}.png");
        let files = if path.is_file() {
            let (names, snapshots) = (crate::format::snapshot_names(path)?, Self::beside(path));
            names.iter().map(|name| snapshots.pending_path(name)).filter(|file| file.exists()).collect()
        } else {
            let is_pending = |name: &str| name.ends_with(&suffix);
            find_files(path, Links::Follow, &is_pending).map_err(|error| unreadable(path, &error))?
        };
        let pending = files.iter().map(|file| {
            let snapshots = Self::in_folder(file.parent().unwrap_or(Path::new("")));
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let png = fs::read(file).map_err(|error| unreadable(file, &error))?;
            let picture = Picture::from_png(&png).map_err(|error| unreadable(file, &error))?;
            let name = name.trim_end_matches(&suffix);
            let shot = Shot::new(name, snapshots.read(name)?, &picture, &Look::default(), None);
            Ok((snapshots, shot))
        });
        pending.collect()
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the accepted picture of this name is, or would be.
    pub fn accepted_path(&self, name: &str) -> PathBuf {
        self.files(name, ACCEPTED).1
    }

    /// Where the pending picture of this name is, or would be.
    pub fn pending_path(&self, name: &str) -> PathBuf {
        self.files(name, PENDING).1
    }

    /// Stores a picture as the accepted one of this name.
    ///
    /// # Errors
    ///
    /// If it cannot be written, or the name is that of another test's text snapshot.
    pub fn store(&self, name: &str, png: &[u8]) -> Result<(), Fault> {
        self.write(name, ACCEPTED, png)?;
        self.reject(name)
    }

    /// Removes the pending picture of this name, if there is one.
    ///
    /// # Errors
    ///
    /// If it cannot be removed.
    pub fn reject(&self, name: &str) -> Result<(), Fault> {
        let (header, picture) = self.files(name, PENDING);
        remove_file(&picture).and_then(|()| remove_file(&header))
    }

    /// The file of the accepted picture, if there is one.
    pub(crate) fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Fault> {
        let path = self.accepted_path(name);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            png => png.map(Some).map_err(|error| unreadable(&path, &error)),
        }
    }

    /// Leaves a mismatch for review. A match clears what an earlier run left.
    pub(crate) fn keep_pending(&self, shot: &Shot) -> Result<(), Fault> {
        if shot.matches() { self.reject(&shot.name) } else { self.write(&shot.name, PENDING, &shot.png) }
    }

    /// A picture that matches keeps its bytes, so that a new PNG encoder changes no file.
    pub(crate) fn accept(&self, shot: &mut Shot) -> Result<(), Fault> {
        if shot.matches() && self.files(&shot.name, ACCEPTED).0.exists() {
            return self.reject(&shot.name);
        }
        self.store(&shot.name, shot.png_to_store())?;
        shot.accepted = true;
        Ok(())
    }

    fn write(&self, name: &str, stage: &str, png: &[u8]) -> Result<(), Fault> {
        let (header, picture) = self.files(name, stage);
        // The header goes first, since it may turn out to be another test's.
        for (path, kind, bytes) in [(header, HEADER_KIND, HEADER.as_bytes()), (picture, Kind::PNG, png)] {
            // A recording stores all its pictures each time that it is saved.
            if !fs::read(&path).is_ok_and(|stored| stored == bytes) {
                files::write(&path, kind, bytes)?;
            }
        }
        Ok(())
    }

    fn files(&self, name: &str, stage: &str) -> (PathBuf, PathBuf) {
        (self.folder.join(format!("{name}{stage}")), self.folder.join(format!("{name}{stage}.png")))
    }
}

/// Whether a file of this name is a picture's, accepted or pending, or could be its header.
pub(crate) fn snapshot_name(file_name: &str) -> Option<&str> {
    let header = file_name.strip_suffix(".png").unwrap_or(file_name);
    header.strip_suffix(PENDING).or_else(|| header.strip_suffix(ACCEPTED))
}

/// A folder may hold other tests' text snapshots too.
pub(crate) fn belongs_to_a_picture(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "png")
        || fs::read_to_string(path).is_ok_and(|header| header.lines().any(|line| line == "extension: png"))
}

fn unreadable(path: &Path, error: &dyn std::error::Error) -> Fault {
    Fault::Input(format!("cannot read {}: {error}", files::shown(path)))
}
