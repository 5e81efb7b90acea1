//! Stands in for the `probe` module in a runner built without that feature.

use mino_scenario::Fault;

use crate::link::{Board, Image};
use crate::setup::Setup;

fn missing<T>() -> Result<T, Fault> {
    Err(Fault::Input("this program was built without the `probe` feature of mino-runner".into()))
}

pub(crate) fn open_probe(_: Option<&str>, _: Option<&str>, _: &Setup) -> Result<Board, Fault> {
    missing()
}

pub(crate) fn attach_probe(_: Option<&str>, _: Option<&str>, _: &Setup) -> Result<Board, Fault> {
    missing()
}

pub(super) fn flash(_: Option<&str>, _: &str, _: &Image, _: bool) -> Result<bool, Fault> {
    missing()
}

pub(crate) fn probe_helper() -> Result<(), Fault> {
    missing()
}

pub(crate) fn list_probes() -> Vec<(String, String)> {
    Vec::new()
}
