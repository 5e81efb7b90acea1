//! Firmware with no link, watched from outside, in the helper process.

use mino_scenario::Fault;
use probe_rs::{Core, CoreStatus, MemoryInterface, RegisterId, VectorCatchCondition};

use super::failure::probe_failed;
use super::fingers::Chip;
use super::messages::{Stop, Stopped};
use super::rtt::HALT_LIMIT;

const SP: usize = 13;
const LR: usize = 14;
const XPSR: u16 = 16;
const PSP: u16 = 18;
const HARD_FAULT: u32 = 3;
/// The registers that the core stacks as it takes an exception, before xPSR.
const STACKED: [usize; 7] = [0, 1, 2, 3, 12, LR, 15];
/// The stack is read in small pieces, since RAM may end anywhere above it.
const PIECE_WORDS: usize = 8;
const STACK_WORDS: usize = 512;

impl Chip for Core<'_> {
    type Error = probe_rs::Error;

    fn read(&mut self, address: u32) -> Result<u32, Self::Error> {
        self.read_word_32(address.into())
    }

    fn write(&mut self, address: u32, word: u32) -> Result<(), Self::Error> {
        self.write_word_32(address.into(), word)
    }

    fn paused(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Self::Error>) -> Result<(), Self::Error> {
        // One that has stopped stays so.
        let was_running = matches!(self.status()?, CoreStatus::Running | CoreStatus::Sleeping);
        if !was_running {
            return work(self);
        }
        let outcome = self.halt(HALT_LIMIT).and_then(|_| work(self));
        // It may have faulted just before the halt.
        if exception(self).is_ok_and(|number| number == HARD_FAULT) {
            outcome
        } else {
            self.run().and(outcome)
        }
    }
}

fn exception(core: &mut Core<'_>) -> Result<u32, probe_rs::Error> {
    Ok(core.read_core_reg::<u32>(RegisterId(XPSR))? & 0x1FF)
}

/// Lets a halted core go, to be halted again by a hard fault.
pub(super) fn start(core: &mut Core<'_>) -> Result<(), Fault> {
    core.enable_vector_catch(VectorCatchCondition::HardFault).and_then(|()| core.run()).map_err(probe_failed)
}

/// Reads by words, so that no variable is torn.
pub(super) fn peek(core: &mut Core<'_>, address: u32, words: usize) -> Result<Vec<u8>, probe_rs::Error> {
    let mut read = vec![0; words];
    core.read_32(address.into(), &mut read).map(|()| read.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// How the firmware has stopped, if it has.
pub(super) fn post_mortem(core: &mut Core<'_>) -> Result<Option<Stopped>, probe_rs::Error> {
    let cause = match core.status()? {
        CoreStatus::LockedUp => core.halt(HALT_LIMIT).map(|_| Stop::LockedUp)?,
        CoreStatus::Halted(_) if exception(core)? == HARD_FAULT => Stop::HardFault,
        CoreStatus::Halted(_) => Stop::Breakpoint,
        _ => return Ok(None),
    };
    let mut words = (0..16).map(|id| core.read_core_reg(RegisterId(id))).collect::<Result<Vec<u32>, _>>()?;
    if cause == Stop::HardFault {
        // EXC_RETURN says which stack has the frame, and whether that has the floating-point registers too.
        let start = if words[LR] & 4 == 0 { words[SP] } else { core.read_core_reg(RegisterId(PSP))? };
        let (mut frame, size) = ([0; 8], if words[LR] & 0x10 == 0 { 0x68 } else { 0x20 });
        if core.read_32(start.into(), &mut frame).is_ok() {
            STACKED.into_iter().zip(frame).for_each(|(register, word)| words[register] = word);
            words[SP] = start.wrapping_add(size + 4 * (frame[7] >> 9 & 1));
        }
    }
    let mut stack: Vec<_> = words.iter().copied().flat_map(u32::to_le_bytes).collect();
    let pieces = (0..STACK_WORDS as u32).step_by(PIECE_WORDS).map(|word| words[SP].wrapping_add(4 * word));
    let ram = core.memory_regions().find(|region| region.contains(words[SP].into()));
    let end = ram.map_or(0, |ram| ram.address_range().end);
    for address in pieces.take_while(|&address| u64::from(address) < end) {
        let count = PIECE_WORDS.min((end - u64::from(address)) as usize / 4);
        stack.extend(peek(core, address, count).unwrap_or_default());
    }
    Ok(Some(Stopped { cause, stack }))
}
