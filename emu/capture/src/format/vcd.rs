//! Value change dumps (IEEE 1364), from logic analysers and from simulators.

use mino_panel::Nanos;

use super::{NOMINAL_TICK, parse_unit};
use crate::bus::Bus;
use crate::channels::Channel;
use crate::error::quote;
use crate::feed::Feed;
use crate::text::Text;
use crate::{Error, Format, Options, Summary};

/// The most memory that the names of the channels may take.
const MOST_HEADER_BYTES: usize = 32 << 20;
const LONGEST_DECLARATION: usize = 4096;
/// Each bit of a vector up to this wide is a channel.
const WIDEST_VECTOR: usize = 32;

/// A variable's identifier, and a bit of it counted from the right.
type Key = (Vec<u8>, usize);

pub(super) fn read(mut text: Text<'_>, options: &Options, feed: Feed<'_>) -> Result<Summary, Error> {
    let header = Header::read(&mut text)?;
    let (mut bus, keys) = Bus::connect(feed, &header.channels, options)?;
    if header.tick.is_none() {
        bus.untimed();
    }
    let present = keys.iter().fold(0, |bits, (_, bit)| bits | bit);
    let pulled_up = bus.pulled_up() & present;
    let mut wires = Wires { keys, pulled_up, levels: pulled_up, known: false };
    read_changes(&mut text, header.tick.unwrap_or(NOMINAL_TICK), &mut wires, &mut bus)?;
    bus.finish(Format::Vcd)
}

fn read_changes(text: &mut Text<'_>, tick: f64, wires: &mut Wires, bus: &mut Bus<'_>) -> Result<(), Error> {
    let nanos = |ticks: u64| Nanos((ticks as f64 * tick) as u64);
    let (mut now, mut vector) = (0, Vec::new());
    while let Some(word) = text.word()? {
        match word {
            [b'#', digits @ ..] => {
                let Some(next) = parse_time(digits).filter(|&next| next >= now) else {
                    let cause =
                        format!("{} is not a time from #{now} on; is the file cut short?", quote(word));
                    return Err(text.error(cause));
                };
                if wires.known && bus.sample(nanos(now), wires.levels)? {
                    text.note_activity();
                }
                now = next;
            }
            [b'b' | b'B' | b'r' | b'R' | b's' | b'S', value @ ..] => {
                vector.clear();
                vector.extend_from_slice(value);
                let id = text.word()?.ok_or_else(|| Error::Damaged("it ends inside a value".to_owned()))?;
                wires.change(id, &vector);
            }
            b"$comment" => skip_section(text)?,
            [b'$', ..] => {}
            [value, id @ ..] if !id.is_empty() && is_level(*value) => wires.change(id, &[*value]),
            _ => {
                let cause = format!("{} is neither a time nor a value change", quote(word));
                return Err(text.error(cause));
            }
        }
    }
    bus.sample(nanos(now), wires.levels).map(drop)
}

#[inline]
fn parse_time(digits: &[u8]) -> Option<u64> {
    let push =
        |time: u64, digit: &u8| time.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into());
    digits.iter().try_fold(0, push).filter(|_| !digits.is_empty())
}

/// Verilog's four values, and those that VHDL adds.
#[inline]
fn is_level(value: u8) -> bool {
    matches!(value.to_ascii_lowercase(), b'0' | b'1' | b'x' | b'z' | b'u' | b'w' | b'l' | b'h' | b'-')
}

struct Wires {
    keys: Vec<(Key, u8)>,
    pulled_up: u8,
    levels: u8,
    /// Whether any wire has had a value yet.
    known: bool,
}

impl Wires {
    #[inline]
    fn change(&mut self, id: &[u8], value: &[u8]) {
        for ((_, place), bit) in self.keys.iter().filter(|((key, _), _)| key.iter().eq(id)) {
            // A vector leaves out its leading zeros, or repeats of a leading x or z.
            let padding = value.first().filter(|&&first| first != b'1').unwrap_or(&b'0');
            let high = match value.iter().rev().nth(*place).unwrap_or(padding) {
                b'1' | b'h' | b'H' => *bit,
                b'0' | b'l' | b'L' => 0,
                _ => (self.levels | self.pulled_up) & bit,
            };
            self.levels = self.levels & !bit | high;
            self.known = true;
        }
    }
}

