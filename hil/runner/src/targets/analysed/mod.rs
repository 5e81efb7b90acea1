//! A board that runs the image it ships with: a probe resets it and presses its buttons, and an analyser watches its
//! display's wires.
//!
//! The scenario's clock is the analyser's count of samples, less the time that the probe takes over each input.

mod glass;
mod pins;
mod plan;
#[cfg(unix)]
mod rehearsal;
mod sigrok;
mod target;
mod values;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mino_elf::{Log, Program, Stack, Variable};
use mino_panel::Panel;
use mino_scenario::{Fault, printable};
use mino_sim::{Build, Event, EventKind, Values};

use self::glass::Glass;
pub(crate) use self::plan::{Plan, chip_of_board_file};
use self::sigrok::Sigrok;
use super::probe::{Outside, Stop, Stopped};
use super::{PowerSwitch, TargetSpec};
use crate::interrupt;
use crate::link::Image;
use crate::setup::Setup;

/// How long a check waits.
const PATIENCE: Duration = Duration::from_secs(2);
/// The probe looks at the chip this often.
const GLANCE_MS: u64 = 4;
/// Samples spend less time than this on their way.
const IN_FLIGHT_MS: u64 = 100;
/// As on the emulator, a scenario begins with the first picture, or after this long.
const LONGEST_START_UP_MS: u64 = 5_000;
const SILENCE_LIMIT: Duration = Duration::from_secs(6);
const LONGEST_LINE: usize = 4_096;

pub(crate) struct Analysed {
    /// First, so that the pins are put back while a simulated chip is still there.
    probe: Outside,
    source: Source,
    glass: Glass,
    plan: Plan,
    name: String,
    build: Build,
    program: Arc<Program>,
    variables: Vec<Variable>,
    log: Log,
    /// As much of a line as has come.
    line: String,
    events: Vec<Event>,
    held: BTreeSet<String>,
    seed: u64,
    /// The scenario's clock, and how far the count of samples is ahead of it.
    now: u64,
    origin: u64,
    records_trace: bool,
    /// The values as they were last told of, if the run wants that.
    told: Option<Values>,
    power: Option<PowerSwitch>,
}

enum Source {
    Sigrok(Sigrok),
    #[cfg(unix)]
    Renode(rehearsal::Rehearsal),
}

impl Analysed {
    /// Flashes `setup.elf`, if there is one and the chip does not hold it.
    pub(crate) fn open(
        plan: Plan,
        spec: &TargetSpec,
        setup: &Setup,
        power: Option<PowerSwitch>,
    ) -> Result<Self, Fault> {
        if setup.live || setup.panel.is_some() {
            return Err(Fault::Input("--live and --panel are for a board with the link".into()));
        }
        let (image, chip) = (setup.elf.as_deref().map(Image::open).transpose()?, setup.chip.as_ref());
        let attach =
            |selector: Option<&str>| Outside::attach(selector, chip.unwrap_or(&plan.chip), image.as_ref());
        let profile = plan.device.profile().clone();
        let watch = |samples| Glass::watch(&profile, &plan.analyser, samples);
        let (glass, probe, source) = match spec {
            TargetSpec::Probe(selector) => {
                // A missing analyser is found before anything is written.
                let (sigrok, samples) = Sigrok::start(&plan.analyser)?;
                (watch(samples)?, attach(selector.as_deref())?, Source::Sigrok(sigrok))
            }
            #[cfg(unix)]
            _ => {
                let (renode, selector) = rehearsal::Rehearsal::start(setup.elf.as_deref(), &plan.board)?;
                let probe = attach(Some(&selector))?;
                (watch(renode.sample(&plan.board, &plan.analyser)?)?, probe, Source::Renode(renode))
            }
            #[cfg(not(unix))]
            _ => return Err(super::renode::missing()),
        };
        let program = image.as_ref().map(|image| image.program().clone());
        let program = Arc::new(program.unwrap_or_default());
        let name = spec.to_string();
        Ok(Self {
            probe,
            source,
            glass,
            build: image
                .as_ref()
                .map_or(plan.describe(&name).build, |image| Build::Verified(image.identity())),
            name,
            variables: values::in_order(program.variables(&plan.board.wiring)),
            plan,
            log: Log::new(&program),
            program,
            line: String::new(),
            events: Vec::new(),
            held: BTreeSet::new(),
            seed: 0,
            now: 0,
            origin: 0,
            records_trace: setup.record_trace,
            told: None,
            power,
        })
    }

    /// Resets the chip, and returns once it has shown something. A new panel begins a scenario.
    fn restart(&mut self, panel: Option<Panel>) -> Result<(), Fault> {
        self.glass.look_away();
        self.probe.catch()?;
        // What the last run sent is not this one's.
        self.pass(IN_FLIGHT_MS, |_| Ok(false))?;
        self.glass.look_again(panel, self.seed)?;
        (self.log, self.line) = (Log::new(&self.program), String::new());
        self.probe.start()?;
        self.held.clone().iter().try_for_each(|button| self.press(button))?;
        // All that happens meanwhile is at this one time.
        self.origin = u64::MAX;
        let started =
            self.pass(LONGEST_START_UP_MS, |this| this.look().map(|()| this.glass.seen().has_shown));
        self.gather();
        self.go_on_from_here();
        started
    }

