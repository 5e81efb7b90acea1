//! `--html`, and the page of `review`. Each is one file that loads nothing, made from the crate's `templates`.

mod plot;
mod timeline;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt::Display;

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use indicatif::HumanCount;
use mino_scenario::files::Kind;
use mino_scenario::{Comparison, Evidence, Pending, Report, Status};

use self::plot::Plot;
use super::outcome::{self, Outcome};
use super::{is_signed, printable_lines};
use crate::terminal::{self, counted, seconds};

pub(crate) const KIND: Kind = Kind::new("one of this program's pages", |head| {
    is_signed(head, "<meta name=\"generator\" content=\"", "\">")
});

#[derive(Template)]
#[template(path = "run.html")]
struct RunPage<'a> {
    title: String,
    /// The worst first.
    outcomes: Vec<&'a Outcome>,
    /// How many of them neither passed nor were skipped.
    troubled: usize,
    shares: Vec<(Status, usize)>,
    targets: Vec<(String, Option<String>)>,
}

pub(super) fn run_page(all: &[Outcome]) -> String {
    let mut outcomes: Vec<&Outcome> = all.iter().collect();
    outcomes.sort_by_cached_key(|outcome| Reverse(outcome.status()));
    let alike = outcomes.chunk_by(|a, b| a.status() == b.status());
    let page = RunPage {
        title: outcome::tally(all),
        troubled: outcomes.partition_point(|outcome| outcome.status() > Status::Skipped),
        shares: alike.map(|alike| (alike[0].status(), alike.len())).collect(),
        targets: outcome::provenance(all),
        outcomes,
    };
    page.to_string()
}

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage<'a> {
    title: String,
    pending: &'a [Pending],
}

pub(crate) fn review_page(pending: &[Pending]) -> String {
    ReviewPage { title: format!("{} pending", counted(pending.len(), "picture")), pending }.to_string()
}

/// Spells out control characters. The templates escape the rest.
fn text(text: impl Display) -> String {
    printable_lines(&text.to_string())
}

fn data(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", STANDARD.encode(png))
}

/// From the header that every PNG starts with.
fn width(png: &[u8]) -> u32 {
    png.get(16..).and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u32::from_be_bytes(bytes))
}

fn decision(pending: &Pending, verb: &str) -> String {
    let flag = terminal::quoted(format!("--{verb}={}", text(&pending.shot.name)));
    format!("{} {flag}", terminal::command("review", [pending.snapshots.folder()]))
}

fn first_complaint(outcome: &Outcome) -> String {
    text(outcome.complaints().first().and_then(|complaint| complaint.lines().next()).unwrap_or_default())
}

/// The snapshots that matched, and the screen on which a failure ended the run.
fn screens(report: &Report) -> Vec<(&str, Cow<'_, [u8]>)> {
    let matches = report.shots.iter().filter(|shot| shot.matches());
    let last = report.last_screen.iter().map(|(picture, _)| ("when it failed", picture.to_png().into()));
    matches.map(|shot| (&*shot.name, Cow::from(&shot.png))).chain(last).collect()
}

fn counts(evidence: &Evidence) -> [(&'static str, HumanCount); 5] {
    let counts = [
        ("SPI bytes", evidence.spi_bytes),
        ("changed pixels", evidence.changed_pixels),
        ("bytes that changed nothing", evidence.idle_bytes),
        ("pixels that flickered", evidence.flicker_pixels),
        ("frames", evidence.frames.count()),
    ];
    counts.map(|(name, count)| (name, HumanCount(count)))
}
