//! A simulated board, with eyes on its display and fingers on its buttons.

use std::time::Duration;

use mino_firmware::{BUTTON_NAMES, PANEL};
use mino_panel::{Frame, Panel, Profile, Start};
use mino_runner::Renode;

use crate::elf::Elf;

/// Where the first slot of the suspended game is, in the EEPROM.
pub(crate) const GAME_SLOT: u16 = 26 * 32;

pub(crate) struct Nucleo {
    pub(crate) renode: Renode,
    pub(crate) panel: Panel,
}

impl Nucleo {
    /// Runs `elf` until its title screen is up.
    pub(crate) fn with(elf: &Elf) -> Self {
        let mut nucleo = Self { renode: Renode::start().unwrap(), panel: cold_panel() };
        nucleo.boot(elf);
        nucleo
    }

    pub(crate) fn boot(&mut self, elf: &Elf) {
        self.renode.load(elf.file()).unwrap();
        self.wait(1000);
    }

    pub(crate) fn serial_target(&mut self) -> String {
        format!("serial:{}", self.renode.serial_port().unwrap())
    }

    pub(crate) fn probe_target(&mut self) -> String {
        format!("probe:{}", self.renode.probe_selector().unwrap())
    }

    /// Lets the board's clock run, and returns what was drawn since the last look.
    pub(crate) fn wait(&mut self, ms: u64) -> Frame {
        self.renode.run_for(Duration::from_millis(ms)).unwrap();
        self.renode.watch_display(&mut self.panel).unwrap()
    }

    /// Presses a real button, and waits out even a full redraw. Returns how many bytes that sent.
    pub(crate) fn press(&mut self, button: &str) -> u64 {
        self.renode.ground(&pin_of(button), true).unwrap();
        let while_down = self.wait(30).bytes;
        self.renode.ground(&pin_of(button), false).unwrap();
        while_down + self.wait(120).bytes
    }

    pub(crate) fn register(&mut self, address: u32) -> u32 {
        u32::from_le_bytes(self.renode.read(address, 1).unwrap().try_into().unwrap())
    }
}

pub(crate) fn cold_panel() -> Panel {
    Panel::new(&Profile::builtin(PANEL).unwrap(), Start::Cold { seed: 1 })
}

/// Where the wiring table puts a button.
pub(crate) fn pin_of(button: &str) -> String {
    format!("PC{}", BUTTON_NAMES.iter().position(|&name| name == button).unwrap())
}
