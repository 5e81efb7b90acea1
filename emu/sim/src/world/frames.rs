//! Where frames end, and with them the firmware's start-up.
//!
//! A frame ends when the firmware pauses: when it will leave its buses alone for a millisecond, or its poll function
//! returns. A loop that does not pause is *restless*, and [`FrameEnds`] finds its frames. Those are trusted only once
//! it has gone on for a while, since firmware that is about to pause may look around in the middle of a drawing.

use mino_clock::NANOS_PER_MS;
use mino_panel::{Level, Nanos};

use super::frame_end::FrameEnds;
use crate::Crash;
use crate::span::nanos;
use crate::world::World;

const PAUSE: Nanos = Nanos(NANOS_PER_MS);
/// A loop that has come round so often, and worked for this long, is restless until it has paused for as long.
const RESTLESS_AFTER: Nanos = Nanos::from_millis(500);
const RESTLESS_ROUNDS: u32 = 3;
/// Or firmware that shows nothing would never finish booting.
const LONGEST_START_UP: Nanos = Nanos::from_millis(5_000);
const LONGEST_FRAME: Nanos = Nanos::from_millis(10_000);
/// Longer than any refresh of e-paper.
const LONGEST_POLL: Nanos = Nanos::from_millis(60_000);

#[derive(Default)]
pub(crate) struct Frames {
    /// Not so for a poll function, nor on a board with no firmware.
    pub(crate) are_found: bool,
    /// Whether there has been a transfer since the last look.
    pub(crate) has_sent: bool,
    /// A wait that lasts until then is a pause.
    pub(crate) pause_at: Nanos,
    /// `None` in a pause.
    pub(crate) working_since: Option<Nanos>,
    /// How often the loop has come round since.
    rounds: u32,
    restless_for: Nanos,
    began: Nanos,
    has_drawn: bool,
    ends: FrameEnds,
}

impl Frames {
    #[inline]
    pub(crate) fn begin_work(&mut self, now: Nanos) {
        if self.working_since.is_none() {
            self.end_pause(now);
        }
    }

    fn end_pause(&mut self, now: Nanos) {
        self.restless_for = self.restless_for - (now + PAUSE - self.pause_at);
        if self.are_found && self.restless_for == Nanos(0) {
            self.ends = FrameEnds::default();
        }
        (self.working_since, self.began, self.rounds) = (Some(now), now, 0);
    }

    #[inline]
    pub(crate) fn work_until(&mut self, end: Nanos) {
        self.pause_at = self.pause_at.max(end + PAUSE);
    }

    pub(crate) fn is_under_way(&self) -> bool {
        self.working_since.is_some()
    }

    /// No frame ends before this, except in a pause.
    pub(crate) fn soonest_end(&self, now: Nanos) -> Nanos {
        match self.working_since {
            _ if self.restless_for > Nanos(0) => now,
            Some(_) if !self.are_found => self.began + LONGEST_POLL,
            since => since.unwrap_or(now) + RESTLESS_AFTER,
        }
    }
}

impl World {
    /// Notes bytes that are about to go to the display, in case they begin a frame.
    #[inline]
    pub(crate) fn before_display(&mut self, dc: Level, bytes: &[u8]) {
        let frames = &mut self.schedule.frames;
        if frames.are_found && frames.ends.before(dc, bytes, self.wire.0, &self.hardware.profile) {
            self.repeat_drawing();
        }
        if !self.schedule.frames.has_drawn {
            self.begin_drawing();
        }
    }

    #[cold]
    fn repeat_drawing(&mut self) {
        // An animation that reads nothing may be part of start-up.
        if !self.schedule.is_starting() || self.schedule.is_ready || self.clock() >= LONGEST_START_UP.0 {
            self.schedule.frames.rounds = self.schedule.frames.rounds.saturating_add(1);
        }
        self.end_restless_frame();
    }

    #[cold]
    fn begin_drawing(&mut self) {
        self.schedule.frames.has_drawn = true;
        if !self.hardware.frame_time.is_zero() && self.display.panel.shows_drawing() {
            self.pass(nanos(self.hardware.frame_time));
        }
    }

    /// Notes a look that follows a transfer, and returns whether it ends a frame.
    pub(crate) fn come_round(&mut self) -> bool {
        let frames = &mut self.schedule.frames;
        (frames.has_sent, frames.rounds) = (false, frames.rounds.saturating_add(1));
        frames.are_found && frames.ends.at_look(self.wire.0) && self.end_restless_frame()
    }

    fn end_restless_frame(&mut self) -> bool {
        let frames = &mut self.schedule.frames;
        let Some(since) = frames.working_since else { return false };
        if frames.rounds >= RESTLESS_ROUNDS && self.wire - since >= RESTLESS_AFTER {
            frames.restless_for = RESTLESS_AFTER;
        }
        let is_restless = frames.restless_for > Nanos(0);
        if is_restless {
            self.end_frame();
        }
        is_restless
    }

    /// Every thread is waiting, and the first will go on at `until`.
    pub(crate) fn judge_wait(&mut self, until: Option<Nanos>) {
        let frames = &mut self.schedule.frames;
        if until.is_none_or(|until| until >= frames.pause_at) {
            frames.working_since = None;
            if !until.is_some_and(|until| self.is_start_up_wait(until)) {
                self.end_frame();
            }
        } else if !frames.are_found {
            if frames.is_under_way() && self.wire - frames.began >= LONGEST_POLL {
                crate::baton::crash(Crash::PollNeverReturns);
            }
        } else if frames.is_under_way() && self.wire - frames.began >= LONGEST_FRAME {
            if frames.has_drawn {
                self.log_line(
                    "(the firmware never pauses or repeats a drawing, so this frame may be unfinished)",
                );
            }
            self.end_frame();
        }
    }

    fn is_start_up_wait(&self, until: Nanos) -> bool {
        let schedule = &self.schedule;
        schedule.is_starting()
            && !schedule.is_ready
            && until - schedule.booted_at <= LONGEST_START_UP
            && !self.display.panel.shows_drawing()
    }

    fn end_frame(&mut self) {
        self.settle();
        (self.schedule.frames.began, self.schedule.frames.has_drawn) = (self.wire, false);
        self.reach_frame_end();
    }
}