#[derive(Default)]
struct Header {
    channels: Vec<Channel<Key>>,
    /// In nanoseconds.
    tick: Option<f64>,
    scopes: Vec<String>,
    bytes: usize,
}

impl Header {
    fn read(text: &mut Text<'_>) -> Result<Self, Error> {
        let mut header = Self::default();
        loop {
            match header_word(text)? {
                b"$var" => {
                    let words = read_section(text)?;
                    let bad =
                        || text.error("a $var needs a type, a width, an identifier and a name".to_owned());
                    header.declare(&words).ok_or_else(bad)?;
                }
                b"$scope" => {
                    let name = read_section(text)?.pop().unwrap_or_default();
                    header.bytes += size_of::<String>() + name.len();
                    header.scopes.push(name);
                }
                b"$upscope" => drop(header.scopes.pop()),
                b"$timescale" => {
                    let scale = read_section(text)?.concat().to_lowercase();
                    let bad = || text.error(format!("{} is not a time scale", quote(scale.as_bytes())));
                    header.tick = Some(parse_scale(&scale).ok_or_else(bad)?);
                }
                b"$enddefinitions" => return Ok(header),
                b"$end" => {}
                [b'$', ..] => skip_section(text)?,
                _ => {}
            }
            if header.bytes > MOST_HEADER_BYTES {
                return Err(
                    text.error(format!("the names of the signals pass {} MiB", MOST_HEADER_BYTES >> 20))
                );
            }
        }
    }

    fn declare(&mut self, words: &[String]) -> Option<()> {
        let [kind, width, id, name @ ..] = words else { return None };
        let width: usize = width.parse().ok().filter(|_| !name.is_empty())?;
        if width > WIDEST_VECTOR
            || matches!(kind.as_str(), "real" | "realtime" | "string" | "event" | "parameter")
        {
            return Some(());
        }
        let name = name.join(" ").replace(" [", "[");
        for place in 0..width {
            let leaf = if width == 1 { name.clone() } else { bit_name(&name, place) };
            let name = self.scopes.iter().chain([&leaf]).map(String::as_str).collect::<Vec<_>>().join(".");
            self.bytes += size_of::<Channel<Key>>() + name.len() + id.len() + 32;
            if self.bytes <= MOST_HEADER_BYTES {
                self.channels.push(Channel { name, key: (id.clone().into_bytes(), place) });
            } else {
                break;
            }
        }
        Some(())
    }
}

/// The name of one bit of a vector such as `port[7:0]`, counted from the right.
fn bit_name(vector: &str, place: usize) -> String {
    let (stem, range) = vector.rsplit_once('[').unwrap_or((vector, ""));
    let ends = range.trim_end_matches(']').split_once(':');
    let (left, right): (i32, i32) =
        ends.and_then(|(left, right)| Some((left.parse().ok()?, right.parse().ok()?))).unwrap_or((0, 0));
    let step = if left < right { -1 } else { 1 };
    format!("{stem}[{}]", i64::from(right) + step * place as i64)
}

fn parse_scale(scale: &str) -> Option<f64> {
    let (number, unit) = scale.split_at(scale.find(char::is_alphabetic)?);
    Some(number.parse::<f64>().ok().filter(|&number| number > 0.0)? * parse_unit(unit)?)
}

fn header_word<'t>(text: &'t mut Text<'_>) -> Result<&'t [u8], Error> {
    text.word()?.ok_or_else(|| Error::Damaged("it ends inside the VCD's header or a comment".to_owned()))
}

fn read_section(text: &mut Text<'_>) -> Result<Vec<String>, Error> {
    let (mut words, mut length) = (Vec::new(), 0);
    while length <= LONGEST_DECLARATION {
        match header_word(text)? {
            b"$end" => return Ok(words),
            word => {
                length += word.len();
                words.push(String::from_utf8_lossy(word).into_owned());
            }
        }
    }
    Err(text.error(format!("a declaration has no $end within {LONGEST_DECLARATION} bytes")))
}

fn skip_section(text: &mut Text<'_>) -> Result<(), Error> {
    while header_word(text)? != b"$end" {}
    Ok(())
}
