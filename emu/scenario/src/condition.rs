//! What `expect`, `tone` and `wait-until` ask of one named value.

use std::cmp::Ordering;
use std::fmt;

use mino_sim::Value;

use crate::text::{Quoted, Word, keyword, quote};
use crate::units::parse_number;

/// The one value that comes from the buzzer and not from the firmware: its pitch in Hz, or 0 for silence.
pub const TONE: &str = "tone";

/// How the name of a duty cycle ends.
const DUTY: &str = ".percent";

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

const SIGNS: [char; 4] = ['!', '=', '<', '>'];
const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];

/// A test of one named value, such as `screen: title` or `lines: ">= 150"`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    name: String,
    relation: Relation,
    expected: String,
    /// Quoted text is equal only if its case is too.
    quoted: bool,
}

impl Condition {
    pub(crate) fn parse(name: &str, text: &str, quoted: bool) -> Result<Self, String> {
        if text.is_empty() && !quoted {
            return Err(format!("expected a value for {}", quote(name)));
        }
        let is_tone = keyword(name) == TONE;
        let text = if is_tone { &tone_as_number(text) } else { text };
        let (relation, expected) = split(text)?;
        if is_tone && parse_number::<u32>(expected).is_none() {
            return Err(format!(
                "expected a pitch such as `440Hz`, `silent` or `any`, found {}",
                quote(text)
            ));
        }
        let name = if is_tone { TONE } else { name };
        let condition = Self { name: name.into(), relation, expected: expected.into(), quoted };
        if is_tone {
            condition.check_range(0, u32::MAX.into())?;
        } else if keyword(name).ends_with(DUTY) && parse_number::<i64>(expected).is_some() {
            condition.check_range(0, 100)?;
        }
        Ok(condition)
    }

    /// Refuses a comparison that would hold for every number from `least` to `most`, or for none.
    fn check_range(&self, least: i64, most: i64) -> Result<(), String> {
        let named = parse_number(&self.expected).unwrap_or(least).clamp(least, most);
        self.check_among(&[least, named, most].map(Value::Number), &format!("from {least} to {most}"))
    }

    /// The same for a value that is always one of these words.
    pub(crate) fn check_choices(&self, choices: &[String]) -> Result<(), String> {
        self.check_among(&Vec::from_iter(choices.iter().cloned().map(Value::Text)), &choices.join(" or "))
    }

