//! Lines and words from a stream of text, through a buffer of fixed size.

use std::io::{ErrorKind, Read};

use crate::Error;

/// Also the longest word, and the longest line that comes in one piece.
pub(crate) const BUFFER: usize = 256 * 1024;

pub(crate) struct Text<'r> {
    reader: Box<dyn Read + 'r>,
    buffer: Vec<u8>,
    /// What has not been handed out is `buffer[start..end]`.
    start: usize,
    end: usize,
    ended: bool,
    /// Line feeds and carriage returns in what has left the buffer. Files end lines with either or both.
    breaks: [u64; 2],
    /// Where the last line or word began.
    last: usize,
    /// Set for compressed text.
    most_inflated: Option<u64>,
    read: u64,
    read_at_last_activity: u64,
}

/// A line, or as much of one as the buffer holds.
pub(crate) struct Piece<'t> {
    pub(crate) bytes: &'t [u8],
    pub(crate) ends_line: bool,
}

impl<'r> Text<'r> {
    pub(crate) fn new(reader: impl Read + 'r, most_inflated: Option<u64>) -> Result<Self, Error> {
        let decoder =
            encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        let mut text = Self {
            reader: Box::new(decoder),
            buffer: vec![0; BUFFER],
            start: 0,
            end: 0,
            ended: false,
            breaks: [0; 2],
            last: 0,
            most_inflated,
            read: 0,
            read_at_last_activity: 0,
        };
        text.refill()?;
        Ok(text)
    }

    /// The text that comes next, as far as it has been read.
    pub(crate) fn peek(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Whether [`peek`](Self::peek) reaches the end of the file.
    pub(crate) fn has_ended(&self) -> bool {
        self.ended
    }

    /// Says that the text is still telling of something on the wires.
    #[inline]
    pub(crate) fn note_activity(&mut self) {
        self.read_at_last_activity = self.read;
    }

    /// The next piece of a line. Empty lines may be left out.
    pub(crate) fn piece(&mut self) -> Result<Option<Piece<'_>>, Error> {
        loop {
            let found = memchr::memchr2(b'\n', b'\r', self.peek());
            let waiting = self.end - self.start;
            if found.is_none() && !self.ended && waiting < BUFFER {
                self.refill()?;
                continue;
            }
            let length = found.unwrap_or(waiting);
            self.last = self.start;
            self.start += length;
            self.start += self.peek().iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
            let piece = Piece { bytes: &self.buffer[self.last..][..length], ends_line: length < BUFFER };
            return Ok((waiting > 0).then_some(piece));
        }
    }

    /// The next run of anything but white space.
    #[inline]
    pub(crate) fn word(&mut self) -> Result<Option<&[u8]>, Error> {
        loop {
            self.start += self.peek().iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            self.last = self.start;
            let length = self.peek().iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
            if self.start + length < self.end || self.ended {
                self.start += length;
                return Ok((length > 0).then(|| &self.buffer[self.last..self.start]));
            }
            if length == BUFFER {
                return Err(self.error(format!("a word is longer than {} KiB", BUFFER / 1024)));
            }
            self.refill()?;
        }
    }

    /// Blames the last line or word.
    #[cold]
    pub(crate) fn error(&self, cause: String) -> Error {
        let [feeds, returns] = self.breaks_before(self.last);
        Error::Syntax { line: 1 + feeds.max(returns), cause }
    }

    fn breaks_before(&self, index: usize) -> [u64; 2] {
        let count = |byte| memchr::memchr_iter(byte, &self.buffer[..index]).count() as u64;
        [self.breaks[0] + count(b'\n'), self.breaks[1] + count(b'\r')]
    }

    #[cold]
    fn refill(&mut self) -> Result<(), Error> {
        self.breaks = self.breaks_before(self.start);
        self.buffer.copy_within(self.start..self.end, 0);
        (self.last, self.start, self.end) = (0, 0, self.end - self.start);
        while self.end < BUFFER && !self.ended {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(count) => {
                    (self.end, self.read, self.ended) =
                        (self.end + count, self.read + count as u64, count == 0)
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        let idle = self.read - self.read_at_last_activity;
        match self.most_inflated {
            Some(most) if self.read > most => Err(Error::Inflates { bytes: most, idle: false }),
            Some(most) if idle > most / 16 => Err(Error::Inflates { bytes: most / 16, idle: true }),
            _ => Ok(()),
        }
    }
}
