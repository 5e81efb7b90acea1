//! A run taken down frame by frame for the page, in bounded memory.
//!
//! It is cut into [reels](reel), each of which starts with the whole picture and so can be shown without the others.
//! When there are too many, those furthest ahead of a failure, or of the end, are dropped.

mod reel;

use std::collections::{BTreeMap, BTreeSet};

use mino_panel::{Canvas, Changes, Frame, Rect};
use mino_scenario::{Action, Comparison, Input, Shot, Step, TONE, printable};
use mino_sim::{ButtonState, Event, EventKind, Values};
use serde::Serialize;

use self::reel::Draft;
pub(super) use self::reel::Reel;

/// What one scenario's reels may weigh. As text in a page they take a third more.
const MOST_BYTES: usize = 3_000_000;
/// What the scenarios that pass share, and the least that one of them gets.
const BYTES_FOR_PASSES: usize = 12_000_000;
const FEWEST_BYTES: usize = 50_000;
/// The most characters of a step, a log line or a value.
const LONGEST_TEXT: usize = 300;

/// The reels that were kept, in order.
pub(crate) struct Timeline {
    pub(super) size: (u32, u32),
    pub(super) reels: Vec<Reel>,
    /// How many frames the run had.
    pub(super) frames: u64,
}

#[derive(Clone, Serialize)]
struct StepLabel {
    number: usize,
    line: usize,
    text: String,
}

#[derive(Clone, Serialize)]
struct FrameLabel {
    at: u64,
    step: Option<StepLabel>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Cost {
    number: u64,
    bytes: u64,
    changed: u64,
    flicker: u64,
    idle: u64,
}

type Texts = BTreeMap<String, String>;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Moment<'a> {
    Step {
        step: &'a StepLabel,
    },
    Input {
        text: String,
        button: Option<&'a str>,
        down: bool,
    },
    Frame(Cost),
    Log {
        text: String,
    },
    Finding {
        text: String,
    },
    Values {
        values: Texts,
        gone: Vec<String>,
    },
    /// The page has its words, by its place among the report's failures.
    Failure {
        index: usize,
        r#box: Option<[u32; 4]>,
    },
    /// How things stand as a reel starts.
    Key {
        #[serde(flatten)]
        frame: Cost,
        step: &'a Option<StepLabel>,
        values: Texts,
        held: &'a BTreeSet<String>,
        labels: &'a BTreeMap<u64, FrameLabel>,
    },
}

#[derive(Default)]
pub(crate) struct Camera {
    canvas: Option<Canvas>,
    frames: u64,
    /// The counts and the flicker of the latest frame, which is still the one on show when a reel starts.
    latest: (Cost, Vec<Rect>),
    step: Option<StepLabel>,
    values: Values,
    tone: u32,
    held: BTreeSet<String>,
    /// The end of a press is told at its start, and waits here for the events before it.
    release: Option<(u64, Input)>,
    /// At least those of the frames that have a pixel on the glass.
    labels: BTreeMap<u64, FrameLabel>,
    failures: usize,
    /// The box around the wrong pixels of the snapshot that was just taken.
    wrong: Option<[u32; 4]>,
    draft: Draft,
    reels: Vec<Reel>,
}

impl Camera {
    pub(crate) fn step(&mut self, at_ms: u64, number: usize, step: &Step) {
        self.release_by(u64::MAX);
        let text = match &step.action {
            Action::Repeat { times, .. } => format!("repeat: {times} times"),
            action => shortened(&action.to_string()),
        };
        let label = StepLabel { number, line: step.line, text };
        self.add(at_ms, Moment::Step { step: &label });
        (self.step, self.wrong) = (Some(label), None);
    }

    pub(crate) fn input(&mut self, at_ms: u64, input: &Input) {
        self.release_by(u64::MAX);
        match input {
            Input::Button(_, ButtonState::Released) => self.release = Some((at_ms, input.clone())),
            _ => self.add_input(at_ms, input),
        }
    }

    fn release_by(&mut self, now_ms: u64) {
        if let Some((at_ms, input)) = self.release.take_if(|(at_ms, _)| *at_ms <= now_ms) {
            self.add_input(at_ms, &input);
        }
    }

    fn add_input(&mut self, at_ms: u64, input: &Input) {
        let (text, button, down) = match input {
            Input::Button(name, ButtonState::Pressed) => (format!("{name} pressed"), Some(&**name), true),
            Input::Button(name, _) => (format!("{name} released"), Some(&**name), false),
            Input::Step(name, arguments) => {
                (Action::Part { name: name.clone(), arguments: arguments.clone() }.to_string(), None, false)
            }
            _ => ("power cycle".into(), None, false),
        };
        self.add(at_ms, Moment::Input { text: shortened(&text), button, down });
        self.held.retain(|held| Some(&**held) != button);
        self.held.extend(button.filter(|_| down).map(String::from));
    }

