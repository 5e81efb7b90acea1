//! How to boot a device.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::part::Kept;
use crate::world::World;
use crate::{Device, Hardware};

/// How to boot a [`Device`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Options {
    /// Decides the firmware's randomness, the noise in display memory and button bounce.
    pub seed: u64,
    /// Whether to keep the display's traffic for [`Board::take_trace`](crate::Board::take_trace).
    pub record_trace: bool,
    /// How much real time the firmware may take between two waits. `None` suits a debugger.
    pub hang_timeout: Option<Duration>,
    /// How long buttons chatter, in place of what the hardware says.
    pub bounce: Option<Duration>,
    /// The state in which parts begin, by name, as [`Part::save`](crate::Part::save) gave it.
    pub parts: BTreeMap<String, Vec<u8>>,
}

impl Options {
    /// No trace, and a hang after 5 s.
    pub fn seeded(seed: u64) -> Self {
        let hang_timeout = Some(Duration::from_secs(5));
        Self { seed, record_trace: false, hang_timeout, bounce: None, parts: BTreeMap::new() }
    }

    pub(crate) fn hardware(&self, device: &Device) -> Hardware {
        device.hardware.clone().bounce(self.bounce.unwrap_or(device.hardware.bounce))
    }

    pub(crate) fn cold_world(&self, device: &Device) -> World {
        let mut world = World::new(&self.hardware(device), self.seed);
        if self.record_trace {
            world.display.panel.record();
        }
        for slot in &mut world.parts {
            if let Some(state) = self.parts.get(&slot.name) {
                slot.restore(Kept::State(state.clone()));
            }
        }
        world
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::seeded(0)
    }
}
