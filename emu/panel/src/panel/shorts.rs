//! Many short transactions at once.

use crate::{Level, Line, Nanos, Panel, Short};

impl Panel {
    /// Whether [`write_shorts`](Self::write_shorts) may stand for the next [`transaction`](Self::transaction)s. It
    /// leaves out their edges, which a trace would show.
    #[inline]
    pub fn takes_shorts(&self) -> bool {
        self.chip.trace.is_none() && self.spi_judged && self.levels.get(Line::Reset) == Level::High
    }

    /// Takes transactions that follow each other from `at`, and returns when the last one ends.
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
}