    pub(crate) fn event(&mut self, Event { at_ms, kind }: &Event) {
        self.release_by(*at_ms);
        match kind {
            EventKind::Values(values) => self.values(*at_ms, values.clone()),
            EventKind::Tone(tone) => {
                self.tone = tone.unwrap_or(0);
                let values = Texts::from([(TONE.into(), self.tone.to_string())]);
                self.add(*at_ms, Moment::Values { values, gone: Vec::new() });
            }
            EventKind::Frame(frame) => {
                frame.changes.iter().for_each(|changes| self.frame(*at_ms, frame, changes))
            }
            EventKind::Log(line) => self.add(*at_ms, Moment::Log { text: shortened(line) }),
            EventKind::Finding(finding) => {
                self.add(*at_ms, Moment::Finding { text: super::printable_lines(&finding.to_string()) });
            }
            _ => {}
        }
    }

    fn values(&mut self, at_ms: u64, values: Values) {
        let mut new = texts(values.iter().filter(|&(name, value)| self.values.get(name) != Some(value)));
        new.extend(self.values.is_empty().then(|| (TONE.into(), self.tone.to_string())));
        let gone: Vec<_> = self
            .values
            .keys()
            .filter(|&name| !values.contains_key(name))
            .map(|name| shortened(name))
            .collect();
        self.add(at_ms, Moment::Values { values: new, gone });
        self.values = values;
    }

    pub(crate) fn shot(&mut self, shot: &Shot) {
        if let Comparison::Different { difference, .. } = &shot.comparison {
            let ((x, y), wrong) = (shot.look.corner(), difference.bounds);
            self.wrong = Some([x + wrong.x, y + wrong.y, wrong.width, wrong.height]);
        }
    }

    pub(crate) fn failure(&mut self, at_ms: u64) {
        self.release_by(u64::MAX);
        self.add(at_ms, Moment::Failure { index: self.failures, r#box: self.wrong });
        self.failures += 1;
        self.draft.has_failure = true;
    }

    /// `None` if the target told of no frame. The scenario is one of so many `jobs`.
    pub(crate) fn finish(mut self, jobs: usize) -> Option<Timeline> {
        self.release_by(u64::MAX);
        self.reels.push(std::mem::take(&mut self.draft).seal(self.frames));
        let share = (BYTES_FOR_PASSES / jobs).clamp(FEWEST_BYTES, MOST_BYTES);
        reel::thin(&mut self.reels, if self.failures == 0 { share } else { MOST_BYTES });
        let picture = self.canvas.as_ref()?.picture();
        Some(Timeline { size: (picture.width(), picture.height()), reels: self.reels, frames: self.frames })
    }

    fn frame(&mut self, at_ms: u64, frame: &Frame, changes: &Changes) {
        let &Frame { bytes, changed_pixels: changed, flicker_pixels: flicker, idle_bytes: idle, .. } = frame;
        let cost = Cost { number: changes.number, bytes, changed, flicker, idle };
        self.add(at_ms, Moment::Frame(cost));
        let canvas = self.canvas.get_or_insert_with(|| Canvas::new(changes.size));
        self.draft.paint(canvas, changes.number, &changes.patches, &frame.flickered);
        self.labels.insert(changes.number, FrameLabel { at: at_ms, step: self.step.clone() });
        self.frames = changes.number + 1;
        self.latest.0 = cost;
        self.latest.1.clone_from(&frame.flickered);
    }

    /// To be called before the moment takes effect, since it may be the first of a reel.
    fn add(&mut self, at_ms: u64, moment: Moment<'_>) {
        // A failure stays with the frames that led to it.
        if self.draft.is_full() && !matches!(moment, Moment::Failure { .. }) {
            self.start_reel(at_ms);
        }
        self.draft.add(at_ms, moment);
    }

    fn start_reel(&mut self, at_ms: u64) {
        let next = Draft::after(&self.draft, self.frames);
        self.reels.push(std::mem::replace(&mut self.draft, next).seal(self.frames));
        reel::thin(&mut self.reels, MOST_BYTES);

        let patches = self.canvas.as_ref().map(Canvas::patches).unwrap_or_default();
        let on_show: BTreeSet<u64> = patches.iter().filter_map(|patch| Some(patch.origin?.frame)).collect();
        self.labels.retain(|frame, _| on_show.contains(frame));
        let (&(frame, ref flickered), mut values) = (&self.latest, texts(&self.values));
        values.insert(TONE.into(), self.tone.to_string());
        self.draft.add(
            at_ms,
            Moment::Key { frame, step: &self.step, values, held: &self.held, labels: &self.labels },
        );
        self.draft.paint(
            self.canvas.as_mut().unwrap_or(&mut Canvas::new((0, 0))),
            frame.number,
            &patches,
            flickered,
        );
        self.draft.end_key();
    }
}

fn texts<'a>(values: impl IntoIterator<Item = (&'a String, &'a mino_sim::Value)>) -> Texts {
    values.into_iter().map(|(name, value)| (shortened(name), shortened(&value.to_string()))).collect()
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into(),
    }
}
