//! What a game reports for sound, animation and versus play.

use crate::Clear;

/// What has happened since [`Game::take_events`](crate::Game::take_events) was last called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Events {
    /// A piece moved sideways.
    pub shifted: bool,
    /// A piece turned.
    pub turned: bool,
    /// A piece went into hold.
    pub held: bool,
    /// A piece was hard-dropped.
    pub hard_dropped: bool,
    /// A piece locked.
    pub locked: bool,
    /// The latest lock that cleared lines or was a T-spin.
    pub clear: Option<Clear>,
    /// The level rose.
    pub level_up: bool,
    /// Garbage rows for an opponent, after cancelling those that were waiting here.
    pub garbage_sent: u8,
    /// Garbage rose into the well.
    pub garbage_rose: bool,
    /// The game ended.
    pub ended: Option<crate::Outcome>,
}
