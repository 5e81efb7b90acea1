//! Stored pictures, in the files that insta uses for a binary snapshot, so that one picture serves both.
//!
//! | File | Holds |
//! |---|---|
//! | `NAME.snap`, `NAME.snap.png` | insta's header, and the accepted picture |
//! | `NAME.snap.new`, `NAME.snap.new.png` | the same for a pending picture |

mod cause;
mod difference;
mod shot;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use mino_files::{self as files, Kind};
use mino_panel::Picture;

pub use cause::Cause;
pub use difference::Difference;
pub use shot::{Comparison, Shot};

use crate::disk::remove_file;
use crate::{Fault, Look};

const ACCEPTED: &str = ".snap";
const PENDING: &str = ".snap.new";
/// The key under which a pending picture's header says what was looked at.
const NOTE: &str = "description: ";
/// Another test's text snapshot may have the same name. A header may be cut short, or have a merge conflict in it.
const HEADER_KIND: Kind = Kind::new("the header of a picture", |head| {
    let head = files::decode_text(head);
    head.contains("extension: png") || head.starts_with('-') && head.matches("---").count() < 2
});

/// A folder of stored pictures.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Snapshots {
    folder: PathBuf,
    /// Pictures that stand for the stored ones of their names until a run has passed with them.
    pub(crate) drafts: BTreeMap<String, Vec<u8>>,
}

impl Snapshots {
    /// The pictures in `folder`, which need not exist yet.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), drafts: BTreeMap::new() }
    }

    /// The pictures of the scenario file at `path`.
    pub fn beside(path: &Path) -> Self {
        Self::in_folder(path.with_file_name("snapshots"))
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
        self.write(name, ACCEPTED, "", png)?;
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
        if let Some(draft) = self.drafts.get(name) {
            return Ok(Some(draft.clone()));
        }
        let path = self.accepted_path(name);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            png => png.map(Some).map_err(|error| unreadable(&path, &error)),
        }
    }

    /// Leaves a mismatch for review. A match clears what an earlier run left.
    pub(crate) fn keep_pending(&self, shot: &Shot) -> Result<(), Fault> {
        self.reject(&shot.name)?;
        if shot.matches() {
            return Ok(());
        }
        self.write(&shot.name, PENDING, &format!("{NOTE}\"{}\"\n", shot.note()), &shot.png)
    }

    /// The pending picture of this name, compared as its run compared it. `None` if there is none, or a later run has
    /// passed, or the stored picture has been replaced since.
    pub(crate) fn pending(&self, name: &str) -> Result<Option<Shot>, Fault> {
        let (header, path) = self.files(name, PENDING);
        let written = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        // At a pass, insta removes only the header.
        let (Ok(text), true) = (fs::read_to_string(&header), path.exists()) else { return Ok(None) };
        if written(&header) < written(&self.accepted_path(name)).filter(|&time| time <= SystemTime::now()) {
            return Ok(None);
        }
        let png = fs::read(&path).map_err(|error| unreadable(&path, &error))?;
        let part = Picture::from_png(&png).map_err(|error| unreadable(&path, &error))?;
        let noted = text.lines().find_map(|line| Look::from_note(line.strip_prefix(NOTE)?));
        let placed = noted.and_then(|(look, screen)| Some((look.put_back(&part, screen)?, look)));
        let (glass, look) = placed.unwrap_or((part, Look::default()));
        Ok(Some(Shot::new(name, self.read(name)?, &glass, &look, None)))
    }

    /// The names that have a file here, under their spelling in lower case.
    pub(crate) fn names(&self) -> BTreeMap<String, Vec<String>> {
        let mut names: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let file = entry.file_name().to_string_lossy().into_owned();
            if let Some(name) = snapshot_name(&file).filter(|_| file.ends_with(".png")) {
                names.entry(name.to_lowercase()).or_default().push(name.into());
            }
        }
        names
    }

    /// A picture that matches keeps its bytes, so that a new PNG encoder changes no file.
    pub(crate) fn accept(&self, shot: &mut Shot) -> Result<(), Fault> {
        if shot.matches()
            && !self.drafts.contains_key(&shot.name)
            && self.files(&shot.name, ACCEPTED).0.exists()
        {
            return self.reject(&shot.name);
        }
        self.store(&shot.name, shot.png_to_store())?;
        shot.accepted = true;
        Ok(())
    }

    fn write(&self, name: &str, stage: &str, note: &str, png: &[u8]) -> Result<(), Fault> {
        let text = format!("---\n{note}extension: png\nsnapshot_kind: binary\n---\n");
        let (header, picture) = self.files(name, stage);
        // The header goes first, since it may turn out to be another test's. The picture is whatever has the name.
        for (path, kind, bytes) in
            [(header, HEADER_KIND, text.as_bytes()), (picture, Kind::PNG.or_named(&["png"]), png)]
        {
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

pub(crate) fn unreadable(path: &Path, error: &dyn std::error::Error) -> Fault {
    Fault::Input(format!("cannot read {}: {error}", files::shown(path)))
}
