//! The line of the firmware behind a wrong pixel or a wire fault, found by running the scenario again.
//!
//! One further run follows each pixel, to learn where in the traffic the wrong ones were sent. Another takes a
//! backtrace at each of those places. Neither counts unless it sends and shows just what the first did.

use std::collections::BTreeMap;

use mino_panel::{Canvas, Detail, Mark, Picture};
use mino_sim::{Caller, Event, EventKind};

use crate::run::Again;
use crate::{
    Comparison, Culprit, Mismatches, Problem, Report, RunOptions, Scenario, Shot, Sighting, Status, Target,
    Watcher,
};

/// Of the transfers that sent a picture's wrong pixels, so many are traced, spread from the first to the last.
const TRACED_TRANSFERS: usize = 12;
const MOST_CULPRITS: usize = 3;
const MOST_TRACED_SHOTS: usize = 50;

/// A transfer, and one of the wrong pixels that it sent.
type Suspect = (Mark, (u32, u32));

/// Adds what it finds to `report`. A run that passes is not repeated for its warnings.
pub(crate) fn find_callers(
    scenario: &Scenario,
    mut emulator: Box<dyn Target>,
    options: &RunOptions,
    watcher: &dyn Watcher,
    report: &mut Report,
) {
    let is_wrong = |shot: &Shot| matches!(shot.comparison, Comparison::Different { .. });
    let last_wrong =
        report.shots.iter().rposition(is_wrong).filter(|_| options.mismatches != Mismatches::Accept);
    let has_wrong_picture = last_wrong.is_some();
    let has_wire_fault = report.failures.iter().any(|failure| matches!(failure.problem, Problem::Wire(_)));
    if !(has_wrong_picture || has_wire_fault) || !matches!(report.status(), Status::Passed | Status::Failed) {
        return;
    }
    let options = RunOptions { out: None, ..options.clone() };
    let last_shot = last_wrong.filter(|_| !has_wire_fault);
    let mut run_again = |detail, backtrace_at| {
        let mut witness = Witness {
            watcher,
            detail,
            last_shot,
            canvas: None,
            suspects: Vec::new(),
            callers: BTreeMap::new(),
        };
        let again = scenario.run_once(
            &mut *emulator,
            &options,
            Again { shots: &report.shots, backtrace_at },
            &mut witness,
        );
        is_repeat(report, &again).then_some(witness)
    };
    let followed = has_wrong_picture.then(|| run_again(Detail::Changes, Vec::new())).flatten();
    let suspects = followed.map(|witness| witness.suspects).unwrap_or_default();
    let marks = report_sightings(report).filter_map(|sighting| sighting.finding.mark);
    let marks: Vec<_> = marks.chain(suspects.iter().flatten().map(|&(mark, _)| mark)).collect();
    if marks.is_empty() {
        return;
    }
    if let Some(Witness { callers, .. }) = run_again(Detail::Counts, marks) {
        accuse(report, &suspects, &callers);
    }
}

fn report_sightings(report: &Report) -> impl Iterator<Item = &Sighting> {
    let faults = report.failures.iter().flat_map(|failure| match &failure.problem {
        Problem::Wire(sightings) => &sightings[..],
        _ => &[],
    });
    faults.chain(&report.evidence.warnings)
}

/// Firmware that reads the real clock, or keeps statics in the test's own process, may not do the same twice.
fn is_repeat(first: &Report, again: &Report) -> bool {
    let findings = |report| report_sightings(report).map(|seen| (seen.finding.check, seen.finding.mark));
    first.shots.iter().zip(&again.shots).all(|(first, again)| first.png == again.png)
        && findings(again).all(|finding| findings(first).any(|known| known == finding))
}

fn accuse(report: &mut Report, suspects: &[Vec<Suspect>], callers: &BTreeMap<Mark, Caller>) {
    for (shot, suspects) in report.shots.iter_mut().zip(suspects) {
        let before = shot.to_string();
        for &(mark, pixel) in suspects {
            let is_new =
                |caller: &&Caller| shot.culprits.iter().all(|known| known.caller.stack != caller.stack);
            let caller = callers.get(&mark).filter(is_new);
            shot.culprits.extend(caller.map(|caller| Culprit { pixel, caller: caller.clone() }));
        }
        // Where a drawing has moved, the first is only what it uncovered. The drawing itself came last.
        while shot.culprits.len() > MOST_CULPRITS {
            shot.culprits.remove(1);
        }
        for failure in &mut report.failures {
            match &mut failure.problem {
                Problem::Snapshot(text) if *text == before => *text = shot.to_string(),
                _ => {}
            }
        }
    }
    let faults = report.failures.iter_mut().flat_map(|failure| match &mut failure.problem {
        Problem::Wire(sightings) => &mut sightings[..],
        _ => &mut [],
    });
    for sighting in faults.chain(&mut report.evidence.warnings) {
        sighting.caller = sighting.finding.mark.and_then(|mark| callers.get(&mark).cloned());
    }
}

struct Witness<'a> {
    /// That of the first run, which may want to stop.
    watcher: &'a dyn Watcher,
    detail: Detail,
    /// The place of the shot after which there is nothing more to find.
    last_shot: Option<usize>,
    canvas: Option<Canvas>,
    /// For each shot.
    suspects: Vec<Vec<Suspect>>,
    callers: BTreeMap<Mark, Caller>,
}

impl Watcher for Witness<'_> {
    fn wants_to_stop(&self) -> bool {
        self.watcher.wants_to_stop() || self.last_shot.is_some_and(|last| self.suspects.len() > last)
    }

    /// A run must stop where the first did, to end at the same finding.
    fn wants_pictures(&self) -> bool {
        self.watcher.wants_pictures()
    }

    fn detail(&self) -> Detail {
        self.detail
    }

    fn event(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Frame(frame) => {
                if let Some(changes) = &frame.changes {
                    self.canvas.get_or_insert_with(|| Canvas::new(changes.size)).apply(changes);
                }
            }
            EventKind::Caller(caller) => drop(self.callers.insert(caller.mark, caller.clone())),
            _ => {}
        }
    }

    fn shot(&mut self, shot: &Shot) {
        let has_room =
            self.suspects.iter().filter(|suspects| !suspects.is_empty()).count() < MOST_TRACED_SHOTS;
        let canvas = self.canvas.as_ref().filter(|_| has_room);
        self.suspects.push(canvas.and_then(|canvas| suspects(shot, canvas)).unwrap_or_default());
    }
}

/// In the order in which they were sent.
fn suspects(shot: &Shot, canvas: &Canvas) -> Option<Vec<Suspect>> {
    let Comparison::Different { expected_png, difference } = &shot.comparison else { return None };
    let [expected, actual] = [expected_png, &shot.png].map(|png| Picture::from_png(png).ok());
    let (expected, actual) = expected.zip(actual).filter(|_| difference.sizes.is_none())?;
    let ((left, top), width) = (shot.look.corner(), actual.width());
    let mut transfers = BTreeMap::new();
    for (index, _) in (0..).zip(expected.pixels().iter().zip(actual.pixels())).filter(|(_, (a, b))| a != b) {
        let (x, y) = (left + index % width, top + index / width);
        if let Some(origin) = canvas.origin(x, y) {
            transfers.entry(origin.mark).or_insert((x, y));
        }
    }
    let transfers: Vec<Suspect> = transfers.into_iter().collect();
    let last = transfers.len().checked_sub(1)?;
    let mut spread: Vec<_> =
        (0..TRACED_TRANSFERS).map(|nth| transfers[nth * last / (TRACED_TRANSFERS - 1)]).collect();
    spread.dedup();
    Some(spread)
}
