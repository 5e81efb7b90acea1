//! The simulated board's USB cable: a pseudo-terminal that is opened as any serial port is.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serialport::{SerialPort, TTYPort};

/// How long a relay waits before it looks whether the cable has been pulled.
const PATIENCE: Duration = Duration::from_millis(50);

/// Dropping it pulls the cable.
pub(super) struct Cable {
    pub(super) path: String,
    pulled: Arc<AtomicBool>,
    relays: Vec<JoinHandle<()>>,
    /// With no handle on this end, the other reports a hang-up whenever no host has the port open.
    _host_end: TTYPort,
}

impl Cable {
    pub(super) fn plug(uart: &TcpStream) -> serialport::Result<Self> {
        let (mut board_end, host_end) = TTYPort::pair()?;
        board_end.set_timeout(PATIENCE)?;
        uart.set_read_timeout(Some(PATIENCE))?;
        let pulled = Arc::new(AtomicBool::new(false));
        let relays = vec![
            relay(uart.try_clone()?, board_end.try_clone_native()?, Arc::clone(&pulled)),
            relay(board_end, uart.try_clone()?, Arc::clone(&pulled)),
        ];
        Ok(Self { path: host_end.name().unwrap_or_default(), pulled, relays, _host_end: host_end })
    }
}

impl Drop for Cable {
    fn drop(&mut self) {
        self.pulled.store(true, Ordering::Relaxed);
        for relay in self.relays.drain(..) {
            let _ = relay.join();
        }
    }
}

fn relay(
    mut from: impl Read + Send + 'static,
    mut to: impl Write + Send + 'static,
    pulled: Arc<AtomicBool>,
) -> JoinHandle<()> {
    thread::spawn(move || {
        let mut buffer = [0; 1024];
        while !pulled.load(Ordering::Relaxed) {
            match from.read(&mut buffer).map_err(|error| error.kind()) {
                Err(ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Ok(0) | Err(_) => return,
                // As on a real line, what nobody takes in time is lost.
                Ok(count) => drop(to.write_all(&buffer[..count])),
            }
        }
    })
}
