//! How a check that waits lets time pass.

use serde::{Deserialize, Serialize};

/// Time that passes from one of the firmware's deadlines to the next, with the frame under way finished after each.
/// See [`Target::stride`](crate::Target::stride).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Strides {
    /// Where the last one led. Finishing its frame may have taken the target further.
    pub at_ms: u64,
    /// Whether its frame was then finished, or was being so.
    pub is_past_frame: bool,
    pub(crate) end_ms: u64,
    pub(crate) pause_ms: u64,
    pub(crate) awaited: Awaited,
}

/// What makes a check look again. A finding always does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Awaited {
    /// The end of each stride.
    Anything,
    /// A change on the glass.
    Glass,
    /// A change in the values or the tone.
    Values,
}

impl Strides {
    /// None leads past `end_ms`, and the caller is back after the first that leads `slice_ms` on.
    pub fn new(at_ms: u64, end_ms: u64, slice_ms: u64, awaited: Awaited) -> Self {
        Self {
            at_ms,
            is_past_frame: false,
            end_ms,
            pause_ms: at_ms.saturating_add(slice_ms).min(end_ms),
            awaited,
        }
    }

    /// Begins the next, and says where it leads.
    pub(crate) fn next(&mut self, deadline: Option<u64>) -> u64 {
        self.at_ms = deadline.unwrap_or(self.end_ms).max(self.at_ms.saturating_add(1)).min(self.end_ms);
        self.is_past_frame = false;
        self.at_ms
    }
}
