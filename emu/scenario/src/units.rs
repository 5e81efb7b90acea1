//! Numbers and times as scenarios write them.

use std::fmt;
use std::time::Duration;

use crate::text::quote;

/// Largest first, each under the name it is written with.
const UNITS: [(u64, &[&str]); 4] = [
    (3_600_000, &["h", "hr", "hour", "hours"]),
    (60_000, &["min", "mins", "minute", "minutes"]),
    (1_000, &["s", "sec", "secs", "second", "seconds"]),
    (1, &["ms", "msec", "millisecond", "milliseconds"]),
];

/// Why some text is not a time.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{} is not a time: {remedy}", quote(text))]
pub struct DurationError {
    text: String,
    remedy: &'static str,
}

/// Reads `300ms`, `300 ms`, `1.5s`, `2min` or `8h` as milliseconds.
///
/// # Errors
///
/// If the unit is missing or unknown, or the time is not whole milliseconds.
pub fn parse_duration_ms(text: &str) -> Result<u64, DurationError> {
    let refuse = |remedy| DurationError { text: text.into(), remedy };
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number = number.trim().replace('_', "");
    let (whole, fraction) = number.split_once('.').unwrap_or((&number, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(refuse("write a number and a unit, such as `300ms` or `1.5s`"));
    }
    let (unit_ms, _) = UNITS
        .iter()
        .find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(unit.trim())))
        .ok_or_else(|| refuse("end it with one of the units ms, s, min and h"))?;
    let scaled = digits.parse::<u64>().ok().and_then(|digits| digits.checked_mul(*unit_ms));
    let scale = u32::try_from(fraction.len()).ok().and_then(|places| 10_u64.checked_pow(places));
    let (scaled, scale) = scaled.zip(scale).ok_or_else(|| refuse("it has too many digits"))?;
    if scaled % scale != 0 {
        return Err(refuse("the clock counts whole milliseconds"));
    }
    Ok(scaled / scale)
}

pub(crate) fn whole_ms(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

/// Shows milliseconds in the largest unit that holds them whole.
pub(crate) struct Millis(pub(crate) u64);

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match UNITS.iter().find(|(unit_ms, _)| self.0 >= *unit_ms && self.0.is_multiple_of(*unit_ms)) {
            Some((unit_ms, names)) => write!(f, "{}{}", self.0 / unit_ms, names[0]),
            None => f.write_str("0ms"),
        }
    }
}

/// Reads `90000`, `90_000`, `-3` or `0x2a`.
pub(crate) fn parse_number<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let digits = text.trim().replace('_', "").to_ascii_lowercase();
    let number = match digits.strip_prefix("0x") {
        Some(hex) => i128::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    number.ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_exactly() {
        let times =
            [("300ms", 300), ("300 MS", 300), ("1.001s", 1001), (".5 min", 30_000), ("8h", 28_800_000)];
        for (text, ms) in times {
            assert_eq!(parse_duration_ms(text), Ok(ms), "{text}");
            assert_eq!(parse_duration_ms(&Millis(ms).to_string()), Ok(ms));
        }
    }

    #[test]
    fn a_doubtful_time_is_refused_with_the_remedy() {
        for (text, remedy) in [
            ("300", "units"),
            ("2m", "units"),
            ("-1s", "a number and a unit"),
            ("1,5s", "a number and a unit"),
            ("soon", "a number and a unit"),
            ("0.5ms", "whole milliseconds"),
            ("18446744073709551615s", "too many digits"),
        ] {
            assert!(parse_duration_ms(text).unwrap_err().to_string().contains(remedy), "{text}");
        }
    }
}
