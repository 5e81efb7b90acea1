//! The link over RTT, by way of the helper process.

use std::io;
use std::time::{Duration, Instant};

use mino_scenario::Fault;

use super::helper::Helper;
use super::messages::{Order, Reply};
use super::{Probe, control_block};
use crate::link::{Image, Transport};

/// After this long without a byte, the probe looks where the core is. The board's watchdog comes later.
const SUSPICIOUS_SILENCE: Duration = Duration::from_millis(250);
/// How long what it saw can still explain a watchdog reset.
const SIGHTING_LIFE: Duration = Duration::from_secs(4);

pub(super) struct RttTransport {
    probe: Probe,
    helper: Helper,
    image: Option<Image>,
    /// How long reads have come back empty.
    silence: Duration,
    /// Where the core was when the board last fell silent, and when that was.
    sighting: Option<(u32, Instant)>,
}

impl RttTransport {
    /// Waits for the firmware's control block. `helper` is attached to `probe`.
    pub(super) fn listen(probe: Probe, mut helper: Helper, image: Option<Image>) -> Result<Self, Fault> {
        helper.ask(&Order::Listen { control_block: image.as_ref().and_then(control_block) })?;
        Ok(Self { probe, helper, image, silence: Duration::ZERO, sighting: None })
    }

    fn program_counter(&mut self) -> Option<u32> {
        match self.helper.ask(&Order::ProgramCounter) {
            Ok(Reply::Address(pc)) => Some(pc),
            _ => None,
        }
    }
}

impl Transport for RttTransport {
    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let request = Order::Read { limit: buffer.len(), timeout_ms: timeout.as_millis() as u64 };
        let Reply::Bytes(bytes) = self.helper.ask(&request).map_err(io::Error::other)? else { return Ok(0) };
        let before = self.silence;
        self.silence = if bytes.is_empty() { before + timeout } else { Duration::ZERO };
        if before < SUSPICIOUS_SILENCE && self.silence >= SUSPICIOUS_SILENCE {
            self.sighting = self.program_counter().map(|pc| (pc, Instant::now()));
        }
        io::Read::read(&mut &bytes[..], buffer)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.helper.ask(&Order::Write(bytes.into())).map(drop).map_err(io::Error::other)
    }

    /// The chip's debug port forgets its session, even where the probe keeps its own power.
    fn across_power_cut(&mut self, switch: &mut dyn FnMut() -> Result<(), Fault>) -> Result<(), Fault> {
        self.helper.close();
        switch()?;
        let mut helper = self.probe.attach_again()?;
        // RAM outlives a short cut, and the old control block with it.
        helper.ask(&Order::Restart { control_block: self.image.as_ref().and_then(control_block) })?;
        *self = Self::listen(self.probe.clone(), helper, self.image.take())?;
        Ok(())
    }

    fn stuck_at(&mut self) -> Option<u32> {
        self.sighting.take().filter(|(_, when)| when.elapsed() < SIGHTING_LIFE).map(|(pc, _)| pc)
    }

    /// The probe works and the board does not answer, so it is the firmware that has stopped.
    fn post_mortem(&mut self) -> Option<Fault> {
        let pc = self.program_counter()?;
        let place = self.image.as_ref().and_then(|image| image.locate(pc));
        let place = place.map_or(format!("{pc:#010x}"), |place| format!("{place} ({pc:#010x})"));
        Some(Fault::crash(format!("the firmware hangs: it has stopped answering, at {place}")))
    }
}
