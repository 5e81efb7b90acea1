//! The test link between a board and the Mino runner.
