//! What the wire checks found, kept in bounded memory.

mod fold;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::cause::Diagnosis;
use crate::origin::Place;
use crate::text::{Text, intern};
use crate::{Cause, Check, Level, Mark, Nanos, Short, Source};

/// How many different warnings one check gives in a panel's life, and how many faults. A broken driver repeats
/// itself.
const MOST_PER_CHECK: usize = 8;
const BYTES_BEFORE: usize = 12;
const BYTES_AFTER: usize = 6;

/// One occasion on which a check tripped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Which check.
    pub check: Check,
    /// When, on the emulator's clock or in a capture.
    pub at: Nanos,
    /// What happened, with the actual and the required figures.
    pub detail: String,
    /// The traffic around it.
    pub bytes: NearbyBytes,
    /// Where the limit comes from.
    pub source: Source,
    /// The mistake behind it, where the traffic shows one.
    pub cause: Option<Cause>,
    /// What points to that mistake, where `detail` does not say.
    pub evidence: Option<String>,
    /// The byte or edge that is to blame, if there is one.
    pub mark: Option<Mark>,
    /// The findings that follow from the same mistake.
    pub symptoms: Vec<Finding>,
    #[serde(deserialize_with = "intern")]
    remedy: Text,
}

impl Finding {
    /// Whether its limit and those of its symptoms are unconfirmed or commonly exceeded, so that it should fail
    /// nothing.
    pub fn is_warning(&self) -> bool {
        self.faults().is_empty()
    }

    /// Whether every fault in it, its symptoms included, is of a check that `is_allowed`.
    pub fn passes(&self, is_allowed: impl Fn(Check) -> bool) -> bool {
        self.faults().into_iter().all(is_allowed)
    }

    /// What is left once some findings are excused. To excuse a cause does not hide its symptoms.
    pub fn without(mut self, is_excused: impl Fn(&Self) -> bool) -> Vec<Self> {
        self.symptoms.retain(|symptom| !is_excused(symptom));
        if is_excused(&self) { fold::fold(self.symptoms) } else { vec![self] }
    }

    /// What to change.
    pub fn remedy(&self) -> &'static str {
        self.remedy
    }

    /// The finding in words. `allowance` says how to allow checks, given their names with commas between.
    pub fn told(&self, allowance: impl Fn(&str) -> String) -> String {
        let mut lines = vec![self.headline()];
        lines.extend(self.evidence.iter().map(|evidence| format!("cause:  {evidence}")));
        lines.extend(self.check.effect(self.is_warning()).map(|effect| format!("effect: {effect}")));
        for (index, symptom) in self.symptoms.iter().enumerate() {
            let is_alike = |other: &&Self| other.check == symptom.check;
            if !self.symptoms[..index].iter().any(|other| is_alike(&other)) {
                let more = match self.symptoms.iter().filter(is_alike).count() - 1 {
                    0 => String::new(),
                    count => format!(" (and {count} more)"),
                };
                lines.push(format!("led to: {}{more}", symptom.headline()));
            }
        }
        lines.push(format!("bytes:  {}", self.bytes));
        lines.push(format!("remedy: {}", self.remedy));
        let faults: Vec<_> = self.faults().into_iter().map(Check::name).collect();
        // A slip that would only warn is a fault by its repeats.
        let repeat = self.symptoms.iter().find(|it| it.check == self.check && !it.source.only_warns());
        lines.push(match repeat.filter(|_| self.source.only_warns()).unwrap_or(self).source {
            source if !faults.is_empty() => {
                format!("source: {source}\n  allow:  with {}", allowance(&faults.join(",")))
            }
            Source::Unconfirmed(text) => {
                format!("source: {text} (not confirmed by a datasheet, so only a warning)")
            }
            source => format!("source: {source} (working firmware does this too, so only a warning)"),
        });
        lines.join("\n  ")
    }

    fn headline(&self) -> String {
        format!("{} at {}: {}", self.check, self.at, self.detail)
    }

    /// The checks that make it a fault.
    fn faults(&self) -> BTreeSet<Check> {
        let all = std::iter::once(self).chain(&self.symptoms);
        all.filter(|finding| !finding.source.only_warns()).map(|finding| finding.check).collect()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.told(|checks| format!("`allow: [{checks}]` in the scenario")))
    }
}

/// Occasions on which a check tripped and gave no [`Finding`], since it had said the same or said enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repeats {
    /// Which check.
    pub check: Check,
    /// Whether they would have been [warnings](Finding::is_warning).
    pub is_warning: bool,
    /// How many.
    pub times: u64,
}

/// The bytes on either side of a finding, each with the level of D/C. Shown as `cmd 2c data f8 >> cmd 2a`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NearbyBytes {
    /// The last bytes before it.
    pub before: Vec<(Level, u8)>,
    /// The first bytes from it on, as far as they had been sent when the finding was taken.
    pub after: Vec<(Level, u8)>,
}

impl fmt::Display for NearbyBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = |bytes: &[(Level, u8)]| {
            let mut words = Vec::new();
            for run in bytes.chunk_by(|a, b| a.0 == b.0) {
                words.push(if run[0].0 == Level::Low { "cmd" } else { "data" }.to_owned());
                words.extend(run.iter().map(|(_, byte)| format!("{byte:02x}")));
            }
            words
        };
        f.write_str(&[words(&self.before), vec![">>".to_owned()], words(&self.after)].concat().join(" "))
    }
}

