//! A running device, whose clock and buttons belong to the caller.

use std::time::Duration;

use crate::runtime::FirmwareThread;
use crate::{Board, ButtonState, Device, Event, StepError, Values};

/// How to boot a [`Device`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Decides the firmware's randomness, the noise in display memory and button bounce.
    pub seed: u64,
    /// Whether to keep the display's traffic for [`Board::take_trace`].
    pub record_trace: bool,
    /// How much real time the firmware may take between two waits. `None` suits a debugger.
    pub hang_timeout: Option<Duration>,
}

impl Options {
    /// No trace, and a hang after 5 s.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, record_trace: false, hang_timeout: Some(Duration::from_secs(5)) }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::seeded(0)
    }
}

/// Why the firmware cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Crash {
    /// The firmware panicked.
    #[error("the firmware panicked{}: {message}", location.as_ref().map_or_else(String::new, |at| format!(" at {at}")))]
    Panic {
        /// The panic's message.
        message: String,
        /// File, line and column.
        location: Option<String>,
    },
    /// The firmware ran on without waiting. Its thread ends when it next touches the hardware.
    #[error("the firmware hangs: it did not return or reach a delay within {0:?}")]
    Hang(Duration),
    /// The firmware keeps answering with a deadline that is not in the future.
    #[error("time never advances: at {at_ms} ms the firmware keeps asking to be polled at once")]
    TimeNeverAdvances {
        /// On the firmware's clock.
        at_ms: u64,
    },
    /// The firmware's thread ended by itself.
    #[error("the firmware's thread ended")]
    Returned,
    /// The system would not start the firmware's thread.
    #[error("cannot start a thread for the firmware: {0}")]
    NoThread(String),
    /// The caller named a button that the hardware does not have.
    #[error("there is no button named {0:?}")]
    UnknownButton(String),
}

/// A booted [`Device`]. Between calls the firmware is at rest and its frame is settled.
///
/// After a [`Crash`] the board can still be looked at, and whatever would run the firmware returns
/// that crash again.
pub struct Emulator {
    device: Device,
    board: Board,
    hang_timeout: Option<Duration>,
    firmware: Result<FirmwareThread, Crash>,
}

impl Emulator {
    /// Boots from cold, with blank storage, up to the first settled frame.
    ///
    /// # Errors
    ///
    /// If the firmware crashes on the way.
    pub fn boot(device: &Device, options: Options) -> Result<Self, Crash> {
        let this = Self::power_on(device, options);
        this.firmware()?;
        Ok(this)
    }

    /// As [`boot`](Self::boot), but keeps a [`crash`](Self::crash) along with the events that led to it.
    pub fn power_on(device: &Device, options: Options) -> Self {
        let board = Board::new(&device.hardware, options.seed);
        if options.record_trace {
            board.record_trace();
        }
        let firmware =
            FirmwareThread::boot(device, &board, options.hang_timeout).inspect_err(|_| board.cut_power());
        Self { device: device.clone(), board, hang_timeout: options.hang_timeout, firmware }
    }

    /// What stopped the firmware, if anything has.
    pub fn crash(&self) -> Option<&Crash> {
        self.firmware.as_ref().err()
    }

    /// What is being emulated.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The hardware, to look at or meddle with.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Game time since the first boot. It runs on across a power cycle.
    pub fn now(&self) -> u64 {
        self.board.lock().schedule.now_ms
    }

    /// When the firmware will next run if no button moves, on the clock of [`now`](Self::now).
    pub fn deadline(&self) -> Option<u64> {
        self.board.lock().next_turn_ms()
    }

    /// The values that the firmware has published.
    pub fn values(&self) -> Values {
        self.board.lock().values.clone()
    }

    /// The events since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.board.take_events()
    }

    /// Moves a button now, and lets firmware that waits for an edge answer.
    ///
    /// # Errors
    ///
    /// If there is no such button, or the firmware crashes.
    pub fn set_button(&mut self, name: &str, state: ButtonState) -> Result<(), Crash> {
        let index = self.button(name)?;
        self.board.lock().move_button(index, state);
        self.run_until(0)
    }

    /// Puts a button down now and up at `release_ms`, then runs until `until_ms`. The firmware sees just what
    /// [`set_button`](Self::set_button) and [`run_until`](Self::run_until) would show it, but its thread is
    /// woken only once.
    ///
    /// # Errors
    ///
    /// If there is no such button, or the firmware crashes.
    pub fn press(&mut self, name: &str, release_ms: u64, until_ms: u64) -> Result<(), Crash> {
        let index = self.button(name)?;
        let mut world = self.board.lock();
        world.move_button(index, ButtonState::Pressed);
        world.schedule.release = Some((index, release_ms.max(world.schedule.now_ms)));
        drop(world);
        self.run_until(until_ms.max(release_ms))
    }

    /// Runs every deadline up to and including `ms`. A time in the past moves no clock.
    ///
    /// # Errors
    ///
    /// If the firmware crashes.
    pub fn run_until(&mut self, ms: u64) -> Result<(), Crash> {
        let firmware = self.firmware()?;
        let mut world = self.board.lock();
        world.schedule.horizon_ms = ms.max(world.schedule.now_ms);
        if !world.advance() {
            world.emit_findings();
            return Ok(());
        }
        drop(world);
        firmware.run().inspect_err(|crash| self.give_up(crash))
    }

    /// Cuts the power and boots again. Storage, the seed and held buttons stay; the firmware's own
    /// clock starts again from zero.
    ///
    /// # Errors
    ///
    /// If the firmware has crashed, or crashes while booting.
    pub fn power_cycle(&mut self) -> Result<(), Crash> {
        let rebooted = self.firmware()?.power_off().and_then(|()| {
            self.board.restore_power();
            FirmwareThread::boot(&self.device, &self.board, self.hang_timeout)
        });
        self.firmware = Ok(rebooted.inspect_err(|crash| self.give_up(crash))?);
        Ok(())
    }

    /// Starts a part's own scenario step, and returns how many milliseconds it takes. Each key of
    /// `entries` is `PART` or `PART.FIELD`.
    ///
    /// # Errors
    ///
    /// If no such part answers to the step, or it refuses the entry.
    pub fn step(&mut self, name: &str, entries: &Values) -> Result<u64, StepError> {
        let mut world = self.board.lock();
        entries
            .iter()
            .try_fold(0, |longest_ms, (key, value)| Ok(world.step(name, key, value)?.max(longest_ms)))
    }

    fn button(&self, name: &str) -> Result<usize, Crash> {
        self.firmware()?;
        self.board.lock().inputs.find(name).ok_or_else(|| Crash::UnknownButton(name.to_owned()))
    }

    fn firmware(&self) -> Result<&FirmwareThread, Crash> {
        self.firmware.as_ref().map_err(Crash::clone)
    }

    fn give_up(&mut self, crash: &Crash) {
        self.board.cut_power();
        self.firmware = Err(crash.clone());
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        self.board.cut_power();
    }
}
