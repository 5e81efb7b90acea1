//! What the command line asks of every kind of target.

use std::path::PathBuf;

/// How to open a target.
#[derive(Debug, Clone, Default)]
pub(crate) struct Setup {
    /// The build that must be running.
    pub(crate) elf: Option<PathBuf>,
    /// Run on the board's own clock instead of in lockstep.
    pub(crate) live: bool,
    /// Wait for ever for firmware that may be stopped in a debugger.
    pub(crate) no_hang_timers: bool,
    /// Keep the display traffic, for a command log or a VCD file.
    pub(crate) record_trace: bool,
    /// A module profile, by name or TOML path, in place of the one that the board names.
    pub(crate) panel: Option<String>,
}
