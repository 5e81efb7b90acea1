//! A scenario's characters, however the file was saved.
//!
//! A UTF-8 file is read a line at a time whenever its steps are wanted, so a long scenario costs no memory.

use std::cell::Cell;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use super::error::Flaw;
use crate::files::decode_text;

const TAB_WIDTH: usize = 4;
const MAX_BYTES: u64 = 64 << 20;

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
            flaw: Rc::default(),
        })
    }
}

fn refuse_past_limit(length: u64) -> io::Result<()> {
    if length > MAX_BYTES {
        return Err(io::Error::other(format!("a scenario may be at most {} MiB", MAX_BYTES >> 20)));
    }
    Ok(())
}

/// The YAML parser takes plain characters, so a failure to read ends them and is left in `flaw`.
pub(super) struct Chars {
    lines: Box<dyn BufRead>,
    bytes: Vec<u8>,
    line: Vec<char>,
    next: usize,
    number: usize,
    /// What the first indented line began with.
    indent: Option<char>,
    pub(super) flaw: Rc<Cell<Option<Flaw>>>,
}

impl Chars {
    fn read_line(&mut self) -> io::Result<()> {
        self.bytes.clear();
        self.line.clear();
        self.next = 0;
        self.number += 1;
        self.lines.read_until(b'\n', &mut self.bytes)?;
        // The parser would take this byte for the end, and the steps after it would silently not run.
        if self.bytes.contains(&0) {
            return Err(io::Error::other("this is not a text file: it holds a zero byte"));
        }
        let text = decode_text(&self.bytes);
        // YAML forbids tabs as indentation, but editors insert them, and alone their meaning is plain.
        let indent = text.chars().next().filter(|first| matches!(first, ' ' | '\t'));
        let has_content = text.trim_start().starts_with(|first| first != '#');
        if indent.is_some_and(|indent| has_content && *self.indent.get_or_insert(indent) != indent) {
            return Err(io::Error::other(
                "some lines are indented with tabs and some with spaces; use one kind",
            ));
        }
        let rest = text.trim_start_matches('\t');
        self.line.extend(std::iter::repeat_n(' ', TAB_WIDTH * (text.len() - rest.len())).chain(rest.chars()));
        Ok(())
    }
}

impl Iterator for Chars {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        if self.next >= self.line.len()
            && let Err(error) = self.read_line()
        {
            self.flaw.set(Some(Flaw::new(self.number, error.to_string())));
            self.lines = Box::new(io::empty());
        }
        self.next += 1;
        self.line.get(self.next - 1).copied()
    }
}
