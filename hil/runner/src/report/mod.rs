//! What a run says: in the terminal, and as JSON, JUnit and HTML.

mod console;
pub(crate) mod html;
mod json;
mod junit;
mod outcome;

use std::path::PathBuf;

use mino_scenario::{Fault, printable, write_file};

pub(crate) use console::Console;
pub(crate) use outcome::{Outcome, Retry};

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub(crate) struct Files {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML, with rig faults as errors and failed checks as failures
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained page, with failures first
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Files {
    /// Empties the reports before a run. A path that cannot be written is then known at once, and a run that
    /// is killed leaves no earlier run's passes behind.
    pub(crate) fn clear(&self) -> Result<(), Fault> {
        let mut paths = [&self.json, &self.junit, &self.html].into_iter().flatten();
        paths.try_for_each(|path| {
            // `--json *.yaml` is easily typed.
            if path.extension().is_some_and(|ending| {
                ["yaml", "yml", "toml"].iter().any(|input| ending.eq_ignore_ascii_case(input))
            }) {
                return Err(Fault::Input(format!(
                    "{} looks like an input, so no report is written over it",
                    path.display()
                )));
            }
            write_file(path, &[])
        })
    }

    pub(crate) fn write(&self, outcomes: &[Outcome]) -> Result<(), Fault> {
        let write = |path: &Option<PathBuf>, render: fn(&[Outcome]) -> String| {
            path.as_ref().map_or(Ok(()), |path| write_file(path, render(outcomes).as_bytes()))
        };
        write(&self.json, json::render)
            .and(write(&self.junit, junit::render))
            .and(write(&self.html, html::run_page))
    }
}

/// Text that stays text in HTML or XML, in an element or in a quoted attribute. Line breaks are kept.
fn escaped(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(printable).collect();
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(lines.join("\n"), |text, (sign, entity)| text.replace(*sign, entity))
}
