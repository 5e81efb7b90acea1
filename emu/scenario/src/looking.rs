//! The steps that look at the glass and the log.

use std::path::Path;
use std::time::Duration;

use mino_panel::{Picture, Rect};
use mino_sim::{Awaited, Values};

use crate::aim::Aim;
use crate::judge::insta_accepts;
use crate::look::Listed;
use crate::text::{check_snapshot_name, joined, quote};
use crate::units::{Millis, whole_ms};
use crate::{Comparison, Fault, Font, Input, Look, Problem, Session, Shot, Snapshots};

/// A failure lists no more of the screen's text.
const LISTED_LINES: usize = 40;
/// Without lockstep, a picture that has not changed for this long is taken to be finished.
const STILL_MS: u64 = 400;

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl Session<'_> {
    /// Has insta compare the glass with the picture stored in `folder`, and keep a new one as its settings say.
    pub fn snapshot(&mut self, folder: impl AsRef<Path>, name: &str) -> Result<(), Problem> {
        self.snapshot_with(folder, name, &Look::default())
    }

    /// As [`snapshot`](Self::snapshot), with a region, masks or time to wait.
    pub fn snapshot_with(
        &mut self,
        folder: impl AsRef<Path>,
        name: &str,
        look: &Look,
    ) -> Result<(), Problem> {
        let snapshots = Snapshots::in_folder(folder.as_ref());
        let shot = self.shoot(&snapshots, name, look)?;
        self.explain(&shot)?;
        if insta_accepts(snapshots.folder(), &shot) { Ok(()) } else { shot.verdict() }
    }

    /// Has the target say so, if a picture differs because a drawing has not reached the glass.
    pub(crate) fn explain(&mut self, shot: &Shot) -> Result<(), Problem> {
        let differs = matches!(shot.comparison, Comparison::Different { .. });
        if differs { self.send(&Input::ExpectShown) } else { Ok(()) }
    }

    pub(crate) fn shoot(&mut self, snapshots: &Snapshots, name: &str, look: &Look) -> Result<Shot, Problem> {
        check_snapshot_name(name).map_err(Fault::Input)?;
        let stored = snapshots.read(name)?;
        let look = &if stored.is_some() { self.patient(look) } else { look.clone() };
        let wanted =
            stored.as_deref().filter(|_| !look.within.is_zero()).and_then(|png| Picture::from_png(png).ok());
        let (mut glass, found) = self.watch_glass(look, |_, glass| {
            (look.of_stored(wanted.clone()?, glass) == look.of_glass(glass)).then_some(())
        })?;
        if let Some(same) = self.earlier_shots.iter().find(|shot| shot.is_of(name, &glass)) {
            return Ok(same.clone());
        }
        let was_moving = match self.free_running.filter(|_| found.is_none()) {
            Some(limit) => !self.comes_to_rest(&mut glass, look, limit)?,
            None => false,
        };
        let mut shot = Shot::new(name, stored, &glass, look, self.target.blank());
        shot.was_moving = was_moving && !shot.matches();
        Ok(shot)
    }

    /// Follows `glass` until what is looked at stands still, and says whether it did in time.
    fn comes_to_rest(&mut self, glass: &mut Picture, look: &Look, limit: Duration) -> Result<bool, Problem> {
        let (mut since_ms, mut seen) = (self.evidence.game_ms, self.evidence.changes);
        let rested = self.poll(whole_ms(limit).saturating_add(STILL_MS), Awaited::Anything, |session| {
            if std::mem::replace(&mut seen, session.evidence.changes) != seen
                && look.of_glass(&std::mem::replace(glass, session.picture()?)) != look.of_glass(glass)
            {
                since_ms = session.evidence.game_ms;
            }
            Ok((session.evidence.game_ms - since_ms >= STILL_MS).then_some(()))
        })?;
        Ok(rested.is_some())
    }

    fn patient(&self, look: &Look) -> Look {
        look.clone().within(self.patience(look.within))
    }

    /// Reads this font too. Those of embedded-graphics and of the emulated device are known already.
    pub fn add_font(&mut self, font: impl Into<Font>) {
        self.reader.add(font.into());
    }

    /// The lines of text on the glass from the top, each with the box around it.
    pub fn read_text(&mut self) -> Result<Vec<(String, Rect)>, Fault> {
        let glass = self.picture()?;
        Ok(self.reader.read(&glass).lines(|_| true))
    }

    /// Checks that the glass shows `text`, as whole words on one line.
    pub fn expect_text(&mut self, text: &str) -> Result<(), Problem> {
        self.expect_text_with(text, &Look::default()).map(drop)
    }

    /// As [`expect_text`](Self::expect_text), with a region, masks or time to wait. Returns the box around each place
    /// where it stands, from the top.
    pub fn expect_text_with(&mut self, text: &str, look: &Look) -> Result<Vec<Rect>, Problem> {
        refuse_empty(text)?;
        let look = &self.patient(look);
        let (glass, found) = self.watch_glass(look, |session, glass| {
            let mut places = session.reader.read(glass).find(text);
            places.retain(|&place| look.shows(place));
            (!places.is_empty()).then_some(places)
        })?;
        found.ok_or_else(|| too_late(look.within, self.text_complaint(text, look, &glass)))
    }

    fn text_complaint(&self, text: &str, look: &Look, glass: &Picture) -> String {
        let reading = self.reader.read(glass);
        let lines = reading.lines(|place| look.shows(place));
        let place =
            look.region.map_or("the screen".into(), |region| format!("the region {}", Listed(region)));
        let listed = joined(lines.iter().take(LISTED_LINES).map(|(line, _)| format!("`{line}`")));
        let instead = match (self.target.blank(), lines.len()) {
            (Some(reason), _) => format!("the screen is blank: {reason}"),
            (None, 0) => "it has no text in a known font".into(),
            (None, ..=LISTED_LINES) => format!("it shows {listed}"),
            (None, count) => format!("it shows {listed} and {} more lines", count - LISTED_LINES),
        };
        let hint = if let Some(&place) = reading.find(text).first() {
            format!("; the text is at {}", Listed(place))
        } else if let Some(strange) = text.chars().find(|&c| !c.is_whitespace() && !self.reader.knows(c)) {
            format!("; no known font has `{strange}`")
        } else if lines.iter().any(|(line, _)| line.to_lowercase().contains(&text.to_lowercase())) {
            "; case matters, and words and numbers must be whole".into()
        } else {
            self.evidence.hints.iter().map(|hint| format!("; {hint}")).collect()
        };
        format!("{place} does not show {}; {instead}{hint}", quote(text))
    }

    /// Checks that a line logged since the boot and the last such check has `text` as whole words, or that one does
    /// `within` this much firmware time, which may be zero.
    pub fn expect_log(&mut self, text: &str, within: Duration) -> Result<(), Problem> {
        refuse_empty(text)?;
        let within = self.patience(within);
        self.unread.start_search();
        // What a firmware prints is seen only outside its process, which so cannot stop at a line.
        let found = self.poll(whole_ms(within), Awaited::Anything, |session| {
            Ok(session.unread.take(text).then_some(()))
        })?;
        found.ok_or_else(|| too_late(within, self.unread.complaint(text)))
    }

    /// Shows `judge` each new picture until it finds something or the time is up. Returns the last one too.
    fn watch_glass<T>(
        &mut self,
        look: &Look,
        mut judge: impl FnMut(&Self, &Picture) -> Option<T>,
    ) -> Result<(Picture, Option<T>), Problem> {
        let mut glass = self.picture()?;
        look.check((glass.width(), glass.height())).map_err(Fault::Input)?;
        let mut found = judge(self, &glass);
        if found.is_none() && !look.within.is_zero() {
            let mut seen = self.evidence.changes;
            found = self.poll(whole_ms(look.within), Awaited::Glass, |session| {
                if std::mem::replace(&mut seen, session.evidence.changes) == seen {
                    return Ok(None);
                }
                glass = session.picture()?;
                Ok(judge(session, &glass))
            })?;
        }
        Ok((glass, found))
    }
}

impl Aim {
    /// The step's arguments, aimed at the one place where the glass shows the text.
    pub(crate) fn take(self, session: &mut Session<'_>) -> Result<Values, Problem> {
        match session.expect_text_with(&self.text, &self.look)?[..] {
            [place] => Ok(self.at(place)),
            ref places => Err(Problem::Expectation(format!(
                "{} stands in {} places; choose one with `region`: {}",
                quote(&self.text),
                places.len(),
                joined(places.iter().take(8).copied().map(Listed))
            ))),
        }
    }
}

fn refuse_empty(text: &str) -> Result<(), Fault> {
    if text.trim().is_empty() { Err(Fault::Input("there is no text to look for".into())) } else { Ok(()) }
}

fn too_late(within: Duration, complaint: String) -> Problem {
    Problem::Expectation(if within.is_zero() {
        complaint
    } else {
        format!("after {}, {complaint}", Millis(whole_ms(within)))
    })
}
