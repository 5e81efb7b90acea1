//! I2C: the writes to one address.

use mino_panel::Nanos;

use super::{CLOCK, DATA, Sample};
use crate::Error;
use crate::feed::Feed;

/// A longer transfer is handed over in parts, each behind the first control byte.
const LONGEST_TRANSFER: usize = 64 * 1024;

pub(super) struct I2c {
    address: u8,
    levels: u8,
    state: State,
    byte: u8,
    /// Of the nine clocks in a byte, the last of which is the acknowledgement.
    clocks: u8,
    transfer: Vec<u8>,
    began: Nanos,
    /// Another address that was written to, to suggest if ours never is.
    other_address: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    NotOurs,
    Address,
    Writing,
}

impl I2c {
    pub(super) fn new(address: u8) -> Self {
        let (state, transfer) = (State::NotOurs, Vec::new());
        Self { address, levels: 0, state, byte: 0, clocks: 0, transfer, began: Nanos(0), other_address: None }
    }

    pub(super) fn sample(&mut self, Sample { at, levels }: Sample, feed: &mut Feed<'_>) -> Result<(), Error> {
        let moved = std::mem::replace(&mut self.levels, levels) ^ levels;
        let high = levels & DATA != 0;
        if levels & CLOCK == 0 {
            return Ok(());
        }
        if moved & CLOCK != 0 {
            return self.clock_in(high, feed);
        }
        if moved & DATA != 0 {
            self.end_transfer(feed)?;
            (self.state, self.clocks, self.began) =
                (if high { State::NotOurs } else { State::Address }, 0, at);
        }
        Ok(())
    }

    /// Gives advice for a capture in which nothing was written to the panel.
    pub(super) fn finish(mut self, feed: &mut Feed<'_>) -> Result<String, Error> {
        self.end_transfer(feed)?;
        let other = self.other_address.map(|other| format!("; {other:#04x} was written to"));
        Ok(format!(" at address {:#04x}{}", self.address, other.unwrap_or_default()))
    }

    fn clock_in(&mut self, high: bool, feed: &mut Feed<'_>) -> Result<(), Error> {
        self.clocks = (self.clocks + 1) % 9;
        self.byte = self.byte << 1 | u8::from(high);
        // The acknowledgement is not read: a module may leave its data-out pin unconnected.
        match self.state {
            _ if self.clocks != 8 => {}
            State::NotOurs => {}
            State::Address if self.byte == self.address << 1 => self.state = State::Writing,
            State::Address => {
                self.state = State::NotOurs;
                if self.byte & 1 == 0 {
                    self.other_address = Some(self.byte >> 1);
                }
            }
            State::Writing => {
                if self.transfer.len() == LONGEST_TRANSFER {
                    feed.write_i2c(&self.transfer, self.began)?;
                    self.transfer.truncate(1);
                }
                self.transfer.push(self.byte);
            }
        }
        Ok(())
    }

    fn end_transfer(&mut self, feed: &mut Feed<'_>) -> Result<(), Error> {
        if !self.transfer.is_empty() {
            feed.write_i2c(&self.transfer, self.began)?;
            self.transfer.clear();
        }
        Ok(())
    }
}
