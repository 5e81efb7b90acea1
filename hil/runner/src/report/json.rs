//! `--json`. Fields may be added without a new version.

use mino_scenario::files::Kind;
use mino_scenario::{Build, Comparison, Description, Failure, Problem, Restart, Shot, Sighting, Timing};
use mino_sim::Caller;
use serde_json::{Value, json};

use super::{Outcome, is_signed};

pub(super) const KIND: Kind = Kind::new("a JSON report of Mino's", |head| {
    is_signed(head, "\n  \"comment\": \"", "\",\n  \"scenarios\"")
});
const VERSION: u32 = 1;

pub(super) fn render(outcomes: &[Outcome]) -> String {
    let scenarios = list(outcomes, scenario);
    format!("{:#}\n", json!({ "version": VERSION, "comment": Kind::SIGNATURE, "scenarios": scenarios }))
}

fn list<T>(items: impl IntoIterator<Item = T>, each: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(each).collect()
}

fn scenario(outcome: &Outcome) -> Value {
    let (report, evidence) = (&outcome.report, &outcome.report.evidence);
    json!({
        "name": outcome.name,
        "file": outcome.path.to_string_lossy(),
        "seed": outcome.seed,
        "run": outcome.repetition.unwrap_or(1),
        "status": outcome.status().to_string(),
        "pixels_from": outcome.target.as_ref().map(|target| target.pixels_from.to_string()),
        "target": outcome.target.as_ref().map(target),
        "board": outcome.board,
        "retries": outcome.retries,
        "game_ms": evidence.game_ms,
        "wall_ms": outcome.took.as_secs_f64() * 1e3,
        "spi_bytes": evidence.spi_bytes,
        "changed_pixels": evidence.changed_pixels,
        "frames": evidence.frames.count(),
        "largest_frame_bytes": evidence.frames.largest(),
        "power_cycle": evidence.restart.map(|restart| if restart == Restart::Reset { "reset" } else { "power" }),
        "failures": list(&report.failures, failure),
        "warnings": list(&evidence.warnings, sighting),
        "snapshots": list(&report.shots, shot),
        "log": list(&evidence.log, |(at_ms, line)| json!({ "at_ms": at_ms, "line": line })),
        "earlier_log_lines": evidence.earlier_log_lines,
        "live": report.timing.as_ref().map(timing),
        "files": list(&outcome.files, |path| json!(path.to_string_lossy())),
        "flicker_pixels": evidence.flicker_pixels,
        "idle_bytes": evidence.idle_bytes,
    })
}

fn target(target: &Description) -> Value {
    let (build, id) = match &target.build {
        Build::BuiltIn => ("built-in", None),
        Build::Verified(id) => ("verified", Some(id)),
        Build::Unverified(id) => ("unverified", Some(id)),
        _ => ("unverified", None),
    };
    json!({
        "name": target.name,
        "build": build,
        "build_id": id,
        "lockstep": target.free_running.is_none(),
        "blind_spots": target.blind_spots,
        "unobserved_checks": list(&target.unobserved_checks, |check| json!(check.name())),
    })
}

fn failure(failure: &Failure) -> Value {
    let sightings = if let Problem::Wire(sightings) = &failure.problem { &sightings[..] } else { &[] };
    json!({
        "kind": failure.problem.kind(),
        "line": failure.line,
        "at_ms": failure.at_ms,
        "message": failure.problem.to_string(),
        "wire_checks": list(sightings, sighting),
    })
}

fn sighting(sighting: &Sighting) -> Value {
    json!({
        "check": sighting.finding.check.name(),
        "at_ms": sighting.at_ms,
        "count": sighting.count,
        "message": format!("{:#}", sighting.finding),
        "stack": sighting.caller.as_ref().map(stack),
    })
}

fn stack(caller: &Caller) -> Value {
    list(&caller.stack, |call| {
        let file = call.file.as_ref().map(|file| file.to_string_lossy());
        json!({ "function": call.function, "file": file, "line": call.line })
    })
}

fn shot(shot: &Shot) -> Value {
    let (result, difference) = match &shot.comparison {
        Comparison::Equal => ("equal", None),
        Comparison::Missing => ("missing", None),
        Comparison::Different { difference, .. } => ("different", Some(difference)),
        _ => ("damaged", None),
    };
    let difference = difference.map(|difference| {
        let bounds = difference.bounds;
        json!({
            "pixels": difference.pixels,
            "box": { "x": bounds.x, "y": bounds.y, "width": bounds.width, "height": bounds.height },
            "likely_causes": list(&difference.causes, |cause| json!(cause.to_string())),
            "sent_by": list(&shot.culprits, |culprit| {
                json!({ "x": culprit.pixel.0, "y": culprit.pixel.1, "stack": stack(&culprit.caller) })
            }),
        })
    });
    json!({ "name": shot.name, "result": result, "stored": shot.accepted, "difference": difference })
}

fn timing(timing: &Timing) -> Value {
    json!({
        "press_to_last_byte_us": list(&timing.press_to_last_byte, |time| json!(time.as_micros() as u64)),
        "estimated_press_to_last_byte_us": list(&timing.estimated_press_to_last_byte, |range| {
            json!({ "least": range.start().as_micros() as u64, "most": range.end().as_micros() as u64 })
        }),
        "missed_deadlines": timing.missed_deadlines,
        "caveat": timing.caveat,
    })
}
