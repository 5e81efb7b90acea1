//! Why a check tripped, where the traffic shows it.

use serde::{Deserialize, Serialize};

/// The mistake behind a [`Finding`](crate::Finding).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cause {
    /// The driver's picture does not lie where the glass is.
    Offset,
    /// The driver's picture is smaller than the glass, or larger than the memory.
    Size,
    /// The driver's width and height are each other's.
    ExchangedAxes,
    /// A window ends one past its last pixel.
    ExclusiveEnd,
    /// Addresses were sent low byte first.
    SwappedAddressBytes,
    /// The scroll areas do not add up to the memory's height.
    ScrollAreas,
    /// Scrolling or a row setting shows memory from beyond the glass.
    RowsMoved,
    /// The driver's pixels have another size than the controller takes.
    PixelFormat,
    /// The driver is for another controller.
    OtherController,
    /// With no edge on CS, the controller cannot tell where the first byte begins.
    ChipSelectTiedLow,
}

impl Cause {
    /// What to change.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Offset => {
                "give the driver the module's offset, which changes with the rotation, or correct the profile"
            }
            Self::Size => "give the driver the module's size, or use the profile of the module that you have",
            Self::ExchangedAxes => {
                "exchange the driver's width and height, or set the rotation that goes with them"
            }
            Self::ExclusiveEnd => "end a window at its last pixel, which is its start plus its size less one",
            Self::SwappedAddressBytes => "send the high byte of each address first",
            Self::ScrollAreas => {
                "make the three scroll areas add up to the height of the memory, not of the glass"
            }
            Self::RowsMoved => "clear all of the memory, or keep scrolling within the rows that have glass",
            Self::PixelFormat => "give the controller the pixel format that the driver sends",
            Self::OtherController => {
                "use a driver for this controller, or the profile of the module that you have"
            }
            Self::ChipSelectTiedLow => "use SPI mode 3, or drive CS from a pin",
        }
    }
}

/// A cause, with the evidence for it in words.
#[derive(Clone, Debug)]
pub(crate) struct Diagnosis {
    pub(crate) cause: Cause,
    pub(crate) evidence: String,
}

impl Diagnosis {
    pub(crate) fn new(cause: Cause, evidence: impl Into<String>) -> Self {
        Self { cause, evidence: evidence.into() }
    }
}
