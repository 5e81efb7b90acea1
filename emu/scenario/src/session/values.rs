//! The steps that check named values.

use std::fmt::Display;
use std::time::Duration;

use mino_sim::{Awaited, Value, Values};

use super::Session;
use crate::condition::TONE;
use crate::text::{find, keyword, unknown};
use crate::units::{Millis, whole_ms};
use crate::{Condition, Evidence, Fault, Problem};

#[expect(clippy::missing_errors_doc, reason = "they are the same for all, and given on the type")]
impl Session<'_> {
    /// Lets firmware time pass until the value `name` is as `expected`.
    pub fn wait_until(
        &mut self,
        name: &str,
        expected: impl Display,
        within: Duration,
    ) -> Result<(), Problem> {
        self.wait_for(&[condition(name, expected)?], whole_ms(within))
    }

    pub(crate) fn wait_for(&mut self, conditions: &[Condition], within_ms: u64) -> Result<(), Problem> {
        let within_ms = whole_ms(self.patience(Duration::from_millis(within_ms)));
        // A value that is not published yet may still come.
        if self
            .poll(within_ms, Awaited::Values, |session| {
                Ok(judge(conditions, &session.values()?, &session.evidence).ok())
            })?
            .is_some()
        {
            return Ok(());
        }
        judge(conditions, &self.values()?, &self.evidence).map_err(|problem| match problem {
            Problem::Expectation(complaint) => {
                Problem::Expectation(format!("after {}, {complaint}", Millis(within_ms)))
            }
            other => other,
        })
    }

    /// Checks a named value against a number, a word, or a comparison such as `">= 150"`. The name `tone`
    /// takes a pitch in Hz, `"silent"` or `"any"`.
    pub fn expect(&mut self, name: &str, expected: impl Display) -> Result<(), Problem> {
        self.expect_all(&[condition(name, expected)?])
    }

    pub(crate) fn expect_all(&mut self, conditions: &[Condition]) -> Result<(), Problem> {
        if self.free_running.is_some() {
            self.wait_for(conditions, 0)
        } else {
            judge(conditions, &self.values()?, &self.evidence)
        }
    }

    /// The values that the firmware publishes, and `tone`: the buzzer's pitch in Hz, or 0.
    pub fn values(&mut self) -> Result<Values, Fault> {
        self.finish_frame().and_then(|()| self.last_values())
    }

    /// For watchers, which must not move the clock.
    pub(crate) fn last_values(&mut self) -> Result<Values, Fault> {
        let mut values = self.target.values()?;
        values.insert(TONE.into(), Value::Number(self.tone.unwrap_or(0).into()));
        Ok(values)
    }
}

fn condition(name: &str, expected: impl Display) -> Result<Condition, Fault> {
    Condition::parse(name, &expected.to_string(), true).map_err(Fault::Input)
}

fn judge(conditions: &[Condition], values: &Values, evidence: &Evidence) -> Result<(), Problem> {
    let names = || values.keys().map(String::as_str);
    let mut complaints = Vec::new();
    for condition in conditions {
        let name = condition.name();
        let missing = || match keyword(name).as_str() {
            "within" | "timeout" => {
                format!("`{name}` is no value; to wait for values, use `wait-until` with `within`")
            }
            _ => unknown("value", name, names()),
        };
        let name = find(name, names()).ok_or_else(|| Fault::Input(missing()))?;
        evidence
            .levels
            .get(name)
            .map_or(Ok(()), |levels| condition.check_choices(levels))
            .map_err(Fault::Input)?;
        let actual = &values[name];
        if !condition.holds(actual) {
            complaints.push(condition.complaint(actual));
        }
    }
    if complaints.is_empty() { Ok(()) } else { Err(Problem::Expectation(complaints.join("; "))) }
}
