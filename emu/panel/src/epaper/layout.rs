//! How the planes of memory become ink.

/// One of the two memories, each with one bit for a pixel and the top bit of a byte leftmost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    /// Usually black and white.
    First,
    /// Usually red, or the picture before.
    Second,
}

/// Where the pixels of one colour come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bits {
    /// The bits of a plane that are set.
    Of(Plane),
    /// The bits of a plane that are clear.
    InverseOf(Plane),
    /// No pixel has the colour.
    None,
}

/// How a refresh shows the planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// How many source and gate lines are driven. The rest of the glass stays as it is.
    pub size: (u32, u32),
    /// Which pixels are white, and not black.
    pub white: Bits,
    /// Which pixels are red, whatever `white` says. Glass without red ink ignores it.
    pub red: Bits,
    /// The first column of memory is on the last source line that is driven.
    pub mirror_x: bool,
    /// The first row of memory is on the last gate line that is driven.
    pub mirror_y: bool,
}

impl Layout {
    /// Black and white, and not mirrored.
    pub const fn new(size: (u32, u32), white: Bits) -> Self {
        Self { size, white, red: Bits::None, mirror_x: false, mirror_y: false }
    }

    /// The place in memory that a source and a gate line show, if they are driven.
    pub(super) fn address(&self, x: u32, y: u32) -> Option<(u32, u32)> {
        let along =
            |at: u32, size: u32, mirrored| (at < size).then(|| if mirrored { size - 1 - at } else { at });
        along(x, self.size.0, self.mirror_x).zip(along(y, self.size.1, self.mirror_y))
    }
}
