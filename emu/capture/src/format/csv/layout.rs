//! What the top of a table tells: its delimiter, its channels and its times.

use super::{cells, parse_level, parse_number};
use crate::Error;
use crate::channels::Channel;
use crate::format::{parse_rate, parse_unit};
use crate::text::Text;

/// The most lines of titles and comments before the first row of levels.
const MOST_TITLES: usize = 100;
const LONGEST_TITLE: usize = 16 * 1024;
/// Commas come last, since they may be decimal marks.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];

pub(super) struct Layout {
    pub(super) first_row: Vec<u8>,
    pub(super) delimiter: u8,
    /// Keyed by their column.
    pub(super) channels: Vec<Channel<usize>>,
    pub(super) time_column: Option<usize>,
    /// The unit of the time column, or else the time between rows, in nanoseconds.
    pub(super) tick: Option<f64>,
}

impl Layout {
    /// Reads up to the first row of levels.
    pub(super) fn read(text: &mut Text<'_>) -> Result<Self, Error> {
        let mut titles = Vec::new();
        while let Some(piece) = text.piece()?.filter(|piece| piece.ends_line && titles.len() < MOST_TITLES) {
            let line = piece.bytes;
            if let Some(delimiter) = DELIMITERS.into_iter().find(|&delimiter| holds_levels(line, delimiter)) {
                return Ok(Self::new(&titles, line, delimiter));
            }
            if line.iter().any(u8::is_ascii_alphanumeric) {
                titles.push(String::from_utf8_lossy(&line[..line.len().min(LONGEST_TITLE)]).into_owned());
            }
        }
        Err(Error::UnknownFormat)
    }

    fn new(titles: &[String], first_row: &[u8], delimiter: u8) -> Self {
        let values: Vec<_> = cells(first_row, delimiter).collect();
        let mut columns: Vec<_> =
            (0..values.len()).filter(|&column| parse_number(values[column]).is_some()).collect();
        let header = find_header(titles, delimiter, &columns);
        let time_column = match &header {
            Some(header) => columns.iter().copied().find(|&column| is_time(&header[column])),
            None => columns.first().copied().filter(|&column| !matches!(values[column], b"0" | b"1")),
        };
        let rate = comment(titles, "samplerate:").and_then(parse_rate);
        let tick = match time_column {
            Some(column) => header.as_ref().and_then(|header| time_unit(&header[column], rate)),
            None => rate.map(|rate| 1e9 / rate),
        };
        columns.retain(|&column| Some(column) != time_column);
        let channels = name_channels(titles, header.as_deref(), &columns);
        Self { first_row: first_row.to_vec(), delimiter, channels, time_column, tick }
    }
}

/// Whether a line is mostly levels. It may have remarks too, and a header may have channels named 0, 1, 2.
fn holds_levels(line: &[u8], delimiter: u8) -> bool {
    let filled = cells(line, delimiter).filter(|cell| !cell.is_empty());
    let (numbers, words): (Vec<_>, Vec<_>) = filled.partition(|cell| parse_number(cell).is_some());
    let levels = numbers.iter().filter(|cell| parse_level(cell).is_some()).count();
    let counts_up = (0..).zip(&numbers).all(|(index, cell)| parse_number(cell) == Some(index.into()));
    let names_time = words.iter().any(|word| is_time(&String::from_utf8_lossy(word)));
    levels > words.len().max(1) && !(counts_up && (numbers.len() > 2 || names_time))
}

/// The last of the titles that has a name for each of `columns`.
fn find_header(titles: &[String], delimiter: u8, columns: &[usize]) -> Option<Vec<String>> {
    let headings = |line: &String| {
        cells(line.as_bytes(), delimiter).map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()
    };
    let names_all = |headings: &Vec<String>| {
        columns
            .iter()
            .all(|&column| headings.get(column).is_some_and(|name| name.contains(char::is_alphanumeric)))
    };
    titles.iter().rev().filter(|line| !line.contains("Channels (")).map(headings).find(names_all)
}

/// sigrok heads every column "logic", and names the channels in a comment.
fn name_channels(titles: &[String], header: Option<&[String]>, columns: &[usize]) -> Vec<Channel<usize>> {
    let listed = comment(titles, "):").into_iter().flat_map(|names| names.split([',', ';', '\t']));
    let mut listed = listed.map(|name| name.trim_matches([' ', '"'])).filter(|name| !name.is_empty());
    let channel = |(index, &column): (usize, &usize)| {
        let heading =
            header.map(|header| header[column].as_str()).filter(|name| !name.eq_ignore_ascii_case("logic"));
        Channel {
            name: heading.or(listed.next()).map_or_else(|| format!("D{index}"), str::to_owned),
            key: column,
        }
    };
    columns.iter().enumerate().map(channel).collect()
}

/// What follows `marker` in one of sigrok's comments.
fn comment<'t>(titles: &'t [String], marker: &str) -> Option<&'t str> {
    titles.iter().find_map(|line| Some(&line[line.to_ascii_lowercase().find(marker)? + marker.len()..]))
}

fn is_time(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    heading.starts_with("time") || heading.starts_with("sample") || time_unit(&heading, None).is_some()
}

/// The unit of a column headed `Time [s]`, `microseconds` or `samples`, in nanoseconds.
fn time_unit(heading: &str, rate: Option<f64>) -> Option<f64> {
    let heading = heading.to_lowercase();
    let named =
        heading.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).and_then(parse_unit);
    // Under a bare "Time", sigrok counts in the longest unit that is no longer than a sample.
    let implied = |rate: f64| match heading.starts_with("sample") {
        true => Some(1e9 / rate),
        false => [1e9, 1e6, 1e3, 1.0, 1e-3].into_iter().find(|unit| unit * rate <= 1e9),
    };
    named.or_else(|| implied(rate?))
}
