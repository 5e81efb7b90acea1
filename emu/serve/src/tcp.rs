//! The board's serial port on loopback TCP, served to one host at a time as ser2net does.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::plug::Plug;

/// How soon a new host is noticed.
const ACCEPT_POLL: Duration = Duration::from_millis(10);

pub(crate) struct TcpPort {
    address: String,
    listener: TcpListener,
    host: Mutex<Option<TcpStream>>,
}

impl TcpPort {
    pub(crate) fn open(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        Ok(Self { address: listener.local_addr()?.to_string(), listener, host: Mutex::default() })
    }

    fn host(&self) -> MutexGuard<'_, Option<TcpStream>> {
        self.host.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn accept(&self, host: &mut Option<TcpStream>) -> io::Result<()> {
        let (mut newcomer, _) = self.listener.accept()?;
        // The last host may have left in the same instant.
        let is_there = |host: &TcpStream| {
            host.peek(&mut [0]).map_or_else(|error| error.kind() == ErrorKind::WouldBlock, |count| count > 0)
        };
        if host.as_ref().is_some_and(is_there) {
            return newcomer.write_all(b"Port already in use\r\n");
        }
        newcomer.set_nonblocking(true)?;
        host.insert(newcomer).set_nodelay(true)
    }
}

impl Plug for TcpPort {
    fn address(&self) -> (&str, &str) {
        ("tcp", &self.address)
    }

    fn read(&self, buffer: &mut [u8]) -> usize {
        let mut host = self.host();
        match host.as_mut().map(|host| host.read(buffer)) {
            Some(Ok(count @ 1..)) => return count,
            Some(Err(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => *host = None,
        }
        // Mostly, nobody is calling.
        let _ = self.accept(&mut host);
        0
    }

    fn write(&self, bytes: &[u8]) {
        let _ = self.host().as_mut().map(|host| host.write_all(bytes));
    }

    fn wait(&self, timeout: Duration) {
        let timeout = timeout.min(ACCEPT_POLL);
        let Some(host) = &*self.host() else { return std::thread::sleep(timeout) };
        if host.set_read_timeout(Some(timeout)).and_then(|()| host.set_nonblocking(false)).is_ok() {
            let _ = (host.peek(&mut [0]), host.set_nonblocking(true));
        }
    }
}
