//! Display controllers and modules, modelled from the wire.
//!
//! A [`Panel`] is given bytes and pin levels, and nothing else. It has three layers:
//!
//! - the wires: chip select, data/command, reset and backlight, and the checks on them;
//! - a [`Controller`], which turns commands into pixels in its memory;
//! - the [`Glass`], which shows part of that memory. Mirroring, colour order, inversion and offset belong to
//!   the module's [`Profile`] and are never inferred from what the firmware sends.
//!
//! A controller of your own is an implementation of that trait, or a few facts for [`dcs`] or [`epaper`].
//!
//! ```
//! use mino_panel::{Level, Line, Nanos, Panel, Profile, Start};
//!
//! let mut panel = Panel::new(&Profile::builtin("st7789")?, Start::Warm);
//! panel.set_line(Line::ChipSelect, Level::Low, Nanos(0));
//! panel.set_line(Line::DataCommand, Level::Low, Nanos(0));
//! panel.write(&[0x2c], Nanos(0));
//! panel.set_line(Line::DataCommand, Level::High, Nanos(800));
//! panel.write(&[0xf8, 0x00], Nanos(800));
//!
//! assert_eq!(panel.settle(Nanos(2_400)).changed_pixels, 1);
//! assert_eq!(panel.picture().pixels()[0], 0xff0000);
//! # Ok::<(), mino_panel::ProfileError>(())
//! ```

mod brush;
mod cause;
mod changes;
mod check;
mod chip;
mod controller;
pub mod dcs;
mod diagnose;
pub mod epaper;
mod finding;
mod frame;
mod glass;
mod memory;
mod origin;
mod panel;
mod picture;
mod profile;
mod rotation;
mod short;
mod text;
mod trace;
mod view;
mod wire;

pub use cause::Cause;
pub use changes::{Canvas, Changes, Colours, Patch, Runs};
pub use check::{Check, Limit, Source, UnknownCheck};
pub use chip::Chip;
pub use controller::{Blank, Controller, Limits, Scan};
pub use finding::{Finding, NearbyBytes, Repeats};
pub use frame::{Detail, Frame, Region};
pub use glass::{Glass, Inks};
pub use memory::Order;
pub use origin::{Command, Mark, Origin};
pub use panel::{Panel, Remains, Start};
pub use picture::{Picture, PictureError, Rect};
pub use profile::{Profile, ProfileError};
pub use rotation::{Hint, Rotation, UnknownRotation};
#[doc(hidden)]
pub use short::Short;
pub use trace::{Trace, VcdWriter};
pub use wire::{Level, Line, Nanos, Output, SpiSettings};
