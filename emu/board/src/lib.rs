//! Reads `mino.toml`: which chip a board has, and what is wired to which pin.
//!
//! Every way of running firmware that has never heard of Mino starts here, and ends in the emulator's own
//! [`Hardware`].

mod analyser;
mod chip;
mod guess;
mod kinds;
mod sections;
mod table;
mod units;

use std::io;
use std::path::{Path, PathBuf};

use mino_sim::chip::Wiring;
use mino_sim::{Device, Hardware};

#[cfg(feature = "network")]
pub use mino_parts::Radio;

pub use self::analyser::Analyser;
pub use self::chip::{Chip, Family};
pub use self::guess::GUESS;

/// Keeps these items only if the feature `network` is on, for a stand-in whose chip has Ethernet.
#[cfg(feature = "network")]
#[doc(hidden)]
#[macro_export]
macro_rules! with_network {
    ($($item:item)*) => { $($item)* };
}

#[cfg(not(feature = "network"))]
#[doc(hidden)]
#[macro_export]
macro_rules! with_network {
    ($($item:item)*) => {};
}

/// What the file is called.
pub const FILE: &str = "mino.toml";
/// Its JSON schema, for editors.
pub const SCHEMA: &str = include_str!("../mino.schema.json");

const MOST_BYTES: u64 = 64 << 10;

/// A board, as its file describes it.
#[derive(Clone)]
#[non_exhaustive]
pub struct BoardFile {
    /// The microcontroller.
    pub chip: Chip,
    /// The crystal's rate in hertz, if the board has one.
    pub crystal: Option<u32>,
    /// The display, the buttons and the parts.
    pub hardware: Hardware,
    /// Their pins.
    pub wiring: Wiring,
    /// The logic analyser on a real board's display.
    pub analyser: Option<Analyser>,
    /// Which firmware `cargo mino` builds.
    pub cargo: Cargo,
}

/// `[cargo]`: the choices that Cargo takes as flags of the same names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cargo {
    /// The package, in a workspace of several.
    pub package: Option<String>,
    /// The binary, in a package of several.
    pub bin: Option<String>,
    /// Features to turn on.
    pub features: Vec<String>,
    /// Whether `default-features` is false.
    pub no_default_features: bool,
}

/// Why a file describes no board.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It cannot be read.
    #[error("cannot read {}: {cause}", mino_files::shown(path))]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// Something in it is wrong.
    #[error("{}:{line}: {}", mino_files::shown(path), mino_files::printable(cause))]
    Invalid {
        /// The file.
        path: PathBuf,
        /// Where, from 1.
        line: usize,
        /// What.
        cause: String,
    },
}

impl BoardFile {
    /// Reads a file of up to 64 KiB. Paths in it are relative to its folder.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or describes no board.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = mino_files::read_text(path, MOST_BYTES)
            .map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?;
        Self::parse(&text, path)
    }

    /// As [`read`](Self::read), given the file's text.
    ///
    /// # Errors
    ///
    /// If it describes no board.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let folder = path.parent().unwrap_or(Path::new(""));
        table::Table::parse(text)
            .and_then(|root| sections::board(root, folder))
            .map_err(|table::Mistake { line, cause }| Error::Invalid { path: path.to_owned(), line, cause })
    }

    /// The features of this crate that reading the board's file takes.
    pub fn features(&self) -> Vec<&'static str> {
        let controls = self.device("", || ()).controls();
        let has = |(step, feature)| controls.iter().any(|control| control.step == step).then_some(feature);
        [("expect-file", "sd-card"), ("answer", "network")].into_iter().filter_map(has).collect()
    }

    /// This board with `main` on its chip, which works it through [`mino_sim::chip`].
    pub fn device(&self, name: &str, main: impl Fn() + Send + Sync + 'static) -> Device {
        Device::looping(name, self.hardware.clone(), move |_| {
            mino_sim::chip::start();
            main();
        })
    }
}
