//! Buttons that are held down through the probe, in the helper process.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Some bits of a register, and a value for them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Bits {
    pub(crate) address: u32,
    pub(crate) mask: u32,
    pub(crate) value: u32,
}

/// How to press one button.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Finger {
    /// Nothing is changed unless one of these holds, so a pin that the firmware drives is left alone.
    pub(crate) is_input: Vec<Bits>,
    /// Made in this order, and undone in the other.
    pub(crate) changes: Vec<Bits>,
    pub(crate) is_felt: Bits,
}

pub(super) trait Chip {
    type Error;

    fn read(&mut self, address: u32) -> Result<u32, Self::Error>;

    fn write(&mut self, address: u32, word: u32) -> Result<(), Self::Error>;

    /// Other pins share these registers, and the firmware must not write to one between our read and our write.
    fn paused(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Self::Error>) -> Result<(), Self::Error>;

    fn holds(&mut self, bits: &Bits) -> Result<bool, Self::Error> {
        Ok(self.read(bits.address)? & bits.mask == bits.value)
    }

    fn count_holding(&mut self, all: &[Bits]) -> Result<usize, Self::Error> {
        all.iter().map(|bits| self.holds(bits).map(usize::from)).sum()
    }
}

#[derive(Default)]
pub(super) struct Fingers(BTreeMap<String, Held>);

struct Held {
    finger: Finger,
    /// What was there before each change that has been made.
    saved: Vec<u32>,
    was_felt: bool,
}

impl Fingers {
    pub(super) fn press<C: Chip>(
        &mut self,
        chip: &mut C,
        name: String,
        finger: Finger,
    ) -> Result<(), C::Error> {
        self.0.entry(name).or_insert(Held { finger, saved: Vec::new(), was_felt: false }).keep(chip)
    }

    /// Firmware may set a pin up while its button is down, which undoes the press.
    pub(super) fn keep<C: Chip>(&mut self, chip: &mut C) -> Result<(), C::Error> {
        self.0.values_mut().try_for_each(|held| held.keep(chip))
    }

    /// Returns whether the pin ever took the button's level.
    pub(super) fn release<C: Chip>(&mut self, chip: &mut C, name: &str) -> Result<bool, C::Error> {
        let Some(held) = self.0.get_mut(name) else { return Ok(true) };
        chip.paused(|chip| held.undo(chip))?;
        Ok(self.0.remove(name).is_some_and(|held| held.was_felt))
    }

    pub(super) fn release_all<C: Chip>(&mut self, chip: &mut C) -> Result<(), C::Error> {
        let names: Vec<_> = self.0.keys().cloned().collect();
        names.iter().map(|name| self.release(chip, name).map(drop)).fold(Ok(()), Result::and)
    }
}

impl Held {
    fn keep<C: Chip>(&mut self, chip: &mut C) -> Result<(), C::Error> {
        let is_due = match self.saved.is_empty() {
            true => chip.count_holding(&self.finger.is_input)? > 0,
            false => !self.is_down(chip)?,
        };
        if is_due {
            chip.paused(|chip| self.undo(chip).and_then(|()| self.make(chip)))?;
        }
        self.was_felt = self.was_felt || self.is_down(chip)? && chip.holds(&self.finger.is_felt)?;
        Ok(())
    }

    fn is_down<C: Chip>(&self, chip: &mut C) -> Result<bool, C::Error> {
        Ok(!self.saved.is_empty() && chip.count_holding(&self.finger.changes)? == self.finger.changes.len())
    }

    fn make<C: Chip>(&mut self, chip: &mut C) -> Result<(), C::Error> {
        if chip.count_holding(&self.finger.is_input)? == 0 {
            return Ok(());
        }
        for &Bits { address, mask, value } in &self.finger.changes {
            let word = chip.read(address)?;
            self.saved.push(word & mask);
            chip.write(address, word & !mask | value)?;
        }
        Ok(())
    }

    /// What the firmware has set since stays as it is.
    fn undo<C: Chip>(&mut self, chip: &mut C) -> Result<(), C::Error> {
        while let Some(&before) = self.saved.last() {
            let Bits { address, mask, value } = self.finger.changes[self.saved.len() - 1];
            let word = chip.read(address)?;
            if word & mask == value {
                chip.write(address, word & !mask | before)?;
            }
            self.saved.pop();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    const MODER: usize = 0;
    const ODR: usize = 1;
    const IDR: u32 = 2;

    /// Pin 1 of a port, whose button pulls it low.
    struct Port {
        words: [u32; 2],
        is_paused: bool,
    }

    impl Chip for Port {
        type Error = Infallible;

        fn read(&mut self, address: u32) -> Result<u32, Infallible> {
            let is_low = self.words[MODER] & 0xC == 4 && self.words[ODR] & 2 == 0;
            Ok(self.words.get(address as usize).copied().unwrap_or(if is_low { 0 } else { 2 }))
        }

        fn write(&mut self, address: u32, word: u32) -> Result<(), Infallible> {
            self.words[address as usize] = word;
            assert!(self.is_paused, "the firmware could have written meanwhile");
            assert!(self.words[MODER] & 0xC != 4 || self.words[ODR] & 2 == 0, "driven against the button");
            Ok(())
        }

        fn paused(
            &mut self,
            work: impl FnOnce(&mut Self) -> Result<(), Infallible>,
        ) -> Result<(), Infallible> {
            self.is_paused = true;
            work(self).map(|()| self.is_paused = false)
        }
    }

    fn pressed(words: [u32; 2]) -> (Fingers, Port) {
        let bits = |address, mask, value| Bits { address, mask, value };
        let changes = vec![bits(ODR as u32, 2, 0), bits(MODER as u32, 0xC, 4)];
        let finger = Finger { is_input: vec![bits(MODER as u32, 0xC, 0)], changes, is_felt: bits(IDR, 2, 0) };
        let (mut fingers, mut port) = (Fingers::default(), Port { words, is_paused: false });
        let Ok(()) = fingers.press(&mut port, "ok".into(), finger);
        (fingers, port)
    }

    #[test]
    fn a_pin_is_put_back_and_what_the_firmware_did_to_the_others_stays() {
        let (mut fingers, mut port) = pressed([0x11, 0x7]);
        assert_eq!(port.words, [0x15, 0x5]);
        port.words = [0x35, 0x1];
        assert_eq!(fingers.release(&mut port, "ok"), Ok(true));
        assert_eq!(port.words, [0x31, 0x3]);
    }

    #[test]
    fn a_press_waits_for_an_input_and_outlasts_its_being_set_up_again() {
        let (mut fingers, mut port) = pressed([0xF, 0x2]);
        assert_eq!(port.words, [0xF, 0x2]);
        for _ in 0..2 {
            port.words[MODER] = 0x3;
            let Ok(()) = fingers.keep(&mut port);
            assert_eq!(port.words, [0x7, 0x0]);
        }
        let Ok(()) = fingers.release_all(&mut port);
        assert_eq!(port.words, [0x3, 0x2]);
    }

    #[test]
    fn an_output_is_left_alone_and_its_press_is_not_felt() {
        let (mut fingers, mut port) = pressed([0x4, 0x0]);
        assert_eq!((fingers.release(&mut port, "ok"), port.words), (Ok(false), [0x4, 0x0]));
    }
}
