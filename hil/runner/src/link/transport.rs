//! What the link runs over.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::time::{Duration, Instant};

use mino_scenario::Fault;

/// Bytes to and from a board. They may be lost, damaged or repeated: the link sees to that.
pub(crate) trait Transport {
    /// Waits up to `timeout` for bytes, and says how many came. An error means that the board is gone.
    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize>;

    /// Sends a frame. What there is no room for is dropped, not waited for.
    fn write(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// Looks once for a board that is gone, as a USB port is for a moment after a reset. An error gives up.
    fn find_again(&mut self) -> io::Result<bool> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Cuts the board's power and restores it. `false` where there is no switch.
    fn power_cycle(&mut self) -> Result<bool, Fault> {
        Ok(false)
    }

    /// Has `switch` cut the power and restore it. A transport that cannot outlast that connects again afterwards.
    fn across_power_cut(&mut self, switch: &mut dyn FnMut() -> Result<(), Fault>) -> Result<(), Fault> {
        switch()
    }

    /// Why the board has stopped answering, where that can be found out.
    fn post_mortem(&mut self) -> Option<Fault> {
        None
    }

    /// Where a probe found the core when the board last fell silent.
    fn stuck_at(&mut self) -> Option<u32> {
        None
    }

    /// The clock that the link's timers run on.
    fn now(&self) -> Instant {
        Instant::now()
    }

    /// What a session's nonce is made from.
    fn random(&mut self) -> u32 {
        // The keys of a hash map come from the system, so runs differ even when started in the same instant.
        RandomState::new().hash_one(()) as u32
    }
}

/// How long each end waits for the other. `None` is for ever.
#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    /// For an answer from the board. Longer than its watchdog, so that a hang is told from a dead cable.
    pub(super) answer: Option<Duration>,
    /// For a word from the host, on the board's clock. Then the board goes back to normal play.
    pub(super) patience: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { answer: Some(Duration::from_secs(6)), patience: Some(Duration::from_secs(5)) }
    }
}

/// Counts a wait that ended with nothing moved as no bytes, rather than as an error.
pub(crate) fn or_nothing(moved: io::Result<usize>) -> io::Result<usize> {
    use io::ErrorKind::{Interrupted, TimedOut, UnexpectedEof, WouldBlock};
    match moved {
        Ok(0) => Err(io::Error::new(UnexpectedEof, "closed at the other end")),
        Err(error) if matches!(error.kind(), TimedOut | WouldBlock | Interrupted) => Ok(0),
        moved => moved,
    }
}
