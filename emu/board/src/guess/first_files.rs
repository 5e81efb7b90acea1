//! What `init` writes, whether it has run a source or a binary.

use std::path::Path;

use mino_files::{Kind, printable};
use mino_sim::Fault;

use crate::{BoardFile, FILE};

const SCENARIO_PATH: &str = "scenarios/start.yaml";
const SCENARIO: &str = "name: the first screen\nsteps:\n  - wait: 2s\n  - snapshot: start\n";

impl BoardFile {
    /// Writes a first board into the current folder, and a first scenario if there is no folder of them. `survey` gives
    /// the board's text, and why the firmware stopped if it did. Returns the lines to show, which end where the
    /// commands to try next begin.
    ///
    /// # Errors
    ///
    /// If there is a board already, the survey fails, or a file cannot be written.
    pub fn init<E: From<Fault>>(
        survey: impl FnOnce() -> Result<(String, Option<String>), E>,
    ) -> Result<Vec<String>, E> {
        let is_there = |path: &str| Path::new(path).symlink_metadata().is_ok();
        let write = |path: &str, text: &str| {
            mino_files::write(path.as_ref(), Kind::new("empty", |_| false), text.as_bytes())
                .map_err(Fault::from)
        };
        if is_there(FILE) {
            return Err(Fault::Input(format!("{FILE} is there already; move it away to guess again")).into());
        }
        let (mut text, crash) = survey()?;
        write(FILE, &text)?;
        if !is_there("scenarios") {
            write(SCENARIO_PATH, SCENARIO)?;
        }
        text.extend(crash.map(|crash| format!("\nThe guess may lack something, since {crash}\n")));
        text += &format!("\nWrote {FILE}. Check each guess, and then:");
        Ok(text.lines().map(|line| printable(line).to_string()).collect())
    }
}
