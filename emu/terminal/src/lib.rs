//! The game in a terminal, for one to four players.
