//! How a module is mounted.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Glass, Order, Rect};

/// How far the glass is turned clockwise from upright.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "u16", try_from = "u16")]
pub enum Rotation {
    /// Upright.
    #[default]
    Deg0,
    /// Its top edge is at the right.
    Deg90,
    /// Upside down.
    Deg180,
    /// Its top edge is at the left.
    Deg270,
}

/// Something other than a quarter turn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a rotation is 0, 90, 180 or 270, not {0:?}")]
pub struct UnknownRotation(String);

impl Rotation {
    /// Every rotation, by rising angle.
    pub const ALL: [Self; 4] = [Self::Deg0, Self::Deg90, Self::Deg180, Self::Deg270];

    /// The angle.
    pub const fn degrees(self) -> u16 {
        self as u16 * 90
    }

    /// What becomes of a width and a height.
    pub(crate) fn turn_size(self, (width, height): (u32, u32)) -> (u32, u32) {
        if matches!(self, Self::Deg90 | Self::Deg270) { (height, width) } else { (width, height) }
    }

    /// Where a part of upright glass of this size is seen.
    #[inline]
    pub(crate) fn turn(self, part: Rect, size: (u32, u32)) -> Rect {
        let (from_right, from_bottom) = (size.0 - part.x - part.width, size.1 - part.y - part.height);
        let (x, y) = match self {
            Self::Deg0 => (part.x, part.y),
            Self::Deg90 => (from_bottom, part.x),
            Self::Deg180 => (from_right, from_bottom),
            Self::Deg270 => (part.y, from_right),
        };
        let (width, height) = self.turn_size((part.width, part.height));
        Rect { x, y, width, height }
    }

    /// The mounting in which pixels that arrive in this order run as text does. A mirrored order has none.
    pub(crate) fn suiting(order: Order, glass: &Glass) -> Option<Self> {
        match (order.by_columns, order.leftwards != glass.mirror_x, order.upwards != glass.mirror_y) {
            (false, false, false) => Some(Self::Deg0),
            (true, false, true) => Some(Self::Deg90),
            (false, true, true) => Some(Self::Deg180),
            (true, true, false) => Some(Self::Deg270),
            _ => None,
        }
    }
}

impl From<Rotation> for u16 {
    fn from(rotation: Rotation) -> Self {
        rotation.degrees()
    }
}

impl TryFrom<u16> for Rotation {
    type Error = UnknownRotation;

    fn try_from(degrees: u16) -> Result<Self, UnknownRotation> {
        let rotation = Self::ALL.into_iter().find(|rotation| rotation.degrees() == degrees);
        rotation.ok_or_else(|| UnknownRotation(degrees.to_string()))
    }
}

impl FromStr for Rotation {
    type Err = UnknownRotation;

    fn from_str(text: &str) -> Result<Self, UnknownRotation> {
        text.trim().parse::<u16>().map_err(|_| UnknownRotation(text.to_owned()))?.try_into()
    }
}

impl fmt::Display for Rotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.degrees().fmt(f)
    }
}

/// Advice that is no fault of the firmware's, and so no [`Finding`](crate::Finding).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Hint {
    /// The profile has no rotation, and the firmware seems to draw for this one.
    Rotation(Rotation),
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Rotation(rotation) = self;
        write!(
            f,
            "pixels arrive in a turned order; if the glass is mounted that way, set `rotation = {rotation}` in its \
             profile, call `Profile::rotated`, or decode with `--rotation {rotation}`"
        )
    }
}
