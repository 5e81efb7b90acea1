//! How to boot a device.

use std::time::Duration;

use mino_panel::{Detail, Mark};
use serde::{Deserialize, Serialize};

use crate::world::World;
use crate::{Crash, Device, Hardware, Memories, Values};

/// Reading a large program's debug information can take longer than a hang does.
const TIME_FOR_A_BACKTRACE: Duration = Duration::from_secs(30);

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
    /// What parts' memories begin with.
    pub memories: Memories,
    /// Steps to carry out before the firmware first starts.
    pub before_boot: Vec<(String, Values)>,
    /// How much to tell of each frame.
    pub detail: Detail,
    /// Whether to tell of the [values](crate::EventKind::Values) as they change.
    pub tells_values: bool,
    /// Places in an earlier run of the same inputs and seed. Each gives a [`Caller`](crate::Caller) event.
    pub backtrace_at: Vec<Mark>,
}

impl Options {
    /// No trace, and a hang after 5 s.
    pub fn seeded(seed: u64) -> Self {
        let hang_timeout = Some(Duration::from_secs(5));
        Self {
            seed,
            record_trace: false,
            hang_timeout,
            bounce: None,
            memories: Memories::new(),
            before_boot: Vec::new(),
            detail: Detail::Counts,
            tells_values: false,
            backtrace_at: Vec::new(),
        }
    }

    /// How long the firmware may really take between two waits.
    pub(crate) fn patience(&self) -> Option<Duration> {
        let extra = if self.backtrace_at.is_empty() { Duration::ZERO } else { TIME_FOR_A_BACKTRACE };
        self.hang_timeout.map(|timeout| timeout.saturating_add(extra))
    }

    pub(crate) fn hardware(&self, device: &Device) -> Hardware {
        device.hardware.clone().bounce(self.bounce.unwrap_or(device.hardware.bounce))
    }

    pub(crate) fn cold_world(&self, device: &Device) -> World {
        let mut world = World::new(&self.hardware(device), self.seed);
        if self.record_trace {
            world.display.panel.record();
        }
        world.display.panel.set_detail(self.detail);
        self.watch(&mut world);
        for slot in &mut world.parts {
            if let (Some(image), Some(memory)) = (self.memories.get(&slot.name), slot.memory()) {
                let length = memory.len().min(image.len());
                memory[..length].copy_from_slice(&image[..length]);
            }
        }
        world
    }

    /// What each boot's world has to be told.
    pub(crate) fn watch(&self, world: &mut World) {
        world.await_marks(&self.backtrace_at);
        world.sampler = self.tells_values.then(Default::default);
    }

    pub(crate) fn set_up(&self, world: &mut World) -> Result<(), Crash> {
        world.follow_parts();
        let mut steps = self.before_boot.iter();
        let outcome = steps.try_for_each(|(name, entries)| world.step(name, entries).map(drop));
        outcome.map_err(|refusal| Crash::BeforeBoot(refusal.to_string()))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::seeded(0)
    }
}
