//! The chip's real-time clock, which runs on through a reset and stops without power.

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta};
use mino_rt::sim::chip;

/// The date at which the power came, in microseconds since 1970.
const KEPT: &str = "rtc";

#[allow(dead_code, reason = "with its feature `chrono`, embassy-rp is given a date that is made already")]
pub(crate) fn date(year: u16, [month, day, hour, minute, second]: [u8; 5]) -> Option<NaiveDateTime> {
    let day = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into())?;
    day.and_hms_opt(hour.into(), minute.into(), second.into())
}

fn uptime() -> TimeDelta {
    TimeDelta::microseconds(chip::uptime().as_micros() as i64)
}

pub(crate) fn set(now: NaiveDateTime) {
    chip::keep(KEPT, &(now - uptime()).and_utc().timestamp_micros().to_le_bytes());
}

/// `None` until it is set.
pub(crate) fn now() -> Option<NaiveDateTime> {
    // Firmware that waits for the next second is spinning.
    mino_rt::nop();
    let powered_at = DateTime::from_timestamp_micros(i64::from_le_bytes(chip::kept(KEPT)?.try_into().ok()?))?;
    Some(powered_at.naive_utc() + uptime())
}

/// A word of those that a reset leaves alone.
pub(crate) fn backup(index: usize) -> u32 {
    let bytes = chip::kept(&format!("backup {index}")).and_then(|bytes| bytes.try_into().ok());
    bytes.map_or(0, u32::from_le_bytes)
}

pub(crate) fn set_backup(index: usize, word: u32) {
    chip::keep(&format!("backup {index}"), &word.to_le_bytes());
}
