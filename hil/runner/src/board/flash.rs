//! `mino-hil flash`: puts an image on a board through its debug probe.

use std::path::PathBuf;

use mino_scenario::Fault;

use super::{DEFAULT_CHIP, probe};
use crate::link::Image;
use crate::spec::TargetSpec;

#[derive(Debug, clap::Args)]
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
    let TargetSpec::Probe(selector) = target else {
        return Err(Fault::Input(format!("`{target}` cannot be flashed: give probe or probe:SELECTOR")));
    };
    if probe::flash(selector.as_deref(), &chip, &image, force)? {
        println!("Flashed and verified {}", elf.display());
    } else {
        println!("The chip already holds {}, so it was only reset", elf.display());
    }
    Ok(())
}