    /// Lets the scenario's clock run to `ms`.
    fn run_to(&mut self, ms: u64) -> Result<(), Fault> {
        let left = ms.saturating_add(self.origin).saturating_sub(self.glass.seen().ms);
        let outcome = self.pass(left, |this| this.look().map(|()| false));
        self.now = self.glass.seen().ms - self.origin;
        outcome.and_then(|()| self.tell_values())
    }

    /// The time that the last input took does not count, so that what follows it lasts as long as it says.
    fn go_on_from_here(&mut self) {
        self.origin = self.glass.seen().ms.saturating_sub(self.now);
    }

    /// Waits for so many milliseconds of samples, or until `is_over` says so at one of its glances.
    fn pass(
        &mut self,
        ms: u64,
        mut is_over: impl FnMut(&mut Self) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let (began, first) = (Instant::now(), self.glass.seen().ms);
        let (end, mut heard) = (first.saturating_add(ms), (first, began));
        loop {
            interrupt::check()?;
            let is_real = matches!(self.source, Source::Sigrok(_));
            let has_ended = self.glass.seen().has_ended;
            let now = self.glass.seen().ms;
            heard = if now > heard.0 { (now, Instant::now()) } else { heard };
            // The analyser sends its samples in bursts, and the board's own clock is the true one.
            let has_passed = now >= end && (!is_real || began.elapsed().as_millis() >= ms.into());
            let is_behind = is_real && began.elapsed() > PATIENCE + 2 * Duration::from_millis(now - first);
            if has_ended || is_behind || heard.1.elapsed() > SILENCE_LIMIT {
                return Err(self.no_samples(has_ended));
            }
            if is_over(self)? || has_passed {
                return Ok(());
            }
            let next = if now < end { end.min(now + GLANCE_MS) } else { now + 1 };
            self.glass.wait_for(next, Duration::from_millis(GLANCE_MS));
        }
    }

    fn no_samples(&mut self, has_ended: bool) -> Fault {
        match &mut self.source {
            Source::Sigrok(sigrok) => Fault::Rig(format!(
                "the analyser has {}, so samples were lost: give it a USB port of its own, or lower `rate`{}",
                if has_ended { "stopped" } else { "fallen behind its rate" },
                sigrok.last_words()
            )),
            #[cfg(unix)]
            Source::Renode(renode) => {
                renode.0.check().err().unwrap_or(Fault::Rig("Renode gives no samples".into()))
            }
        }
    }

    /// Takes in the log, and fails if the firmware has stopped or the samples cannot be trusted.
    fn look(&mut self) -> Result<(), Fault> {
        let (bytes, stopped) = self.probe.look()?;
        self.line += &self.log.text(&bytes);
        self.gather();
        let at_ms = self.scenario_ms(self.glass.seen().ms);
        let is_whole = stopped.is_some() || self.line.len() > LONGEST_LINE;
        let end = if is_whole { self.line.len() } else { self.line.rfind('\n').map_or(0, |end| end + 1) };
        let lines = self.line.drain(..end).collect::<String>();
        self.events.extend(lines.lines().map(|line| Event { at_ms, kind: EventKind::Log(line.into()) }));
        if let Some(Stopped { cause, stack: bytes }) = stopped {
            let mut stack = Stack::new(self.program.clone());
            stack.follow(&bytes);
            let what = match cause {
                Stop::HardFault => "had a hard fault",
                Stop::LockedUp => "locked up, as a blank chip does or a fault in a fault handler",
                Stop::Breakpoint => {
                    "stopped at a breakpoint instruction, which with no debugger is a hard fault"
                }
            };
            return Err(Fault::crash(format!(
                "the firmware {what}; it was in {}",
                printable(&stack.place())
            )));
        }
        self.glass.seen().flaw.as_ref().map_or(Ok(()), |flaw| Err(Fault::Rig(flaw.to_string())))
    }

    fn scenario_ms(&self, sample_ms: u64) -> u64 {
        sample_ms.saturating_sub(self.origin).max(self.now)
    }

    /// Takes the panel's events, but for the checks that `mino.toml` allows.
    fn gather(&mut self) {
        let events = std::mem::take(&mut self.glass.seen().events);
        let is_allowed = |check| mino_sim::remote::allows(&self.plan.device, check);
        for (ms, kind) in events {
            let kinds = match kind {
                EventKind::Finding(finding) => {
                    finding.without(|it| is_allowed(it.check)).into_iter().map(EventKind::Finding).collect()
                }
                EventKind::Repeats(repeats) if is_allowed(repeats.check) => Vec::new(),
                kind => vec![kind],
            };
            let at_ms = self.scenario_ms(ms);
            self.events.extend(kinds.into_iter().map(|kind| Event { at_ms, kind }));
        }
    }

    fn press(&mut self, button: &str) -> Result<(), Fault> {
        let (_, pin, level) = (self.plan.buttons().find(|(name, ..)| *name == button))
            .ok_or_else(|| Fault::Input(format!("a probe cannot press `{}`", printable(button))))?;
        self.held.insert(button.into());
        self.probe.press(button, self.plan.registers.finger(pin, level))
    }

    fn release(&mut self, button: &str) -> Result<(), Fault> {
        self.held.remove(button);
        if self.probe.release(button)? {
            return Ok(());
        }
        let pin = self.plan.buttons().find(|(name, ..)| *name == button);
        let pin = pin.map(|(_, pin, _)| self.plan.board.wiring.naming.spell(pin)).unwrap_or_default();
        Err(Fault::Unmet(format!(
            "`{button}` was never pressed: {pin} was no input meanwhile, or did not follow the probe"
        )))
    }
}
