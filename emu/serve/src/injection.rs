//! Seeded faults on a serial line.

use std::collections::VecDeque;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use fastrand::Rng;

/// The most bytes that one fault adds, drops or repeats: more than a frame.
const LONGEST_BURST: usize = 300;
const LONGEST_STALL_MS: u64 = 8000;

/// Which way bytes go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the board.
    ToHost,
    /// From the host.
    ToBoard,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Garbage,
    Drop,
    Flip,
    Repeat,
    Stall,
    Mute,
    Babble,
    Unplug,
}

const KINDS: [(Kind, &str); 8] = [
    (Kind::Garbage, "garbage"),
    (Kind::Drop, "drop"),
    (Kind::Flip, "flip"),
    (Kind::Repeat, "repeat"),
    (Kind::Stall, "stall"),
    (Kind::Mute, "mute"),
    (Kind::Babble, "babble"),
    (Kind::Unplug, "unplug"),
];

/// A fault, written `KIND[:in][@AFTER][/EVERY]`.
///
/// It strikes the bytes to the host, or with `:in` those to the board, after `AFTER` of them, and again each
/// `EVERY`. `garbage`, `drop`, `flip`, `repeat` and `stall` pass; `mute`, `babble` and `unplug` are for good.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Injection {
    kind: Kind,
    direction: Direction,
    after: u64,
    every: Option<u64>,
}

impl Injection {
    /// Any fault at all, at some point of a run that sends about so many bytes each way.
    pub fn seeded(seed: u64, bytes_to_host: u64, bytes_to_board: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let kind = KINDS[rng.usize(..KINDS.len())].0;
        let ways = [(Direction::ToHost, bytes_to_host), (Direction::ToBoard, bytes_to_board)];
        let (direction, bytes) = ways[usize::from(rng.u8(..3) == 0)];
        let recurs = matches!(kind, Kind::Garbage | Kind::Drop | Kind::Flip | Kind::Repeat) && rng.bool();
        let every = recurs.then(|| rng.u64(1..=bytes / 2 + 1));
        Self { kind, direction, after: rng.u64(..=bytes), every }
    }

    /// Whether it strikes again and again.
    pub fn recurs(&self) -> bool {
        self.every.is_some()
    }

    /// Whether a sound link always gets over it: it damages a few bytes, once.
    pub fn is_mild(&self) -> bool {
        matches!(self.kind, Kind::Garbage | Kind::Drop | Kind::Flip | Kind::Repeat) && !self.recurs()
    }
}

/// Text that is no [`Injection`].
#[derive(Debug, thiserror::Error)]
#[error("a fault is KIND[:in][@AFTER][/EVERY], with counts of bytes and one of: {}", KINDS.map(|kind| kind.1).join(", "))]
#[non_exhaustive]
pub struct BadInjection;

impl FromStr for Injection {
    type Err = BadInjection;

    fn from_str(text: &str) -> Result<Self, BadInjection> {
        fn count(text: &str, mark: char) -> Result<(&str, Option<u64>), BadInjection> {
            let Some((rest, count)) = text.split_once(mark) else { return Ok((text, None)) };
            Ok((rest, Some(count.parse().map_err(|_| BadInjection)?)))
        }
        let (text, every) = count(text, '/')?;
        let (text, after) = count(text, '@')?;
        let (name, direction) =
            text.strip_suffix(":in").map_or((text, Direction::ToHost), |name| (name, Direction::ToBoard));
        let (kind, _) =
            KINDS.into_iter().find(|kind| kind.1 == name && every != Some(0)).ok_or(BadInjection)?;
        Ok(Self { kind, direction, after: after.unwrap_or(0), every })
    }
}

impl fmt::Display for Injection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = KINDS[self.kind as usize].1;
        let way = if self.direction == Direction::ToBoard { ":in" } else { "" };
        write!(f, "{name}{way}@{}", self.after)?;
        self.every.iter().try_for_each(|every| write!(f, "/{every}"))
    }
}

/// What a fault does beyond changing bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    /// The board stands still for this long.
    Stall(Duration),
    /// The port is gone.
    Unplug,
}

