//! The configuration file as it is written.

use std::ops::RangeInclusive;

use mino_core::Scoring;
use serde::Deserialize;
use serde::de::{Deserializer, Error};

use super::Key;
use crate::MAX_START_LEVEL;

const MAX_KEYS: usize = 8;
pub(crate) const MAX_NAME_CHARS: usize = 10;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ConfigFile {
    pub(super) das_ms: Option<Millis>,
    pub(super) arr_ms: Option<Millis>,
    pub(super) level: Option<Level>,
    pub(super) scoring: Option<ScoringName>,
    pub(super) ghost: Option<bool>,
    pub(super) sound: Option<bool>,
    pub(super) keys: CommandTable,
    pub(super) solo: PlayerTable,
    pub(super) player1: PlayerTable,
    pub(super) player2: PlayerTable,
    pub(super) player3: PlayerTable,
    pub(super) player4: PlayerTable,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CommandTable {
    pause: Option<Keys>,
    restart: Option<Keys>,
    help: Option<Keys>,
    mute: Option<Keys>,
    boss: Option<Keys>,
    quit: Option<Keys>,
}

impl CommandTable {
    /// In the order of [`COMMANDS`](super::keymap::COMMANDS).
    pub(super) fn into_keys(self) -> [Option<Keys>; 6] {
        [self.pause, self.restart, self.help, self.mute, self.boss, self.quit]
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PlayerTable {
    pub(super) name: Option<Name>,
    pub(super) das_ms: Option<Millis>,
    pub(super) arr_ms: Option<Millis>,
    left: Option<Keys>,
    right: Option<Keys>,
    #[serde(alias = "soft-drop")]
    soft_drop: Option<Keys>,
    #[serde(alias = "hard-drop")]
    hard_drop: Option<Keys>,
    clockwise: Option<Keys>,
    #[serde(alias = "counterclockwise")]
    anticlockwise: Option<Keys>,
    hold: Option<Keys>,
}

impl PlayerTable {
    /// In the order of [`CONTROLS`](super::CONTROLS).
    pub(super) fn into_keys(self) -> [Option<Keys>; 7] {
        [self.left, self.right, self.soft_drop, self.hard_drop, self.clockwise, self.anticlockwise, self.hold]
    }
}

/// One key, or a list of them.
pub(super) struct Keys(pub(super) Vec<Key>);

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match toml::Value::deserialize(deserializer)? {
            toml::Value::Array(values) if values.len() > MAX_KEYS => {
                return Err(D::Error::custom(format!("a control has at most {MAX_KEYS} keys")));
            }
            toml::Value::Array(values) => values,
            one => vec![one],
        };
        let keys = values.iter().map(|value| match value {
            toml::Value::String(name) => name.parse(),
            toml::Value::Integer(digit) => digit.to_string().parse(),
            other => Err(format!("expected a key in quotes, such as \"a\", not a {}", other.type_str())),
        });
        keys.collect::<Result<_, _>>().map(Self).map_err(D::Error::custom)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Millis(pub(super) u16);

impl TryFrom<toml::Value> for Millis {
    type Error = String;

    fn try_from(ms: toml::Value) -> Result<Self, String> {
        within(&ms, 0..=1000).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Level(pub(super) u8);

impl TryFrom<toml::Value> for Level {
    type Error = String;

    fn try_from(level: toml::Value) -> Result<Self, String> {
        within(&level, 1..=MAX_START_LEVEL.into()).map(Self)
    }
}

/// Also takes the number in quotes, with or without "ms".
fn within<T: TryFrom<i64>>(value: &toml::Value, range: RangeInclusive<i64>) -> Result<T, String> {
    let quoted = || value.as_str()?.trim().trim_end_matches("ms").trim().parse().ok();
    let value = value.as_integer().or_else(quoted).ok_or("expected a whole number")?;
    let narrowed = T::try_from(value).ok().filter(|_| range.contains(&value));
    narrowed.ok_or_else(|| format!("{value} is outside {} to {}", range.start(), range.end()))
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct ScoringName(pub(super) Scoring);

impl TryFrom<String> for ScoringName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.trim().to_lowercase().as_str() {
            "guideline" => Ok(Self(Scoring::Guideline)),
            "classic" => Ok(Self(Scoring::Classic)),
            _ => Err(format!("unknown scoring {name:?}: use \"guideline\" or \"classic\"")),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Name(pub(super) String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let name = name.trim();
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(format!(
                "a name is 1 to {MAX_NAME_CHARS} printable characters, which {name:?} is not"
            ));
        }
        Ok(Self(name.into()))
    }
}
