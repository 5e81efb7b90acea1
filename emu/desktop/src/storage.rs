//! An EEPROM that lives in a file between runs.

use std::path::{Path, PathBuf};

use mino_sim::window::Window;
use mino_sim::{EepromChip, EepromFile, EepromFileError, Machine, Options, Part};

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

    /// Starts the part with what the file holds. A second window plays on a copy that it does not save.
    pub(crate) fn open(self, options: &mut Options, window: &mut Window) -> Result<OpenStorage, Error> {
        let (eeprom, file) = match EepromFile::open(&self.path, self.chip) {
            Ok(file) => (file.eeprom(), Some(file)),
            Err(busy @ EepromFileError::InUse(_)) => {
                tell(&format!("warning: {busy}, so this one will not save"));
                window.say("another window has the EEPROM, so this one will not save");
                (EepromFile::read(&self.path, self.chip)?, None)
            }
            Err(error) => return Err(error.into()),
        };
        options.parts.extend(eeprom.save().map(|state| (self.part.clone(), state)));
        Ok(OpenStorage { part: self.part, file })
    }
}

impl OpenStorage {
    pub(crate) fn save(&mut self, machine: &mut dyn Machine) -> Result<(), Error> {
        let Some(file) = &mut self.file else { return Ok(()) };
        // After a crash that left nothing to look at, the file keeps what it has.
        let Ok(Some(state)) = machine.save_part(&self.part) else { return Ok(()) };
        let mut eeprom = file.eeprom();
        eeprom.restore(&state);
        Ok(file.save(&eeprom)?)
    }
}
