//! `--junit`. A failed check is a `failure`; a rig fault or a bad scenario is an `error`.

use mino_scenario::Status;

use super::escaped;
use super::outcome::{self, Outcome, count};
use crate::terminal::seconds;

pub(super) fn render(outcomes: &[Outcome]) -> String {
    let totals = format!(
        r#"name="scenarios" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        outcomes.len(),
        count(outcomes, Status::Failed),
        count(outcomes, Status::RigError) + count(outcomes, Status::Invalid),
        outcomes.iter().map(|outcome| outcome.took.as_secs_f64()).sum::<f64>().abs(),
    );
    let skipped = count(outcomes, Status::Skipped);
    let cases: String = outcomes.iter().map(case).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {totals}>
  <testsuite {totals} skipped="{skipped}">
{cases}  </testsuite>
</testsuites>
"#
    )
}

fn case(outcome: &Outcome) -> String {
    format!(
        r#"    <testcase name="{name}" classname="{file}" file="{file}" time="{time:.3}">{verdict}
      <system-out>{output}</system-out>
    </testcase>
"#,
        name = escaped(&outcome.title()),
        file = escaped(&outcome.path.to_string_lossy()),
        time = outcome.took.as_secs_f64(),
        verdict = verdict(outcome),
        output = escaped(&output(outcome).join("\n")),
    )
}

fn verdict(outcome: &Outcome) -> String {
    let status = outcome.status();
    let Some(decisive) = outcome.report.failures.iter().find(|failure| failure.problem.status() == status)
    else {
        return String::new();
    };
    let message = escaped(decisive.problem.to_string().lines().next().unwrap_or_default());
    let element = match status {
        Status::Skipped => return format!("\n      <skipped message=\"{message}\"/>"),
        Status::Failed => "failure",
        _ => "error",
    };
    let (kind, text) = (decisive.problem.kind(), escaped(&outcome.complaints().join("\n")));
    format!("\n      <{element} type=\"{kind}\" message=\"{message}\">{text}</{element}>")
}

fn output(outcome: &Outcome) -> Vec<String> {
    let evidence = &outcome.report.evidence;
    let target =
        outcome::target_lines(outcome).into_iter().flat_map(|(target, unseen)| [Some(target), unseen]);
    let mut lines: Vec<String> = target.flatten().chain(outcome.notes()).collect();
    lines.extend(evidence.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(evidence.log.iter().map(|(at_ms, line)| format!("log at {}: {line}", seconds(*at_ms))));
    lines
}
