//! The outputs and the variables, read through the probe while the firmware runs.

use mino_elf::Variable;
use mino_scenario::Fault;
use mino_sim::chip::End;
use mino_sim::{Event, EventKind, Values};

use super::Analysed;

/// Variables that are nearer than this are read together.
const WORTH_SKIPPING: u32 = 64;

pub(super) fn in_order(mut variables: Vec<Variable>) -> Vec<Variable> {
    variables.sort_by_key(|variable| variable.address);
    variables
}

fn end_of(variable: &Variable) -> u32 {
    variable.address.saturating_add(variable.size)
}

impl Analysed {
    pub(super) fn outputs(&self) -> impl Iterator<Item = (&String, mino_sim::chip::Pin)> {
        self.plan.board.wiring.wires.iter().filter_map(|wire| match &wire.end {
            End::Output(name) => Some((name, wire.pin)),
            _ => None,
        })
    }

    pub(super) fn tell_values(&mut self) -> Result<(), Fault> {
        if self.told.is_some() {
            let values = self.read_values()?;
            if self.told.replace(values.clone()).as_ref() != Some(&values) {
                self.events.push(Event { at_ms: self.now, kind: EventKind::Values(values) });
            }
        }
        Ok(())
    }

    pub(super) fn read_values(&mut self) -> Result<Values, Fault> {
        let mut values = Values::new();
        for group in
            self.variables.chunk_by(|one, next| next.address.saturating_sub(end_of(one)) < WORTH_SKIPPING)
        {
            let (start, end) = (group[0].address & !3, group.iter().map(end_of).max().unwrap_or(0));
            let bytes = self.probe.peek(start, (end - start).div_ceil(4) as usize)?;
            for variable in group {
                let own = (variable.address - start) as usize..(end_of(variable) - start) as usize;
                values.insert(variable.name.clone(), variable.read(&bytes[own]));
            }
        }
        let outputs: Vec<_> = self.outputs().map(|(name, pin)| (name.clone(), pin)).collect();
        for (name, pin) in outputs {
            let word = |bytes: Vec<u8>| bytes.first_chunk().copied().map_or(0, u32::from_le_bytes);
            match self.plan.registers.output(pin, |address| self.probe.peek(address, 1).map(word))? {
                Some(level) => _ = values.insert(name, level.into()),
                None => {
                    let hint = format!("a peripheral drives `{name}`, so a probe cannot read it");
                    self.events.push(Event { at_ms: self.now, kind: EventKind::Hint(hint) });
                }
            }
        }
        Ok(values)
    }
}
