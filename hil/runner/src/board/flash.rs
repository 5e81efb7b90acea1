//! `mino-hil flash`: puts an image on a board through its debug probe.

use std::path::PathBuf;

use mino_scenario::Fault;

use super::{DEFAULT_CHIP, probe};
use crate::link::Image;
use crate::rig;
use crate::spec::TargetSpec;
use crate::terminal::{say, shown};

const EXAMPLES: &str = "\
Examples:
  mino-hil flash --elf firmware.elf
  mino-hil flash --elf firmware.elf --target probe:0483:374b --chip STM32F051R8";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct FlashArgs {
    /// The image, such as the one that firmware/build makes
    #[arg(long, value_name = "FILE")]
    elf: PathBuf,
    /// The probe, as probe or probe:VID:PID[:SERIAL]
    #[arg(long, short, default_value = "probe")]
    target: TargetSpec,
    /// The chip, as probe-rs names it
    #[arg(long, default_value = DEFAULT_CHIP)]
    chip: String,
    /// Write the image even if the chip already holds it
    #[arg(long)]
    force: bool,
}

pub(crate) fn flash(FlashArgs { elf, target, chip, force }: FlashArgs) -> Result<(), Fault> {
    let image = Image::open(&elf)?;
    let TargetSpec::Probe(selector) = &target else {
        return Err(Fault::Input(format!("`{target}` cannot be flashed: give probe or probe:SELECTOR")));
    };
    let _lock = rig::Board::new(target.clone(), None)?.lock()?;
    if probe::flash(selector.as_deref(), &chip, &image, force)? {
        say(format_args!("Flashed and verified {}", shown(&elf)));
    } else {
        say(format_args!("The chip already holds {}, so it was only reset", shown(&elf)));
    }
    Ok(())
}
