//! Takes a check's [`Strides`] in the host's place, stopping where it would, so that only news costs it a turn.

use super::World;
use super::samples::Sample;
use crate::{Awaited, EventKind, Strides};

pub(crate) struct Striding {
    pub(crate) strides: Strides,
    has_news: bool,
    /// Whether the host has had its turn. It reads the strides then.
    is_over: bool,
    values: Sample,
}

impl Striding {
    pub(super) fn hear(&mut self, kind: &EventKind) {
        self.has_news |= match (kind, self.strides.awaited) {
            (EventKind::Finding(_) | EventKind::Repeats(_), _) => {
                // The host judges it before the frame is finished.
                self.is_over = true;
                true
            }
            (EventKind::Frame(frame), Awaited::Glass) => frame.changed_pixels > 0,
            (EventKind::Tone(_), Awaited::Values) => true,
            _ => false,
        };
    }

    pub(crate) fn end(&mut self) {
        self.is_over = true;
    }
}

impl World {
    /// Returns whether the firmware has a turn.
    pub(crate) fn begin_strides(&mut self, mut strides: Strides) -> bool {
        let mut values = Sample::default();
        if strides.awaited == Awaited::Values {
            values.renew(self);
        }
        let until_ms = strides.next(self.next_turn_ms());
        let is_over = strides.awaited == Awaited::Anything;
        self.striding = Some(Striding { strides, has_news: false, is_over, values });
        self.run_towards(until_ms) || self.stride_on()
    }

    /// Whether the values must be up to date for [`stride_on`](Self::stride_on).
    #[inline]
    pub(crate) fn awaits_values(&self) -> bool {
        self.striding.as_ref().is_some_and(|it| !it.is_over && it.strides.awaited == Awaited::Values)
    }

    /// To be called when the host's turn has come. Returns whether the firmware has another turn instead.
    pub(crate) fn stride_on(&mut self) -> bool {
        while self.striding.as_ref().is_some_and(|striding| !striding.is_over) {
            if self.finish_strides_frame() || self.next_stride().is_some_and(|ms| self.run_towards(ms)) {
                return true;
            }
        }
        false
    }

    fn finish_strides_frame(&mut self) -> bool {
        let strides = self.striding.as_mut().map(|striding| &mut striding.strides);
        strides.is_some_and(|strides| !std::mem::replace(&mut strides.is_past_frame, true))
            && self.run_to_frame_end()
    }

    fn next_stride(&mut self) -> Option<u64> {
        let mut striding = self.striding.take()?;
        let Striding { strides, has_news, is_over, values } = &mut striding;
        *is_over = *has_news
            || strides.at_ms >= strides.pause_ms
            || strides.awaited == Awaited::Values && values.renew(self);
        let until_ms = (!*is_over).then(|| strides.next(self.next_turn_ms()));
        self.striding = Some(striding);
        until_ms
    }
}
