//! The game in a terminal, for one to four players.
//!
//! ```no_run
//! let mut options = mino_terminal::Options::default();
//! options.players = Some(2);
//! let exit = mino_terminal::run(&options)?;
//! println!("saved to {:?}", exit.saved);
//! # Ok::<(), mino_terminal::Error>(())
//! ```
//!
//! [`run`] takes over the terminal and blocks until a key, a signal or a deadline. Each goes to the app, which holds
//! the games and the current screen but knows no terminal; then one update draws what the app wants shown and
//! writes only the cells that differ from what is there.

mod app;
mod backend;
mod config;
mod options;
mod round;
mod run;
mod session;
mod sound;
mod store;
#[cfg(test)]
mod tests;
mod tty;
mod ui;

pub use config::ConfigError;
pub use options::{Colours, MAX_PLAYERS, MAX_START_LEVEL, Options, Start};
pub use run::{Error, Exit, run};
pub use store::StoreError;
