//! The flags that say what to run on.

use std::path::PathBuf;

use mino_scenario::Fault;

use crate::rig::{Board, Rig};
use crate::setup::Setup;
use crate::spec::TargetSpec;

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub(super) struct Targets {
    /// emu, serial:PORT, probe[:SELECTOR], renode, renode:probe, tcp:HOST:PORT or labgrid:PLACE
    #[arg(long, default_value = "emu", verbatim_doc_comment)]
    target: TargetSpec,
    /// The build to test. A board that runs another is flashed (over a probe) or refused
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
    /// The chip behind a probe, as probe-rs names it
    #[arg(long, conflicts_with = "rig")]
    chip: Option<String>,
    /// A module profile, by name or TOML path, in place of the one that the board names
    #[arg(long, value_name = "PROFILE")]
    panel: Option<String>,
    /// Use the boards of a rig file instead of one target
    #[arg(long, value_name = "FILE", conflicts_with = "target")]
    rig: Option<PathBuf>,
    /// Use only this board of the rig; may be given again
    #[arg(long, value_name = "NAME", requires = "rig")]
    board: Vec<String>,
    /// Never give up on firmware that does not answer, so that it can be stopped in a debugger
    #[arg(long)]
    no_hang_timers: bool,
}

impl Targets {
    pub(super) fn setup(&self) -> Setup {
        Setup {
            elf: self.elf.clone(),
            no_hang_timers: self.no_hang_timers,
            panel: self.panel.clone(),
            ..Setup::default()
        }
    }

    pub(super) fn rig(&self) -> Result<Rig, Fault> {
        match &self.rig {
            Some(path) => Rig::load(path)?.only(&self.board),
            None => Ok(Rig::of_one(Board::new(self.target.clone(), self.chip.clone())?)),
        }
    }

    pub(super) fn one_board(&self) -> Result<Board, Fault> {
        let [board] = <[Board; 1]>::try_from(self.rig()?.boards)
            .map_err(|_| Fault::Input("this command uses one board; pick it with --board NAME".into()))?;
        Ok(board)
    }
}
