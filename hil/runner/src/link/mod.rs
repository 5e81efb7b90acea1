//! The host's end of the link: a board as a [`Target`](mino_scenario::Target), over any transport.
//!
//! From the wire up: a [`Transport`] moves bytes, a `Connection` finds frames in them, a `Client` makes
//! requests and says whose fault a failure is, a `Replica` follows the records, and a [`Board`] runs scenarios.

mod board;
mod client;
mod connection;
mod doctor;
mod ending;
mod errands;
mod holder;
mod image;
mod labgrid;
mod list;
mod port;
mod replica;
mod screenshot;
mod serial;
mod session;
mod tcp;
mod telnet;
#[cfg(test)]
mod tests;
mod timers;
mod transport;

use mino_scenario::Fault;

pub(crate) use self::board::Board;
pub(crate) use self::doctor::{DoctorArgs, doctor};
pub(crate) use self::image::Image;
pub(crate) use self::list::{ListArgs, list};
pub(crate) use self::port::Port;
pub(crate) use self::screenshot::{ScreenshotArgs, screenshot};
pub(crate) use self::serial::Serial;
pub(crate) use self::transport::{Limits, Transport};
use crate::rig;
use crate::setup::Setup;
use crate::spec::TargetSpec;

/// Opens a board on a serial port.
pub(crate) fn open_serial(port: &Port, setup: &Setup) -> Result<Board, Fault> {
    Board::open(&format!("serial:{port}"), setup, Limits::default(), || Serial::open(port))
}

/// Opens a board whose serial port is served at `HOST:PORT`.
pub(crate) fn open_tcp(address: &str, setup: &Setup) -> Result<Board, Fault> {
    Board::open(&format!("tcp:{address}"), setup, Limits::default(), || tcp::Tcp::open(address))
}

/// Acquires a labgrid place and opens its board. The place is released when the board is dropped.
pub(crate) fn open_labgrid(place: &str, setup: &Setup) -> Result<Board, Fault> {
    Board::open(&format!("labgrid:{place}"), setup, Limits::default(), || labgrid::Place::acquire(place))
}

/// Opens whichever board a target names, for the commands that run no scenario.
pub(crate) fn attach(board: &rig::Board, setup: &Setup) -> Result<Board, Fault> {
    match &board.target {
        TargetSpec::Serial(port) => open_serial(&Port::from(port.as_str()), setup),
        TargetSpec::Tcp(address) => open_tcp(address, setup),
        TargetSpec::Labgrid(place) => open_labgrid(place, setup),
        TargetSpec::Probe(selector) => {
            crate::board::attach_probe(selector.as_deref(), board.chip.as_deref(), setup)
        }
        target => Err(Fault::Input(format!("`{target}` is not a board that is already running"))),
    }
}
