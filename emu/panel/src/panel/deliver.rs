//! Handing bytes to the controller, as many at once as it can take.

use crate::{Check, Detail, Level, Line, Nanos, Panel, Short};

/// So many bytes, and their colours, stay in the processor's nearest cache.
const MOST_GATHERED: usize = 8192;

impl Panel {
    /// Whether [`write_shorts`](Self::write_shorts) may stand for the next [`transaction`](Self::transaction)s. It
    /// leaves out their edges, which a trace would show.
    #[doc(hidden)]
    #[inline]
    pub fn takes_shorts(&self) -> bool {
        self.chip.trace.is_none() && self.spi_judged && self.levels.get(Line::Reset) == Level::High
    }

    /// Takes transactions that follow each other from `at`, and returns when the last one ends.
    #[doc(hidden)]
    pub fn write_shorts(&mut self, mut shorts: &[Short], mut at: Nanos, byte_nanos: u64) -> Nanos {
        while let Some(first) = shorts.first() {
            self.chip.now = at;
            let (count, bytes) = match first.as_command() {
                Some(command) => self.deliver_command(command, shorts),
                None if first.dc() == Level::High => {
                    self.deliver_data(first.bytes());
                    (1, self.chip.findings.saw_shorts(&shorts[..1]))
                }
                None => {
                    self.deliver_commands(first.bytes());
                    (1, first.bytes().len())
                }
            };
            shorts = &shorts[count..];
            at += Nanos(byte_nanos * bytes as u64);
        }
        at
    }

    /// Delivers the first of `shorts`, and any more that the controller takes with it. Counts them and their bytes.
    #[inline(always)]
    fn deliver_command(&mut self, command: u8, shorts: &[Short]) -> (usize, usize) {
        self.end_run();
        self.before_command(command);
        let count = self.controller.aim(shorts, &mut self.chip).max(1);
        if count == 1 {
            self.controller.command(command, &mut self.chip);
        }
        let bytes = self.chip.findings.saw_shorts(&shorts[..count]);
        self.tally.count(bytes);
        (count, bytes)
    }

    #[inline(always)]
    pub(super) fn deliver(&mut self, dc: Level, bytes: &[u8]) {
        if self.levels.get(Line::Reset) == Level::Low {
            self.ignore(Check::InReset, "reset was low", dc, bytes);
        } else if dc == Level::High {
            self.deliver_data(bytes);
            self.chip.findings.saw(dc, bytes);
        } else {
            self.deliver_commands(bytes);
        }
    }

    #[inline(always)]
    fn deliver_data(&mut self, bytes: &[u8]) {
        self.tally.count_data(bytes.len());
        self.chip.note_data(bytes);
        if self.detail >= Detail::Patches {
            self.deliver_with_origins(bytes);
        } else if self.chip.is_filling_window && self.chip.memory.is_in_run() {
            self.gather(bytes);
        } else {
            self.controller.data(bytes, &mut self.chip);
        }
    }

    fn gather(&mut self, bytes: &[u8]) {
        if self.gathered.len() + bytes.len() > MOST_GATHERED {
            self.deliver_gathered();
            self.chip.is_filling_window = true;
        }
        if bytes.len() > MOST_GATHERED {
            self.controller.data(bytes, &mut self.chip);
        } else {
            self.gathered.extend_from_slice(bytes);
        }
    }

    /// Call it before anything else reaches the controller or its memory.
    #[inline]
    pub(super) fn deliver_gathered(&mut self) {
        if !self.gathered.is_empty() {
            self.controller.data(&self.gathered, &mut self.chip);
            self.gathered.clear();
        }
        self.chip.is_filling_window = false;
    }

    #[inline]
    fn deliver_commands(&mut self, bytes: &[u8]) {
        self.end_run();
        self.tally.count(bytes.len());
        for &byte in bytes {
            self.before_command(byte);
            self.controller.command(byte, &mut self.chip);
            self.chip.findings.saw(Level::Low, &[byte]);
        }
    }

    #[inline(always)]
    fn before_command(&mut self, byte: u8) {
        self.chip.end_wait();
        self.chip.note_command(byte);
    }
}
