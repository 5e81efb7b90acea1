//! A debug probe on a loopback port.
//!
//! It speaks the protocol of the Glasgow "probe-rs" applet, the one probe that probe-rs reaches over TCP: COBS packets
//! whose first byte is an endpoint, and whose rest is whole commands. A command for SWD is a byte with APnDP, RnW and the
//! register, or with a flag for a sequence, and then a word unless it reads.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use super::{Bench, Gone};
use crate::protocol::Order;

const ROOT_ENDPOINT: u8 = 0;
const IDENTIFY: u8 = 0x00;
const GET_CLOCK: u8 = 0x10;
const GET_DIVISOR: u8 = 0x11;
const SET_DIVISOR: u8 = 0x12;
const ASSERT_RESET: u8 = 0x20;
const CLEAR_RESET: u8 = 0x21;
const CLOCK_HZ: u32 = 24_000_000;
/// How often the listener looks whether Renode is still there.
const GLANCE: Duration = Duration::from_millis(10);

impl Bench {
    /// Puts a probe on the chip, and returns the selector by which probe-rs finds it.
    ///
    /// # Errors
    ///
    /// If no loopback port can be had.
    pub fn serve_probe(&self) -> io::Result<String> {
        let (bench, listener) = (self.clone(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        let selector = format!("20b7:9db1:tcp:{}", listener.local_addr()?);
        listener.set_nonblocking(true)?;
        thread::spawn(move || {
            while bench.check().is_ok() {
                match listener.accept() {
                    // Its client has gone, or has sent half a command. The next one starts afresh.
                    Ok((client, _)) => _ = bench.serve(&client),
                    Err(_) => thread::sleep(GLANCE),
                }
            }
        });
        Ok(selector)
    }

    fn serve(&self, mut client: &TcpStream) -> io::Result<()> {
        client.set_nonblocking(false).and(client.set_nodelay(true))?;
        let mut divisor = [0; 2];
        for packet in BufReader::new(client).split(0) {
            let packet = cobs::decode_vec(&packet?).map_err(|_| ErrorKind::InvalidData)?;
            let Some((&endpoint, commands)) = packet.split_first() else { continue };
            let answer = if endpoint == ROOT_ENDPOINT {
                self.manage(commands, &mut divisor)
            } else {
                self.transfer(commands)
            };
            let answer = answer.map_err(io::Error::other)?;
            if !answer.is_empty() {
                client
                    .write_all(&[cobs::encode_vec(&[&[endpoint], &answer[..]].concat()), vec![0]].concat())?;
            }
        }
        Ok(())
    }

    fn manage(&self, commands: &[u8], divisor: &mut [u8; 2]) -> Result<Vec<u8>, Gone> {
        let (mut commands, mut answer) = (commands.iter().copied(), Vec::new());
        while let Some(command) = commands.next() {
            match command {
                IDENTIFY => answer.extend(b"probe-rs,v01"),
                GET_CLOCK => answer.extend(CLOCK_HZ.to_le_bytes()),
                GET_DIVISOR => answer.extend(*divisor),
                SET_DIVISOR => divisor.fill_with(|| commands.next().unwrap_or_default()),
                ASSERT_RESET | CLEAR_RESET => self.hold_in_reset(command == ASSERT_RESET)?,
                _ => {}
            }
        }
        Ok(answer)
    }

    fn transfer(&self, commands: &[u8]) -> Result<Vec<u8>, Gone> {
        let commands = commands.to_vec();
        self.call(move |turn| turn.ask(Order::Swd, 0, [0, 0], &commands))
    }
}
