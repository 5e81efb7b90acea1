//! `cargo mino init`: a first `mino.toml` and scenario.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use mino_board::{BoardFile, GUESS};
use mino_sim::{Emulator, Options};

use crate::firmware::{Firmware, Selection};
use crate::workspace::Workspace;
use crate::{chip, compile, overlay};

/// Firmware that waits for a network before it draws gives up within this time.
const SURVEY_MS: u64 = 60_000;

pub(crate) fn run(here: &Path, selection: &Selection) -> Result<()> {
    BoardFile::init(|| survey(here, selection))?.iter().for_each(|line| println!("{line}"));
    println!("  cargo mino\n  cargo mino run scenarios --update");
    Ok(())
}

/// The board's text, and why the firmware stopped if it did.
fn survey(here: &Path, selection: &Selection) -> Result<(String, Option<String>)> {
    let firmware = Firmware::find(here, selection)?;
    let workspace = Workspace::write(&firmware, Vec::new())?;
    let chip = chip::of(&firmware.program, &workspace.used)?;
    compile::build(&firmware, &workspace, None)?;

    let drivers = drivers(&firmware, &workspace);
    let variables = [("MINO_CHIP", chip.name.clone().into()), ("MINO_DRIVERS", drivers.join(",").into())];
    let device = compile::device(&firmware, &BoardFile::unknown(chip, &drivers), variables);
    let mut emulator = Emulator::power_on(&device, Options::default());
    let crash = emulator.run_until(SURVEY_MS).err().map(|crash| crash.to_string());
    let guess = emulator.values().get(GUESS).map(ToString::to_string);
    let guess = guess
        .with_context(|| format!("nothing could be guessed: {}", crash.as_deref().unwrap_or_default()))?;
    Ok((guess + &selection.section(), crash))
}

/// The firmware's crates, and the words in its source that look like a chip's name, since one crate may drive many.
fn drivers(firmware: &Firmware, workspace: &Workspace) -> Vec<String> {
    // A program may lie outside its package.
    let programs = firmware.package.programs().filter_map(|program| program.src_path.parent());
    let source: String = programs.chain([firmware.package.folder()]).flat_map(overlay::sources).collect();
    let crates = workspace.used.iter().map(|used| used.package.name.clone());
    crates.chain(controllers(&source)).collect::<BTreeSet<_>>().into_iter().collect()
}

fn controllers(source: &str) -> Vec<String> {
    let name = regex_lite::Regex::new(r"(?i)\b(?:ST|ILI|GC|SSD|SH|UC)\d\w{3,}").expect("it is a pattern");
    name.find_iter(source).map(|word| word.as_str().to_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_controller_is_found_however_its_driver_spells_it() {
        let source = "Builder::new(ILI9341Rgb565, first1234); Ssd1680::new(); Builder::st7789(bus)";
        assert_eq!(super::controllers(source), ["ili9341rgb565", "ssd1680", "st7789"]);
    }
}
