//! What every controller has, whatever its commands: memory, waits, and a way to report and log.

mod framing;

use std::fmt;

use self::framing::Framing;
use crate::cause::Diagnosis;
use crate::finding::Findings;
use crate::memory::{Memory, WHITE};
use crate::trace::{Trace, Unit};
use crate::{Cause, Check, Command, Level, Limit, Nanos, Rect, Source};

/// A [`Controller`](crate::Controller)'s view of the panel that it sits in.
pub struct Chip {
    pub(crate) memory: Memory,
    pub(crate) findings: Findings,
    pub(crate) trace: Option<Trace>,
    /// The last that was logged.
    pub(crate) command: Command,
    pub(crate) now: Nanos,
    pub(crate) timed: bool,
    /// Whether the rows on the gate lines may have changed since the glass last looked.
    pub(crate) rows_moved: bool,
    /// Whether the bytes come over a parallel bus.
    pub(crate) parallel: bool,
    /// The level of a real BUSY pin, where a capture has one.
    pub(crate) busy_seen: Option<Level>,
    /// What the controller has seen that would explain a wrong picture.
    pub(crate) suspicion: Option<Diagnosis>,
    /// Whether what is left undone was cut short by a loss of power, and so is nobody's mistake.
    pub(crate) is_losing_power: bool,
    /// Whether more data would be pixels that can raise no finding, and that no trace is waiting for.
    pub(crate) is_filling_window: bool,
    wait: Option<Wait>,
    framing: Framing,
}

/// Time that has to pass before the next command.
struct Wait {
    check: Check,
    after: &'static str,
    since: Nanos,
    least: Limit<Nanos>,
}

impl Chip {
    pub(crate) fn new(memory: Memory) -> Self {
        let findings = Findings::default();
        Self {
            memory,
            findings,
            trace: None,
            command: Command::NONE,
            now: Nanos(0),
            timed: true,
            rows_moved: true,
            parallel: false,
            busy_seen: None,
            suspicion: None,
            is_losing_power: false,
            is_filling_window: false,
            wait: None,
            framing: Framing::NEW,
        }
    }

    /// The time of the bytes in hand.
    #[inline]
    pub fn now(&self) -> Nanos {
        self.now
    }

    /// The columns and rows of the memory, which the module's profile decides.
    #[inline]
    pub fn memory_size(&self) -> (u32, u32) {
        self.memory.size()
    }

    /// Stores a `0x00RRGGBB` pixel. One that lies outside the memory is dropped and reported.
    pub fn set_pixel(&mut self, x: u32, y: u32, colour: u32) {
        let (width, height) = self.memory_size();
        if x < width && y < height {
            let changed = self.memory.store_one(x, y, colour & WHITE);
            self.memory.count(1, changed.into());
        } else {
            let detail = format_args!("pixel ({x}, {y}) lies outside the {width}x{height} memory");
            self.report(Check::WindowOutsideMemory, detail);
        }
    }

    /// Says that [`Controller::row_on_line`](crate::Controller::row_on_line) may now answer differently.
    pub fn rescan(&mut self) {
        self.rows_moved = true;
    }

    /// Reports a fault at the byte in hand.
    pub fn report(&mut self, check: Check, detail: fmt::Arguments<'_>) {
        self.report_from(check, check.source(), detail);
    }

    /// Reports a fault whose limit has a source of its own.
    pub fn report_from(&mut self, check: Check, source: Source, detail: fmt::Arguments<'_>) {
        self.report_diagnosed(check, source, detail, None);
    }

    /// Reports a fault, with its cause if that is known.
    pub(crate) fn report_diagnosed(
        &mut self,
        check: Check,
        source: Source,
        detail: fmt::Arguments<'_>,
        diagnosis: Option<Diagnosis>,
    ) {
        if self.timed || check.tap_can_observe() {
            self.findings.add(check, source, diagnosis, self.now, detail);
        }
    }

    /// Reports a mistake, and keeps it as the reason for any wrong picture that follows.
    pub(crate) fn report_cause(&mut self, check: Check, source: Source, diagnosis: Diagnosis) {
        self.report_diagnosed(check, source, format_args!("{}", diagnosis.evidence), Some(diagnosis.clone()));
        self.suspicion = Some(diagnosis);
    }

    /// Judges a run of so many pixels, which all fell within `window`, against the `glass`.
    #[inline]
    pub(crate) fn judge_window(&mut self, pixels: u64, window: Rect, glass: Rect) {
        let area = |rect: Rect| u64::from(rect.width * rect.height);
        if pixels == area(glass) && 2 * area(window) < pixels {
            let evidence = format!("a whole screen of pixels was sent, and went round and round in {window}");
            let source = Source::Unconfirmed("an inference from the number of bytes");
            self.report_cause(Check::SetUp, source, Diagnosis::new(Cause::StaleWindow, evidence));
        }
    }

    /// Reports a setting whose effect on the picture the model lacks.
    #[cold]
    pub(crate) fn report_unmodelled(&mut self, setting: fmt::Arguments<'_>) {
        let diagnosis = Diagnosis::new(Cause::Unmodelled, format!("the model cannot show {setting}"));
        let check = Check::UnknownCommand;
        self.report_diagnosed(
            check,
            check.source(),
            format_args!("{}", diagnosis.evidence),
            Some(diagnosis.clone()),
        );
    }

    /// Makes `check` trip if the next command comes sooner than `least`. `after` names the cause.
    pub fn require_wait(&mut self, check: Check, after: &'static str, least: Limit<Nanos>) {
        self.wait = Some(Wait { check, after, since: self.now, least });
    }

    /// Starts a line in the command log, and names the command that the next pixels follow.
    #[inline]
    pub fn log_command(&mut self, code: u8, name: &'static str) {
        self.command = Command { code: Some(code), name };
        if let Some(trace) = &mut self.trace {
            trace.log.command(self.now, code, name);
        }
    }

    /// Adds parameters to the command in the log.
    #[inline]
    pub fn log_parameters(&mut self, bytes: &[u8]) {
        self.log_values(Unit::Parameter(1), bytes);
    }

    #[inline]
    pub(crate) fn log_values(&mut self, unit: Unit, bytes: &[u8]) {
        if let Some(trace) = &mut self.trace {
            trace.log.values(self.now, unit, bytes);
        }
    }

    /// Ends any wait, because a command has come.
    #[inline]
    pub(crate) fn end_wait(&mut self) {
        if self.wait.is_some() {
            self.judge_wait();
        }
    }

    #[cold]
    fn judge_wait(&mut self) {
        let Some(Wait { check, after, since, least }) = self.wait.take() else { return };
        let waited = self.now - since;
        if waited < least.value {
            let detail = format_args!("a command came {waited} after {after}, which needs {}", least.value);
            self.report_from(check, least.source, detail);
        }
    }
}
