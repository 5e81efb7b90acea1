//! Renode: a binary in lockstep, or a board image behind a real pseudo-terminal and a virtual debug probe.

#[cfg(feature = "board-file")]
pub(crate) mod binary;
mod cable;
mod cycles;
mod ledger;
mod process;
mod simulator;
mod target;
mod wire;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mino_board::BoardFile;
use mino_panel::{Frame, Nanos, Panel};
use mino_scenario::{Fault, printable};
use mino_sim::Eeprom;
use mino_sim::chip::{End, Pin, Wire, Wiring};
use mino_stm32::{Bench, Binary, Signal};

use self::cable::Cable;
pub(crate) use self::process::{VERSION, usual_place};
pub(super) use self::simulator::Simulator;
pub(super) use self::target::{open, open_through_probe};
use self::wire::{Connector, Oled, WireEvent};
use super::elf;
use crate::link::Image;
use crate::terminal::shown;

const BOARD: &str = include_str!("nucleo-f072.toml");
const EEPROM: &str = "eeprom";
const OLED: &str = "oled";
/// The chip of the platform, as probe-rs names it.
const CHIP: &str = "STM32F072RB";
const FLASH: Range<u32> = 0x0800_0000..0x0802_0000;
const RAM: Range<u32> = 0x2000_0000..0x2000_4000;
/// What RAM holds at power-on, so that the stack's reach shows.
const UNUSED_RAM: u8 = 0xC5;
/// A long wait is cut into steps of this many milliseconds, so that Ctrl-C is heard.
const STEP_MS: usize = 250;

/// A NUCLEO-F072RB with its display and EEPROM, simulated by Renode, for tests that meddle with a board.
///
/// Give its [`serial_port`](Self::serial_port) or [`probe_selector`](Self::probe_selector) to `mino-hil`, as with
/// a board on the bench. Pins are named as on the chip, such as `PC7`. Dropping it ends Renode.
///
/// # Errors
/// Every method fails with [`Fault::Rig`] if Renode has ended or stops answering, and with [`Fault::Input`] for
/// a pin, wire, address or file that does not suit the board.
pub struct Renode {
    simulator: Simulator,
    wiring: Wiring,
    attached: Arc<Mutex<Attached>>,
    /// The time of the latest event on the display's wires.
    wire_time: Nanos,
}

/// What the chip's signals go to.
struct Attached {
    connector: Connector,
    cable: Option<Cable>,
}

