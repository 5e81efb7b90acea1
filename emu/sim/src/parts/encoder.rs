//! A rotary encoder with quadrature outputs.

use std::time::Duration;

use mino_panel::Level;

use crate::{Control, Part, Step, Takes};

const MOST_DETENTS_IN_A_STEP: u32 = 1_000;

/// A detented encoder whose pins `a` and `b` rest high and go through one whole cycle a detent.
///
/// `turn: { NAME: 3 }` turns it clockwise, with `a` leading; a negative count turns it back.
pub struct Encoder {
    edge_spacing: Duration,
}

impl Encoder {
    /// An encoder that is turned at one edge every 5 ms: 50 detents a second.
    pub fn new() -> Self {
        Self::with_edge_spacing(Duration::from_millis(5))
    }

    /// An encoder that is turned at another speed, to find where the firmware loses count.
    pub fn with_edge_spacing(edge_spacing: Duration) -> Self {
        Self { edge_spacing }
    }
}

impl Default for Encoder {
    fn default() -> Self {
        Self::new()
    }
}

impl Part for Encoder {
    fn pins(&self) -> &'static [(&'static str, Level)] {
        &[("a", Level::High), ("b", Level::High)]
    }

    fn steps(&self) -> &'static [&'static str] {
        &["turn"]
    }

    fn controls(&self) -> Vec<Control> {
        vec![Control::new("turn", "", Takes::Detents(MOST_DETENTS_IN_A_STEP))]
    }

    fn step(&mut self, step: &mut Step<'_>) -> Result<(), String> {
        let detents = step.number()?;
        let (leads, follows) = if detents > 0 { ("a", "b") } else { ("b", "a") };
        let cycle =
            [(leads, Level::Low), (follows, Level::Low), (leads, Level::High), (follows, Level::High)];
        let mut after = Duration::ZERO;
        for (pin, level) in (0..detents.unsigned_abs()).flat_map(|_| cycle) {
            after = after.saturating_add(self.edge_spacing);
            step.drive(pin, level, after);
        }
        Ok(())
    }
}
