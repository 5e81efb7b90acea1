//! A serial port behind ser2net, served raw or as Telnet.

mod telnet;

use std::io::{self, BufReader, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use mino_scenario::Fault;

use self::telnet::{DONT, IAC, Telnet, WILL};
use crate::link::{Transport, or_nothing};

const CONNECT_LIMIT: Duration = Duration::from_secs(4);
/// ser2net turns a second client away at once, with these words.
const IN_USE: &str = "already in use";
const REFUSAL_LIMIT: Duration = Duration::from_millis(500);
const WRITE_LIMIT: Duration = Duration::from_millis(50);

/// A Telnet server speaks first, and a board's first byte is a zero, so the first bytes tell which it is.
enum Dialect {
    Unknown,
    Raw,
    Telnet(Telnet),
}

pub(super) struct Tcp {
    address: String,
    stream: TcpStream,
    dialect: Dialect,
}

impl Tcp {
    pub(super) fn open(address: &str) -> Result<Self, Fault> {
        Self::connect(address).map_err(|error| {
            Fault::Rig(format!("cannot connect to {address} ({error}): check that ser2net serves that port"))
        })
    }

    /// The server's addresses, which are the same by whichever of its names.
    pub(super) fn lock_names(address: &str) -> Vec<String> {
        let name = |found: SocketAddr| match found.ip().to_canonical() {
            ip if ip == Ipv4Addr::LOCALHOST || ip == Ipv6Addr::LOCALHOST => {
                format!("tcp:localhost:{}", found.port())
            }
            ip => format!("tcp:{}", SocketAddr::new(ip, found.port())),
        };
        address.to_socket_addrs().into_iter().flatten().map(name).collect()
    }

    /// Fails if the server says that someone else has the port.
    pub(super) fn check_free(address: &str) -> Result<(), Fault> {
        let Ok(Self { stream, .. }) = Self::connect(address) else { return Ok(()) };
        let (started, mut said) = (Instant::now(), Vec::new());
        if stream.set_read_timeout(Some(REFUSAL_LIMIT)).is_ok() {
            let bytes = BufReader::new(stream).bytes().map_while(Result::ok);
            said.extend(bytes.take_while(|_| started.elapsed() < 2 * REFUSAL_LIMIT).take(1024));
        }
        if String::from_utf8_lossy(&said).contains(IN_USE) {
            return Err(Fault::Rig(format!("another client is using the port at {address}")));
        }
        Ok(())
    }

    fn connect(address: &str) -> io::Result<Self> {
        let candidates: Vec<_> = address.to_socket_addrs()?.collect();
        let limit = CONNECT_LIMIT / candidates.len().max(1) as u32;
        let none = Err(io::ErrorKind::AddrNotAvailable.into());
        let stream = candidates
            .iter()
            .fold(none, |found, to| found.or_else(|_| TcpStream::connect_timeout(to, limit)))?;
        // Every frame is small, and waited for.
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(WRITE_LIMIT))?;
        Ok(Self { address: address.into(), stream, dialect: Dialect::Unknown })
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() { Ok(()) } else { or_nothing(self.stream.write(bytes)).map(drop) }
    }
}

impl Transport for Tcp {
    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        self.stream.set_read_timeout(Some(timeout))?;
        let count = or_nothing(self.stream.read(buffer))?;
        match (&self.dialect, &buffer[..count]) {
            (Dialect::Unknown, [IAC, WILL..=DONT, ..]) => {
                self.dialect = Dialect::Telnet(Telnet::default());
                self.send(&telnet::OPENING)?;
            }
            (Dialect::Unknown, [_, ..]) => self.dialect = Dialect::Raw,
            _ => {}
        }
        let Dialect::Telnet(telnet) = &mut self.dialect else { return Ok(count) };
        let mut replies = Vec::new();
        let data: Vec<_> =
            buffer[..count].iter().filter_map(|&byte| telnet.decode(byte, &mut replies)).collect();
        buffer[..data.len()].copy_from_slice(&data);
        self.send(&replies).map(|()| data.len())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self.dialect {
            Dialect::Telnet(_) => self.send(&telnet::escape(bytes)),
            Dialect::Unknown | Dialect::Raw => self.send(bytes),
        }
    }

    /// ser2net hangs up when its port vanishes.
    fn find_again(&mut self) -> io::Result<bool> {
        Ok(Self::connect(&self.address).map(|again| *self = again).is_ok())
    }
}
