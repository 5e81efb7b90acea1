//! A device on simulated parts, whose clock and inputs belong to the caller.

use std::cell::RefCell;

use mino_panel::{Blank, Picture, Trace};

use crate::in_process::InProcess;
use crate::orders::{Given, Look, Order, Seen, Standing};
use crate::process::Isolated;
use crate::{
    Board, Boot, Build, ButtonState, Crash, Description, Device, Event, Fault, Input, Memories, Options,
    Outcome, PixelsFrom, Restart, StepError, Strides, Target, Values,
};

/// A [`Device`] on simulated parts: the `emu` [`Target`]. Between calls the firmware is stopped, perhaps in the
/// middle of a frame. The picture is then the last frame's, until [`finish_frame`](Self::finish_frame).
///
/// Each boot has a process of its own if the device is [`isolated`](Device::isolated). Otherwise the firmware runs in
/// this one, where a test can look inside its [`board`](Self::board), and where its statics are shared and outlive
/// a power cycle.
///
/// # Errors
///
/// What runs the firmware fails if that crashes, or has crashed. What only looks fails if a crash left nothing to
/// look at.
pub struct Emulator {
    device: Device,
    options: Options,
    place: Place,
}

/// Where the firmware runs.
enum Place {
    Nowhere,
    Here(Box<InProcess>),
    Apart(Box<RefCell<Isolated>>),
}

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl Emulator {
    /// One that is still to be [booted](Target::boot), with the default hang timer and no trace.
    pub fn new(device: &Device) -> Self {
        Self::with_options(device, Options::default())
    }

    /// As [`new`](Self::new). The seed in `options` gives way to each boot's.
    pub fn with_options(device: &Device, options: Options) -> Self {
        Self { device: device.clone(), options, place: Place::Nowhere }
    }

    /// Boots from cold, up to the first settled frame.
    pub fn boot(device: &Device, options: Options) -> Result<Self, Crash> {
        let this = Self::power_on(device, options);
        this.crash().map_or(Ok(this), Err)
    }

    /// As [`boot`](Self::boot), but keeps a [`crash`](Self::crash) along with the events that led to it.
    pub fn power_on(device: &Device, options: Options) -> Self {
        Self { place: Place::boot(device, options.clone()), ..Self::with_options(device, options) }
    }

    /// What stopped the firmware, if anything has.
    pub fn crash(&self) -> Option<Crash> {
        match &self.place {
            Place::Nowhere => None,
            Place::Here(here) => here.crash(),
            Place::Apart(apart) => apart.borrow().crash.clone(),
        }
    }

    /// What is being emulated.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The hardware, to look at or meddle with.
    ///
    /// # Panics
    ///
    /// Unless the firmware has been booted in this process.
    #[track_caller]
    pub fn board(&self) -> &Board {
        let Place::Here(here) = &self.place else { panic!("the firmware does not run in this process") };
        &here.board
    }

    /// The milliseconds since the first frame. It runs on across a power cycle.
    pub fn now(&self) -> u64 {
        self.standing().now_ms
    }

    /// When the firmware will next run if no input moves, on the clock of [`now`](Self::now).
    pub fn deadline(&self) -> Option<u64> {
        self.standing().deadline
    }

    /// The values that the firmware has published, or none if a crash has lost them.
    pub fn values(&self) -> Values {
        self.look(Look::Values, |seen| seen.values.clone()).unwrap_or_default()
    }

    /// The parts' memories that may have changed since the last call.
    pub fn changed_memories(&mut self) -> Result<Memories, Crash> {
        let changed = self.look(Look::Memories, |seen| seen.memories.take())?;
        Ok(changed.into_iter().map(|(name, bytes)| (name, bytes.into_vec())).collect())
    }

    /// The events since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        match &mut self.place {
            Place::Nowhere => Vec::new(),
            Place::Here(here) => here.board.take_events(),
            Place::Apart(apart) => std::mem::take(&mut apart.get_mut().events),
        }
    }

    /// Gives [`Input::Button`].
    pub fn set_button(&mut self, name: &str, state: ButtonState) -> Result<(), Crash> {
        self.run(&Input::Button(name.into(), state))
    }

    /// Gives [`Input::Press`].
    pub fn press(&mut self, name: &str, release_ms: u64, until_ms: u64) -> Result<(), Crash> {
        self.run(&Input::Press { button: name.into(), release_ms, until_ms })
    }

    /// Gives [`Input::RunUntil`].
    pub fn run_until(&mut self, ms: u64) -> Result<(), Crash> {
        self.run(&Input::RunUntil(ms))
    }

    /// Gives [`Input::FinishFrame`].
    pub fn finish_frame(&mut self) -> Result<(), Crash> {
        self.run(&Input::FinishFrame)
    }

    /// Gives [`Input::PowerCycle`].
    pub fn power_cycle(&mut self) -> Result<(), Crash> {
        self.run(&Input::PowerCycle)
    }

    /// Gives [`Input::Step`], and returns how many milliseconds it goes on for.
    pub fn step(&mut self, name: &str, entries: &Values) -> Result<u64, StepError> {
        self.carry_out(&Input::Step(name.into(), entries.clone()))
    }

    /// Only a step can be refused in another way.
    fn run(&mut self, input: &Input) -> Result<(), Crash> {
        if let Err(StepError::Crash(crash)) = self.carry_out(input) { Err(crash) } else { Ok(()) }
    }

    fn carry_out(&mut self, input: &Input) -> Result<u64, StepError> {
        loop {
            let given = self.order(&Order::Give(input.clone()))?;
            // A part may cut the power, and what was left of the input is then for the next boot.
            let (rest, takes_ms) = match (given, input) {
                (Given::Done { takes_ms }, Input::Step(..)) => (vec![Input::RunUntil(0)], takes_ms),
                (Given::Rebooted, Input::RunUntil(_)) => continue,
                (Given::Rebooted, Input::Press { .. }) => (input.unfolded().split_off(1), 0),
                _ => return Ok(0),
            };
            return rest.iter().try_for_each(|input| self.carry_out(input).map(drop)).map(|()| takes_ms);
        }
    }

    fn order(&mut self, order: &Order) -> Result<Given, StepError> {
        match &mut self.place {
            Place::Nowhere => Err(Crash::NotBooted.into()),
            Place::Here(here) => here.give(order),
            Place::Apart(apart) => apart.get_mut().give(order),
        }
    }

    fn standing(&self) -> Standing {
        match &self.place {
            Place::Nowhere => Standing::default(),
            Place::Here(here) => Standing::of(&mut here.board.lock()),
            Place::Apart(apart) => apart.borrow().standing,
        }
    }

    fn look<T>(&self, look: Look, pick: fn(&mut Seen) -> Option<T>) -> Result<T, Crash> {
        let found = match &self.place {
            Place::Nowhere => None,
            Place::Here(here) => pick(&mut Seen::of(&mut here.board.lock(), [look])),
            Place::Apart(apart) => apart.borrow_mut().look(look, pick),
        };
        found.ok_or_else(|| self.crash().unwrap_or(Crash::NotBooted))
    }
}

