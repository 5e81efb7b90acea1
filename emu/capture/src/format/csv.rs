//! Tables of levels, as Saleae Logic and sigrok export them and as spreadsheets save them again.

use mino_panel::Nanos;

use super::{NOMINAL_TICK, parse_rate, parse_unit};
use crate::bus::Bus;
use crate::channels::Channel;
use crate::error::quote;
use crate::feed::Feed;
use crate::text::{BUFFER, Text};
use crate::{Error, Format, Options, Summary};

/// The most lines of titles and comments before the first row of levels.
const MOST_TITLES: usize = 100;
/// Commas come last, since they may be decimal marks.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];

pub(super) fn read(mut text: Text<'_>, options: &Options, feed: Feed<'_>) -> Result<Summary, Error> {
    let (titles, first_row, delimiter) = find_first_row(&mut text)?;
    let layout = Layout::new(&titles, &first_row, delimiter);
    let (mut bus, keys) = Bus::connect(feed, &layout.channels, options)?;
    if layout.tick.is_none() {
        bus.untimed();
    }
    let mut table = Table::new(&layout, &keys);
    let mut row = table.parse(&first_row);
    loop {
        if let Some((at, levels)) = row.map_err(|cause| text.error(cause))?
            && bus.sample(at, levels)?
        {
            text.note_activity();
        }
        row = match text.piece()? {
            Some(piece) if piece.ends_line => table.parse(piece.bytes),
            Some(_) => Err(format!("the row is longer than {} KiB", BUFFER / 1024)),
            None => return bus.finish(Format::Csv),
        };
    }
}

/// The lines before the first row of levels, that row, and what divides its cells.
fn find_first_row(text: &mut Text<'_>) -> Result<(Vec<String>, Vec<u8>, u8), Error> {
    let mut titles = Vec::new();
    while let Some(piece) = text.piece()?.filter(|piece| piece.ends_line && titles.len() < MOST_TITLES) {
        let holds_levels = |&delimiter: &u8| {
            let filled = || cells(piece.bytes, delimiter).filter(|cell| !cell.is_empty());
            let levels = filled().filter(|cell| parse_level(cell).is_some()).count();
            // Channels may be named 0, 1, 2, 3, under a header with no other word in it.
            let counts_up = filled().count() > 2
                && (0..).zip(filled()).all(|(n, cell)| parse_number(cell) == Some(n.into()));
            levels >= 2 && !counts_up && filled().all(|cell| parse_number(cell).is_some())
        };
        if let Some(delimiter) = DELIMITERS.into_iter().find(holds_levels) {
            return Ok((titles, piece.bytes.to_vec(), delimiter));
        }
        if piece.bytes.iter().any(u8::is_ascii_alphanumeric) {
            titles
                .push(String::from_utf8_lossy(&piece.bytes[..piece.bytes.len().min(16 * 1024)]).into_owned());
        }
    }
    Err(Error::UnknownFormat)
}

/// The cells of a row, without their quotes and padding.
#[inline]
fn cells(row: &[u8], delimiter: u8) -> impl Iterator<Item = &[u8]> {
    let mut quoted = false;
    let divides = move |&byte: &u8| {
        quoted ^= byte == b'"';
        byte == delimiter && !quoted
    };
    row.split(divides).map(|cell| match cell.trim_ascii() {
        [b'"', inside @ .., b'"'] => inside.trim_ascii(),
        cell => cell,
    })
}

#[inline]
fn parse_level(cell: &[u8]) -> Option<bool> {
    match cell {
        [b'0'] => Some(false),
        [b'1'] => Some(true),
        [digit @ (b'0' | b'1'), b'.' | b',', zeros @ ..] if zeros.iter().all(|&zero| zero == b'0') => {
            Some(*digit == b'1')
        }
        _ => None,
    }
}

/// Takes a decimal point or a decimal comma.
fn parse_number(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 48];
    let number = buffer.get_mut(..cell.len())?;
    for (copy, &byte) in number.iter_mut().zip(cell) {
        *copy = if byte == b',' { b'.' } else { byte };
    }
    str::from_utf8(number).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

struct Layout {
    delimiter: u8,
    /// Keyed by their column.
    channels: Vec<Channel<usize>>,
    time_column: Option<usize>,
    /// The unit of the time column, or else the time between rows, in nanoseconds.
    tick: Option<f64>,
}

