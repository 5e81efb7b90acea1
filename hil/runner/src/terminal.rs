//! Printing that survives a closed pipe, so that `| head` never stops a board from being given back.

use std::fmt::Display;
use std::io::{self, Write};

use console::style;
pub(crate) use mino_scenario::files::shown;

pub(crate) fn say(text: impl Display) {
    let _ = writeln!(io::stdout().lock(), "{text}");
}

pub(crate) fn complain(text: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{} {text}", style("error:").red().bold().for_stderr());
}

pub(crate) fn warn(text: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{} {text}", style("warning:").yellow().bold().for_stderr());
}

/// Game time as `12.345 s`.
pub(crate) fn seconds(ms: u64) -> String {
    format!("{}.{:03} s", ms / 1000, ms % 1000)
}

/// `1 step`, `2 steps`.
pub(crate) fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
