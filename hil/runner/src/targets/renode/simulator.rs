//! A chip that runs by itself on a Renode.

use std::sync::Arc;

use mino_scenario::Fault;
use mino_stm32::{Bench, Binary, Gone};

use super::process::{Process, explainer};
use crate::interrupt;

/// Dropping it ends Renode.
pub(crate) struct Simulator {
    pub(super) bench: Bench,
    probe: Option<String>,
    _process: Arc<Process>,
}

impl Simulator {
    pub(crate) fn start(binary: Result<Binary, mino_stm32::Error>) -> Result<Self, Fault> {
        let binary = binary.map_err(|error| Fault::Input(error.to_string()))?;
        let (process, stream) = Process::start(&binary.files())?;
        Ok(Self { bench: Bench::new(binary, stream, explainer(&process)), probe: None, _process: process })
    }

    pub(crate) fn call<T>(&self, call: impl FnOnce(&Bench) -> Result<T, Gone>) -> Result<T, Fault> {
        interrupt::check()?;
        call(&self.bench).map_err(|gone| Fault::Rig(gone.to_string()))
    }

    /// Fails if Renode has gone.
    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.call(Bench::check)
    }

    pub(crate) fn probe_selector(&mut self) -> Result<String, Fault> {
        let selector = self.probe.take().map_or_else(|| self.bench.serve_probe(), Ok);
        let selector =
            selector.map_err(|error| Fault::Rig(format!("cannot make a virtual probe: {error}")))?;
        Ok(self.probe.insert(selector).clone())
    }
}
