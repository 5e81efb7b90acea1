//! What a board is asked outside scenarios: for a screenshot, for bring-up, and to measure the link.

use std::collections::BTreeMap;

use mino_link::wire::{Boot, Capabilities, Command, Intent, Record};
use mino_panel::{Picture, Start};
use mino_scenario::{Fault, Target, printable};

use super::Board;

/// What answers on the board's I2C bus.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct I2cScan {
    pub(crate) addresses: Vec<u8>,
    /// The bus failed otherwise than by a refusal, as it does with a line held low.
    pub(crate) stuck: bool,
}

impl Board {
    /// The screen of a board in normal play, which is made to draw it again and then plays on.
    pub(crate) fn screenshot(&mut self) -> Result<Picture, Fault> {
        self.require(Capabilities::REDRAW, "redraw")?;
        self.start_afresh(Start::Black);
        self.greet(Intent::Watch)?;
        self.request(&[Command::Redraw])?;
        self.client.close();
        self.picture()
    }

    /// Reboots into test mode with no need of an EEPROM, and tries every I2C address. The board then waits for
    /// as long as a person takes, until this is dropped.
    pub(crate) fn begin_bringup(&mut self) -> Result<I2cScan, Fault> {
        self.client.limits.patience = Some(std::time::Duration::from_secs(3600));
        self.start_afresh(Start::Black);
        self.greet(Intent::Test)?;
        let mut scan = I2cScan::default();
        self.ask(Command::Boot(Boot { scan_i2c: true, ..Boot::default() }), |record| match record {
            Record::I2cAnswered(address) => scan.addresses.push(address),
            Record::I2cStuck => scan.stuck = true,
            _ => {}
        })?;
        Ok(scan)
    }

    /// Shows the firmware's test card, and gives the picture that should be on the glass.
    pub(crate) fn test_card(&mut self) -> Result<Picture, Fault> {
        self.require(Capabilities::TEST_CARD, "test_card")?;
        self.request(&[Command::TestCard])?;
        self.picture()
    }

    /// The names of the real buttons that are down now.
    pub(crate) fn real_buttons(&mut self) -> Result<Vec<String>, Fault> {
        let mut down = 0;
        self.ask(Command::RealButtons, |record| {
            if let Record::RealButtons(bits) = record {
                down = bits;
            }
        })?;
        let names = self.greeting.buttons.iter().enumerate();
        Ok(names.filter(|(index, _)| down >> index & 1 == 1).map(|(_, name)| name.clone()).collect())
    }

    /// The pin of each signal, as far as the firmware names them.
    pub(crate) fn wiring(&mut self) -> Result<BTreeMap<String, String>, Fault> {
        let mut pins = BTreeMap::new();
        self.ask(Command::Wiring, |record| {
            if let Record::Wiring(text) = record {
                let pairs = text.split_whitespace().filter_map(|pair| pair.split_once('='));
                pins.extend(pairs.map(|(signal, pin)| (printable(signal).into(), printable(pin).into())));
            }
        })?;
        Ok(pins)
    }

    fn ask(&mut self, command: Command, mut look: impl FnMut(Record<'_>)) -> Result<(), Fault> {
        self.client.request(&[command], &mut |record| {
            look(record);
            self.replica.follow(record)
        })
    }

    fn require(&self, capability: Capabilities, hook: &str) -> Result<(), Fault> {
        if self.greeting.capabilities.has(capability) {
            return Ok(());
        }
        Err(Fault::Input(format!("the firmware cannot do this: it gives its link no `Hooks::{hook}`")))
    }
}
