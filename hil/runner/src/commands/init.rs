//! `init`: a first `mino.toml` and scenario for a binary.

use std::path::PathBuf;

use mino_board::BoardFile;
use mino_scenario::Fault;

use crate::project::program;
use crate::targets::binary;
use crate::terminal::{self, shown};

/// Guesses mino.toml from one run of an STM32 binary on Renode, and from a CubeMX .ioc file near it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mino-hil init --elf Debug/firmware.elf\n  mino-hil init --elf firmware.hex --chip stm32f103c8"
)]
pub(crate) struct Args {
    /// The firmware: an ELF, HEX or BIN file
    #[arg(long, value_name = "FILE")]
    elf: PathBuf,
    /// The chip, if neither the file nor an .ioc file names it
    #[arg(long)]
    chip: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result<(), Fault> {
    let lines = BoardFile::init(|| binary::survey(&args.elf, args.chip.as_deref()))?;
    lines.into_iter().for_each(terminal::say);
    let (program, flags) = (program(), format!("--target renode --elf {}", shown(&args.elf)));
    terminal::say(format!("  {program} window {flags}\n  {program} run scenarios --update {flags}"));
    Ok(())
}
