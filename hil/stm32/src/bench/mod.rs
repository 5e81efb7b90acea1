//! A chip that runs by itself, as a board on a bench does, with a cable, a probe and an analyser to be put on it.
//!
//! The stand-in firmware carries out what is asked of it between two milliseconds. A busy chip runs as fast as it can.
//! An idle one is held to real time, so that waiting costs little and the firmware's time-outs mean what they say.

mod probe;
mod turn;

use std::net::TcpStream;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use mino_sim::chip::Pin;
use mino_sim::panel::{Level, Nanos, SpiSettings};
use mino_sim::{Board, Emulator, Options};

pub(crate) use self::turn::Surroundings;
use self::turn::{Job, Turn};
use crate::protocol::{NO_PIN, Order};
use crate::{Binary, Running};

const DHCSR: u32 = 0xE000_EDF0;
/// With the key that DHCSR wants.
const C_DEBUGEN: u32 = 0xA05F_0001;
const C_HALT: u32 = 2;

/// What happens on the board's side of the chip's pins. A bus is known by its first two pins.
#[derive(Clone, Copy, Debug)]
pub enum Signal<'a> {
    /// The chip has been reset.
    Reset,
    /// A pin has this level, or floats.
    Level(Pin, Option<Level>),
    /// Bytes on SCK and MOSI.
    Spi([Option<Pin>; 2], SpiSettings, &'a [u8]),
    /// A start condition on SCL and SDA at this rate.
    I2cStart([Option<Pin>; 2], u32),
    /// Bytes after that, from the address on, and whether they were acknowledged.
    I2c(&'a [u8], bool),
    /// A stop condition.
    I2cStop,
    /// Bytes on a UART's TX.
    Serial(Pin, &'a [u8]),
    /// Nothing more has happened up to now.
    Still,
}

/// Renode has failed, in these words.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Gone(String);

/// A hold on the chip. Clones share it, and it runs until its Renode ends.
///
/// # Errors
///
/// Each method fails if Renode has ended or stops answering.
#[derive(Clone)]
pub struct Bench {
    running: Running,
    jobs: Sender<Job>,
}

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl Bench {
    /// Starts the chip of `binary` with nothing in its flash. The other arguments are as for [`Binary::on`].
    pub fn new(binary: Binary, renode: TcpStream, explain: impl Fn(&str) -> String + Send + 'static) -> Self {
        let (running, (jobs, queue)) = (binary.on(renode, explain), mpsc::channel());
        running.state().surroundings = Some(Surroundings::new(queue));
        let device = running.device();
        thread::spawn(move || {
            let mut options = Options::default();
            options.hang_timeout = None;
            let mut board = Emulator::power_on(&device, options);
            while board.run_until(board.now() + 1_000).is_ok() {
                board.take_events();
            }
        });
        Self { running, jobs }
    }

    /// Fails if Renode has, as far as is known without asking it.
    pub fn check(&self) -> Result<(), Gone> {
        self.running.failure().map_or(Ok(()), |failure| Err(Gone(failure)))
    }

    /// Tells `tap` of every later signal with its time, and first of each pin's level, in place of any earlier tap.
    pub fn tap(&self, tap: impl FnMut(Nanos, Signal<'_>) + Send + 'static) -> Result<(), Gone> {
        self.call(|turn| turn.set_tap(Box::new(tap)))
    }

    /// Moves the wire that the board's file has on the pin `wired` to another of the chip's.
    pub fn rewire(&self, wired: Pin, pin: Pin) -> Result<(), Gone> {
        self.call(move |turn| turn.rewire(wired, pin))
    }

    /// Runs `look` on the board around the chip.
    pub fn with_board<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Board) -> T + Send + 'static,
    ) -> Result<T, Gone> {
        self.call(|turn| look(turn.board()))
    }

    /// Returns when the chip's clock has gone on by `time`, as soon as it can.
    pub fn run_for(&self, time: Duration) -> Result<(), Gone> {
        let (done, over) = mpsc::channel();
        self.call(move |turn| turn.hurry(time, done))?;
        over.recv().map_err(|_| self.gone())
    }

    /// How many instructions the core has run since its last reset.
    pub fn instructions(&self) -> Result<u64, Gone> {
        self.call(|turn| turn.instructions())
    }

    /// Sends bytes to the UART that listens on `pin`, and does not wait for them to arrive.
    pub fn send(&self, pin: Pin, bytes: Vec<u8>) -> Result<(), Gone> {
        self.post(move |turn| turn.send(pin, &bytes))
    }

    /// Has the UART on this TX pin send in no time, so that firmware with much to say does not spin meanwhile.
    pub fn hurry_uart(&self, tx: Pin) -> Result<(), Gone> {
        self.order(Order::Cable, [tx.0.into(), 0], &[])
    }

    /// Reads whole words of memory or registers.
    pub fn read(&self, address: u32, words: u16) -> Result<Vec<u8>, Gone> {
        self.call(move |turn| turn.ask(Order::Read, 0, [address, words.into()], &[]))
    }

    /// Writes to RAM, to flash or to whole registers.
    pub fn write(&self, address: u32, bytes: &[u8]) -> Result<(), Gone> {
        self.order(Order::Write, [address, 0], bytes)
    }

    /// Pulls the reset pin low, or lets it go.
    pub fn hold_in_reset(&self, is_held: bool) -> Result<(), Gone> {
        self.order(Order::Hold, [is_held.into(), 0], &[])
    }

    /// Cuts the chip's power and restores it, with the reset pin low.
    pub fn power_up_in_reset(&self) -> Result<(), Gone> {
        self.order(Order::Hold, [1, 1], &[])
    }

    /// Halts the core, as a debugger does, or lets it go on.
    pub fn set_halted(&self, is_halted: bool) -> Result<(), Gone> {
        self.write(DHCSR, &(C_DEBUGEN | if is_halted { C_HALT } else { 0 }).to_le_bytes())
    }

    /// Closes or opens a switch from `pin` to ground.
    pub fn ground(&self, pin: Pin, is_closed: bool) -> Result<(), Gone> {
        self.order(Order::Ground, [pin.0.into(), is_closed.into()], &[])
    }

    /// Has `renode/Tracer.cs` close its file, and go on in this one if there is one. It traces everything, unless
    /// `marks` is the address of the link's.
    pub fn trace(&self, file: Option<&Path>, marks: u32) -> Result<(), Gone> {
        self.order(Order::Trace, [marks, 0], file.map_or(&[], |file| file.as_os_str().as_encoded_bytes()))
    }

    /// Grounds each pin at its time from now, and marks in the trace when that is and when `end` comes.
    pub fn trace_presses(&self, presses: Vec<(Pin, Duration)>, end: Duration) -> Result<(), Gone> {
        self.call(move |turn| {
            for (pin, at) in presses.into_iter().chain([(Pin(NO_PIN.into()), end)]) {
                turn.ask(Order::Press, at.as_nanos() as u64, [pin.0.into(), 0], &[]);
            }
        })
    }

    fn order(&self, order: Order, numbers: [u32; 2], bytes: &[u8]) -> Result<(), Gone> {
        let bytes = bytes.to_vec();
        self.call(move |turn| drop(turn.ask(order, 0, numbers, &bytes)))
    }

    fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Turn<'_, '_>) -> T + Send + 'static,
    ) -> Result<T, Gone> {
        let (answer, answered) = mpsc::channel();
        self.post(move |turn| _ = answer.send(job(turn)))?;
        answered.recv().map_err(|_| self.gone())
    }

    fn post(&self, job: impl FnOnce(&mut Turn<'_, '_>) + Send + 'static) -> Result<(), Gone> {
        self.jobs.send(Box::new(job)).map_err(|_| self.gone())
    }

    fn gone(&self) -> Gone {
        Gone(self.running.failure().unwrap_or_else(|| "the simulated board has stopped".into()))
    }
}
