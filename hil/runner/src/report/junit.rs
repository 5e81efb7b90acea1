//! `--junit`. A failed check is a `failure`; a rig fault or a bad scenario is an `error`.

use std::path::{Component, Path};

use mino_scenario::Status;
use mino_scenario::files::{Kind, printable, shown};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::outcome::{self, Outcome};
use super::{is_signed, printable_lines};
use crate::terminal::seconds;

pub(super) const KIND: Kind =
    Kind::new("a JUnit report of Mino's", |head| is_signed(head, "<!-- ", " -->\n<testsuites "));

pub(super) fn render(outcomes: &[Outcome]) -> String {
    let time = outcomes.iter().map(|outcome| outcome.took).sum();
    let (mut report, mut suite) = (Report::new("scenarios"), TestSuite::new("scenarios"));
    suite.set_time(time).add_test_cases(outcomes.iter().map(case));
    let xml = report.set_time(time).add_test_suite(suite).to_string().expect("writing to memory cannot fail");
    xml.replacen("<testsuites ", &format!("<!-- {} -->\n<testsuites ", Kind::SIGNATURE), 1)
}

fn case(outcome: &Outcome) -> TestCase {
    let mut case = TestCase::new(&*printable(&outcome.title()), verdict(outcome));
    case.set_classname(class(&outcome.path)).set_time(outcome.took);
    case.set_system_out(printable_lines(&output(outcome).join("\n")));
    case.extra.insert("file".into(), shown(&outcome.path).into());
    case
}

/// Jenkins takes what follows the last dot for the class, and the rest for its package.
fn class(path: &Path) -> String {
    let path = path.with_extension("");
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.map(|name| shown(name.as_ref()).replace('.', "_")).collect::<Vec<_>>().join(".")
}

fn verdict(outcome: &Outcome) -> TestCaseStatus {
    let status = outcome.status();
    let Some(decisive) = outcome.report.failures.iter().find(|failure| failure.problem.status() == status)
    else {
        return TestCaseStatus::success();
    };
    let mut verdict = match status {
        Status::Skipped => TestCaseStatus::skipped(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    verdict.set_message(decisive.problem.to_string().lines().next().unwrap_or_default());
    if status != Status::Skipped {
        verdict.set_type(decisive.problem.kind());
        verdict.set_description(printable_lines(&outcome.complaints().join("\n")));
    }
    verdict
}

fn output(outcome: &Outcome) -> Vec<String> {
    let evidence = &outcome.report.evidence;
    let target =
        outcome::target_lines(outcome).into_iter().flat_map(|(target, unseen)| [Some(target), unseen]);
    let mut lines: Vec<String> = target.flatten().chain(outcome.notes()).collect();
    lines.extend(outcome.target.as_ref().map(|_| format!("traffic: {}", outcome.traffic())));
    lines.extend(evidence.hints.iter().map(|hint| format!("hint: {hint}")));
    lines.extend(evidence.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(evidence.log.iter().map(|(at_ms, line)| format!("log at {}: {line}", seconds(*at_ms))));
    lines
}
