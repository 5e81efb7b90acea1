//! Words as people type them.

/// What other tools and habits call things, Wokwi first, and our words for them, the closest in meaning first.
const MEANINGS: &[(&[&str], &[&str])] = &[
    (&["delay", "sleep", "pause", "advance", "run-for"], &["wait"]),
    (&["wait-serial", "expect-serial", "wait-log", "log"], &["expect-log"]),
    (&["write-serial", "type"], &["send"]),
    (&["set-control"], &["set", "hold"]),
    (&["take-screenshot", "compare-with", "expect-screenshot", "golden"], &["snapshot"]),
    (&["expect-pin", "assert", "check", "verify"], &["expect"]),
    (&["text", "see", "assert-visible", "wait-text"], &["expect-text"]),
    (&["wait-for", "await", "until"], &["wait-until"]),
    (&["click", "tap", "push", "key", "button"], &["press"]),
    (&["key-down", "keydown", "long-press"], &["hold"]),
    (&["key-up", "keyup"], &["release"]),
    (&["reset", "reboot", "restart"], &["power-cycle"]),
    (&["loop", "for"], &["repeat"]),
    (&["rotate"], &["turn"]),
    (&["timeout"], &["within"]),
    (&["count"], &["times"]),
    (&["actions", "commands", "tests", "do"], &["steps"]),
    (&["title"], &["name"]),
    (&["ignore", "masks"], &["mask", "allow"]),
    (&["clip", "crop", "area"], &["region"]),
];

/// Says that `word` is no known `kind` of thing, and names the nearest that is: in meaning, or else in spelling.
pub fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let typed: String = keyword(word).chars().take(QUOTED_CHARS).collect();
    let likeness = |candidate: &str| {
        let candidate = keyword(candidate);
        strsim::normalized_damerau_levenshtein(&typed, &candidate) + strsim::jaro_winkler(&typed, &candidate)
    };
    let start = format!("unknown {kind} {}", quote(word));
    let mut meant =
        MEANINGS.iter().filter(|(theirs, _)| theirs.contains(&&*typed)).flat_map(|(_, ours)| *ours);
    if let Some(ours) = meant.find(|ours| known.contains(ours)) {
        return format!("{start}; did you mean `{ours}`?");
    }
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => format!("{start}; there are none"),
        Some(nearest) if likeness(nearest) >= 1.1 => format!("{start}; did you mean `{nearest}`?"),
        Some(nearest) => format!("{start}; the nearest is `{nearest}`, of: {}", known.join(", ")),
    }
}

const QUOTED_CHARS: usize = 60;

/// In backticks, and cut short if long.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    }
}

fn folded(word: &str) -> impl Iterator<Item = char> {
    word.trim().chars().map(|c| if c == '_' { '-' } else { c.to_ascii_lowercase() })
}

/// `Wait_Until` is `wait-until`.
pub(crate) fn keyword(word: &str) -> String {
    folded(word).collect()
}

/// The known name that `word` means: itself, or else one that is the same [`keyword`].
pub(crate) fn find<'a>(word: &str, mut known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    known.clone().find(|&name| name == word).or_else(|| known.find(|name| folded(name).eq(folded(word))))
}

/// A name made fit for a file or a snapshot: letters, digits, `-` and `_`.
pub fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-");
    slug.truncate(slug.floor_char_boundary(80));
    if slug.is_empty() { "scenario".into() } else { slug }
}
