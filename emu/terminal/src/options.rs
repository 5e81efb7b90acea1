//! What the caller chooses.

use std::path::PathBuf;

use mino_core::Scoring;

/// The most players that share the keyboard.
pub const MAX_PLAYERS: u8 = 4;
/// The highest level that a game can start at.
pub const MAX_START_LEVEL: u8 = 20;

/// How to play. What is left as `None` comes from the configuration file, the saved game or the environment.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// A new game or a saved one.
    pub start: Start,
    /// 1 to [`MAX_PLAYERS`].
    pub players: Option<u8>,
    /// Whether cleared lines send garbage.
    pub versus: bool,
    /// The seed of every round's pieces; without one, each round has its own.
    pub seed: Option<u64>,
    /// The first level, 1 to [`MAX_START_LEVEL`].
    pub level: Option<u8>,
    /// How points are earned.
    pub scoring: Option<Scoring>,
    /// Whether to show where the piece will land.
    pub ghost: Option<bool>,
    /// Whether to play music and effects.
    pub sound: Option<bool>,
    /// A file to record them in.
    pub wav: Option<PathBuf>,
    /// The colours to draw in.
    pub colours: Option<Colours>,
    /// Whether to draw in ASCII alone.
    pub ascii: Option<bool>,
    /// The configuration file, in place of the one in the platform's folder.
    pub config: Option<PathBuf>,
}

/// Where play begins.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Start {
    /// A new game.
    #[default]
    New,
    /// The game saved in this file.
    Load(PathBuf),
    /// The game that was saved last.
    Resume,
}

/// How many colours a terminal shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    /// None.
    Mono,
    /// The 16 of ANSI.
    Ansi16,
    /// The 256 of xterm.
    Ansi256,
    /// 24 bits.
    True,
}
