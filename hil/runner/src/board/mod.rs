//! Real board images: flashed and tested through a debug probe, brought up on a bench, or run on Renode.

mod bringup;
#[cfg(any(unix, feature = "probe"))]
mod elf;
mod flash;
#[cfg_attr(not(feature = "probe"), path = "no_probe.rs")]
mod probe;
#[cfg_attr(not(unix), path = "no_renode.rs")]
mod renode;

pub(crate) use self::bringup::{BringupArgs, bringup};
pub(crate) use self::flash::{FlashArgs, flash};
pub(crate) use self::probe::{attach_probe, list_probes, open_probe, probe_helper};
#[cfg(unix)]
pub use self::renode::Renode;
pub(crate) use self::renode::{open_renode, open_renode_probe};

/// The chip of the reference board, as probe-rs names it.
const DEFAULT_CHIP: &str = "STM32F072RB";

/// Keeps a terminal's Ctrl-C from a child process, which the runner needs to give the board back.
#[cfg(any(unix, feature = "probe"))]
fn apart_from_ctrl_c(command: &mut std::process::Command) -> &mut std::process::Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}
