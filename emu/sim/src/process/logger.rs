//! The `log` crate's lines, into the firmware's log.

use log::{LevelFilter, Log, Metadata, Record};

use super::child;

struct Logger;

impl Log for Logger {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        child::print_line(&format!("{} {}", record.level(), record.args()));
    }

    fn flush(&self) {}
}

/// Returns false, and changes nothing, if there is a logger already.
pub(super) fn install() -> bool {
    log::set_logger(&Logger).map(|()| log::set_max_level(LevelFilter::Trace)).is_ok()
}
