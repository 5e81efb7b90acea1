//! Saved games.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use mino_core::{Game, RestoreError};
use serde::{Deserialize, Serialize};

use super::file::{self, Stored};
use super::{Store, StoreError};
use crate::MAX_PLAYERS;
use crate::round::Round;

const EXTENSION: &str = "mino";
/// How many unreadable files may stand in the way of an autosave before it gives up.
const AUTOSAVE_SLOTS: u32 = 100;

#[derive(Serialize, Deserialize)]
struct SavedRound {
    versus: bool,
    games: Vec<Vec<u8>>,
}

impl Stored for SavedRound {
    const KIND: &str = "saved game";
    const VERSION: u8 = 1;
}

/// The round saved at `path`, paused at time 0.
pub(crate) fn load(path: &Path) -> Result<Round, StoreError> {
    let damaged = |cause| StoreError::Damaged { path: path.into(), cause };
    let SavedRound { versus, games } = file::read(path)?;
    if !(1 + usize::from(versus)..=MAX_PLAYERS.into()).contains(&games.len()) {
        return Err(damaged(format!("it has {} players", games.len())));
    }
    match games.iter().map(|bytes| Game::restore(bytes, 0)).collect::<Result<Vec<_>, _>>() {
        Ok(games) => Ok(Round::of(games, versus)),
        Err(RestoreError::Version(version)) => Err(StoreError::Newer { path: path.into(), version }),
        Err(error) => Err(damaged(error.to_string())),
    }
}

fn is_replaceable(path: &Path) -> bool {
    load(path).err().is_none_or(|error| error.is_not_found())
}

impl Store {
    /// Saves at a player's request, always to a new file.
    pub(crate) fn save(&self, round: &Round) -> Result<PathBuf, StoreError> {
        let (mut staged, mut number) = (self.stage(round)?, 1);
        loop {
            let path = self.folder.join(format!("save-{number}.{EXTENSION}"));
            match staged.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => staged = taken.file,
                Err(failed) => return Err(self.write_error(failed.error)),
            }
            number += 1;
        }
    }

    /// Saves in place of the last autosave or, if that cannot be understood, beside it.
    pub(crate) fn autosave(&self, round: &Round) -> Result<PathBuf, StoreError> {
        let staged = self.stage(round)?;
        let slot = |suffix: &str| self.folder.join(format!("autosave{suffix}.{EXTENSION}"));
        let mut slots =
            [slot("")].into_iter().chain((2..=AUTOSAVE_SLOTS).map(|number| slot(&format!("-{number}"))));
        let path = slots
            .find(|path| is_replaceable(path))
            .ok_or_else(|| self.write_error(io::Error::other("every autosave slot is unreadable")))?;
        // Starting a new game by mistake and leaving it at once should not cost the game before.
        let previous = slot("-previous");
        if is_replaceable(&previous) {
            let _ = fs::rename(&path, previous);
        }
        staged.persist(&path).map_err(|failed| self.write_error(failed.error))?;
        Ok(path)
    }

    /// The save of either kind that was written last.
    pub(crate) fn latest_save(&self) -> Result<PathBuf, StoreError> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths
            .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
            // In one tick of the clock, `autosave.mino` sorts after `autosave-previous.mino`.
            .max_by_key(|path| {
                (fs::metadata(path).and_then(|metadata| metadata.modified()).ok(), path.clone())
            })
            .ok_or_else(|| StoreError::NoSave { folder: self.folder.clone() })
    }

    fn stage(&self, round: &Round) -> Result<tempfile::NamedTempFile, StoreError> {
        let games = round.players.iter().map(|player| player.game.save().into()).collect();
        file::stage(&self.folder, &SavedRound { versus: round.versus, games })
            .map_err(|e| self.write_error(e))
    }
}
