//! The account that a panel gives of each frame.

use crate::changes::Stock;
use crate::origin::Place;
use crate::{Changes, Colours, Detail, Frame, Mark, Nanos, Origin, Panel, Patch, Scan};

/// A sender's FIFO can join the ends of two transfers into a chunk that is this short.
const LONGEST_JOINED_CHUNK: usize = 4;

impl Panel {
    /// Brings the picture up to date and says what happened since the last call. It costs what was written.
    pub fn settle(&mut self, at: Nanos) -> Frame {
        self.chip.now = at;
        self.chip.findings.is_at_rest = true;
        self.end_run();
        self.controller.catch_up(&mut self.chip);
        self.end_run();
        let scan = Scan { blank: self.blank(), ..self.controller.scan() };
        let moved = std::mem::take(&mut self.chip.rows_moved) && self.view.read_rows(&*self.controller);
        let everything = self.view.set_scan(scan) || moved;
        let mut changed_pixels = 0;
        if everything || !self.chip.memory.dirty().is_empty() {
            changed_pixels = self.view.repaint(&self.chip.memory, everything);
        }
        self.judge_commands();
        if self.tally.has_runs() {
            self.judge_drawing();
        }
        self.may_show_unwritten |= everything;
        // Many drivers switch the display on and leave clearing it to their caller, so wait for the first pixel.
        if self.drawn && scan.blank.is_none() && std::mem::take(&mut self.may_show_unwritten) {
            self.judge_unwritten();
        }
        self.chip.findings.is_at_rest = false;

        let number = self.tally.number();
        let mut frame = self.tally.finish(changed_pixels, self.detail, |cells| self.view.locate(cells));
        self.add_flicker(&mut frame);
        if self.detail >= Detail::Patches {
            frame.changes = self.changes(number, &frame, everything);
        }
        self.chip.memory.end_frame();
        frame
    }

    /// Says how much to tell of each later frame. Origins are known for what is written from now on.
    pub fn set_detail(&mut self, detail: Detail) {
        self.deliver_gathered();
        (self.detail, self.stock) = (detail, None);
        self.chip.memory.keep_origins(detail >= Detail::Patches);
    }

    /// Whether the traffic has come as far as `mark`, counting so many bytes that are still on their way.
    #[inline]
    pub fn has_reached(&self, mark: Mark, bytes_in_flight: usize) -> bool {
        match mark.0 {
            Place::Byte(before) => self.chip.findings.bytes_seen() + bytes_in_flight as u64 > before,
            Place::Finding(before) => self.chip.findings.raised() > before,
        }
    }

    /// Gives data to the controller, along with where it comes from.
    #[cold]
    pub(super) fn deliver_with_origins(&mut self, bytes: &[u8]) {
        let is_exact = self.detail >= Detail::Changes;
        let length = if is_exact && bytes.len() <= LONGEST_JOINED_CHUNK { 1 } else { bytes.len().max(1) };
        let earlier = if is_exact { 0 } else { self.tally.data_bytes() - bytes.len() as u64 };
        for (before, chunk) in
            (self.chip.findings.bytes_seen().saturating_sub(earlier)..).zip(bytes.chunks(length))
        {
            let (frame, command) = (self.tally.number(), self.chip.command);
            self.chip.memory.origin = Some(Origin { frame, command, mark: Mark(Place::Byte(before)) });
            self.controller.data(chunk, &mut self.chip);
        }
        self.chip.memory.origin = None;
    }

    /// Ends the run of pixels, because a command has come or the frame is over.
    #[inline]
    pub(super) fn end_run(&mut self) {
        self.deliver_gathered();
        if self.chip.memory.is_in_run() || self.chip.memory.effort.sent > 0 {
            self.account_for_run();
        }
        self.tally.end_data();
    }

    fn account_for_run(&mut self) {
        let is_seen = self.blank().is_none();
        let memory = &mut self.chip.memory;
        let effort = std::mem::take(&mut memory.effort);
        if is_seen {
            self.tally.add_effort(effort);
        }
        if let Some(rect) = memory.end_run() {
            self.drawn = true;
            self.tally.add_run(rect);
            if !is_seen {
                memory.overlook(rect);
            }
            // One whole page of an OLED is a matter of its addressing mode, and e-paper's run is its refresh.
            let (glass, is_paged) = (self.profile.glass(), self.profile.is_monochrome());
            if glass.paper.is_none() && !(is_paged && rect.height == 8 && rect.width == glass.memory.0) {
                self.chip.judge_window(effort.sent * if is_paged { 8 } else { 1 }, rect, glass.visible);
            }
        }
    }

    fn add_flicker(&mut self, frame: &mut Frame) {
        self.chip.memory.take_flicker(|row, columns| {
            self.view.for_each_showing(row, columns, |seen| {
                frame.flicker_pixels += u64::from(seen.width * seen.height);
                if self.detail >= Detail::Flicker {
                    frame.flickered.push(seen);
                }
            });
        });
    }

    fn changes(&mut self, number: u64, frame: &Frame, everything: bool) -> Option<Changes> {
        let patches = (!frame.is_empty()).then(|| self.patches(frame, everything));
        // Origins can move under a picture that stays the same.
        self.chip.memory.history.as_mut()?.end_frame(patches.is_some(), everything);
        Some(Changes { number, size: self.profile.size(), patches: patches? })
    }

    fn patches(&mut self, frame: &Frame, everything: bool) -> Vec<Patch> {
        let Some(history) = &self.chip.memory.history else { return Vec::new() };
        let (view, stock) = (&self.view, self.stock.get_or_insert_with(Stock::new));
        let Some(writes) = history.writes().filter(|_| !everything) else {
            let mut patches = vec![Patch::whole(view.picture())];
            for (cells, origin) in history.origins.blocks() {
                view.for_each_lit(cells, |rect| patches.push(Patch::writing(rect, origin)));
            }
            return patches;
        };
        let mut patches = Vec::with_capacity(writes.len());
        for &(cells, origin) in writes {
            view.for_each_lit(cells, |rect| match frame.changed_pixels {
                0 => patches.push(Patch { rect, colours: Colours::Same, origin }),
                _ => stock.tell(view.picture(), rect, origin, &mut patches),
            });
        }
        patches
    }
}
