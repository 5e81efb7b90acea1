//! A board as a target: the emulator, with a firmware that does whatever the board's does.
//!
//! That firmware has a thread of its own, and a transport need not be `Send`. So for the length of each call the
//! emulator is driven from a third thread, while the caller's serves the link.

use std::cell::OnceCell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{panic, thread};

use mino_elf::Log;
use mino_link::wire::{Call, Capabilities, Intent, MAX_ORDER, Order, Record};
use mino_panel::{Blank, Check, Picture, Profile, Trace};
use mino_scenario::{Description, Emulator, Fault, PixelsFrom, Target, Timing, printable};
use mino_sim::{Boot, ButtonState, Event, Input, Options, Outcome, Values};

use super::LinkedBoard;
use super::mirror::{self, Failure, Need, Remote};
use super::tap::Tap;
use crate::project::program;

const BLIND_SPOTS: [&str; 3] = ["the wiring", "the glass", "the SPI clock and mode"];
/// How long a check waits for free-running firmware.
const PATIENCE: Duration = Duration::from_secs(2);
/// A board ends an answer after 64 KiB, or after the transaction in which it passes that.
const LONGEST_ANSWER: usize = 16 << 20;

pub(crate) struct MirroredBoard {
    /// First, so that its firmware is stopped before the goodbye.
    emulated: Emulator,
    link: Link,
}

/// The part that stays on the caller's thread.
struct Link {
    board: LinkedBoard,
    needs: Receiver<Need>,
    finished: Sender<Need>,
    strings: OnceCell<Option<Log>>,
    tap: Tap,
    timing: Timing,
    /// Whether the board has yet to be told of a press.
    has_press: bool,
    /// What has stopped the board since it booted.
    fault: Option<Fault>,
}

/// Says that a call of the emulator's is over, even if it panicked.
struct Finishing(Sender<Need>);

impl Drop for Finishing {
    fn drop(&mut self) {
        let _ = self.0.send(Need::Finished);
    }
}

impl MirroredBoard {
    pub(super) fn new(board: LinkedBoard) -> Self {
        let (finished, needs) = mpsc::channel();
        let remote = Remote(finished.clone());
        let device = mirror::device(&board.device, &board.profile, board.greeting.capabilities, remote);
        let mut options = Options::default();
        // The link has timers of its own.
        (options.hang_timeout, options.record_trace) = (None, board.setup.record_trace);
        let emulated = Emulator::with_options(&device, options);
        Self {
            emulated,
            link: Link {
                board,
                needs,
                finished,
                strings: OnceCell::new(),
                tap: Tap::default(),
                timing: Timing::default(),
                has_press: false,
                fault: None,
            },
        }
    }

    fn drive<T: Send>(
        &mut self,
        call: impl FnOnce(&mut Emulator) -> Result<T, Fault> + Send,
    ) -> Result<T, Fault> {
        self.link.check()?;
        let (emulated, finishing) = (&mut self.emulated, Finishing(self.link.finished.clone()));
        let outcome = thread::scope(|scope| {
            let driver = thread::Builder::new().spawn_scoped(scope, move || {
                let _finishing = finishing;
                call(emulated)
            });
            self.link.serve();
            let driver =
                driver.map_err(|error| Fault::Rig(format!("no thread could be started: {error}")))?;
            driver.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
        });
        self.link.check().and(outcome)
    }

    fn is_free(&self) -> bool {
        self.link.board.has(Capabilities::FREE_RUNNING)
    }
}

#[cfg_attr(not(unix), allow(dead_code, reason = "only Renode has a wire to compare with"))]
impl MirroredBoard {
    /// The module that the board's display traffic is decoded for.
    pub(crate) fn profile(&self) -> &Profile {
        &self.link.board.profile
    }

    /// Whether the firmware's hardware has silenced this check.
    pub(crate) fn allows(&self, check: Check) -> bool {
        mino_sim::remote::allows(&self.link.board.device, check)
    }

    /// For a simulator that runs far slower than its chip.
    #[cfg(unix)]
    pub(crate) fn wait_longer(&mut self, times: u32) {
        self.link.board.client.limits.answer.iter_mut().for_each(|limit| *limit *= times);
    }

    pub(crate) fn tap(&mut self) -> &mut Tap {
        &mut self.link.tap
    }

    /// Whether the board may have sent more than its tap and its picture hold yet.
    pub(crate) fn runs_ahead(&self) -> bool {
        self.is_free() || self.emulated.is_mid_frame()
    }
}

impl Link {
    fn check(&self) -> Result<(), Fault> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    fn serve(&mut self) {
        loop {
            let fault = match self.needs.recv() {
                Ok(Need::Exchange(order, answer)) => {
                    let mut records = Vec::new();
                    let outcome = self.exchange(&order, &mut records);
                    let _ = answer.send(records);
                    outcome.err()
                }
                Ok(Need::Fail(failure)) => Some(blame(&failure)),
                Ok(Need::Finished) | Err(_) => return,
            };
            self.fault = self.fault.take().or(fault);
        }
    }