impl Place {
    fn boot(device: &Device, options: Options) -> Self {
        match &device.isolation {
            Some(isolation) => Self::Apart(Box::new(Isolated::power_on(device, isolation, options).into())),
            None => Self::Here(InProcess::power_on(device, &options).into()),
        }
    }
}

impl Target for Emulator {
    fn describe(&self) -> Description {
        let buttons = self.device.buttons().into_iter().map(String::from).collect();
        let unobserved_checks = self.device.unobserved_checks();
        let assumed = (!unobserved_checks.is_empty())
            .then_some("the SPI clock and mode, until `Hardware::spi` states them");
        let blind_spots =
            ["the processor's own time", "the real wiring and glass"].into_iter().chain(assumed);
        Description {
            controls: self.device.controls(),
            fonts: self.device.fonts.clone(),
            blind_spots: blind_spots.map(String::from).collect(),
            unobserved_checks,
            ..Description::new("emu", PixelsFrom::Model, Build::BuiltIn, buttons)
        }
    }

    fn boot(&mut self, boot: &Boot) -> Result<(), Fault> {
        // Two boots must not overlap, in case the firmware holds a file or a port.
        self.place = Place::Nowhere;
        let mut options = self.options.clone();
        (options.seed, options.detail) = (boot.seed, options.detail.max(boot.detail));
        options.tells_values |= boot.tells_values;
        options.before_boot.extend_from_slice(&boot.before_boot);
        options.backtrace_at.extend_from_slice(&boot.backtrace_at);
        self.place = Place::boot(&self.device, options);
        self.crash().map_or(Ok(()), |crash| Err(crash.into()))
    }

    fn give(&mut self, input: &Input) -> Result<Outcome, Fault> {
        let restart = matches!(input, Input::PowerCycle).then_some(Restart::PowerCycle);
        Ok(Outcome { takes_ms: self.carry_out(input)?, restart })
    }

    fn now(&self) -> u64 {
        self.now()
    }

    fn deadline(&self) -> Option<u64> {
        self.deadline()
    }

    fn is_mid_frame(&self) -> bool {
        self.standing().is_mid_frame && self.crash().is_none()
    }

    fn values(&mut self) -> Result<Values, Fault> {
        Ok(self.look(Look::Values, |seen| seen.values.clone())?)
    }

    fn picture(&mut self) -> Result<Picture, Fault> {
        Ok(self.look(Look::Picture, |seen| seen.picture.clone())?)
    }

    fn blank(&self) -> Option<Blank> {
        self.standing().blank
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.take_events()
    }

    fn foresee(&mut self, inputs: &[Input]) {
        if let Place::Apart(apart) = &mut self.place {
            apart.get_mut().foresee(inputs);
        }
    }

    fn stride(&mut self, strides: &mut Strides) -> Result<(), Fault> {
        let given = self.order(&Order::Stride(*strides));
        let Standing { now_ms, strides: taken, .. } = self.standing();
        // Firmware that died with the world in its hands has left only its time.
        *strides =
            taken.unwrap_or(Strides { at_ms: now_ms.max(strides.at_ms).min(strides.end_ms), ..*strides });
        if matches!(given?, Given::Rebooted) && !strides.is_past_frame {
            self.carry_out(&Input::RunUntil(strides.at_ms))?;
        }
        Ok(())
    }

    /// Under a debugger, further runs would only stop at the same breakpoints.
    fn spare(&self) -> Option<Box<dyn Target>> {
        // Following each pixel takes longer, and the first run has shown that the firmware comes back.
        let hang_timeout = Some(self.options.hang_timeout?.saturating_mul(4));
        let options = Options { record_trace: false, hang_timeout, ..self.options.clone() };
        Some(Box::new(Self::with_options(&self.device, options)))
    }

    fn take_trace(&mut self) -> Option<Trace> {
        self.options.record_trace.then(|| self.look(Look::Trace, |seen| seen.trace.take()).ok())?
    }
}
