//! Where a host reaches the board.

use std::time::Duration;

pub(crate) trait Plug: Send + Sync {
    /// The kind of target, and what follows its colon.
    fn address(&self) -> (&str, &str);

    /// Takes what has arrived, without waiting.
    fn read(&self, buffer: &mut [u8]) -> usize;

    /// What nobody reads is lost, as it is from a UART.
    fn write(&self, bytes: &[u8]);

    /// Waits for bytes. It may end early.
    fn wait(&self, timeout: Duration);

    /// Lets the next host in, if the last was killed while it had the port to itself.
    fn forget_exclusion(&self) {}
}