impl Layout {
    fn new(titles: &[String], first_row: &[u8], delimiter: u8) -> Self {
        let first_row: Vec<_> = cells(first_row, delimiter).collect();
        let filled: Vec<_> = (0..first_row.len()).filter(|&column| !first_row[column].is_empty()).collect();
        let headings = |line: &String| -> Vec<_> {
            cells(line.as_bytes(), delimiter).map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()
        };
        let covers_row = |headings: &Vec<String>| {
            filled.iter().all(|&column| headings.get(column).is_some_and(|name| !name.is_empty()))
        };
        let header =
            titles.iter().rev().filter(|line| !line.contains("Channels (")).map(headings).find(covers_row);

        let time_column = match &header {
            Some(header) => filled.iter().copied().find(|&column| is_time(&header[column])),
            None => filled.first().copied().filter(|&column| !matches!(first_row[column], b"0" | b"1")),
        };
        let rate = comment(titles, "samplerate:").and_then(parse_rate);
        let tick = match (&header, time_column) {
            (Some(header), Some(column)) => time_unit(&header[column], rate),
            (None, Some(_)) => None,
            (_, None) => rate.map(|rate| 1e9 / rate),
        };

        // sigrok heads every column "logic", and names the channels in a comment.
        let listed = comment(titles, "):").into_iter().flat_map(|names| names.split([',', ';', '\t']));
        let mut listed = listed.map(|name| name.trim_matches([' ', '"'])).filter(|name| !name.is_empty());
        let channels = filled.iter().filter(|&&column| Some(column) != time_column).enumerate().map(
            |(index, &column)| {
                let heading =
                    header.as_ref().map(|header| header[column].as_str()).filter(|&name| name != "logic");
                let name = heading.or(listed.next()).map_or_else(|| format!("D{index}"), str::to_owned);
                Channel { name, key: column }
            },
        );
        Self { delimiter, channels: channels.collect(), time_column, tick }
    }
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

#[derive(Clone, Copy)]
enum Column {
    Unused,
    Time,
    Wire(u8),
}

struct Table {
    delimiter: u8,
    /// Up to the last that is used.
    columns: Vec<Column>,
    tick: f64,
    rows: u64,
    first_time: Option<f64>,
    last_time: f64,
}

impl Table {
    fn new(layout: &Layout, keys: &[(usize, u8)]) -> Self {
        // Times in an unknown unit are of no use, and the rows are in order without them.
        let time = layout.time_column.filter(|_| layout.tick.is_some()).map(|column| (column, Column::Time));
        let mut columns = Vec::new();
        for (index, column) in keys.iter().map(|&(index, bit)| (index, Column::Wire(bit))).chain(time) {
            columns.resize(columns.len().max(index + 1), Column::Unused);
            columns[index] = column;
        }
        let tick = layout.tick.unwrap_or(NOMINAL_TICK);
        Self { delimiter: layout.delimiter, columns, tick, rows: 0, first_time: None, last_time: f64::MIN }
    }

    /// The time and levels of a row, or nothing for a blank line or a comment.
    fn parse(&mut self, row: &[u8]) -> Result<Option<(Nanos, u8)>, String> {
        let (time, levels) = match self.parse_cells(row) {
            Ok(parsed) => parsed,
            Err(_)
                if matches!(row, [b';' | b'#', b' ', ..]) || !row.iter().any(u8::is_ascii_alphanumeric) =>
            {
                return Ok(None);
            }
            Err(cause) => return Err(cause),
        };
        if time < self.last_time {
            return Err(format!("the time goes back from {} to {time}", self.last_time));
        }
        (self.rows, self.last_time) = (self.rows + 1, time);
        let elapsed = time - *self.first_time.get_or_insert(time);
        Ok(Some((Nanos((elapsed * self.tick + 0.5) as u64), levels)))
    }

    #[inline]
    fn parse_cells(&self, row: &[u8]) -> Result<(f64, u8), String> {
        let (mut time, mut levels) = (self.rows as f64, 0);
        let mut cells = cells(row, self.delimiter);
        for (number, column) in (1..).zip(&self.columns) {
            let cell = cells
                .next()
                .ok_or_else(|| format!("the row has no column {number}; is the file cut short?"))?;
            let bad = |what| format!("column {number} holds {}, which is not {what}", quote(cell));
            match column {
                Column::Unused => {}
                Column::Time => time = parse_number(cell).ok_or_else(|| bad("a time"))?,
                Column::Wire(bit) => {
                    levels |= bit * u8::from(parse_level(cell).ok_or_else(|| bad("0 or 1"))?)
                }
            }
        }
        Ok((time, levels))
    }
}
