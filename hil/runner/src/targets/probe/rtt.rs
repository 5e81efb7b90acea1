//! RTT channel 0, both ways, in the helper process.
//!
//! RAM outlives a reset and a flashing, so a control block found there may be an earlier image's. It is wiped
//! while the core is held, and only one that the firmware then writes is used. The board also resets itself
//! between scenarios; bytes caught by that are lost, and the link sends them again.

use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use mino_scenario::Fault;
use probe_rs::config::MemoryRegion;
use probe_rs::rtt::{self, Rtt};
use probe_rs::{Core, MemoryInterface};

use super::failure::probe_failed;
use super::messages::{Progress, Reply, reply};

pub(super) const HALT_LIMIT: Duration = Duration::from_secs(2);
/// A fifth of a second, for a probe at 1 MHz.
const PIECE: usize = 16 << 10;
const POLL: Duration = Duration::from_millis(1);
/// How long firmware may take to set its control block up.
const START_LIMIT: Duration = Duration::from_secs(4);
/// How long the probe may keep failing, as one does while the chip is in reset.
const FAILURE_LIMIT: Duration = Duration::from_secs(1);
/// How long a full buffer is waited for.
const WRITE_LIMIT: Duration = Duration::from_millis(100);

pub(super) fn restart(core: &mut Core<'_>, control_block: Option<u64>) -> Result<(), Fault> {
    core.reset_and_halt(HALT_LIMIT).map_err(probe_failed)?;
    for address in control_block.map_or_else(|| scan(core), |address| vec![address]) {
        Channels::wipe(core, address)?;
    }
    core.run().map_err(probe_failed)
}

fn scan(core: &mut Core<'_>) -> Vec<u64> {
    let regions = core.memory_regions().filter_map(MemoryRegion::as_ram_region);
    let ranges: Vec<_> = regions.filter(|ram| !ram.is_alias).map(|ram| ram.range.clone()).collect();
    search(&ranges, |address, piece| {
        // It is the sign of life that the runner waits for. If that has gone, the helper is about to end anyway.
        let _ = reply(Ok(Reply::Progress(Progress { stage: "Searching".into(), done: 0, total: 0 })));
        core.read(address, piece).is_ok()
    })
}

/// Every control block. RAM is read in pieces, since a slow probe takes longer over all of it than it may be silent.
fn search(ranges: &[Range<u64>], mut read: impl FnMut(u64, &mut [u8]) -> bool) -> Vec<u64> {
    let mut found = Vec::new();
    for range in ranges {
        for start in range.clone().step_by(PIECE) {
            let mut piece = vec![0; (range.end - start).min((PIECE + Rtt::RTT_ID.len()) as u64) as usize];
            if !read(start, &mut piece) {
                break;
            }
            let places = (start..).zip(piece.windows(Rtt::RTT_ID.len()).take(PIECE));
            found.extend(places.filter(|(_, bytes)| *bytes == Rtt::RTT_ID).map(|(address, _)| address));
        }
    }
    found
}

pub(super) struct Channels {
    address: u64,
    /// `None` while the firmware is setting its block up again.
    rtt: Option<Rtt>,
    failing_since: Option<Instant>,
}

impl Channels {
    /// They carry nothing until the firmware has set that block up again.
    pub(super) fn wipe(core: &mut Core<'_>, address: u64) -> Result<Self, Fault> {
        core.write_32(address, &[0; 4]).map_err(probe_failed)?;
        Ok(Self { address, rtt: None, failing_since: None })
    }

