//! The `renode` and `renode:probe` targets: a bench's own serial or probe code, checked against the display's wires.

use std::time::Duration;

use mino_panel::{Blank, Check, Level, Line, Panel, Picture, Start, Trace};
use mino_scenario::{Description, Fault, PixelsFrom, Target, Timing};
use mino_sim::{Boot, Event, EventKind, Input, Outcome, Strides, Values};

use super::cycles::Tracing;
use super::ledger::{Lead, Ledger};
use super::wire::WireEvent;
use super::{CHIP, Renode, segments};
use crate::link::{Image, LinkedBoard, MirroredBoard};
use crate::project::image_advice;
use crate::setup::Setup;
use crate::targets::probe;
use crate::targets::serial::{Port, Serial};

const BLIND_SPOTS: [&str; 4] = ["the wiring", "the glass", "the processor's exact cycles", "USB"];
const UNOBSERVED: [Check; 2] = [Check::BytesInFlight, Check::PressNeverSampled];
const TIMING_CAVEAT: &str = "on Renode these count wire time and instructions, not cycles";
const ESTIMATE_CAVEAT: &str =
    "only the estimate counts cycles; Renode's own times count wire time and instructions";
/// How long a board that runs ahead has to send what its tap has told of.
const WIRE_LIMIT: Duration = Duration::from_millis(100);

/// Loads the image into flash, and tests it over its UART.
pub(crate) fn open(setup: &Setup) -> Result<impl Target + use<>, Fault> {
    let segments = segments(&image(setup)?)?;
    let mut renode = Renode::start()?;
    renode.load_segments(&segments)?;
    let port = Port::from(renode.serial_port()?.as_str());
    let board = LinkedBoard::open("renode", setup, || Serial::open(&port))?;
    Simulated::new("renode", board, renode)?.timed(setup)
}

/// Has probe-rs flash the image onto a blank chip, and tests it over RTT.
pub(crate) fn open_through_probe(setup: &Setup) -> Result<impl Target + use<>, Fault> {
    segments(&image(setup)?)?;
    let mut renode = Renode::start()?;
    let setup = Setup { chip: Some(CHIP.into()), ..setup.clone() };
    let board = probe::open(Some(&renode.probe_selector()?), &setup)?;
    Simulated::new("renode:probe", board, renode)?.timed(&setup)
}

fn image(setup: &Setup) -> Result<Image, Fault> {
    let missing = || {
        Fault::Input(format!("Renode needs an image: give --elf, or MINO_ELF in a test{}", image_advice()))
    };
    let image = Image::open(setup.elf.as_deref().ok_or_else(missing)?)?;
    image.build()?;
    Ok(image)
}

struct Simulated {
    name: &'static str,
    /// Before Renode, so that it is dropped first and can still say goodbye.
    board: MirroredBoard,
    renode: Renode,
    /// Fed by the wire, with its times.
    panel: Panel,
    /// Whether that has shown anything since it was powered.
    has_shown: bool,
    ledger: Ledger,
    dc: Level,
    seed: u64,
    /// The scenario's clock.
    now: u64,
    findings: Vec<Event>,
    /// In a live run.
    tracing: Option<Tracing>,
}

impl Simulated {
    fn new(name: &'static str, board: LinkedBoard, renode: Renode) -> Result<Self, Fault> {
        let mut board = board.into_target()?;
        board.tap().take_spi();
        let panel = Panel::new(board.profile(), Start::Black);
        Ok(Self {
            name,
            board,
            renode,
            panel,
            has_shown: false,
            ledger: Ledger::default(),
            dc: Level::High,
            seed: 0,
            now: 0,
            findings: Vec::new(),
            tracing: None,
        })
    }

    fn timed(mut self, setup: &Setup) -> Result<Self, Fault> {
        if setup.live {
            // The tracer sees every access to memory, so even a reset takes seconds.
            self.board.wait_longer(10);
            self.tracing = Tracing::of_live_run(&mut self.renode, &image(setup)?)?;
        }
        Ok(self)
    }

    /// Does something to the board, and then holds its tap against its wire.
    fn checked<T>(
        &mut self,
        action: impl FnOnce(&mut MirroredBoard) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let outcome = action(&mut self.board);
        // If Renode has gone, this says so, and that explains whatever else went wrong.
        let events = self.renode.take_wire()?;
        let outcome = outcome?;
        if let Some(tracing) = &mut self.tracing {
            tracing.catch_up(&mut self.renode)?;
        }
        self.board.tap().take_spi().iter().for_each(|(dc, bytes)| self.ledger.tap.spi(*dc, bytes));
        self.board.tap().take_i2c().iter().for_each(|transfer| self.ledger.tap.i2c(transfer));
        self.follow(&events);
        self.ledger.balance(if self.board.runs_ahead() { Lead::Either } else { Lead::Neither })?;
        Ok(outcome)
    }

    /// As [`checked`](Self::checked), for an action that resets the chip and so cuts both records short.
    fn restarted<T>(
        &mut self,
        action: impl FnOnce(&mut MirroredBoard) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.ledger = Ledger::default();
        self.checked(action)
    }

