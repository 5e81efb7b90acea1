//! `window`: the firmware, to play with.

use std::path::PathBuf;

use mino_scenario::Fault;
use mino_sim::Device;

use crate::project::Project;
use crate::targets::TargetSpec;

const EXAMPLES: &str = "\
Examples:
  mino-hil window --record bug.yaml
  mino-hil window --replay bug.yaml --until 12
  mino-hil window --target renode --elf firmware.elf";

/// Plays the firmware in a window
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub(crate) struct Args {
    /// emu, or renode for an STM32 binary on the board of mino.toml
    #[arg(long, default_value = "emu")]
    target: TargetSpec,
    /// That binary: an ELF, HEX or BIN file
    #[arg(long, value_name = "FILE", requires = "target")]
    elf: Option<PathBuf>,
    #[command(flatten)]
    window: mino_desktop::Args,
}

pub(crate) fn run(args: &Args, device: &Device) -> Result<(), Fault> {
    let play = |device: &Device| {
        mino_desktop::run(device, &args.window, None).map_err(|error| match error.exit_code() {
            1 => Fault::crash(error.to_string()),
            _ => Fault::Input(error.to_string()),
        })
    };
    match args.target {
        TargetSpec::Emu if args.elf.is_none() => {
            Project::current().check_has_firmware().and_then(|()| play(device))
        }
        #[cfg(all(unix, feature = "board-file"))]
        TargetSpec::Renode => {
            let binary = crate::targets::binary::Loaded::new(args.elf.as_deref())?;
            binary.judged(play(&binary.running.device()))
        }
        _ => Err(Fault::Input(
            "the window shows the emulator, or under mino-hil a binary with --target renode --elf FILE"
                .into(),
        )),
    }
}
