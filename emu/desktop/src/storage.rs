//! An EEPROM that lives in a file between runs.

use std::path::{Path, PathBuf};

use mino_sim::window::Window;
use mino_sim::{Board, Device, Eeprom, EepromChip, EepromFile, EepromFileError};

use crate::{Error, tell};

/// Which part to keep, and where.
#[derive(Clone, Debug)]
pub struct Storage {
    part: String,
    chip: EepromChip,
    path: PathBuf,
}

pub(crate) struct OpenStorage {
    part: String,
    /// `None` while another window has it.
    file: Option<EepromFile>,
}

impl Storage {
    /// Keeps the device's part of this name, which is such a chip, in the file at `path`.
    pub fn new(part: &str, chip: EepromChip, path: PathBuf) -> Self {
        Self { part: part.to_owned(), chip, path }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Fits `device` with what the file holds. A second window plays on a copy that it does not save.
    pub(crate) fn open(self, device: &mut Device, window: &mut Window) -> Result<OpenStorage, Error> {
        let (eeprom, file) = match EepromFile::open(&self.path, self.chip) {
            Ok(file) => (file.eeprom(), Some(file)),
            Err(busy @ EepromFileError::InUse(_)) => {
                tell(&format!("warning: {busy}, so this one will not save"));
                window.say("another window has the EEPROM, so this one will not save");
                (EepromFile::read(&self.path, self.chip)?, None)
            }
            Err(error) => return Err(error.into()),
        };
        *device = device.clone().with_hardware(|hardware| hardware.part(&self.part, move |_| eeprom.clone()));
        Ok(OpenStorage { part: self.part, file })
    }
}

impl OpenStorage {
    pub(crate) fn save(&mut self, board: &Board) -> Result<(), Error> {
        let Some(file) = &mut self.file else { return Ok(()) };
        Ok(board.with_part(&self.part, |eeprom: &mut Eeprom| file.save(eeprom)).unwrap_or(Ok(()))?)
    }
}
