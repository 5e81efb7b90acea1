//! A box that grows around what is put in it.

use crate::Rect;

/// By its edges, which take fewer instructions to move than a corner and a size.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    left: u32,
    top: u32,
    right: u32,
    bottom: u32,
}

impl Bounds {
    pub(super) const EMPTY: Self = Self { left: u32::MAX, top: u32::MAX, right: 0, bottom: 0 };

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.left == u32::MAX
    }

    #[inline(always)]
    pub(super) fn include(&mut self, part: Rect) {
        (self.left, self.right) = (self.left.min(part.x), self.right.max(part.x + part.width));
        (self.top, self.bottom) = (self.top.min(part.y), self.bottom.max(part.y + part.height));
    }

    #[inline(always)]
    pub(super) fn take(&mut self) -> Option<Rect> {
        if self.is_empty() {
            return None;
        }
        let Self { left, top, right, bottom } = *self;
        *self = Self::EMPTY;
        Some(Rect { x: left, y: top, width: right - left, height: bottom - top })
    }
}
