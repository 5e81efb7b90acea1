//! A board behind the link, as a target for scenarios.

use std::any::Any;

use mino_link::wire::{Boot, Capabilities, Command, Intent};
use mino_panel::{Blank, Check, Picture, Profile, Start, Trace};
use mino_scenario::{Build, Description, Fault, PixelsFrom, Restart, Target, Timing, printable};
use mino_sim::{ButtonState, Event, Values};

use super::client::Client;
use super::replica::Replica;
use super::session::Greeting;
use super::transport::Limits;
use super::{Image, Transport};
use crate::setup::Setup;
use crate::terminal::warn;

const BLIND_SPOTS: [&str; 4] = ["the wiring", "the glass", "the SPI clock and mode", "bytes in flight"];

type Switch = Box<dyn FnMut() -> Result<(), Fault>>;

/// A board that has answered a handshake. It is given back when this is dropped.
pub(crate) struct LinkedBoard {
    name: String,
    pub(super) client: Client,
    pub(crate) greeting: Greeting,
    pub(super) profile: Profile,
    pub(super) replica: Replica,
    power_switch: Option<Switch>,
    /// Whether any cut since the boot has left the board powered.
    escaped_a_cut: bool,
    live: bool,
    record_trace: bool,
    seed: u64,
    held: u32,
    /// The scenario's clock.
    now: u64,
    /// Last, so that it outlasts the goodbye.
    kept: Option<Box<dyn Any>>,
}

impl LinkedBoard {
    /// Asks the board what it is, without disturbing it. `connect` is called once the input is known to be good.
    pub(crate) fn open<T: Transport + 'static>(
        name: &str,
        setup: &Setup,
        connect: impl FnOnce() -> Result<T, Fault>,
    ) -> Result<Self, Fault> {
        let image = setup.elf.as_deref().map(Image::open).transpose()?;
        image.as_ref().map(Image::build).transpose()?;
        let own_profile = setup.panel.as_deref().map(Profile::load).transpose();
        let own_profile = own_profile.map_err(|error| Fault::Input(error.to_string()))?;

        let mut client = Client::new(Box::new(connect()?), image);
        let greeting = client.greet(Intent::Ask)?;
        if setup.no_hang_timers {
            client.limits = Limits { answer: None, patience: None };
        }
        let profile = own_profile.map_or_else(|| Profile::builtin(&greeting.panel), Ok).map_err(|error| {
            Fault::Input(format!("the board names its own panel, so give its profile with --panel: {error}"))
        })?;
        Ok(Self {
            name: name.into(),
            client,
            greeting,
            replica: Replica::new(&profile, Start::Black),
            profile,
            power_switch: None,
            escaped_a_cut: false,
            live: setup.live,
            record_trace: setup.record_trace,
            seed: 0,
            held: 0,
            now: 0,
            kept: None,
        })
    }

    /// Makes the `power-cycle` step a real one.
    pub(crate) fn set_power_switch(&mut self, switch: Switch) {
        self.power_switch = Some(switch);
    }

    /// Keeps something, such as a lock, until the board has been given back.
    pub(crate) fn keep(&mut self, value: impl Any) {
        self.kept = Some(Box::new(value));
    }

    /// The module that the board's display traffic is decoded for.
    #[cfg(unix)]
    pub(crate) fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The SPI traffic since the last call or boot. The first call starts keeping it.
    #[cfg(any(unix, test))]
    pub(crate) fn take_tap(&mut self) -> Vec<super::replica::TapRun> {
        self.replica.tap.replace(Vec::new()).unwrap_or_default()
    }

    /// Opens a new session with the same board as before.
    pub(super) fn greet(&mut self, intent: Intent) -> Result<(), Fault> {
        if self.client.greet(intent)? == self.greeting {
            return Ok(());
        }
        Err(Fault::Rig("the board's firmware was changed in the middle of the run".into()))
    }

    /// Forgets the last run.
    pub(super) fn start_afresh(&mut self, start: Start) {
        let tap = self.replica.tap.is_some().then(Vec::new);
        self.replica = Replica::new(&self.profile, start);
        self.replica.tap = tap;
        if self.record_trace {
            self.replica.panel.record();
        }
        (self.held, self.now) = (0, 0);
    }

    pub(super) fn request(&mut self, commands: &[Command]) -> Result<(), Fault> {
        self.client.request(commands, &mut |record| self.replica.follow(record))
    }

    fn reboot(&mut self, erase: bool) -> Result<(), Fault> {
        self.greet(Intent::Test)?;
        let boot = Boot { seed: self.seed, held: self.held, live: self.live, erase, scan_i2c: false };
        self.request(&[Command::Boot(boot)])
    }

    fn button(&mut self, name: &str, state: ButtonState) -> Result<Command, Fault> {
        let index = self.greeting.buttons.iter().position(|button| button == name);
        let index = index.ok_or_else(|| Fault::Input(format!("the board has no button named `{name}`")))?;
        let pressed = state == ButtonState::Pressed;
        self.held = self.held & !(1 << index) | u32::from(pressed) << index;
        Ok(Command::Button { index: index as u8, pressed })
    }

    fn until(&mut self, ms: u64) -> Command {
        self.now = self.now.max(ms);
        Command::RunUntil(self.now - self.replica.epoch)
    }
}

