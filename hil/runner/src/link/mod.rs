//! The host's end of the link: a board as a [`Target`](mino_scenario::Target), over any transport.
//!
//! From the wire up: a [`Transport`] moves bytes, a `Connection` finds frames in them, a `Client` makes requests
//! and says whose fault a failure is, a [`LinkedBoard`] runs errands, and a [`MirroredBoard`] runs scenarios.

mod board;
mod client;
mod connection;
mod ending;
mod errands;
mod image;
mod mirror;
mod mirrored;
mod session;
mod tap;
#[cfg(test)]
mod tests;
mod timers;
mod transport;

pub(crate) use self::board::LinkedBoard;
pub(crate) use self::client::MAY_HAVE_HUNG;
pub(crate) use self::errands::Survey;
pub(crate) use self::image::Image;
pub(crate) use self::mirrored::MirroredBoard;
pub(crate) use self::transport::{Transport, or_nothing};
