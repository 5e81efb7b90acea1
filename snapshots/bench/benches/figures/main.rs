//! Measures every figure in `snapshots/bench/README.md`, and prints its table.
//!
//!     cargo bench -p mino-bench              # all of them
//!     cargo bench -p mino-bench -- drawing   # some groups
//!
//! Times are compared only with others from the same run.

mod binaries;
mod board;
mod decoding;
mod drawing;
mod evidence;
mod programs;
mod reading;
mod released;
mod running;
mod scaling;
mod table;
mod tasks;
#[cfg(target_os = "linux")]
mod terminal;
mod unoptimised;
mod wire;

use std::process::ExitCode;
use std::time::Instant;

use table::Row;

type Measure = fn() -> anyhow::Result<Vec<Row>>;

const GROUPS: &[(&str, Measure)] = &[
    // These come while this program is small: a child's peak memory is never less than its parent's.
    ("scaling", scaling::ten_times_the_work),
    ("decode", decoding::measure),
    ("emulator", running::against_real_time),
    ("release", released::measure),
    ("html", evidence::with_a_page),
    ("wrong", evidence::with_a_wrong_picture),
    ("within", evidence::on_a_still_screen),
    ("renode", running::against_renode),
    ("binaries", binaries::measure),
    ("analyser", decoding::as_samples_come),
    ("tasks", tasks::measure),
    ("drawing", drawing::measure),
    ("reading", reading::measure),
    ("unoptimised", unoptimised::measure),
    ("jobs", scaling::over_two_cores),
    ("link", running::over_the_link),
    ("wire", wire::measure),
    ("board", board::measure),
    #[cfg(target_os = "linux")]
    ("terminal", terminal::measure),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names: Vec<_> = GROUPS.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("error: there is no group {unknown:?}; choose from {}", names.join(", "));
        return ExitCode::from(2);
    }
    let (mut rows, mut failures) = (Vec::new(), Vec::new());
    let start = Instant::now();
    for &(name, measure) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            eprintln!("Measuring: {name}, {} s in", start.elapsed().as_secs());
            match measure() {
                Ok(measured) => rows.push((name, measured)),
                Err(error) => failures.push(format!("Not measured: {name}: {error:#}")),
            }
        }
    }
    table::print(&rows);
    failures.iter().for_each(|failure| eprintln!("{failure}"));
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
