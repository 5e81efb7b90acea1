//! Runs any STM32 binary on Renode, wired to the emulator's board.
//!
//! Renode gives the core. The C# in `renode/` builds the rest of the chip from a description of it, and
//! tells what happens on its pins. A stand-in firmware does the same on the emulator's board at the same times, and
//! tells Renode what the board answers. So the panel, the parts and the checks are the emulator's own.
//!
//! The caller starts Renode on [`Binary::files`] and [`SCRIPT`], and hands the connection to [`Binary::on`], or to
//! [`Bench::new`] for a chip that runs by itself.

mod bench;
mod guess;
mod image;
mod platform;
mod protocol;
mod replay;

use std::collections::BTreeSet;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mino_board::BoardFile;
use mino_elf::Variable;
use mino_sim::chip::{CONSOLE, FLASH};
use mino_sim::{Device, Part};

use self::bench::Surroundings;
pub use self::bench::{Bench, Gone, Signal};
pub use self::guess::Survey;
use self::image::Image;
use self::platform::Platform;
use self::protocol::Connection;

macro_rules! joined {
    ($($file:ident)+) => {
        concat!($(include_str!(concat!("../renode/", stringify!($file), ".cs"))),+)
    };
}

const SOURCE: &str = joined!(
    Usings Adc Arithmetic Block Bus Chip Clock Core DebugCore DebugPort Dma Facts Flash Host I2c Memories Nvic
    Orders Pins Processor Rcc Rtc Spi SystemControl Timer Tracer Usart Waits Watchdogs
);
/// What Renode's console is to be given, with a loopback port in `$port`.
pub const SCRIPT: &str = "include @Platform.cs\nlogLevel 3\nemulation ServeMino $port\n";

/// Why a binary cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no platform for the chip.
    #[error(
        "Renode runs STM32s of the families {}, and Mino knows no {name} among them{advice}",
        platform::FAMILIES
    )]
    UnknownChip {
        /// As it was given.
        name: String,
        /// The nearest names, if there are any.
        advice: String,
    },
    /// The file cannot be read, or is no firmware for the chip.
    #[error("{}: {}", mino_files::shown(path), mino_files::printable(cause))]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// A firmware that fits the chip of a board.
pub struct Binary {
    board: BoardFile,
    platform: Platform,
    image: Image,
    variables: Vec<Variable>,
    /// Inputs that a survey is to list, although the firmware's registers do not show them.
    known_inputs: Vec<mino_sim::chip::Pin>,
}

/// Takes the place of a part that only source code reaches, so that its steps are refused and not ignored.
/// A binary's flash is in Renode, and its USB has nothing attached.
struct Absent;

impl Part for Absent {}

impl Binary {
    /// Reads an ELF, Intel HEX or BIN file.
    ///
    /// # Errors
    ///
    /// If the board's chip is unknown, or the file is no firmware for it.
    pub fn open(path: &Path, board: &BoardFile) -> Result<Self, Error> {
        let blank = Self::blank(board)?;
        let image =
            Image::open(path, &blank.platform).map_err(|cause| Error::File { path: path.into(), cause })?;
        Ok(Self { variables: image.program.variables(&board.wiring), image, ..blank })
    }

    /// No firmware at all, for a [`Bench`].
    ///
    /// # Errors
    ///
    /// If the board's chip is unknown.
    pub fn blank(board: &BoardFile) -> Result<Self, Error> {
        let (platform, mut board) = (Platform::of(&board.chip.name, board.crystal)?, board.clone());
        board.hardware = board.hardware.part(FLASH, |_| Absent).part(CONSOLE, |_| Absent);
        Ok(Self { board, platform, image: Image::default(), variables: Vec::new(), known_inputs: Vec::new() })
    }

    /// The names and texts of the files that Renode is to start among.
    pub fn files(&self) -> [(&str, &str); 2] {
        [("Platform.cs", SOURCE), ("chip.txt", &self.platform.description)]
    }

    /// Puts it on a Renode that has connected. `explain` is told what that did if it fails, and says more.
    pub fn on(self, renode: TcpStream, explain: impl Fn(&str) -> String + Send + 'static) -> Running {
        let state = State {
            connection: Connection::new(renode, Box::new(explain)),
            boots: 0,
            unmodelled: BTreeSet::new(),
            crystal_core_hz: None,
            surroundings: None,
        };
        Running(Arc::new((self, Mutex::new(state))))
    }
}

/// A binary on a Renode. Clones share that, and only the latest boot of any of their devices can go on.
#[derive(Clone)]
pub struct Running(Arc<(Binary, Mutex<State>)>);

struct State {
    connection: Connection,
    boots: u64,
    unmodelled: BTreeSet<String>,
    /// In a survey, the core's clock once that comes from the crystal.
    crystal_core_hz: Option<u32>,
    /// On a bench, until the boot takes them.
    surroundings: Option<Surroundings>,
}

impl Running {
    /// The board with this binary on it. It must stay in this process.
    pub fn device(&self) -> Device {
        let (running, binary) = (self.clone(), self.binary());
        let name = binary.image.program.path().file_stem().unwrap_or_default().to_string_lossy();
        binary.board.device(&mino_files::printable(&name), move || replay::run(&running))
    }

    /// The file's build id, or else a checksum of what it loads.
    pub fn build(&self) -> String {
        self.binary().image.build()
    }

    /// What the firmware has used since its last cold boot, and Mino does not model.
    pub fn unmodelled(&self) -> Vec<String> {
        self.state().unmodelled.iter().cloned().collect()
    }

    /// How Renode failed, if it has. The firmware is then not to blame for its crash.
    pub fn failure(&self) -> Option<String> {
        self.state().connection.failure.clone()
    }

    fn binary(&self) -> &Binary {
        &self.0.0
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
