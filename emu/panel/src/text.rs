//! Fixed text, such as a command's name or a citation, that has to be read back from another process.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer};

/// Under its own name, serde would insist on borrowing it from the input.
pub(crate) type Text = &'static str;

/// Keeps one copy of each text for good. Every one is a literal in the program that sent it, so they are few.
pub(crate) fn intern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    static KNOWN: Mutex<BTreeSet<Text>> = Mutex::new(BTreeSet::new());
    let text = String::deserialize(deserializer)?;
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let text = known.get(text.as_str()).copied().unwrap_or_else(|| text.leak());
    known.insert(text);
    Ok(text)
}
