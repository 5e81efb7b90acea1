//! What a probe and an analyser can do with the board of `mino.toml`, as far as is known without them.

use std::path::Path;

use mino_board::{Analyser, BoardFile, FILE};
use mino_panel::{Check, Level};
use mino_scenario::{Description, Fault, PixelsFrom};
use mino_sim::chip::{End, Pin};
use mino_sim::{Build, Device};

use super::PATIENCE;
use super::pins::Registers;

/// Checks of what no wire of the display shows.
const UNOBSERVED: [Check; 3] = [Check::BytesInFlight, Check::PressNeverSampled, Check::Wiring];

pub(crate) struct Plan {
    pub(super) board: BoardFile,
    /// The board with no firmware, for its display and the checks that it allows.
    pub(super) device: Device,
    pub(super) analyser: Analyser,
    pub(super) registers: Registers,
    /// As probe-rs names it.
    pub(super) chip: String,
}

/// The chip of the `mino.toml` here, if there is one, as probe-rs names it.
pub(crate) fn chip_of_board_file() -> Result<Option<String>, Fault> {
    let chip = || Ok(Registers::of(&read_board()?.chip)?.1);
    Path::new(FILE).exists().then(chip).transpose()
}

fn read_board() -> Result<BoardFile, Fault> {
    BoardFile::read(FILE.as_ref()).map_err(|error| Fault::Input(error.to_string()))
}

impl Plan {
    /// `None` if the board has no analyser. `driver` is a rig's own for this board.
    pub(crate) fn read(driver: Option<&str>) -> Result<Option<Self>, Fault> {
        let board = read_board()?;
        let Some(mut analyser) = board.analyser.clone() else { return Ok(None) };
        analyser.driver = driver.map_or(analyser.driver, String::from);
        let (registers, chip) = Registers::of(&board.chip)?;
        let plan = Self { device: board.device("", || ()), board, analyser, registers, chip };
        let wiring = &plan.board.wiring;
        if let Some((line, _)) =
            plan.analyser.channels.iter().find(|(line, _)| wiring.to(None, line).is_none())
        {
            return Err(Fault::Input(format!(
                "{FILE}: the analyser watches `{line}`, which the display's pins lack"
            )));
        }
        let is_shared = wiring.to(None, "sck").is_some_and(|clock| wiring.on(clock.pin).count() > 1);
        if is_shared && plan.is_unwatched("cs") {
            return Err(Fault::Input(format!(
                "{FILE}: the display shares its bus, so the analyser must watch `cs`"
            )));
        }
        Ok(Some(plan))
    }

    fn is_unwatched(&self, line: &str) -> bool {
        self.board.wiring.to(None, line).is_some()
            && self.analyser.channels.iter().all(|(name, _)| name != line)
    }

    /// Those that have a pin to themselves, with that and its level while they are down.
    pub(super) fn buttons(&self) -> impl Iterator<Item = (&str, Pin, Level)> {
        self.board.wiring.wires.iter().filter_map(|wire| {
            let End::Button { name, millivolts: None, .. } = &wire.end else { return None };
            let button = self.board.hardware.buttons.iter().find(|button| button.name == *name)?;
            Some((name.as_str(), wire.pin, button.pressed))
        })
    }

    /// The build is still to be filled in.
    pub(crate) fn describe(&self, name: &str) -> Description {
        let buttons = self.buttons().map(|(name, ..)| name.into()).collect();
        let mut description =
            Description::new(name, PixelsFrom::Wire, Build::Unverified("unknown".into()), buttons);
        let unwatched = ["cs", "reset", "busy"].into_iter().filter(|line| self.is_unwatched(line));
        description.blind_spots =
            ["the glass and its backlight", "the buttons' own wires", "what earlier runs stored"]
                .map(String::from)
                .into_iter()
                .chain(unwatched.map(|line| format!("the display's `{line}`")))
                .collect();
        (description.unobserved_checks, description.free_running) = (UNOBSERVED.into(), Some(PATIENCE));
        description
    }
}
