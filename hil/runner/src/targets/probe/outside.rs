//! The runner's hold on a chip whose firmware has no link.

use mino_scenario::Fault;

use super::fingers::Finger;
use super::helper::Helper;
use super::messages::{Order, Reply, Stopped};
use super::{Probe, control_block, flash_if_needed};
use crate::link::Image;

/// Dropping it, or the end of this process, puts every pin back.
pub(crate) struct Outside {
    probe: Probe,
    helper: Helper,
    control_block: Option<u64>,
}

impl Outside {
    /// Flashes `image`, unless the chip holds it.
    pub(crate) fn attach(selector: Option<&str>, chip: &str, image: Option<&Image>) -> Result<Self, Fault> {
        let probe = Probe::new(selector, Some(chip))?;
        Ok(Self {
            helper: flash_if_needed(&probe, image)?,
            probe,
            control_block: image.and_then(control_block),
        })
    }

    /// Lets every button go, and leaves the core at its first instruction.
    pub(crate) fn catch(&mut self) -> Result<(), Fault> {
        self.helper.ask(&Order::Catch { control_block: self.control_block }).map(drop)
    }

    pub(crate) fn start(&mut self) -> Result<(), Fault> {
        self.helper.ask(&Order::Start).map(drop)
    }

    pub(crate) fn across_power_cut(
        &mut self,
        switch: impl FnOnce() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.helper.close();
        switch()?;
        self.probe.attach_again().map(|helper| self.helper = helper)
    }

    pub(crate) fn press(&mut self, name: &str, finger: Finger) -> Result<(), Fault> {
        self.helper.ask(&Order::Press(name.into(), finger)).map(drop)
    }

    /// Returns whether the pin ever took the button's level.
    pub(crate) fn release(&mut self, name: &str) -> Result<bool, Fault> {
        Ok(!matches!(self.helper.ask(&Order::Release(name.into()))?, Reply::Unchanged))
    }

    pub(crate) fn peek(&mut self, address: u32, words: usize) -> Result<Vec<u8>, Fault> {
        match self.helper.ask(&Order::Peek { address, words })? {
            Reply::Bytes(bytes) if bytes.len() == 4 * words => Ok(bytes),
            _ => Err(Fault::Rig(format!("the probe cannot read {address:#010x}"))),
        }
    }

    /// Keeps the buttons down. Returns what has come by RTT, and how the firmware has stopped if it has.
    pub(crate) fn look(&mut self) -> Result<(Vec<u8>, Option<Stopped>), Fault> {
        match self.helper.ask(&Order::Look)? {
            Reply::Seen { log, stopped } => Ok((log, stopped)),
            _ => Ok((Vec::new(), None)),
        }
    }
}
