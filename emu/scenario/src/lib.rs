//! The scenario format, its steps, targets and picture comparison.
//!
//! ```
//! # use mino_scenario::{Emulator, RunOptions, Scenario, Status};
//! # use mino_sim::{Device, Hardware};
//! # let hardware = Hardware::new(mino_panel::Profile::builtin("st7789")?);
//! let device = Device::polled("idle", hardware, |_| |_now_ms| None);
//! let scenario = Scenario::parse("hello.yaml", "steps: [expect-text: HELLO]", &[])?;
//! let report = scenario.run(&mut Emulator::new(&device), &RunOptions::default(), &mut ());
//! assert_eq!(report.status(), Status::Failed);
//! assert!(report.failures[0].problem.to_string().contains("the screen is blank"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Scenario`] is a YAML file of steps. Run on any [`Target`], it gives a [`Report`]. A [`Session`] offers
//! the same steps to Rust code. With the `harness` feature, `test_folder` makes a `cargo test` test of each file
//! in a folder.

mod abreast;
mod aim;
mod blame;
mod budget;
mod condition;
mod culprit;
mod disk;
mod evidence;
mod foresight;
mod format;
#[cfg(feature = "harness")]
mod harness;
mod judge;
mod look;
mod looking;
mod owners;
mod pending;
mod reading;
mod recorder;
mod replay;
mod report;
mod run;
mod session;
mod settle;
mod snapshot;
mod step;
mod suite;
mod text;
mod units;
mod unread;
mod unreferenced;
mod watcher;

pub use budget::Budget;
pub use condition::{Condition, TONE};
pub use culprit::Culprit;
pub use evidence::{Evidence, FrameCost, Frames, Sighting};
pub use files::{decode_text, printable};
pub use format::{Scenario, ScenarioError};
#[cfg(feature = "harness")]
pub use harness::{test_folder, test_folder_on};
pub use judge::PixelComparator;
pub use look::Look;
pub use mino_files as files;
pub use mino_sim::{
    Boot, Build, Description, Emulator, Fault, Font, Glyph, Input, Outcome, PixelsFrom, Restart, Status,
    Target, Timing,
};
pub use pending::{Pending, pending_under};
pub use recorder::Recorder;
pub use replay::Replay;
pub use report::{Failure, Problem, Report, StepRecord};
pub use run::{Mismatches, RunOptions};
pub use session::{Session, named_board, test_emulator};
pub use snapshot::{Cause, Comparison, Difference, Shot, Snapshots};
pub use step::{Action, Step};
pub use suite::Suite;
pub use text::{find, slug, unknown};
pub use units::{DurationError, parse_duration_ms};
pub use watcher::Watcher;
