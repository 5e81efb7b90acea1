//! `--record`.

use std::fs;
use std::path::{Path, PathBuf};

use mino_scenario::{Fault, Recorder, Snapshots};
use mino_sim::Emulator;
use mino_sim::window::{Request, Window};

use crate::Error;

pub(crate) struct Recording {
    recorder: Recorder,
    path: PathBuf,
}

impl Recording {
    /// Saves at once, so that a path which cannot be written is found before the play and not after.
    pub(crate) fn start(path: &Path, seed: u64) -> Result<Self, Error> {
        keep_earlier_file(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let recorder = Recorder::new(&name, seed);
        recorder.save(path, 0)?;
        Ok(Self { recorder, path: path.to_owned() })
    }

    /// Takes down a request before it is carried out, so that one which crashes the firmware is kept.
    pub(crate) fn note(
        &mut self,
        request: &Request,
        emulator: &Emulator,
        window: &mut Window,
    ) -> Result<(), Error> {
        let now = emulator.now();
        match request {
            Request::Button(name, state) => self.recorder.button(now, name, *state),
            Request::PowerCycle => self.recorder.power_cycle(now),
            Request::Snapshot => {
                let name = self.snapshot(emulator)?;
                self.recorder.save(&self.path, now)?;
                window.say(&format!("recorded snapshot {name}"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Play that ended well closes with a snapshot, so that the scenario always checks something.
    pub(crate) fn finish(mut self, emulator: &Emulator, ended_well: bool) -> Result<(), Error> {
        if ended_well {
            self.snapshot(emulator)?;
        }
        self.recorder.save(&self.path, emulator.now())?;
        eprintln!("recorded {}", self.path.display());
        Ok(())
    }

    fn snapshot(&mut self, emulator: &Emulator) -> Result<String, Fault> {
        let name = self.recorder.snapshot(emulator.now(), &emulator.board().picture());
        keep_earlier_file(&Snapshots::beside(&self.path).accepted_path(&name)).map(|()| name)
    }
}

/// The file may be a scenario that someone has worked on since it was recorded, or one of its pictures.
fn keep_earlier_file(path: &Path) -> Result<(), Fault> {
    if fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
        let kept = path.with_added_extension("bak");
        fs::rename(path, &kept)
            .map_err(|error| Fault::Input(format!("cannot move {}: {error}", path.display())))?;
        eprintln!("the earlier {} is now {}", path.display(), kept.display());
    }
    Ok(())
}
