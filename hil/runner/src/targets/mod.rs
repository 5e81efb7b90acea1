//! What a scenario runs on: the emulator, a board behind a serial port, ser2net, labgrid or a probe, or Renode.
//!
//! ```no_run
//! use mino_runner::targets::{Setup, TargetSpec};
//! use mino_scenario::Session;
//!
//! # fn device() -> mino_sim::Device { unimplemented!() }
//! let mut setup = Setup::default();
//! setup.elf = Some("firmware.elf".into());
//! let board = "serial:/dev/ttyACM0".parse::<TargetSpec>()?.open(&device(), &setup)?;
//!
//! let mut session = Session::start(board, 7, &[])?;
//! session.press("start")?;
//! session.snapshot("tests/snapshots", "playing")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With [`from_env`] in its place, the same test runs on the emulator at a desk and on a board at the bench.

#[cfg(feature = "board-file")]
mod analysed;
#[cfg(any(unix, feature = "probe"))]
mod elf;
mod labgrid;
mod lock;
mod power;
#[cfg_attr(not(feature = "probe"), path = "no_probe.rs")]
pub(crate) mod probe;
#[cfg_attr(not(unix), path = "no_renode.rs")]
mod renode;
pub(crate) mod serial;
mod spec;
mod station;
mod tcp;

use mino_scenario::{Fault, Target, named_board, printable, test_emulator};
use mino_sim::Device;
use mino_sim::role::apart_from_ctrl_c;

#[cfg(feature = "board-file")]
pub(crate) use self::analysed::chip_of_board_file;
pub(crate) use self::lock::{Lock, USUAL_LOCK_WAIT};
pub(crate) use self::power::PowerSwitch;
#[cfg(unix)]
pub use self::renode::Renode;
#[cfg(all(unix, feature = "board-file"))]
pub(crate) use self::renode::binary;
#[cfg(unix)]
pub(crate) use self::renode::{VERSION as RENODE_VERSION, usual_place as usual_renode};
pub use self::spec::{TargetSpec, UnknownTarget};
pub(crate) use self::station::Station;
pub use crate::setup::Setup;

/// Opens the target that `MINO_TARGET` names, as `--target` would, or else the emulator.
///
/// For a board, `MINO_ELF`, `MINO_ANY_BUILD`, `MINO_CHIP` and `MINO_PANEL` stand for the flags of those names. Cargo
/// runs a test in its package's folder, so give paths in full. `MINO_NO_HANG_TIMERS` lets a debugger stop the firmware.
///
/// # Errors
/// If the variable names no target, and as [`TargetSpec::open`].
pub fn from_env(device: &Device) -> Result<Box<dyn Target>, Fault> {
    // The settings for a board may stay in a shell that goes back to the emulator.
    let Some(name) = named_board() else { return test_emulator(device) };
    let unknown = |error| Fault::Input(format!("MINO_TARGET is `{}`, but {error}", printable(&name)));
    name.parse::<TargetSpec>().map_err(unknown)?.open(device, &Setup::from_env())
}

impl TargetSpec {
    /// Opens this target. The emulator runs `device`; a board runs its own firmware.
    ///
    /// A board is locked until the target is dropped. While another test or run has it, this waits, for up to ten
    /// minutes, so tests that share a board need no `--test-threads`.
    ///
    /// # Errors
    /// [`Fault::Input`] if `setup` does not suit the target, [`Fault::Rig`] if the board cannot be reached or runs
    /// another build, and [`Fault::Crash`] if its firmware has stopped.
    pub fn open(&self, device: &Device, setup: &Setup) -> Result<Box<dyn Target>, Fault> {
        Station::new(self.clone()).open_in_turn(device, setup)
    }
}
