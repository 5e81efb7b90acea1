//! How the link calls the firmware.

use crate::parts::Tap;
use crate::wire::{Capabilities, Record, Value};

/// The functions of a firmware `F` that the link may call. Only `poll` is needed.
pub struct Hooks<F> {
    pub(crate) poll: fn(&mut F, u64) -> Option<u64>,
    pub(crate) values: Option<fn(&F, &mut Values<'_>)>,
    pub(crate) redraw: Option<fn(&mut F)>,
    pub(crate) test_card: Option<fn(&mut F)>,
}

impl<F> Hooks<F> {
    /// `poll` is given the time in milliseconds, and answers with when it next wants to be called. It is also
    /// called after any button changes, and may be called early.
    pub fn new(poll: fn(&mut F, u64) -> Option<u64>) -> Self {
        Self { poll, values: None, redraw: None, test_card: None }
    }

    /// Publishes named values, for a scenario's `expect`.
    pub fn values(self, values: fn(&F, &mut Values<'_>)) -> Self {
        Self { values: Some(values), ..self }
    }

    /// Makes the next poll set the display up afresh and draw everything, for `mino-hil screenshot`.
    pub fn redraw(self, redraw: fn(&mut F)) -> Self {
        Self { redraw: Some(redraw), ..self }
    }

    /// Makes the next poll draw a test card, for `mino-hil bringup`.
    pub fn test_card(self, test_card: fn(&mut F)) -> Self {
        Self { test_card: Some(test_card), ..self }
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        Capabilities::default()
            .with(Capabilities::VALUES, self.values.is_some())
            .with(Capabilities::REDRAW, self.redraw.is_some())
            .with(Capabilities::TEST_CARD, self.test_card.is_some())
    }
}

/// Takes the values that a firmware publishes. A name and its text may take 1,024 bytes together.
pub struct Values<'a>(pub(crate) &'a dyn Tap);

impl Values<'_> {
    /// Publishes a number.
    pub fn number(&mut self, name: &str, value: i64) {
        self.0.record(Record::Value(name, Value::Number(value)));
    }

    /// Publishes a word.
    pub fn text(&mut self, name: &str, value: &str) {
        self.0.record(Record::Value(name, Value::Text(value)));
    }
}