    fn exchange(&mut self, order: &[u8], records: &mut Vec<u8>) -> Result<(), Fault> {
        let Self { board, tap, timing, .. } = self;
        let (mut order, buffer) = (Order::decode(order), &mut [0; MAX_ORDER]);
        match &mut order {
            Some(Order::Start(start)) => {
                board.greet(Intent::Test)?;
                tap.restart();
                (tap.display_address, start.is_live) = (start.display_address, board.setup.live);
            }
            Some(Order::Resume(answer)) => {
                tap.is_part_selected = answer.lease.is_part_selected;
                answer.is_press = std::mem::take(&mut self.has_press);
            }
            _ => {}
        }
        let strings =
            self.strings.get_or_init(|| board.client.image.as_ref().map(|image| Log::new(image.program())));
        board.client.request(
            order.and_then(|order| order.encode(buffer)).unwrap_or_default(),
            &mut |record| {
                tap.follow(record);
                let line;
                let record = match record {
                    Record::Latency(us) => {
                        timing.press_to_last_byte.push(Duration::from_micros(us.into()));
                        return Ok(());
                    }
                    Record::Late => {
                        timing.missed_deadlines += 1;
                        return Ok(());
                    }
                    Record::Call(Call::Defmt(frame)) => {
                        line = defmt_line(strings.as_ref(), frame) + "\n";
                        Record::Log(line.as_bytes())
                    }
                    _ if records.len() > LONGEST_ANSWER => {
                        return Err(Fault::Rig("the board's answer never ends".into()));
                    }
                    record => record,
                };
                *records = postcard::to_extend(&record, std::mem::take(records)).unwrap_or_default();
                Ok(())
            },
        )
    }
}

fn blame(failure: &Failure) -> Fault {
    let text = printable(&failure.to_string()).to_string();
    match failure {
        Failure::Missing(_) => Fault::Input(format!(
            "{text}: run it with the program whose `Device` has the board's name and that part, which `{}` does not",
            program()
        )),
        Failure::Hang { .. } => Fault::crash(text),
        _ => Fault::Rig(text),
    }
}

impl Target for MirroredBoard {
    fn describe(&self) -> Description {
        let (board, emulated) = (&self.link.board, self.emulated.describe());
        let mut description = Description::new(&board.name, PixelsFrom::Tap, board.build(), emulated.buttons);
        description.blind_spots = BLIND_SPOTS.map(String::from).into();
        (description.controls, description.fonts) = (emulated.controls, board.device.fonts().into());
        if !description.controls.steps().is_empty() {
            description.blind_spots.push("the real chips that simulated parts stand in for".into());
        }
        let unobserved = mirror::unobserved_checks(self.link.board.greeting.capabilities);
        description.unobserved_checks = [&[Check::ClockTooFast, Check::SpiMode], unobserved].concat();
        description.free_running = self.is_free().then_some(PATIENCE);
        description
    }

    fn boot(&mut self, boot: &Boot) -> Result<(), Fault> {
        (self.link.fault, self.link.timing, self.link.has_press) = (None, Timing::default(), false);
        self.drive(|emulated| emulated.boot(boot))
    }

    fn give(&mut self, input: &Input) -> Result<Outcome, Fault> {
        self.link.has_press |= matches!(input, Input::Press { .. } | Input::Button(_, ButtonState::Pressed));
        if *input != Input::PowerCycle {
            return self.drive(|emulated| emulated.give(input));
        }
        self.link.check()?;
        let is_switched = self.link.board.cut_power()?;
        self.drive(|emulated| emulated.give(input))?;
        self.link.board.judge_cut(is_switched).map(Outcome::from)
    }

    fn now(&self) -> u64 {
        self.emulated.now()
    }

    fn deadline(&self) -> Option<u64> {
        self.emulated.deadline()
    }

    fn is_mid_frame(&self) -> bool {
        self.link.fault.is_none() && self.emulated.is_mid_frame()
    }

    fn values(&mut self) -> Result<Values, Fault> {
        self.link.check().and_then(|()| Target::values(&mut self.emulated))
    }

    fn picture(&mut self) -> Result<Picture, Fault> {
        self.link.check().and_then(|()| self.emulated.picture())
    }

    fn blank(&self) -> Option<Blank> {
        self.emulated.blank()
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.emulated.take_events()
    }

    fn take_trace(&mut self) -> Option<Trace> {
        self.emulated.take_trace()
    }

    fn take_timing(&mut self) -> Option<Timing> {
        self.link.board.setup.live.then(|| std::mem::take(&mut self.link.timing))
    }
}

fn defmt_line(log: Option<&Log>, frame: &[u8]) -> String {
    let line = match log {
        _ if frame.is_empty() => Err("since it is longer than the link takes"),
        Some(log) => log.line(frame),
        None => Err("without the image: give --elf"),
    };
    line.unwrap_or_else(|why| format!("(a defmt line, which cannot be decoded {why})"))
}
