//! Measures every figure in `docs/figures.md`, and prints its table.
//!
//!     cargo bench -p mino-bench              # all of them
//!     cargo bench -p mino-bench -- drawing   # some groups
//!
//! Times are compared only with others from the same run.

mod board;
mod decoding;
mod drawing;
mod programs;
mod running;
mod table;
mod wire;

use std::process::ExitCode;

use table::Row;

type Measure = fn() -> anyhow::Result<Vec<Row>>;

const GROUPS: [(&str, Measure); 8] = [
    ("wire", wire::measure),
    ("board", board::measure),
    ("emulator", running::against_real_time),
    ("renode", running::against_renode),
    ("drawing", drawing::measure),
    ("decode", decoding::measure),
    ("link", running::over_the_link),
    ("scaling", running::ten_times_as_long),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names = GROUPS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("error: there is no group {unknown:?}; choose from {}", names.join(", "));
        return ExitCode::from(2);
    }
    let (mut rows, mut failures) = (Vec::new(), Vec::new());
    for (name, measure) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            eprintln!("Measuring: {name}");
            match measure() {
                Ok(measured) => rows.extend(measured),
                Err(error) => failures.push(format!("Not measured: {name}: {error:#}")),
            }
        }
    }
    table::print(&rows);
    failures.iter().for_each(|failure| eprintln!("{failure}"));
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
