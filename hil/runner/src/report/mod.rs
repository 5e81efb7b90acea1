//! What a run says: in the terminal, and as JSON, JUnit and HTML.

mod console;
pub(crate) mod html;
mod json;
mod junit;
mod outcome;
mod timeline;

use std::path::{Path, PathBuf};

use mino_scenario::files::{self, Kind, shown};
use mino_scenario::{Fault, printable};

pub(crate) use console::Console;
pub(crate) use outcome::{Outcome, Retry};
pub(crate) use timeline::Camera;

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub(crate) struct Files {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML, with rig faults as errors and failed checks as failures
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained page, with failures first and a timeline of each scenario
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

type Render = fn(&[Outcome]) -> String;

impl Files {
    pub(crate) fn are_wanted(&self) -> bool {
        self.wanted().next().is_some()
    }

    pub(crate) fn want_timelines(&self) -> bool {
        self.html.is_some()
    }

    /// Empties the reports before a run. A path that cannot be written is then known at once, and a run that
    /// is killed leaves no earlier run's passes behind.
    pub(crate) fn clear(&self, inputs: &[PathBuf]) -> Result<(), Fault> {
        // The next run would take it for one, though it is not there yet.
        let is_named_as_input = |path: &&Path| {
            let ending = path.extension().unwrap_or_default();
            ["yaml", "yml", "toml"].iter().any(|input| ending.eq_ignore_ascii_case(input))
        };
        if let Some(path) = self.wanted().map(|(path, ..)| path).find(is_named_as_input) {
            return Err(Fault::Input(format!(
                "{} looks like an input, so no report is written over it",
                shown(path)
            )));
        }
        files::check_outputs(inputs, self.wanted().map(|(path, kind, _)| (path, kind)))?;
        // Opening a named pipe for nothing would end its reader.
        let mut stale = self.wanted().filter(|(path, ..)| path.is_file());
        Ok(stale.try_for_each(|(path, kind, _)| files::write(path, kind, &[]))?)
    }

    /// One that cannot be written does not stop the others.
    pub(crate) fn write(&self, outcomes: &[Outcome]) -> Result<(), Fault> {
        let write =
            |(path, kind, render): (_, _, Render)| files::write(path, kind, render(outcomes).as_bytes());
        Ok(self.wanted().map(write).fold(Ok(()), Result::and)?)
    }

    fn wanted(&self) -> impl Iterator<Item = (&Path, Kind, Render)> {
        let all: [(_, _, Render); 3] = [
            (&self.json, json::KIND, json::render),
            (&self.junit, junit::KIND, junit::render),
            (&self.html, html::KIND, html::run_page),
        ];
        all.into_iter().filter_map(|(path, kind, render)| Some((path.as_deref()?, kind, render)))
    }
}

/// Whether the start of a file has the signature, between these two.
fn is_signed(head: &[u8], before: &str, after: &str) -> bool {
    String::from_utf8_lossy(head).contains(&[before, Kind::SIGNATURE, after].concat())
}

fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}
