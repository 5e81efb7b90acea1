//! The rules of the game, with no allocation, I/O or clock.
//!
//! Time is an argument: a [`Game`] is told the time in milliseconds and answers with its next
//! [deadline](Game::deadline), so its caller can sleep in between. Advancing in one step or in many gives the
//! same game. Columns run from 0 at the left, and rows from 0 at the floor upward.
//!
//! ```
//! use mino_core::{Game, Input, Settings};
//!
//! let mut game = Game::new(Settings::default(), 7, 0);
//! assert_eq!(game.deadline(), Some(1000));
//! game.tap(Input::HardDrop, 250);
//! assert!(game.take_events().locked);
//! assert!(!game.stack().row(0).is_empty());
//! ```

#![no_std]

mod bag;
mod board;
mod bot;
mod events;
mod footprint;
mod game;
mod input;
pub mod music;
mod piece;
mod row;
mod score;
mod settings;
mod turn;
mod view;

pub use board::{Board, HEIGHT, VISIBLE_HEIGHT};
pub use bot::Bot;
pub use events::Events;
pub use game::{Game, Outcome, RestoreError, SAVE_LEN};
pub use input::Input;
pub use piece::{Facing, Kind, Piece};
pub use row::{Cell, Row, WIDTH};
pub use score::Clear;
pub use settings::{MAX_LEVEL, Scoring, Settings};
pub use turn::{Spin, Turn, Turned};
pub use view::{View, ViewRow};
