//! The three ways in which a target stops a run.

/// Why a target could not do as it was asked. The text names the cause and, where there is one, the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The firmware panicked, faulted, hung or rebooted: a failed test, which is never retried.
    #[error("{0}")]
    Crash(String),
    /// The cable, port, probe or simulator failed. Says nothing about the firmware, and may be retried.
    #[error("{0}")]
    Rig(String),
    /// The request itself is wrong, such as a button that does not exist or a file that is no ELF.
    #[error("{0}")]
    Input(String),
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}
