//! `mino-hil screenshot`: the screen of a board in normal play.

use std::path::PathBuf;

use mino_scenario::{Fault, write_file};

use crate::setup::Setup;
use crate::spec::TargetSpec;

#[derive(Debug, clap::Args)]
pub(crate) struct ScreenshotArgs {
    /// The board, such as serial:/dev/ttyACM0 or probe
    #[arg(long, short)]
    target: TargetSpec,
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

pub(crate) fn screenshot(ScreenshotArgs { target, out, elf, panel }: ScreenshotArgs) -> Result<(), Fault> {
    let mut board = super::attach(&target, &Setup { elf, panel, ..Setup::default() })?;
    write_file(&out, &board.screenshot()?.to_png())?;
    println!("{}: pixels from the tap, by a redraw; the glass itself was not read", out.display());
    if let Some(reason) = board.replica.panel.blank() {
        println!("the screen is blank: {reason}");
    }
    Ok(())
}
