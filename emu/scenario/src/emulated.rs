//! The emulator as a target.

use mino_panel::{Blank, Detail, Picture, Trace};
use mino_sim::{ButtonState, Crash, Device, Event, Machine, Move, Options, StepError, Values};

use crate::{Build, Description, Fault, PixelsFrom, Restart, Target};

/// The `emu` target: a [`Device`] on simulated parts, with fresh RAM at each boot if it is
/// [`isolated`](Device::isolated).
pub struct Emulated {
    device: Device,
    pub(crate) options: Options,
    detail: Detail,
    /// For the next boot alone.
    before_boot: Vec<(String, Values)>,
    machine: Option<Box<dyn Machine>>,
}

impl Emulated {
    /// With the default hang timer, and no trace.
    pub fn new(device: &Device) -> Self {
        Self::with_options(device, Options::default())
    }

    /// The seed in `options` gives way to each scenario's.
    pub fn with_options(device: &Device, options: Options) -> Self {
        Self {
            device: device.clone(),
            options,
            detail: Detail::Counts,
            before_boot: Vec::new(),
            machine: None,
        }
    }

    fn booted(&mut self) -> Result<&mut (dyn Machine + 'static), Fault> {
        self.machine.as_deref_mut().ok_or_else(|| Fault::Input("the emulator has not been booted".into()))
    }
}

impl From<Crash> for Fault {
    fn from(crash: Crash) -> Self {
        match crash {
            Crash::UnknownButton(_) | Crash::BeforeBoot(_) | Crash::PartTooBusy(_) => {
                Self::Input(crash.to_string())
            }
            Crash::NoThread(_) | Crash::NoProcess(_) => Self::Rig(crash.to_string()),
            _ => Self::Crash(crash.to_string()),
        }
    }
}

impl From<StepError> for Fault {
    fn from(error: StepError) -> Self {
        match error {
            StepError::Crash(crash) => crash.into(),
            refusal => Self::Input(refusal.to_string()),
        }
    }
}

impl Target for Emulated {
    fn describe(&self) -> Description {
        let buttons = self.device.buttons().into_iter().map(String::from).collect();
        let unobserved_checks = self.device.unobserved_checks();
        let assumed = (!unobserved_checks.is_empty())
            .then_some("the SPI clock and mode, until `Hardware::spi` states them");
        let blind_spots =
            ["the processor's own time", "the real wiring and glass"].into_iter().chain(assumed);
        Description {
            part_steps: self.device.steps(),
            controls: self.device.controls(),
            blind_spots: blind_spots.map(String::from).collect(),
            unobserved_checks,
            ..Description::new("emu", PixelsFrom::Model, Build::BuiltIn, buttons)
        }
    }

    fn before_boot(&mut self, steps: &[(String, Values)]) -> Result<(), Fault> {
        self.before_boot = steps.into();
        Ok(())
    }

    fn set_detail(&mut self, detail: Detail) {
        self.detail = detail;
    }

    /// Under a debugger, further runs would only stop at the same breakpoints.
    fn emulator(&self) -> Option<Self> {
        let mut options = self.options.clone();
        options.record_trace = false;
        // Following each pixel takes longer, and the first run has shown that the firmware comes back.
        options.hang_timeout = Some(options.hang_timeout?.saturating_mul(4));
        Some(Self::with_options(&self.device, options))
    }

    fn boot(&mut self, seed: u64) -> Result<(), Fault> {
        self.machine = None;
        self.options.seed = seed;
        let mut options = self.options.clone();
        options.detail = options.detail.max(self.detail);
        options.before_boot.append(&mut self.before_boot);
        let machine = self.device.power_on(options);
        self.machine.insert(machine).crash().map_or(Ok(()), |crash| Err(crash.clone().into()))
    }

    fn crash(&self) -> Option<&Crash> {
        self.machine.as_ref()?.crash()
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

    fn foresee(&mut self, moves: &[Move]) {
        if let Some(machine) = &mut self.machine {
            machine.foresee(moves);
        }
    }

    fn deadline(&self) -> Option<u64> {
        self.machine.as_ref()?.deadline()
    }

    fn values(&mut self) -> Result<Values, Fault> {
        Ok(self.booted()?.values()?)
    }

    fn picture(&mut self) -> Result<Picture, Fault> {
        Ok(self.booted()?.picture()?)
    }

    fn blank(&self) -> Option<Blank> {
        self.machine.as_ref()?.blank()
    }

    fn power_cycle(&mut self) -> Result<Restart, Fault> {
        self.booted()?.power_cycle()?;
        Ok(Restart::PowerCycle)
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.machine.as_mut().map(|machine| machine.take_events()).unwrap_or_default()
    }

    fn part_step(&mut self, name: &str, arguments: &Values) -> Result<u64, Fault> {
        Ok(self.booted()?.step(name, arguments)?)
    }

    fn expect_shown(&mut self) -> Result<(), Fault> {
        Ok(self.booted()?.expect_shown()?)
    }

    fn finish(&mut self) -> Result<(), Fault> {
        Ok(self.booted()?.finish()?)
    }

    fn take_trace(&mut self) -> Option<Trace> {
        self.machine.as_mut().filter(|_| self.options.record_trace)?.take_trace().ok()
    }
}
