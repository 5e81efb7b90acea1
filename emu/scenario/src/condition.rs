//! What `expect`, `tone` and `wait-until` ask of one named value.

use std::cmp::Ordering;
use std::fmt;

use mino_sim::Value;

use crate::step::{Quoted, Word};
use crate::text::{keyword, quote};
use crate::units::parse_number;

/// The one value that comes from the buzzer and not from the firmware: its pitch in Hz, or 0 for silence.
pub(crate) const TONE: &str = "tone";

/// A sign, and the orderings of actual against expected that it accepts.
type Relation = (&'static str, &'static [Ordering]);

const EQUAL: Relation = ("", &[Ordering::Equal]);
const UNEQUAL: Relation = ("!=", &[Ordering::Less, Ordering::Greater]);
const ORDERS: [Relation; 4] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
];

/// A test of one named value, such as `screen: title` or `lines: ">= 150"`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    name: String,
    relation: Relation,
    expected: String,
    /// Quoted text must match in case too.
    quoted: bool,
}

impl Condition {
    pub(crate) fn parse(name: &str, text: &str, quoted: bool) -> Result<Self, String> {
        if text.is_empty() && !quoted {
            return Err(format!("expected a value for {}", quote(name)));
        }
        let is_tone = keyword(name) == TONE;
        let text = if is_tone { &tone_as_number(text) } else { text };
        let after = |relation: Relation| Some((relation, text.strip_prefix(relation.0)?.trim()));
        let ordered =
            ORDERS.into_iter().filter_map(after).find(|(_, rest)| parse_number::<i64>(rest).is_some());
        let (relation, expected) = ordered.or_else(|| after(UNEQUAL)).unwrap_or((EQUAL, text));
        if is_tone && parse_number::<u32>(expected).is_none() {
            return Err(format!(
                "expected a pitch such as `440Hz`, `silent` or `any`, found {}",
                quote(text)
            ));
        }
        let name = if is_tone { TONE } else { name };
        Ok(Self { name: name.into(), relation, expected: expected.into(), quoted })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn holds(&self, actual: &Value) -> bool {
        let ordering = match actual {
            Value::Number(number) => parse_number(&self.expected).map(|expected: i64| number.cmp(&expected)),
            Value::Text(_) if ORDERS.contains(&self.relation) => None,
            Value::Text(text) if self.quoted => Some(text.trim().cmp(&self.expected)),
            Value::Text(text) => Some(text.trim().to_lowercase().cmp(&self.expected.to_lowercase())),
        };
        ordering.is_some_and(|ordering| self.relation.1.contains(&ordering))
    }

    /// Says how `actual` falls short.
    pub(crate) fn complaint(&self, actual: &Value) -> String {
        if self.name != TONE {
            return format!("`{}` is {actual}, expected {}", self.name, self.wanted());
        }
        let in_words = |pitch: String| match pitch.as_str() {
            "0" => "silence".into(),
            "!= 0" => "any tone".into(),
            _ => format!("{pitch} Hz"),
        };
        format!("the buzzer plays {}, expected {}", in_words(actual.to_string()), in_words(self.wanted()))
    }

    fn wanted(&self) -> String {
        format!("{} {}", self.relation.0, self.expected).trim().into()
    }
}

fn tone_as_number(text: &str) -> String {
    match keyword(text).as_str() {
        "silent" | "silence" | "none" | "off" => "0".into(),
        "any" => "!= 0".into(),
        pitch => pitch.trim_end_matches("hz").trim().into(),
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, wanted) = (Word(&self.name), self.wanted());
        if self.quoted {
            write!(f, "{name}: {}", Quoted(&wanted))
        } else {
            write!(f, "{name}: {}", Word(&wanted))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(name: &str, text: &str, actual: &Value) -> bool {
        Condition::parse(name, text, false).unwrap().holds(actual)
    }

    #[test]
    fn each_relation_is_exact_at_its_edge() {
        for (text, verdicts) in [
            ("5", [false, true, false]),
            ("!= 5", [true, false, true]),
            (">= 5", [false, true, true]),
            ("<=5", [true, true, false]),
            ("> 5", [false, false, true]),
            ("< 0x5", [true, false, false]),
            ("five", [false; 3]),
            ("!= five", [false; 3]),
        ] {
            assert_eq!([4, 5, 6].map(|n| holds("n", text, &Value::Number(n))), verdicts, "{text}");
        }
    }

    #[test]
    fn text_matches_in_case_only_when_quoted_and_has_no_order() {
        let title = Value::Text("title".into());
        assert!(holds("screen", "Title", &title));
        assert!(!Condition::parse("screen", "Title", true).unwrap().holds(&title));
        assert!(!holds("screen", "> 1", &title));
    }

    #[test]
    fn a_tone_is_a_pitch_or_a_word() {
        let verdicts = |text| [0, 440].map(|hz| holds("Tone", text, &Value::Number(hz)));
        assert_eq!(verdicts("440 Hz"), [false, true]);
        assert_eq!(verdicts("any"), [false, true]);
        assert_eq!(verdicts("Silent"), [true, false]);
        assert!(Condition::parse("tone", "loud", false).is_err());
    }
}
