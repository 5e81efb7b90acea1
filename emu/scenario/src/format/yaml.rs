//! YAML a node at a time, each with its line.

use std::rc::Rc;

use saphyr_parser::{BufferedInput, Event, Parser, ScalarStyle};

use super::error::Flaw;
use super::source::{Chars, Shared};
use super::steps::is_step;
use crate::text::keyword;

const MAX_DEPTH: usize = 32;
/// In one step, which is held in memory whole.
const MAX_NODES: usize = 100_000;

pub(super) struct Node {
    pub(super) line: usize,
    pub(super) content: Content,
}

pub(super) enum Content {
    Empty,
    /// Only text in quotes keeps the white space at its ends.
    Text {
        text: String,
        quoted: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

pub(super) struct Entry {
    /// As written.
    pub(super) key: String,
    pub(super) line: usize,
    pub(super) value: Node,
}

impl Node {
    pub(super) fn flaw(&self, cause: impl Into<String>) -> Flaw {
        Flaw::new(self.line, cause)
    }

    /// `wanted` completes "expected ...".
    pub(super) fn unlike(&self, wanted: &str) -> Flaw {
        let found = match &self.content {
            Content::Text { text, .. } => crate::text::quote(text),
            Content::List(items) if !items.is_empty() => "a list".into(),
            Content::Map(entries) if !entries.is_empty() => "a map".into(),
            _ => "nothing".into(),
        };
        self.flaw(format!("expected {wanted}, found {found}"))
    }

    pub(super) fn text(&self, wanted: &str) -> Result<&str, Flaw> {
        match &self.content {
            Content::Text { text, .. } => Ok(text.trim()),
            _ => Err(self.unlike(wanted)),
        }
    }

    pub(super) fn entries(&self, wanted: &str) -> Result<&[Entry], Flaw> {
        match &self.content {
            Content::Map(entries) if !entries.is_empty() => Ok(entries),
            _ => Err(self.unlike(wanted)),
        }
    }

    /// The line of the first thing in it that looks like a step.
    pub(super) fn find_step(&self) -> Option<usize> {
        match &self.content {
            Content::List(items) => items.iter().find_map(|item| match &item.content {
                Content::Text { text, .. } if keyword(text) == "power-cycle" => Some(item.line),
                Content::Map(entries)
                    if matches!(
                        &entries[..],
                        [Entry { value: Node { content: Content::Map(_), .. }, .. }]
                    ) =>
                {
                    Some(item.line)
                }
                _ => item.find_step(),
            }),
            Content::Map(entries) => entries.iter().find_map(|entry| {
                if is_step(entry.key.trim_start_matches('-')) {
                    Some(entry.line)
                } else {
                    entry.value.find_step()
                }
            }),
            _ => None,
        }
    }

    /// A list's items; anything else counts as a list of one.
    pub(super) fn one_or_many(&self) -> &[Node] {
        match &self.content {
            Content::List(items) if !items.is_empty() => items,
            _ => std::slice::from_ref(self),
        }
    }
}

/// Whether a text of several lines has swallowed a step. Prose may speak of steps, so it takes a dash or a brace.
fn holds_a_step(text: &str) -> bool {
    let words: Vec<&str> = [""].into_iter().chain(text.split_whitespace()).chain([""]).collect();
    words.array_windows().any(|&[before, word, next]| {
        let (has_dash, has_brace) = (before == "-" || word.starts_with('-'), next.starts_with('{'));
        let word = word.trim_start_matches('-');
        match word.strip_suffix(':') {
            Some(name) if is_step(name) => has_dash || has_brace,
            Some(_) => has_dash && has_brace,
            None => has_dash && keyword(word) == "power-cycle" && matches!(next, "-" | ""),
        }
    })
}

/// An event and its line.
pub(super) type Token = (Event<'static>, usize);

pub(super) struct Yaml {
    parser: Parser<'static, BufferedInput<Chars>>,
    shared: Rc<Shared>,
    nodes: usize,
}

impl Yaml {
    pub(super) fn new(chars: Chars) -> Self {
        Self { shared: Rc::clone(&chars.shared), parser: Parser::new_from_iter(chars), nodes: 0 }
    }

    /// The next event that is not a document's start or end.
    pub(super) fn token(&mut self) -> Result<Token, Flaw> {
        loop {
            let next = self.parser.next_event();
            self.shared.held.set(0);
            if let Some(flaw) = self.shared.flaw.take() {
                return Err(flaw);
            }
            match next {
                None => return Ok((Event::StreamEnd, 1)),
                Some(Ok((Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _))) => {}
                // YAML reads an over-indented step as more of the line above, and it would silently not run.
                Some(Ok((Event::Scalar(text, ScalarStyle::Plain, ..), span)))
                    if span.end.line() > span.start.line() && text.contains(" - ") =>
                {
                    return Err(Flaw::new(
                        span.end.line(),
                        "this step is indented further than the one above",
                    ));
                }
                Some(Ok((Event::Scalar(text, ..), span)))
                    if span.end.line() > span.start.line() && holds_a_step(&text) =>
                {
                    return Err(Flaw::new(
                        span.start.line(),
                        "this text runs on over a step, which would not run",
                    ));
                }
                Some(Ok((Event::Scalar(.., Some(_)), span))) => {
                    return Err(Flaw::new(span.start.line(), "put a value that starts with `!` in quotes"));
                }
                Some(Ok((event, span))) => return Ok((event, span.start.line())),
                Some(Err(error)) => {
                    return Err(Flaw::new(
                        error.marker().line(),
                        format!("not valid YAML: {}", error.info()),
                    ));
                }
            }
        }
    }

    /// Reads the whole node that `first` begins.
    pub(super) fn node(&mut self, first: Token) -> Result<Node, Flaw> {
        self.nodes = 0;
        self.nested(first, 0)
    }

    fn nested(&mut self, (event, line): Token, depth: usize) -> Result<Node, Flaw> {
        self.nodes += 1;
        if depth > MAX_DEPTH {
            return Err(Flaw::new(line, format!("nested more than {MAX_DEPTH} deep")));
        }
        if self.nodes > MAX_NODES {
            return Err(Flaw::new(line, format!("one step may hold at most {MAX_NODES} words")));
        }
        let content = match event {
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.is_empty() || text == "~" => Content::Empty,
            Event::Scalar(text, style, ..) => {
                let in_quotes = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
                Content::Text {
                    text: if in_quotes { &text } else { text.trim() }.into(),
                    quoted: style != ScalarStyle::Plain,
                }
            }
            Event::SequenceStart(..) => Content::List(self.items(depth + 1)?),
            Event::MappingStart(..) => Content::Map(self.entries(depth + 1)?),
            Event::Alias(_) => {
                return Err(Flaw::new(line, "YAML aliases are not supported; use a `repeat` step"));
            }
            _ => return Err(Flaw::new(line, "the file ends too early")),
        };
        Ok(Node { line, content })
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Node>, Flaw> {
        let mut items = Vec::new();
        loop {
            match self.token()? {
                (Event::SequenceEnd, _) => return Ok(items),
                first => items.push(self.nested(first, depth)?),
            }
        }
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<Entry>, Flaw> {
        let mut entries = Vec::new();
        let mut keys = Keys::default();
        while let Some((key, line)) = self.key(&mut keys)? {
            let first = self.token()?;
            let mut value = self.nested(first, depth)?;
            if matches!(value.content, Content::Empty) {
                value.line = line;
            }
            entries.push(Entry { key, line, value });
        }
        Ok(entries)
    }

    /// The next key of a map and its line, or `None` at the map's end.
    pub(super) fn key(&mut self, keys: &mut Keys) -> Result<Option<(String, usize)>, Flaw> {
        match self.token()? {
            (Event::MappingEnd, _) => Ok(None),
            (Event::Scalar(key, ..), line) => keys.add(&key, line).map(|()| Some((key.trim().into(), line))),
            (_, line) => Err(Flaw::new(line, "expected a word before the colon")),
        }
    }
}

/// The keys of one map so far. YAML readers usually let the last of two win, which would drop a check.
#[derive(Default)]
pub(super) struct Keys(std::collections::BTreeMap<String, usize>);

impl Keys {
    fn add(&mut self, key: &str, line: usize) -> Result<(), Flaw> {
        match self.0.insert(keyword(key), line) {
            None => Ok(()),
            Some(first) => Err(Flaw::new(
                line,
                format!("{} is given twice, first on line {first}", crate::text::quote(key)),
            )),
        }
    }
}
