//! Rectangles on the glass.

/// The width of the glass, in pixels.
pub(crate) const WIDTH: i32 = 176;
/// The height of the glass, in pixels.
pub(crate) const HEIGHT: i32 = 220;
pub(crate) const SCREEN: Area = Area::new(0, 0, WIDTH, HEIGHT);

/// A rectangle by its edges, of which `right` and `bottom` lie just outside it.
///
/// Unlike embedded-graphics' `Rectangle` it can be worked out in constants, and it clips in four
/// comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) left: i32,
    pub(crate) top: i32,
    pub(crate) right: i32,
    pub(crate) bottom: i32,
}

impl Area {
    pub(crate) const fn new(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub(crate) const fn width(&self) -> i32 {
        self.right - self.left
    }

    pub(crate) const fn height(&self) -> i32 {
        self.bottom - self.top
    }

    /// The x of the middle.
    pub(crate) const fn centre(&self) -> i32 {
        self.left + self.width() / 2
    }

    /// Smaller by `x` on the left and on the right, and by `y` above and below.
    pub(crate) const fn inset(&self, x: i32, y: i32) -> Self {
        Self { left: self.left + x, top: self.top + y, right: self.right - x, bottom: self.bottom - y }
    }

    /// Whether it shares a pixel with `other`. Neither may be empty.
    pub(crate) const fn overlaps(&self, other: &Self) -> bool {
        self.top < other.bottom
            && other.top < self.bottom
            && self.left < other.right
            && other.left < self.right
    }

    /// The part that also lies in `other`, if any does.
    pub(crate) fn within(&self, other: &Self) -> Option<Self> {
        self.overlaps(other).then(|| Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        })
    }
}
