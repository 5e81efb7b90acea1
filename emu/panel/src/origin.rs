//! Where in the traffic a pixel or a finding came from.

mod grid;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::grid::Origins;
use crate::text::{Text, intern};

/// A place in a panel's traffic. It is the same in every run that sends the same, so a second run can stop there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(pub(crate) Place);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Place {
    /// The byte that has so many before it.
    Byte(u64),
    /// Whatever raised the finding that has so many before it, such as an edge.
    Finding(u64),
}

/// What wrote a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// The [number](crate::Changes::number) of the frame.
    pub frame: u64,
    /// The command that the pixel followed.
    pub command: Command,
    /// The transfer that it came in, with [`Detail::Changes`](crate::Detail::Changes). Otherwise the first after the
    /// command.
    pub mark: Mark,
}

/// A display command, as the command log names it. Shown as `2Ch RAMWR`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    /// `None` for pixels that need no command, as on a monochrome OLED.
    pub code: Option<u8>,
    /// Its name in the datasheet.
    #[serde(deserialize_with = "intern")]
    pub name: Text,
}

impl Command {
    pub(crate) const NONE: Self = Self { code: None, name: "data" };
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code {
            Some(code) => write!(f, "{code:02X}h {}", self.name),
            None => f.write_str(self.name),
        }
    }
}
