//! The emulator as a target.

use mino_panel::{Blank, Picture, Trace};
use mino_sim::{ButtonState, Crash, Device, Emulator, Event, Options, Values};

use crate::{Build, Description, Fault, PixelsFrom, Restart, Target};

/// The `emu` target: a [`Device`] on simulated parts.
pub struct Emulated {
    device: Device,
    options: Options,
    emulator: Option<Emulator>,
}

impl Emulated {
    /// With the default hang timer, and no trace.
    pub fn new(device: &Device) -> Self {
        Self::with_options(device, Options::default())
    }

    /// The seed in `options` gives way to each scenario's.
    pub fn with_options(device: &Device, options: Options) -> Self {
        Self { device: device.clone(), options, emulator: None }
    }

    fn booted(&mut self) -> Result<&mut Emulator, Fault> {
        self.emulator.as_mut().ok_or_else(|| Fault::Input("the emulator has not been booted".into()))
    }
}

impl From<Crash> for Fault {
    fn from(crash: Crash) -> Self {
        match crash {
            Crash::UnknownButton(_) => Self::Input(crash.to_string()),
            Crash::NoThread(_) => Self::Rig(crash.to_string()),
            _ => Self::Crash(crash.to_string()),
        }
    }
}

impl Target for Emulated {
    fn describe(&self) -> Description {
        let buttons = self.device.buttons().into_iter().map(String::from).collect();
        Description {
            part_steps: self.device.steps(),
            blind_spots: ["the processor's own time", "the real wiring and glass"].map(String::from).into(),
            ..Description::new("emu", PixelsFrom::Model, Build::BuiltIn, buttons)
        }
    }

    fn boot(&mut self, seed: u64) -> Result<(), Fault> {
        self.emulator = None;
        self.options.seed = seed;
        let emulator = Emulator::power_on(&self.device, self.options.clone());
        self.emulator.insert(emulator).crash().map_or(Ok(()), |crash| Err(crash.clone().into()))
    }

    fn set_button(&mut self, name: &str, state: ButtonState) -> Result<(), Fault> {
        Ok(self.booted()?.set_button(name, state)?)
    }

    fn run_until(&mut self, ms: u64) -> Result<(), Fault> {
        Ok(self.booted()?.run_until(ms)?)
    }

    fn press(&mut self, name: &str, release_ms: u64, until_ms: u64) -> Result<(), Fault> {
        Ok(self.booted()?.press(name, release_ms, until_ms)?)
    }

    fn deadline(&self) -> Option<u64> {
        self.emulator.as_ref()?.deadline()
    }

    fn values(&mut self) -> Result<Values, Fault> {
        Ok(self.booted()?.values())
    }

    fn picture(&mut self) -> Result<Picture, Fault> {
        Ok(self.booted()?.board().picture())
    }

    fn blank(&self) -> Option<Blank> {
        self.emulator.as_ref()?.board().blank()
    }

    fn power_cycle(&mut self) -> Result<Restart, Fault> {
        self.booted()?.power_cycle()?;
        Ok(Restart::PowerCycle)
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.emulator.as_mut().map(Emulator::take_events).unwrap_or_default()
    }

    fn part_step(&mut self, name: &str, arguments: &Values) -> Result<u64, Fault> {
        self.booted()?.step(name, arguments).map_err(|error| Fault::Input(error.to_string()))
    }

    fn take_trace(&mut self) -> Option<Trace> {
        Some(self.emulator.as_ref().filter(|_| self.options.record_trace)?.board().take_trace())
    }
}
