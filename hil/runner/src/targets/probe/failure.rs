//! probe-rs's errors as faults.

use std::error::Error;

use mino_scenario::Fault;

pub(super) fn probe_failed(error: impl Error) -> Fault {
    Fault::Rig(format!("the probe's connection failed: {}", explain(&error)))
}

/// probe-rs keeps the cause at the end of a chain of errors.
pub(super) fn explain(error: &dyn Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(|error| error.to_string().trim_end_matches('.').to_owned()).collect::<Vec<_>>().join(": ")
}
