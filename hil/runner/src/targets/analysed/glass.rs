//! The panel model, fed with an analyser's samples as they come by a thread of its own.

use std::io::Read;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use mino_board::Analyser;
use mino_capture::{Options, Stream, StreamError};
use mino_panel::{Nanos, Panel, Profile, Start};
use mino_scenario::Fault;
use mino_sim::EventKind;

/// For how long a drawing has gone on, and how still the bus must then be for that to be a frame's end. No firmware
/// says where its frames end, so one that is restless is given ever less leeway.
const FRAME_ENDS: [(u64, u64); 3] = [(0, 20), (100, 1), (2_000, 0)];

/// Samples as `sigrok-cli --output-format binary` writes them.
pub(super) struct Samples {
    pub(super) from: Box<dyn Read + Send>,
    /// The bytes in each.
    pub(super) size: usize,
    /// The analyser's name for each bit.
    pub(super) names: Vec<String>,
}

pub(super) struct Glass {
    shared: Arc<(Mutex<Seen>, Condvar)>,
    options: Options,
    rate: f64,
    size: usize,
    names: Vec<String>,
}

pub(super) struct Seen {
    pub(super) panel: Panel,
    pub(super) stream: Stream,
    /// How many milliseconds of samples have come.
    pub(super) ms: u64,
    /// With that count.
    pub(super) events: Vec<(u64, EventKind)>,
    /// Why nothing later can be trusted.
    pub(super) flaw: Option<StreamError>,
    pub(super) has_ended: bool,
    pub(super) frames: u64,
    /// Whether a frame has ended with something on the glass.
    pub(super) has_shown: bool,
    /// Between a reset and the start of the firmware, the wires mean nothing.
    is_heeded: bool,
    /// When the bus began what has not been settled.
    drawing_since: Option<u64>,
}

impl Glass {
    pub(super) fn watch(profile: &Profile, analyser: &Analyser, samples: Samples) -> Result<Self, Fault> {
        let (Samples { mut from, size, names }, rate) = (samples, f64::from(analyser.rate));
        let map: String =
            analyser.channels.iter().map(|(line, channel)| format!("{line}={channel},")).collect();
        let mut options = Options::default();
        options.map = map.parse().map_err(unusable)?;
        let panel = Panel::new(profile, Start::Black);
        let seen = Seen {
            stream: Stream::new(&panel, rate, size, &names, &options).map_err(unusable)?,
            panel,
            ms: 0,
            events: Vec::new(),
            flaw: None,
            has_ended: false,
            frames: 0,
            has_shown: false,
            is_heeded: false,
            drawing_since: None,
        };
        let shared = Arc::new((Mutex::new(seen), Condvar::new()));
        let (theirs, mut millisecond) =
            (shared.clone(), vec![0; analyser.rate.div_ceil(1_000) as usize * size]);
        thread::spawn(move || {
            while from.read_exact(&mut millisecond).is_ok() {
                lock(&theirs.0).take(&millisecond);
                theirs.1.notify_all();
            }
            lock(&theirs.0).has_ended = true;
        });
        Ok(Self { shared, options, rate, size, names })
    }

    pub(super) fn seen(&self) -> MutexGuard<'_, Seen> {
        lock(&self.shared.0)
    }

    /// Returns when the samples have come to `ms`, or after `limit`.
    pub(super) fn wait_for(&self, ms: u64, limit: Duration) {
        drop(self.shared.1.wait_timeout_while(self.seen(), limit, |seen| seen.ms < ms));
    }

    pub(super) fn look_away(&self) {
        let mut seen = self.seen();
        (seen.is_heeded, seen.flaw, seen.drawing_since) = (false, None, None);
    }

    /// Goes on with the panel as at power-on: a new one if that is given.
    pub(super) fn look_again(&self, new: Option<Panel>, seed: u64) -> Result<(), Fault> {
        let seen = &mut *self.seen();
        let now = if new.is_some() { Nanos(0) } else { seen.stream.now() };
        match new {
            Some(panel) => (seen.panel, seen.events) = (panel, Vec::new()),
            None => seen.panel.power_cycle(seed, now),
        }
        let stream =
            Stream::new(&seen.panel, self.rate, self.size, &self.names, &self.options).map_err(unusable)?;
        (seen.stream, seen.is_heeded, seen.has_shown) = (stream.starting_at(now), true, false);
        Ok(())
    }
}

impl Seen {
    fn take(&mut self, millisecond: &[u8]) {
        self.ms += 1;
        if !self.is_heeded || self.flaw.is_some() {
            return;
        }
        let before = self.stream.bytes();
        if let Err(flaw) = self.stream.push(millisecond, &mut self.panel) {
            return self.flaw = Some(flaw);
        }
        let is_still_for = |ms| self.stream.is_still_for(Nanos::from_millis(ms));
        if self.stream.bytes() > before || !is_still_for(1) {
            self.drawing_since.get_or_insert(self.ms);
        }
        let now = self.stream.now();
        let is_over = match self.drawing_since {
            Some(since) => {
                FRAME_ENDS.iter().any(|&(after, still)| self.ms - since >= after && is_still_for(still))
            }
            // A picture may scroll by itself.
            None => self.panel.next_movement(now - Nanos::from_millis(1)).is_some_and(|at| at <= now),
        };
        if is_over {
            let frame = self.panel.settle(now);
            (self.drawing_since, self.has_shown) = (None, self.has_shown || self.panel.shows_drawing());
            self.events.extend((!frame.is_empty()).then_some((self.ms, EventKind::Frame(frame))));
            self.frames += 1;
            self.report();
        }
    }

    pub(super) fn is_mid_frame(&self) -> bool {
        self.drawing_since.is_some()
    }

    /// Makes events of what the panel has found.
    pub(super) fn report(&mut self) {
        let findings = self.panel.take_findings().into_iter().map(EventKind::Finding);
        let repeats = self.panel.take_repeats().into_iter().map(EventKind::Repeats);
        let hint = self.panel.take_hint().map(|hint| EventKind::Hint(hint.to_string()));
        self.events.extend(findings.chain(repeats).chain(hint).map(|kind| (self.ms, kind)));
    }
}

fn lock(seen: &Mutex<Seen>) -> MutexGuard<'_, Seen> {
    seen.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unusable(error: impl ToString) -> Fault {
    Fault::Input(format!("the analyser's channels cannot be used: {}", error.to_string()))
}
