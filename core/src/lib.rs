//! The rules of the game, with no allocation, I/O or clock.
