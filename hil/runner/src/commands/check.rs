//! `check`: what can be found wrong without running anything.

use std::fs;
use std::path::PathBuf;

use mino_scenario::{Description, Emulator, Fault, Status, Suite, Target};
use mino_sim::Device;

use crate::terminal::{self, counted, shown};

const EXAMPLES: &str = "\
Examples:
  mino-hil check scenarios            exits 2 for a bad scenario, 1 for an unreferenced picture
  mino-hil check scenarios --prune";

/// Reads scenarios without running them, and finds stored pictures that none of them uses
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Scenario files, or folders of them. Only a folder is searched for unreferenced pictures
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Delete the unreferenced pictures
    #[arg(long)]
    prune: bool,
}

/// All that `run` refuses before it starts.
pub(super) fn on_target(suite: &mut Suite, device: &Device, target: &Description) {
    let screen = device.profile().size();
    suite.check(|scenario| {
        scenario.check(target).and_then(|()| scenario.check_looks(&target.controls, screen))
    });
}

pub(crate) fn run(args: &Args, device: &Device) -> Result<Status, Fault> {
    let mut suite = Suite::load(&args.paths, &device.controls());
    on_target(&mut suite, device, &Emulator::new(device).describe());
    // A scenario that cannot be read may be the one that uses a picture.
    if !suite.errors.is_empty() {
        suite.errors.iter().for_each(terminal::complain);
        return Ok(Status::Invalid);
    }
    let mut unreferenced = Vec::new();
    for folder in args.paths.iter().filter(|path| path.is_dir()) {
        unreferenced.extend(suite.unreferenced(folder)?);
    }
    unreferenced.sort();
    unreferenced.dedup();
    for path in &unreferenced {
        if args.prune {
            fs::remove_file(path)
                .map_err(|error| Fault::Input(format!("cannot delete {}: {error}", shown(path))))?;
        }
        terminal::say(format!("{} {}", if args.prune { "deleted" } else { "unreferenced" }, shown(path)));
    }
    terminal::say(format!(
        "{} well formed, {}",
        counted(suite.scenarios.len(), "scenario"),
        counted(unreferenced.len(), "unreferenced file")
    ));
    Ok(if unreferenced.is_empty() || args.prune { Status::Passed } else { Status::Failed })
}
