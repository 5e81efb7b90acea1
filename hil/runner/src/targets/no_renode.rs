//! Stands in for the `renode` module on a system that has no pseudo-terminals.

use mino_scenario::Fault;

use crate::link::MirroredBoard;
use crate::setup::Setup;

pub(super) fn missing() -> Fault {
    Fault::Input("the Renode targets need a Unix system".into())
}

pub(super) fn open(_: &Setup) -> Result<MirroredBoard, Fault> {
    Err(missing())
}

pub(super) use open as open_through_probe;
