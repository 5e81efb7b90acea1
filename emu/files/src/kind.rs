//! Kinds of file, told apart by how they begin.

use std::fmt;
use std::path::Path;

/// What a file is. One is replaced only by another of its kind, unless it is empty.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    name: &'static str,
    recognises: fn(&[u8]) -> bool,
    extensions: &'static [&'static str],
}

impl Kind {
    /// How much of a file is looked at.
    pub const HEAD_BYTES: usize = 4096;

    /// Replaces anything: for a file whose name the program made up, or which it has just read and understood.
    pub const ANY: Self = Self::new("a file", |_| true);
    /// A picture that this program made, which has its [`SIGNATURE`](Self::SIGNATURE).
    pub const PNG: Self =
        Self::new("a PNG picture of Mino's", |head| head.starts_with(b"\x89PNG") && is_signed(head));
    /// An animation that this program made.
    pub const GIF: Self =
        Self::new("a GIF animation of Mino's", |head| head.starts_with(b"GIF8") && is_signed(head));
    /// A sound that this program recorded.
    pub const WAV: Self =
        Self::new("a WAV recording of Mino's", |head| head.starts_with(b"RIFF") && is_signed(head));
    /// Wires that this program saved. Any other VCD may be somebody's capture.
    pub const VCD: Self =
        Self::new("a saved trace of Mino's", |head| head.starts_with(b"$version") && is_signed(head));
    /// A display's commands. It is read line by line, so it has no signature, and every line must fit instead.
    pub const COMMAND_LOG: Self = Self::new("a command log", |head| {
        let mut lines = head.split_inclusive(|&byte| byte == b'\n');
        let is_cut = |line: &[u8]| head.len() == Self::HEAD_BYTES && !line.ends_with(b"\n");
        lines.next().is_some_and(is_logged_command)
            && lines.all(|line| is_cut(line) || is_logged_command(line))
    });

    /// What a file says of its maker, near its start, wherever its format has room for that.
    pub const SIGNATURE: &str = "Made by Mino";

    /// A kind that `recognises` its files by their first [`HEAD_BYTES`](Self::HEAD_BYTES). The `name` follows
    /// "is not" in a message, as in "a JUnit report".
    pub const fn new(name: &'static str, recognises: fn(&[u8]) -> bool) -> Self {
        Self { name, recognises, extensions: &[] }
    }

    /// Also takes any file with one of these extensions for one of this kind, though a damaged one.
    #[must_use]
    pub const fn or_named(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }

    /// Whether a file that starts so is of this kind.
    pub fn recognises(self, start: &[u8]) -> bool {
        (self.recognises)(&start[..start.len().min(Self::HEAD_BYTES)])
    }

    pub(super) fn may_replace(self, path: &Path, head: &[u8]) -> bool {
        let is_named = |known: &&str| path.extension().is_some_and(|given| given.eq_ignore_ascii_case(known));
        // A stored picture gives way only to another.
        let name = path.to_string_lossy().to_lowercase();
        let is_stored = [".snap.png", ".snap.new.png"].iter().any(|ending| name.ends_with(ending));
        head.is_empty() || !is_stored && self.recognises(head) || self.extensions.iter().any(is_named)
    }
}

fn is_signed(head: &[u8]) -> bool {
    head.windows(Kind::SIGNATURE.len()).any(|part| part == Kind::SIGNATURE.as_bytes())
}

/// Milliseconds to three places, in a column ten wide or more, and then a command's code or room for one.
fn is_logged_command(line: &[u8]) -> bool {
    let point = line.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b' ').count();
    let [b'.', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b' ', b' ', ref rest @ ..] = line[point..] else {
        return false;
    };
    point >= 6 && (rest.starts_with(b"    ") || rest.get(2..4) == Some(b"h "))
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
