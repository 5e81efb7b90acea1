//! Following a run as it goes.

use mino_panel::{Detail, Picture};
use mino_sim::{Event, Input, Values};

use crate::{Failure, Shot, Step};

/// Is told what a run does, for printing, filming or stopping it. Times are firmware time.
pub trait Watcher {
    /// Asked before every call to the target.
    fn wants_to_stop(&self) -> bool {
        false
    }

    /// Whether to call [`picture`](Self::picture), which makes the run stop at every deadline.
    fn wants_pictures(&self) -> bool {
        false
    }

    /// Whether to call [`values`](Self::values), which costs a board a round trip each step.
    fn wants_values(&self) -> bool {
        false
    }

    /// Whether the values are to be among the [`event`](Self::event)s as they change. Asked once, before the boot.
    fn wants_samples(&self) -> bool {
        false
    }

    /// How much each frame among the [`event`](Self::event)s is to tell. Asked once, before the boot.
    fn detail(&self) -> Detail {
        Detail::Counts
    }

    /// A step is about to run. Those inside a `repeat` have its number.
    fn step(&mut self, _at_ms: u64, _number: usize, _step: &Step) {}

    /// The target told of a frame, a log line, a finding or anything else.
    fn event(&mut self, _event: &Event) {}

    /// A snapshot was compared.
    fn shot(&mut self, _shot: &Shot) {}

    /// A failure is about to be added to the report.
    fn failure(&mut self, _failure: &Failure) {}

    /// A frame has settled.
    fn picture(&mut self, _at_ms: u64, _picture: &Picture) {}

    /// A step is done, and left these values.
    fn values(&mut self, _at_ms: u64, _step: &Step, _values: &Values) {}

    /// The firmware is about to be given a button, a step or a power cycle.
    fn input(&mut self, _at_ms: u64, _input: &Input) {}
}

/// Watches nothing.
impl Watcher for () {}

/// Lists each input, with its time.
impl Watcher for Vec<(u64, Input)> {
    fn input(&mut self, at_ms: u64, input: &Input) {
        self.push((at_ms, input.clone()));
    }
}