#[allow(clippy::missing_errors_doc, reason = "they are the same for all, and given above")]
impl Renode {
    /// Starts the Renode that `MINO_RENODE` names, with a blank chip and a blank EEPROM.
    pub fn start() -> Result<Self, Fault> {
        let board = board()?;
        let attached =
            Arc::new(Mutex::new(Attached { connector: Connector::new(&board.wiring), cable: None }));
        let (simulator, tapped) = (Simulator::start(Binary::blank(&board))?, Arc::downgrade(&attached));
        let tap = move |at, signal: Signal<'_>| match (signal, tapped.upgrade()) {
            (Signal::Still, _) | (_, None) => {}
            (Signal::Serial(cable::TX, bytes), Some(to)) => {
                lock(&to).cable.iter_mut().for_each(|it| it.carry(bytes))
            }
            (_, Some(to)) => lock(&to).connector.follow(at, signal),
        };
        simulator.call(|bench| bench.tap(tap).and_then(|()| bench.hurry_uart(cable::TX)))?;
        Ok(Self { simulator, wiring: board.wiring, attached, wire_time: Nanos(0) })
    }

    /// Puts an ELF file straight into flash, and starts it as at power-on.
    pub fn load(&mut self, elf: &Path) -> Result<(), Fault> {
        self.load_segments(&segments(&Image::open(elf)?)?)
    }

    fn load_segments(&mut self, segments: &[elf::Segment]) -> Result<(), Fault> {
        self.simulator.call(|bench| {
            bench.power_up_in_reset()?;
            bench.write(RAM.start, &vec![UNUSED_RAM; RAM.len()])?;
            segments.iter().try_for_each(|segment| bench.write(segment.address, &segment.bytes))?;
            bench.hold_in_reset(false)
        })
    }

    /// The path of the board's serial port. Plugs the cable in if it is out.
    pub fn serial_port(&mut self) -> Result<String, Fault> {
        let socket = &mut lock(&self.attached).cable;
        let cable = socket.take().map_or_else(|| Cable::plug(self.simulator.bench.clone()), Ok);
        let cable = cable.map_err(|error| Fault::Rig(format!("cannot make a pseudo-terminal: {error}")))?;
        Ok(socket.insert(cable).path.clone())
    }

    /// Pulls the serial cable, and leaves the board powered.
    pub fn pull_cable(&mut self) {
        lock(&self.attached).cable = None;
    }

    /// The selector by which probe-rs finds the board's probe.
    pub fn probe_selector(&mut self) -> Result<String, Fault> {
        self.simulator.probe_selector()
    }

    /// Presses the reset button.
    pub fn reset(&mut self) -> Result<(), Fault> {
        self.simulator.call(|bench| bench.hold_in_reset(true).and_then(|()| bench.hold_in_reset(false)))
    }

    /// Halts the core, as a breakpoint does, or lets it go on.
    pub fn set_halted(&mut self, halted: bool) -> Result<(), Fault> {
        self.simulator.call(|bench| bench.set_halted(halted))
    }

    /// Closes or opens a switch from `pin` to ground, as a button does.
    pub fn ground(&mut self, pin: &str, closed: bool) -> Result<(), Fault> {
        let pin = self.pin(pin)?;
        self.simulator.call(|bench| bench.ground(pin, closed))
    }

    /// Moves one of the wires `sck`, `mosi`, `cs`, `dc`, `reset`, `scl` and `sda` to another pin.
    pub fn rewire(&mut self, signal: &str, pin: &str) -> Result<(), Fault> {
        let wire = self.wiring.to(None, signal).or(self.wiring.to(Some(EEPROM), signal));
        let wire = wire.ok_or_else(|| Fault::Input(format!("no wire is called `{}`", printable(signal))))?;
        let pin = self.pin(pin)?;
        self.simulator.call(|bench| bench.rewire(wire.pin, pin))
    }

    /// Returns when the board's clock has gone on by `time`. Otherwise an idle board keeps to real time.
    pub fn run_for(&mut self, time: Duration) -> Result<(), Fault> {
        let ms = time.as_millis() as u64;
        let mut steps =
            (0..ms).step_by(STEP_MS).map(|done| Duration::from_millis((ms - done).min(STEP_MS as u64)));
        steps.try_for_each(|step| self.simulator.call(|bench| bench.run_for(step)))
    }

    /// Reads the 32-bit words of memory or registers that start at `address`, as bytes.
    pub fn read(&mut self, address: u32, words: u16) -> Result<Vec<u8>, Fault> {
        self.simulator.call(|bench| bench.read(address, words))
    }

    /// Writes to RAM, to flash or to whole registers, under the running firmware.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Fault> {
        self.simulator.call(|bench| bench.write(address, bytes))
    }

    /// All 4 KiB of the EEPROM.
    pub fn eeprom(&mut self) -> Result<Vec<u8>, Fault> {
        self.with_eeprom(|memory| Some(memory.into()))
    }

    /// Replaces the start of the EEPROM's contents.
    pub fn set_eeprom(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let bytes = bytes.to_vec();
        self.with_eeprom(move |memory| {
            memory.get_mut(..bytes.len()).map(|start| start.copy_from_slice(&bytes))
        })
    }

    /// Gives `panel` what has reached the display's connector since the last call or reset, and settles it.
    pub fn watch_display(&mut self, panel: &mut Panel) -> Result<Frame, Fault> {
        for event in self.take_wire()? {
            self.wire_time = event.apply(panel, self.wire_time);
        }
        Ok(panel.settle(self.wire_time))
    }

    /// How many instructions the core has run since its last reset.
    pub fn instructions(&mut self) -> Result<u64, Fault> {
        self.simulator.call(Bench::instructions)
    }

    /// The most that a stack at the top of RAM has held since [`load`](Self::load), where static data ends at
    /// the address `floor`.
    pub fn peak_stack(&mut self, floor: u32) -> Result<u32, Fault> {
        let stack = self.read(floor, (RAM.end.saturating_sub(floor) / 4) as u16)?;
        Ok(stack.iter().skip_while(|&&byte| byte == UNUSED_RAM).count() as u32)
    }

    fn take_wire(&mut self) -> Result<Vec<WireEvent>, Fault> {
        self.simulator.check().map(|()| std::mem::take(&mut lock(&self.attached).connector.events))
    }

    fn pin(&self, name: &str) -> Result<Pin, Fault> {
        self.wiring.naming.parse(name).ok_or_else(|| Fault::Input(format!("`{}` is no pin", printable(name))))
    }

    fn with_eeprom<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut [u8]) -> Option<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let on_board =
            |board: &mino_sim::Board| board.with_part(EEPROM, |it: &mut Eeprom| look(it.contents_mut()))?;
        let found = self.simulator.call(|bench| bench.with_board(on_board))?;
        found.ok_or_else(|| Fault::Input("the EEPROM holds only 4 KiB".into()))
    }
}

fn lock(attached: &Mutex<Attached>) -> MutexGuard<'_, Attached> {
    attached.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The file's board, with an OLED on the EEPROM's bus for the images that draw there.
fn board() -> Result<BoardFile, Fault> {
    let mut board = BoardFile::parse(BOARD, "".as_ref()).map_err(|error| Fault::Rig(error.to_string()))?;
    for line in ["scl", "sda"] {
        let end = End::Terminal(Some(OLED.into()), line.into());
        board.wiring.wires.extend(board.wiring.to(Some(EEPROM), line).map(|wire| Wire { end, ..*wire }));
    }
    board.hardware = board.hardware.part(OLED, |_| Oled).wired(board.wiring.clone());
    Ok(board)
}

/// What `image` puts in flash, if it is for this chip.
fn segments(image: &Image) -> Result<Vec<elf::Segment>, Fault> {
    let segments = elf::segments(image)?;
    match segments.iter().find(|segment| segment.address < FLASH.start || segment.end() > FLASH.end.into()) {
        None => Ok(segments),
        Some(segment) => Err(Fault::Input(format!(
            "{} is not for the {CHIP} that Renode simulates: it loads {:#x} to {:#x}, outside that chip's flash",
            shown(image.path()),
            segment.address,
            segment.end()
        ))),
    }
}