impl Target for LinkedBoard {
    fn describe(&self) -> Description {
        let Greeting { build, buttons, .. } = self.greeting.clone();
        let build = match self.client.image {
            Some(_) => Build::Verified(build),
            None if build.is_empty() => Build::Unverified("unknown".into()),
            None => Build::Unverified(build),
        };
        let mut description = Description::new(&self.name, PixelsFrom::Tap, build, buttons);
        description.blind_spots = BLIND_SPOTS.map(String::from).into();
        description.unobserved_checks =
            Check::ALL.iter().copied().filter(|check| !check.tap_can_observe()).collect();
        description
    }

    fn boot(&mut self, seed: u64) -> Result<(), Fault> {
        (self.seed, self.escaped_a_cut) = (seed, false);
        self.start_afresh(Start::Cold { seed });
        self.reboot(true)
    }

    fn set_button(&mut self, name: &str, state: ButtonState) -> Result<(), Fault> {
        let command = self.button(name, state)?;
        self.request(&[command])
    }

    fn press(&mut self, name: &str, release_ms: u64, until_ms: u64) -> Result<(), Fault> {
        let (down, hold) = (self.button(name, ButtonState::Pressed)?, self.until(release_ms));
        let (up, rest) = (self.button(name, ButtonState::Released)?, self.until(until_ms));
        self.request(&[down, hold, up, rest])
    }

    fn run_until(&mut self, ms: u64) -> Result<(), Fault> {
        let command = self.until(ms);
        self.request(&[command])
    }

    fn deadline(&self) -> Option<u64> {
        self.replica.deadline
    }

    fn values(&mut self) -> Result<Values, Fault> {
        if self.greeting.capabilities.has(Capabilities::VALUES) {
            self.request(&[Command::Values])?;
        }
        Ok(std::mem::take(&mut self.replica.values))
    }

    fn picture(&mut self) -> Result<Picture, Fault> {
        self.client.check().map(|()| self.replica.panel.picture().clone())
    }

    fn blank(&self) -> Option<Blank> {
        self.replica.panel.blank()
    }

    fn power_cycle(&mut self) -> Result<Restart, Fault> {
        self.client.check()?;
        let transport = &mut self.client.connection.transport;
        let switched = match &mut self.power_switch {
            Some(switch) => transport.across_power_cut(switch).map(|()| true)?,
            None => transport.power_cycle()?,
        };
        self.replica.power_cycle(self.now, self.seed);
        self.reboot(false)?;
        // A switch may be wired to nothing, and a probe or a UART may feed the board from behind.
        if switched && self.client.kept_its_ram && !std::mem::replace(&mut self.escaped_a_cut, true) {
            let news =
                "the power switch was worked, but the board kept its RAM, so `power-cycle` is only a reset";
            warn(format!("{}: {news}; check the switch, and keep it off for longer", printable(&self.name)));
        }
        Ok(if switched && !self.escaped_a_cut { Restart::PowerCycle } else { Restart::Reset })
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.replica.events)
    }

    fn take_trace(&mut self) -> Option<Trace> {
        self.record_trace.then(|| self.replica.panel.take_trace())
    }

    fn take_timing(&mut self) -> Option<Timing> {
        self.live.then(|| std::mem::take(&mut self.replica.timing))
    }
}
