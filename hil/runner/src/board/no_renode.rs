//! Stands in for the `renode` module on a system that has no pseudo-terminals.

use mino_scenario::Fault;

use crate::link::Board;
use crate::setup::Setup;

pub(crate) fn open_renode(_: &Setup) -> Result<Board, Fault> {
    Err(Fault::Input("the Renode targets need a Unix system".into()))
}

pub(crate) use open_renode as open_renode_probe;
