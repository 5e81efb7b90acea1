//! The simulated board's USB cable: a pseudo-terminal that is opened as any serial port is.

use std::io::{ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mino_sim::chip::Pin;
use mino_stm32::Bench;
use serialport::{SerialPort, TTYPort};

/// USART2, on PA2 and PA3.
pub(super) const TX: Pin = Pin(2);
const RX: Pin = Pin(3);
/// How long the relay waits before it looks whether the cable has been pulled.
const PATIENCE: Duration = Duration::from_millis(50);

/// Dropping it pulls the cable.
pub(super) struct Cable {
    pub(super) path: String,
    board_end: TTYPort,
    pulled: Arc<AtomicBool>,
    relay: Option<JoinHandle<()>>,
    /// With no handle on this end, the other reports a hang-up whenever no host has the port open.
    _host_end: TTYPort,
}

impl Cable {
    pub(super) fn plug(bench: Bench) -> serialport::Result<Self> {
        let (mut board_end, host_end) = TTYPort::pair()?;
        board_end.set_timeout(PATIENCE)?;
        let (mut from, pulled) = (board_end.try_clone_native()?, Arc::new(AtomicBool::new(false)));
        let is_pulled = Arc::clone(&pulled);
        let relay = thread::spawn(move || {
            let mut buffer = [0; 1024];
            while !is_pulled.load(Ordering::Relaxed) {
                match from.read(&mut buffer).map_err(|error| error.kind()) {
                    Err(ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                    Ok(count @ 1..) if bench.send(RX, buffer[..count].into()).is_ok() => {}
                    _ => return,
                }
            }
        });
        let path = host_end.name().unwrap_or_default();
        Ok(Self { path, board_end, pulled, relay: Some(relay), _host_end: host_end })
    }

    /// As on a real line, what nobody takes in time is lost.
    pub(super) fn carry(&mut self, bytes: &[u8]) {
        let _ = self.board_end.write_all(bytes);
    }
}

impl Drop for Cable {
    fn drop(&mut self) {
        self.pulled.store(true, Ordering::Relaxed);
        let _ = self.relay.take().map(JoinHandle::join);
    }
}