    pub(super) fn find(core: &mut Core<'_>, control_block: Option<u64>) -> Result<Self, Fault> {
        let started = Instant::now();
        loop {
            // One that is set up during a long search is found by the next.
            let is_last_try = started.elapsed() >= START_LIMIT;
            let address = control_block.or_else(|| scan(core).first().copied());
            match address
                .map_or(Err(rtt::Error::ControlBlockNotFound), |address| Rtt::attach_at(core, address))
            {
                Ok(rtt) if !rtt.up_channels.is_empty() && !rtt.down_channels.is_empty() => {
                    return Ok(Self { address: rtt.ptr(), rtt: Some(rtt), failing_since: None });
                }
                _ if !is_last_try => thread::sleep(10 * POLL),
                Err(rtt::Error::Probe(error)) => return Err(probe_failed(error)),
                _ => {
                    return Err(Fault::Rig(
                        "the firmware has set up no two-way RTT channel: the chip is blank, or its image lacks the \
                         link; flash one with --elf. An STM32 that sleeps may also hide its RAM until a DMA clock is on"
                            .into(),
                    ));
                }
            }
        }
    }

    /// Returns nothing if nothing comes within `timeout`.
    pub(super) fn read(
        &mut self,
        core: &mut Core<'_>,
        limit: usize,
        timeout: Duration,
    ) -> Result<Vec<u8>, Fault> {
        let (mut bytes, started) = (vec![0; limit], Instant::now());
        loop {
            let count = self.transfer(core, |rtt, core| {
                rtt.up_channel(0).ok_or(rtt::Error::MissingChannel(0))?.read(core, &mut bytes)
            })?;
            if count > 0 || started.elapsed() >= timeout {
                bytes.truncate(count);
                return Ok(bytes);
            }
            thread::sleep(POLL);
        }
    }

    pub(super) fn write(&mut self, core: &mut Core<'_>, mut bytes: &[u8]) -> Result<(), Fault> {
        let started = Instant::now();
        loop {
            let count = self.transfer(core, |rtt, core| {
                rtt.down_channel(0).ok_or(rtt::Error::MissingChannel(0))?.write(core, bytes)
            })?;
            bytes = &bytes[count..];
            if bytes.is_empty() || started.elapsed() >= WRITE_LIMIT {
                return Ok(());
            }
            thread::sleep(POLL);
        }
    }

    /// Moves no bytes while the block is being set up, and attaches again afterwards.
    fn transfer(
        &mut self,
        core: &mut Core<'_>,
        transfer: impl FnOnce(&mut Rtt, &mut Core<'_>) -> Result<usize, rtt::Error>,
    ) -> Result<usize, Fault> {
        let attached = self.rtt.take().map_or_else(|| Rtt::attach_at(core, self.address), Ok);
        let moved = attached.and_then(|mut rtt| {
            let count = transfer(&mut rtt, core)?;
            self.rtt = Some(rtt);
            Ok(count)
        });
        match moved {
            Err(rtt::Error::Probe(error)) => {
                let failing = self.failing_since.get_or_insert_with(Instant::now).elapsed();
                if failing < FAILURE_LIMIT { Ok(0) } else { Err(probe_failed(error)) }
            }
            moved => {
                self.failing_since = None;
                Ok(moved.unwrap_or(0))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picos_ram_is_read_once_in_short_pieces_and_every_block_is_found() {
        const START: u64 = 0x2000_0000;
        /// 46 clocks a word, at 1 MHz.
        const WORD: Duration = Duration::from_micros(46);
        let (mut ram, blocks, mut reads) = (vec![0; 520 << 10], [64, PIECE - 4, 2 * PIECE], Vec::new());
        blocks.iter().for_each(|&at| ram[at..][..16].copy_from_slice(&Rtt::RTT_ID));
        let found = search(std::slice::from_ref(&(START..START + ram.len() as u64)), |address, piece| {
            piece.copy_from_slice(&ram[(address - START) as usize..][..piece.len()]);
            reads.push(WORD * piece.len() as u32 / 4);
            true
        });
        assert_eq!(found, blocks.map(|at| START + at as u64));
        assert!(
            reads.iter().all(|time| time.as_millis() < 250) && reads.iter().sum::<Duration>().as_secs() < 7
        );
    }
}