/// Carries an [`Injection`] out.
#[derive(Debug)]
pub struct Injector {
    injection: Injection,
    rng: Rng,
    passed: u64,
    /// The count of bytes at which it next strikes.
    due: Option<u64>,
    recent: VecDeque<u8>,
    to_drop: usize,
    babbling: bool,
}

impl Injector {
    /// The seed decides the noise, and how long each fault is.
    pub fn new(injection: Injection, seed: u64) -> Self {
        let (rng, due) = (Rng::with_seed(seed), Some(injection.after));
        Self { injection, rng, passed: 0, due, recent: VecDeque::new(), to_drop: 0, babbling: false }
    }

    /// Turns bytes that were sent into those that arrive.
    pub fn pass(&mut self, direction: Direction, bytes: &mut Vec<u8>) -> Option<Halt> {
        if direction != self.injection.direction {
            return None;
        }
        let mut halt = None;
        for mut byte in std::mem::take(bytes) {
            if self.due == Some(self.passed) {
                self.due = self.injection.every.map(|every| self.passed.saturating_add(every));
                halt = self.strike(&mut byte, bytes).or(halt);
            }
            self.passed += 1;
            self.recent.push_back(byte);
            self.recent.drain(..self.recent.len().saturating_sub(LONGEST_BURST));
            match self.to_drop.checked_sub(1) {
                Some(left) => self.to_drop = left,
                None => bytes.push(if self.babbling { self.rng.u8(..) } else { byte }),
            }
        }
        halt
    }

    fn strike(&mut self, byte: &mut u8, arrived: &mut Vec<u8>) -> Option<Halt> {
        let length = if self.rng.bool() { 1 } else { self.rng.usize(1..=LONGEST_BURST) };
        match self.injection.kind {
            Kind::Garbage => arrived.extend((0..length).map(|_| self.rng.u8(..))),
            Kind::Drop => self.to_drop = length,
            Kind::Flip => *byte ^= 1 << self.rng.u8(..8),
            Kind::Repeat => arrived.extend(self.recent.range(self.recent.len().saturating_sub(length)..)),
            Kind::Stall => return Some(Halt::Stall(Duration::from_millis(self.rng.u64(..LONGEST_STALL_MS)))),
            Kind::Mute => self.to_drop = usize::MAX,
            Kind::Babble => self.babbling = true,
            Kind::Unplug => {
                self.to_drop = usize::MAX;
                return Some(Halt::Unplug);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SENT: &[u8] = b"abcdefgh";

    fn pass(text: &str, seed: u64) -> (Vec<u8>, Option<Halt>) {
        let mut bytes = SENT.to_vec();
        let halt = Injector::new(text.parse().unwrap(), seed).pass(Direction::ToHost, &mut bytes);
        (bytes, halt)
    }

    #[test]
    fn every_kind_strikes_where_it_is_told_and_no_sooner() {
        for (seed, (kind, name)) in (0..20).flat_map(|seed| KINDS.map(|kind| (seed, kind))) {
            let (bytes, halt) = pass(&format!("{name}@3"), seed);
            assert!(bytes.starts_with(b"abc") && (bytes == SENT) == (kind == Kind::Stall), "{name}");
            assert_eq!(halt.is_some(), matches!(kind, Kind::Stall | Kind::Unplug), "{name}");
            assert_eq!(pass(&format!("{name}:in"), seed), (SENT.to_vec(), None));
        }
    }

    #[test]
    fn a_fault_recurs() {
        let flipped =
            pass("flip@1/3", 0).0.into_iter().zip(SENT).map(|(got, &sent)| (got ^ sent).count_ones());
        assert!(flipped.eq([0, 1, 0, 0, 1, 0, 0, 1]));
    }

    #[test]
    fn a_seeded_fault_reads_back_from_its_text() {
        for injection in (0..200).map(|seed| Injection::seeded(seed, 9000, 300)) {
            assert_eq!(injection.to_string().parse::<Injection>().unwrap(), injection);
        }
        for text in ["", "melt", "flip@", "flip@-1", "flip/0", "flip:out", "flip/2@1"] {
            assert!(text.parse::<Injection>().is_err(), "{text}");
        }
    }
}
