//! The writes that have waited in the [outbox](crate::outbox).

use mino_panel::{Level, Line, Short};

use super::World;

impl World {
    /// For how many nanoseconds more can follow a transaction before anything but the panel could notice.
    #[inline]
    pub(crate) fn time_for_shorts(&self) -> u64 {
        let (display, frames) = (&self.display, &self.schedule.frames);
        let is_dc_counted = display.panel.level(Line::DataCommand) == Level::from(display.dc_edges % 2 == 1);
        if !(is_dc_counted && display.panel.takes_shorts() && self.awaited_marks.is_empty()) {
            return 0;
        }
        let slice_end = self.schedule.slice_end;
        let end = if frames.are_found { slice_end.min(frames.soonest_end(self.wire)) } else { slice_end };
        (end - self.wire).0
    }

    #[inline]
    pub(crate) fn send_shorts(&mut self, posted: impl Iterator<Item = Short>) {
        let began = self.wire;
        self.display.shorts.clear();
        self.display.shorts.extend(posted);
        if self.schedule.frames.are_found {
            for index in 0..self.display.shorts.len() {
                let short = self.display.shorts[index];
                self.before_display(short.dc(), short.bytes());
                self.pass(self.display.nanos_for(short.bytes().len()));
            }
        }
        let display = &mut self.display;
        self.wire = display.panel.write_shorts(&display.shorts, began, display.byte_nanos);
        self.schedule.frames.work_until(self.wire);
    }
}
