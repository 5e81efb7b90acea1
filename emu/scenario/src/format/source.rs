//! A scenario's characters, however the file was saved.
//!
//! A UTF-8 file is read a piece at a time whenever its steps are wanted, so a long scenario costs no memory.

use std::cell::Cell;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use super::error::Flaw;
use crate::files::{self, decode_text};

const TAB_WIDTH: usize = 4;
const MAX_BYTES: u64 = 64 << 20;
/// A longer line is read in pieces.
const PIECE_BYTES: u64 = 16 << 10;
/// The parser holds whatever could still turn out to be a key, at about a hundred times its size.
const MAX_HELD_CHARS: usize = 1 << 20;

#[derive(Debug, Clone)]
pub(super) enum Source {
    File { path: PathBuf, stamp: Stamp },
    Text(Arc<[u8]>),
}

/// Length and time of last change.
type Stamp = (u64, Option<SystemTime>);

fn stamp(metadata: &Metadata) -> Stamp {
    (metadata.len(), metadata.modified().ok())
}

impl Source {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let metadata = file.get_ref().metadata()?;
        refuse_past_limit(metadata.len())?;
        files::refuse_lfs_pointer(file.fill_buf()?)?;
        if metadata.is_file() && !matches!(file.fill_buf()?, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Ok(Self::File { path: path.into(), stamp: stamp(&metadata) });
        }
        let mut bytes = Vec::new();
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        refuse_past_limit(bytes.len() as u64)?;
        Ok(Self::Text(decode_text(&bytes).into_bytes().into()))
    }

    pub(super) fn chars(&self) -> io::Result<Chars> {
        let lines: Box<dyn BufRead> = match self {
            Self::Text(text) => Box::new(Cursor::new(Arc::clone(text))),
            Self::File { path, stamp: checked } => {
                let file = File::open(path)?;
                if stamp(&file.metadata()?) != *checked {
                    return Err(io::Error::other("it has changed since the run began"));
                }
                Box::new(BufReader::new(file))
            }
        };
        Ok(Chars {
            lines,
            bytes: Vec::new(),
            line: Vec::new(),
            next: 0,
            number: 0,
            indent: None,
            ends_line: true,
            has_begun: false,
            row: Row::Blank,
            shared: Rc::default(),
        })
    }
}

fn refuse_past_limit(length: u64) -> io::Result<()> {
    if length > MAX_BYTES {
        return Err(io::Error::other(format!("a scenario may be at most {} MiB", MAX_BYTES >> 20)));
    }
    Ok(())
}

/// What passes between the characters and their reader, around the YAML parser.
#[derive(Default)]
pub(super) struct Shared {
    /// The parser takes plain characters, so a failure to read ends them and is left here.
    pub(super) flaw: Cell<Option<Flaw>>,
    /// What the parser has taken since it last gave anything, without white space and lines of comment.
    pub(super) held: Cell<usize>,
}

/// What a line holds so far.
#[derive(Clone, Copy, PartialEq)]
enum Row {
    Blank,
    Comment,
    Content,
}

pub(super) struct Chars {
    lines: Box<dyn BufRead>,
    bytes: Vec<u8>,
    line: Vec<char>,
    next: usize,
    number: usize,
    /// What the first indented line began with.
    indent: Option<char>,
    /// Whether the last piece ended its line.
    ends_line: bool,
    /// Whether anything but comments and `---` has been read.
    has_begun: bool,
    row: Row,
    pub(super) shared: Rc<Shared>,
}

impl Chars {
    fn read_piece(&mut self) -> io::Result<()> {
        self.bytes.clear();
        self.line.clear();
        self.next = 0;
        self.lines.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut self.bytes)?;
        if self.bytes.is_empty() {
            // The parser asks past the end many times.
            self.lines = Box::new(io::empty());
        }
        let starts_line = std::mem::replace(&mut self.ends_line, self.bytes.ends_with(b"\n"));
        self.number += usize::from(starts_line);
        // A piece ends with a whole character.
        for _ in 0..3 {
            if let [byte @ 0x80..0xc0, ..] = *self.lines.fill_buf()?
                && !self.ends_line
            {
                self.bytes.push(byte);
                self.lines.consume(1);
            }
        }
        // The parser would take this byte for the end, and the steps after it would silently not run.
        if self.bytes.contains(&0) {
            return Err(io::Error::other("this is not a text file: it holds a zero byte"));
        }
        let text = decode_text(&self.bytes);
        // Editors break the line at these and YAML does not, so a step could hide in a comment.
        if text
            .split(['\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'])
            .skip(1)
            .any(|rest| text.contains('#') && rest.trim_start().starts_with("- "))
        {
            return Err(io::Error::other(
                "a step follows a line break that YAML does not know; type it again",
            ));
        }
        let rest = if starts_line { self.start_line(&text)? } else { &text };
        self.line.extend(rest.chars());
        Ok(())
    }

    /// Returns what is left of the text.
    fn start_line<'t>(&mut self, text: &'t str) -> io::Result<&'t str> {
        let content = text.trim();
        let has_content = content.starts_with(|first| first != '#');
        if has_content
            && content != "---"
            && !std::mem::replace(&mut self.has_begun, true)
            && content.starts_with('{')
        {
            // After this mark JSON cannot be a key, so the parser need not hold it all to find out.
            self.line.extend("--- ".chars());
            return Ok(text.trim_start());
        }
        // YAML forbids tabs as indentation, but editors insert them, and alone their meaning is plain.
        let indent = text.chars().next().filter(|first| matches!(first, ' ' | '\t'));
        if indent.is_some_and(|indent| has_content && *self.indent.get_or_insert(indent) != indent) {
            return Err(io::Error::other(
                "some lines are indented with tabs and some with spaces; use one kind",
            ));
        }
        let rest = text.trim_start_matches('\t');
        self.line.extend(std::iter::repeat_n(' ', TAB_WIDTH * (text.len() - rest.len())));
        Ok(rest)
    }

    fn take_next(&mut self) -> io::Result<Option<char>> {
        if self.next >= self.line.len() {
            self.read_piece()?;
        }
        let Some(&next) = self.line.get(self.next) else { return Ok(None) };
        self.next += 1;
        match (next, self.row) {
            ('\n' | '\r', _) => self.row = Row::Blank,
            ('#', Row::Blank) => self.row = Row::Comment,
            (' ' | '\t', _) | (_, Row::Comment) => {}
            _ if self.shared.held.get() == MAX_HELD_CHARS => {
                let cause = "a text, or brackets that start a line or a step, may hold at most 1 MiB";
                return Err(io::Error::other(cause));
            }
            _ => {
                self.row = Row::Content;
                self.shared.held.set(self.shared.held.get() + 1);
            }
        }
        Ok(Some(next))
    }
}

impl Iterator for Chars {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        self.take_next().unwrap_or_else(|error| {
            self.shared.flaw.set(Some(Flaw::new(self.number.max(1), error.to_string())));
            self.lines = Box::new(io::empty());
            self.line.clear();
            None
        })
    }
}
