//! Fixed text, such as a command's name or a citation, that has to be read back from another process.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::Deserializer;
use serde::de::Visitor;

/// Under its own name, serde would insist on borrowing it from the input.
pub(crate) type Text = &'static str;

/// Keeps one copy of each text for good. Every one is a literal in the program that sent it, so they are few.
pub(crate) fn intern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    static KNOWN: Mutex<BTreeSet<Text>> = Mutex::new(BTreeSet::new());
    struct Interner;
    impl Visitor<'_> for Interner {
        type Value = Text;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("text")
        }

        fn visit_str<E>(self, text: &str) -> Result<Text, E> {
            let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(known.get(text).copied().unwrap_or_else(|| {
                let text = text.to_owned().leak();
                known.insert(text);
                text
            }))
        }
    }
    deserializer.deserialize_str(Interner)
}
