//! `flash`: puts an image on a board through its debug probe.

use std::path::PathBuf;

use mino_scenario::Fault;

use crate::link::Image;
use crate::targets::{Station, TargetSpec, probe};
use crate::terminal::{say, shown};

const EXAMPLES: &str = "\
Examples:
  mino-hil flash --elf firmware.elf
  mino-hil flash --elf firmware.elf --target probe:0483:374b --chip STM32F051R8";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The image, as the linker wrote it
    #[arg(long, value_name = "FILE")]
    elf: PathBuf,
    /// The probe, as probe or probe:VID:PID[:SERIAL]
    #[arg(long, short, default_value = "probe")]
    target: TargetSpec,
    /// The chip, as probe-rs names it, if it is not that of mino.toml
    #[arg(long)]
    chip: Option<String>,
    /// Write the image even if the chip already holds it
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(Args { elf, target, chip, force }: &Args) -> Result<(), Fault> {
    let image = Image::open(elf)?;
    let TargetSpec::Probe(selector) = target else {
        return Err(Fault::Input(format!("`{target}` cannot be flashed: give probe or probe:SELECTOR")));
    };
    #[cfg(feature = "board-file")]
    let chip = &chip.clone().map_or_else(crate::targets::chip_of_board_file, |chip| Ok(Some(chip)))?;
    let _lock = Station::new(target.clone()).lock()?;
    if probe::flash(selector.as_deref(), chip.as_deref(), &image, *force)? {
        say(format_args!("Flashed and verified {}", shown(elf)));
    } else {
        say(format_args!("The chip already holds {}, so it was only reset", shown(elf)));
    }
    Ok(())
}
