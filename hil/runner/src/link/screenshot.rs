//! `mino-hil screenshot`: the screen of a board in normal play.

use std::path::PathBuf;

use mino_scenario::{Fault, write_file};

use crate::rig;
use crate::setup::Setup;
use crate::spec::TargetSpec;
use crate::terminal::{say, shown};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  mino-hil screenshot --target serial:/dev/ttyACM0 --out now.png

The picture is decoded from a redraw, so it shows what the firmware would draw, not what is on the glass.")]
pub(crate) struct ScreenshotArgs {
    /// The board, such as serial:/dev/ttyACM0 or probe
    #[arg(long, short)]
    target: TargetSpec,
    /// The chip behind a probe, as probe-rs names it
    #[arg(long)]
    chip: Option<String>,
    /// The PNG file to write
    #[arg(long, short, value_name = "FILE", default_value = "screenshot.png")]
    out: PathBuf,
    /// The build that the board must be running
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
    /// A module profile, by name or TOML path, in place of the one that the board names
    #[arg(long)]
    panel: Option<String>,
}

pub(crate) fn screenshot(
    ScreenshotArgs { target, chip, out, elf, panel }: ScreenshotArgs,
) -> Result<(), Fault> {
    let entry = rig::Board::new(target, chip)?;
    let _lock = entry.lock()?;
    let mut board = super::attach(&entry, &Setup { elf, panel, ..Setup::default() })?;
    write_file(&out, &board.screenshot()?.to_png())?;
    say(format!("{}: pixels from the tap, by a redraw; the glass itself was not read", shown(&out)));
    if let Some(reason) = board.replica.panel.blank() {
        say(format!("the screen is blank: {reason}"));
    }
    Ok(())
}