/// Collects findings, and remembers the latest bytes to go with them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Findings {
    pending: Vec<Finding>,
    /// Whether any pending finding still lacks bytes after it.
    wants_bytes: bool,
    /// By check, and by whether they warn: no number of warnings may crowd out a fault.
    records: BTreeMap<(Check, bool), Record>,
    recent: Recent,
    /// How many there have been.
    raised: u64,
    /// Whether what is being judged is a frame or a run, and no byte or edge.
    pub(crate) is_at_rest: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    /// What has been reported, to leave out repeats.
    details: Vec<String>,
    times: u64,
    untold_repeats: u64,
}

/// The ends of the last transfers.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Recent {
    ring: [Short; BYTES_BEFORE.next_power_of_two()],
    next: usize,
    /// How many bytes there have been in all.
    count: u64,
}

impl Recent {
    #[inline(always)]
    fn push(&mut self, short: Short) {
        self.ring[self.next % self.ring.len()] = short;
        self.next = self.next.wrapping_add(1);
    }

    fn oldest_first(&self) -> Vec<(Level, u8)> {
        let (newer, older) = self.ring.split_at(self.next % self.ring.len());
        let shorts = older.iter().chain(newer);
        let mut bytes: Vec<_> =
            shorts.flat_map(|it| it.bytes().iter().map(|&byte| (it.dc(), byte))).collect();
        bytes.split_off(bytes.len().saturating_sub(BYTES_BEFORE))
    }
}

impl Findings {
    #[cold]
    pub(crate) fn add(
        &mut self,
        check: Check,
        source: Source,
        diagnosis: Option<Diagnosis>,
        at: Nanos,
        detail: fmt::Arguments<'_>,
    ) {
        let record = self.records.entry((check, source.only_warns())).or_default();
        record.times += 1;
        let detail = (record.details.len() < MOST_PER_CHECK).then(|| detail.to_string());
        let Some(detail) = detail.filter(|detail| !record.details.contains(detail)) else {
            record.untold_repeats += 1;
            return;
        };
        record.details.push(detail.clone());
        let bytes = NearbyBytes { before: self.recent.oldest_first(), after: Vec::new() };
        let mark = self.blame(check).map(Mark);
        let remedy = diagnosis.as_ref().map_or(check.remedy(), |diagnosis| diagnosis.remedy);
        let (cause, evidence) = diagnosis.map(|diagnosis| (diagnosis.cause, diagnosis.evidence)).unzip();
        let (evidence, symptoms) = (evidence.filter(|evidence| *evidence != detail), Vec::new());
        self.pending.push(Finding {
            check,
            at,
            detail,
            bytes,
            source,
            cause,
            evidence,
            mark,
            symptoms,
            remedy,
        });
        self.raised += 1;
        self.wants_bytes = true;
    }

    fn blame(&self, check: Check) -> Option<Place> {
        use Check::*;
        match check {
            PressNeverSampled | TouchNeverRead | CutNeverCame => None,
            ResetPulse | BytesInFlight | BusContention | FlashNotErased | Wiring => {
                Some(Place::Finding(self.raised))
            }
            // These come to light only with what follows.
            HalfPixel | PixelFormat => self.bytes_seen().checked_sub(1).map(Place::Byte),
            _ => (!self.is_at_rest).then_some(Place::Byte(self.bytes_seen())),
        }
    }

    #[inline]
    pub(crate) fn bytes_seen(&self) -> u64 {
        self.recent.count
    }

    #[inline]
    pub(crate) fn raised(&self) -> u64 {
        self.raised
    }

    /// Notes bytes that have just been dealt with.
    #[inline(always)]
    pub(crate) fn saw(&mut self, dc: Level, bytes: &[u8]) {
        if self.wants_bytes {
            self.complete_pending(dc, bytes);
        }
        if bytes.len() > Short::MOST {
            self.recent.push(Short::new(dc, &bytes[..bytes.len() - Short::MOST]));
        }
        if !bytes.is_empty() {
            self.recent.push(Short::new(dc, bytes));
        }
        self.recent.count += bytes.len() as u64;
    }

    /// Likewise, and counts their bytes.
    #[inline(always)]
    pub(crate) fn saw_shorts(&mut self, shorts: &[Short]) -> usize {
        if self.wants_bytes {
            shorts.iter().for_each(|short| self.complete_pending(short.dc(), short.bytes()));
        }
        let mut count = 0;
        for short in shorts {
            self.recent.push(*short);
            count += short.bytes().len();
        }
        self.recent.count += count as u64;
        count
    }

    #[cold]
    fn complete_pending(&mut self, dc: Level, bytes: &[u8]) {
        self.wants_bytes = false;
        for Finding { bytes: NearbyBytes { after, .. }, .. } in &mut self.pending {
            after.extend(bytes.iter().take(BYTES_AFTER - after.len()).map(|&byte| (dc, byte)));
            self.wants_bytes |= after.len() < BYTES_AFTER;
        }
    }

    pub(crate) fn take(&mut self) -> Vec<Finding> {
        fold::fold(std::mem::take(&mut self.pending))
    }

    pub(crate) fn take_repeats(&mut self) -> Vec<Repeats> {
        let untold = self.records.iter_mut().filter(|(_, record)| record.untold_repeats > 0);
        let tell = |(&(check, is_warning), record): (_, &mut Record)| Repeats {
            check,
            is_warning,
            times: std::mem::take(&mut record.untold_repeats),
        };
        untold.map(tell).collect()
    }

    pub(crate) fn count(&self, check: Check) -> u64 {
        self.records.range((check, false)..=(check, true)).map(|(_, record)| record.times).sum()
    }
}
