//! Which row an OLED controller shows on each of its COM pins.

#[derive(Clone, Copy, Debug)]
pub(super) struct Commons {
    pins: u32,
    /// The multiplex ratio.
    pub(super) lines_driven: u32,
    pub(super) offset: u32,
    pub(super) start_line: u32,
    pub(super) scans_upwards: bool,
    /// Even lines are on the first half of the pins, and odd lines on the second.
    pub(super) split: bool,
    pub(super) halves_exchanged: bool,
}

impl Commons {
    /// Drives every pin, in order.
    pub(super) const fn new(pins: u32) -> Self {
        Self {
            pins,
            lines_driven: pins,
            offset: 0,
            start_line: 0,
            scans_upwards: false,
            split: false,
            halves_exchanged: false,
        }
    }

    /// A pin's place in the scan, unless it is not driven.
    pub(super) fn line(&self, pin: u32) -> Option<u32> {
        let half = self.pins / 2;
        let pin = if self.halves_exchanged { pin ^ half } else { pin };
        let line = if self.split { pin % half * 2 + pin / half } else { pin };
        let line = if self.scans_upwards { self.pins + self.lines_driven - 1 - line } else { line };
        Some((line + self.offset) % self.pins).filter(|&line| line < self.lines_driven)
    }

    /// The row of memory at a place in the scan.
    pub(super) fn row(&self, line: u32) -> u32 {
        (line + self.start_line) % self.pins
    }
}