    /// Has the wire bear out all that the tap has told of, on a board that may be in the middle of sending it.
    fn confirm_tap(&mut self) -> Result<(), Fault> {
        if !self.ledger.tap.is_empty() {
            self.renode.run_for(WIRE_LIMIT)?;
            let events = self.renode.take_wire()?;
            self.follow(&events);
        }
        self.ledger.balance(Lead::Wire)
    }

    fn follow(&mut self, events: &[WireEvent]) {
        for event in events {
            match event {
                WireEvent::Boot => {
                    self.panel.power_cycle(self.seed, self.renode.wire_time);
                    (self.dc, self.has_shown) = (Level::High, false);
                }
                &WireEvent::Line(_, Line::DataCommand, level) => self.dc = level,
                WireEvent::Line(..) => {}
                WireEvent::Bytes(_, _, bytes) => self.ledger.wire.spi(self.dc, bytes),
                WireEvent::I2c(_, transfer) => self.ledger.wire.i2c(transfer),
            }
            self.renode.wire_time = event.apply(&mut self.panel, self.renode.wire_time);
            self.has_shown = self.has_shown || self.panel.blank().is_none();
        }
        self.panel.settle(self.renode.wire_time);
        // The tap has already reported the rest.
        let is_news = |check: Check| !check.tap_can_observe() && !self.board.allows(check);
        let timed = self.panel.take_findings().into_iter().filter(|finding| is_news(finding.check));
        let repeats = self.panel.take_repeats().into_iter().filter(|repeats| is_news(repeats.check));
        let kinds = timed.map(EventKind::Finding).chain(repeats.map(EventKind::Repeats));
        self.findings.extend(kinds.map(|kind| Event { at_ms: self.now, kind }));
    }
}

// A method that is left to its default would silently not reach the board.
#[deny(clippy::missing_trait_methods)]
impl Target for Simulated {
    fn describe(&self) -> Description {
        let mut description = self.board.describe();
        description.name = self.name.into();
        description.pixels_from = PixelsFrom::Wire;
        description.blind_spots = BLIND_SPOTS.map(String::from).into();
        description.unobserved_checks = UNOBSERVED.into();
        description
    }

    fn boot(&mut self, boot: &Boot) -> Result<(), Fault> {
        (self.seed, self.now) = (boot.seed, 0);
        self.panel = Panel::new(self.board.profile(), Start::Cold { seed: boot.seed });
        self.findings.clear();
        self.restarted(|board| board.boot(boot))
    }

    fn give(&mut self, input: &Input) -> Result<Outcome, Fault> {
        self.now = self.now.max(input.end_ms());
        match input {
            Input::PowerCycle => self.restarted(|board| board.give(input)),
            Input::Finish => {
                let outcome = self.checked(|board| board.give(input))?;
                self.confirm_tap().map(|()| outcome)
            }
            _ => self.checked(|board| board.give(input)),
        }
    }

    fn foresee(&mut self, inputs: &[Input]) {
        self.board.foresee(inputs);
    }

    fn stride(&mut self, strides: &mut Strides) -> Result<(), Fault> {
        let outcome = self.checked(|board| board.stride(strides));
        self.now = self.now.max(strides.at_ms);
        outcome
    }

    fn spare(&self) -> Option<Box<dyn Target>> {
        None
    }

    fn now(&self) -> u64 {
        self.board.now()
    }

    fn deadline(&self) -> Option<u64> {
        self.board.deadline()
    }

    fn is_mid_frame(&self) -> bool {
        self.board.is_mid_frame()
    }

    fn values(&mut self) -> Result<Values, Fault> {
        self.checked(|board| board.values())
    }

    fn picture(&mut self) -> Result<Picture, Fault> {
        let picture = self.checked(|board| board.picture())?;
        self.confirm_tap()?;
        // The wire of a board that runs ahead may be showing a later picture.
        let is_borne_out = match self.board.runs_ahead() {
            true => self.has_shown || self.board.blank().is_some(),
            false => picture == *self.panel.picture(),
        };
        if !is_borne_out {
            let why = "the same bytes give another picture on the wire than in the tap: check CS and reset";
            return Err(Fault::crash(why));
        }
        Ok(picture)
    }

    fn blank(&self) -> Option<Blank> {
        if self.board.runs_ahead() { self.board.blank() } else { self.panel.blank() }
    }

    fn take_events(&mut self) -> Vec<Event> {
        let mut events = self.board.take_events();
        events.append(&mut self.findings);
        events.sort_by_key(|event| event.at_ms);
        events
    }

    fn take_trace(&mut self) -> Option<Trace> {
        self.board.take_trace()
    }

    fn take_timing(&mut self) -> Option<Timing> {
        let mut timing = self.board.take_timing()?;
        timing.estimated_press_to_last_byte =
            self.tracing.iter_mut().flat_map(Tracing::take_answers).collect();
        let is_estimated = !timing.estimated_press_to_last_byte.is_empty();
        timing.caveat = Some(if is_estimated { ESTIMATE_CAVEAT } else { TIMING_CAVEAT }.into());
        Some(timing)
    }
}
