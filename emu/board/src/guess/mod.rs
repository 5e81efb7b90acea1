//! Guesses a `mino.toml` from one run of the firmware on a chip with nothing wired to it.

mod display;
mod first_files;
mod text;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use mino_sim::chip::{Lines, Pin, Pull, Use, Wiring};
use mino_sim::panel::{Level, Profile};
use mino_sim::{Hardware, Part, Values};

use crate::{BoardFile, Cargo, Chip};

/// The value that holds the text of the guess, on a board that is [unknown](BoardFile::unknown).
pub const GUESS: &str = "survey.guess";

/// Enough for the set-up and two whole pictures of the largest display.
const MOST_BYTES: usize = 1 << 20;

const NETWORK: &str = "\n[network]\n# files = \"net\"    # http://HOST/PATH is answered from net/HOST/PATH\n";

fn has_radio(drivers: &[String]) -> bool {
    drivers.iter().any(|name| name == "esp-radio" || name == "cyw43")
}

/// What the firmware has done so far.
#[derive(Default)]
struct Survey {
    levels: BTreeMap<Pin, Level>,
    inputs: BTreeMap<Pin, Pull>,
    measured: Vec<Pin>,
    serials: Vec<Lines>,
    /// Each with the address that was called, if it is I2C.
    buses: Vec<(Lines, Option<u8>)>,
    traffic: Vec<Traffic>,
    bytes: usize,
}

enum Traffic {
    Edge(Pin, Level),
    /// On the bus at this place.
    Transfer(usize, Vec<u8>),
}

impl Survey {
    fn note(&mut self, what: Use<'_>) {
        let has_room = self.bytes + self.traffic.len() < MOST_BYTES;
        match what {
            Use::Drive(pin, level) => {
                if self.levels.insert(pin, level) != Some(level) && has_room {
                    self.traffic.push(Traffic::Edge(pin, level));
                }
            }
            Use::Read(pin, pull) => _ = self.inputs.insert(pin, pull),
            Use::Measure(pin) => _ = place(&mut self.measured, pin),
            Use::Serial(lines) => _ = place(&mut self.serials, lines.clone()),
            Use::Start(lines, address) => {
                let bus = place(&mut self.buses, (lines.clone(), address));
                self.traffic.extend(has_room.then_some(Traffic::Transfer(bus, Vec::new())));
            }
            Use::Send(bytes) => {
                if let (Some(Traffic::Transfer(_, sent)), true) = (self.traffic.last_mut(), has_room) {
                    sent.extend_from_slice(bytes);
                    self.bytes += bytes.len();
                }
            }
        }
    }
}

/// Where `item` is in `list`, to which it is added if it is new.
fn place<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// Carries the guess out of the firmware's process, as a value.
#[derive(Clone)]
struct Guesser {
    survey: Arc<Mutex<Survey>>,
    chip: Chip,
    drivers: Vec<String>,
}

impl Part for Guesser {
    fn values(&mut self) -> Values {
        let survey = self.survey.lock().unwrap_or_else(PoisonError::into_inner);
        let text = text::write(&survey, &self.chip, display::find(&survey, &self.drivers));
        let text = text + if has_radio(&self.drivers) { NETWORK } else { "" };
        Values::from([("guess".to_owned(), text.into())])
    }

    fn save(&self) -> Option<Vec<u8>> {
        Some(Vec::new())
    }
}

impl BoardFile {
    /// A board of which only the chip is known. Once its firmware has run for a while, or crashed, the value [`GUESS`]
    /// is a `mino.toml` for it. `drivers` are names that may tell the display's controller, such as its crates'.
    pub fn unknown(chip: Chip, drivers: &[String]) -> Self {
        let guesser = Guesser { survey: Arc::default(), chip: chip.clone(), drivers: drivers.to_vec() };
        let survey = guesser.survey.clone();
        let note = move |what: Use<'_>| survey.lock().unwrap_or_else(PoisonError::into_inner).note(what);
        let wiring = Wiring { naming: chip.naming(), wires: Vec::new(), surveyor: Some(Arc::new(note)) };
        let hardware = Hardware::new(Profile::builtin("ssd1306-i2c").expect("the module is built in"));
        let hardware = chip.add_own_parts(hardware).part("survey", move |_| guesser.clone());
        #[cfg(feature = "network")]
        let hardware = match has_radio(drivers) {
            true => hardware.part(mino_parts::Network::NAME, |_| mino_parts::Network::new()),
            false => hardware,
        };
        let hardware = hardware.wired(wiring.clone());
        Self { chip, crystal: None, hardware, wiring, analyser: None, cargo: Cargo::default() }
    }
}