    fn check_among(&self, values: &[Value], in_words: &str) -> Result<(), String> {
        let verb = match values.iter().filter(|value| self.holds(value)).count() {
            0 => "hold",
            all if all == values.len() => "fail",
            _ => return Ok(()),
        };
        Err(format!("`{}` is {in_words}, so {} could never {verb}", self.name, quote(&self.wanted())))
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Case never makes two texts differ, and values of two types are neither equal nor unequal.
    pub(crate) fn holds(&self, actual: &Value) -> bool {
        match actual {
            Value::Number(number) => parse_number(&self.expected)
                .is_some_and(|expected: i64| self.relation.1.contains(&number.cmp(&expected))),
            Value::Text(text) if self.relation == EQUAL && self.quoted => text.trim() == self.expected,
            Value::Text(text) if self.relation == EQUAL => {
                text.trim().to_lowercase() == self.expected.to_lowercase()
            }
            Value::Text(text) => {
                self.relation == UNEQUAL && !self.is_of_another_type(actual) && !self.could_mean(text)
            }
        }
    }

    /// `a, b` may be one value or two, so each reading is ruled out.
    fn could_mean(&self, text: &str) -> bool {
        let (text, expected) = (text.trim().to_lowercase(), self.expected.to_lowercase());
        let listed = expected.replace(" or ", ",").replace(" and ", ",");
        let mut readings = listed.split([',', '|']).map(str::trim).chain([expected.as_str()]);
        readings.any(|one| one == text || as_number(one).is_some_and(|one| Some(one) == as_number(&text)))
    }

    fn is_of_another_type(&self, actual: &Value) -> bool {
        let expected = Type::of(&self.expected);
        match actual {
            Value::Number(_) => expected != Type::Number,
            // Text that holds a number now may hold a word such as `---` at other times.
            Value::Text(text) => match Type::of(text.trim()) {
                Type::Number => expected == Type::Flag,
                found => found != expected,
            },
        }
    }

    /// Says how `actual` falls short.
    pub(crate) fn complaint(&self, actual: &Value) -> String {
        if self.name != TONE {
            let complaint = format!("`{}` is {actual}, expected {}", self.name, self.wanted());
            if matches!(actual, Value::Text(_)) && ORDERS.contains(&self.relation) {
                return format!("{complaint}; it is text, which has no order");
            } else if self.relation == EQUAL || !self.is_of_another_type(actual) {
                return complaint;
            }
            let [found, wanted] =
                [actual.to_string().trim(), &self.expected].map(|text| Type::of(text).name());
            return format!("{complaint}; {found} cannot be compared with {wanted}");
        }
        let in_words = |pitch: String| match pitch.as_str() {
            "0" => "silence".into(),
            "!= 0" => "any tone".into(),
            _ => format!("{pitch} Hz"),
        };
        format!("the buzzer plays {}, expected {}", in_words(actual.to_string()), in_words(self.wanted()))
    }

    fn wanted(&self) -> String {
        match self.relation {
            EQUAL => self.expected.clone(),
            // As `split` reads it back.
            (sign, _) if is_bare(&self.expected) => format!("{sign} {}", self.expected),
            (sign, _) => format!("{sign} '{}'", self.expected),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Number,
    Flag,
    Text,
}

impl Type {
    fn of(text: &str) -> Self {
        match text.to_lowercase().as_str() {
            "true" | "false" => Self::Flag,
            text if as_number(text).is_some() => Self::Number,
            _ => Self::Text,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Flag => "true or false",
            Self::Text => "text",
        }
    }
}

fn as_number(text: &str) -> Option<f64> {
    let whole = parse_number::<i64>(text).map(|whole| whole as f64);
    whole.or_else(|| text.parse().ok().filter(|number: &f64| number.is_finite()))
}

/// Parts the sign from what follows. Text such as `> Start` or `<none>` has no sign.
fn split(text: &str) -> Result<(Relation, &str), String> {
    let rest = text.trim_start().trim_start_matches(SIGNS);
    let (sign, operand) = (text[..text.len() - rest.len()].trim(), rest.trim());
    let remedy = match ORDERS.into_iter().find(|order| order.0 == sign) {
        Some(order) if parse_number::<i64>(operand).is_some() => return Ok((order, operand)),
        None if sign == UNEQUAL.0 => match unquoted(operand) {
            Some(inner) => return Ok((UNEQUAL, inner)),
            None if is_bare(operand) => return Ok((UNEQUAL, operand)),
            None => "follow `!=` with one value, in single quotes if it is empty or holds signs",
        },
        _ if !sign.starts_with("!=") && !is_meant_as_sign(sign, operand) => return Ok((EQUAL, text)),
        Some(_) => "only a whole number can follow `<`, `<=`, `>` or `>=`",
        None => "the signs are `!=`, `<`, `<=`, `>` and `>=`, and a value alone means equal",
    };
    Err(format!("{} is not a comparison: {remedy}", quote(text)))
}

fn is_meant_as_sign(sign: &str, operand: &str) -> bool {
    ["==", "<=", ">=", "=<", "=>", "=!", "<>"].contains(&sign)
        || !sign.is_empty() && as_number(operand).is_some()
}

fn unquoted(text: &str) -> Option<&str> {
    let inner = text.strip_prefix(QUOTES)?.strip_suffix(QUOTES)?;
    (!inner.contains(QUOTES)).then_some(inner.trim())
}

/// Whether this is a plain value. One with more syntax in it would differ from anything.
fn is_bare(operand: &str) -> bool {
    let starts_plainly =
        operand.starts_with(|c| !(SIGNS.contains(&c) || QUOTES.contains(&c) || "[{".contains(c)));
    starts_plainly && !["||", "&&", "!="].iter().any(|syntax| operand.contains(syntax))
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
    fn unequal_holds_only_for_another_value_of_the_same_type() {
        for (actual, text, verdict) in [
            ("title", "!= playing", true),
            ("title", "!= Title", false),
            ("title", "!= 'title'", false),
            ("title", "!=“ TITLE ”", false),
            ("title", "!= 3", false),
            ("title", "!= menu, title", false),
            ("title", "!= menu or pause", true),
            ("21.5", "!= 21", true),
            ("21.0", "!= 21", false),
            ("title", "!= true", false),
            ("title", "!= ''", true),
            ("", "!= ''", false),
            ("false", "!= true", true),
            ("false", "!= False", false),
            ("false", "!= no", false),
            ("false", "!= 0", false),
            ("05", "!= 5", false),
            ("5", "!= ---", true),
            ("> Start", "> Start", true),
            ("<none>", "<none>", true),
        ] {
            let condition = Condition::parse("n", text, true).unwrap();
            assert_eq!(condition.holds(&actual.into()), verdict, "{actual} {text}");
            assert_eq!(Condition::parse("n", &condition.wanted(), true), Ok(condition));
        }
    }

    #[test]
    fn a_malformed_comparison_is_refused() {
        let signs =
            ["!=", "!== a", "!= = a", "== a", "<> a", "=> 5", "= 5", ">=", ">= five", "> 1.5", ">> 5"];
        for text in signs.into_iter().chain(["!= 'a", "!= 'a' || 'b'", "!= [a]"]) {
            assert!(Condition::parse("n", text, true).unwrap_err().contains("is not a comparison"), "{text}");
        }
    }

    #[test]
    fn a_value_that_the_name_can_never_have_is_refused() {
        let is_taken = |text| Condition::parse("fan.percent", text, true).is_ok();
        assert_eq!(["100", "< 100", "!= 0", "> 99"].map(is_taken), [true; 4]);
        assert_eq!(["101", "<= 100", "!= 255", ">= 0", "< 0"].map(is_taken), [false; 5]);
        let levels = ["high", "low"].map(String::from);
        let is_taken = |text| Condition::parse("led", text, false).unwrap().check_choices(&levels).is_ok();
        assert_eq!(["High", "!= low", "!= on", "off"].map(is_taken), [true, true, false, false]);
    }

    #[test]
    fn a_tone_is_a_pitch_or_a_word() {
        let verdicts = |text| [0, 440].map(|hz| holds("Tone", text, &Value::Number(hz)));
        assert_eq!(verdicts("440 Hz"), [false, true]);
        assert_eq!(verdicts("any"), [false, true]);
        assert_eq!(verdicts("Silent"), [true, false]);
        assert!(["loud", ">= 0", "< 0"].iter().all(|text| Condition::parse("tone", text, false).is_err()));
    }
}
