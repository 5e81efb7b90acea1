//! Zip archives, several of whose members can be streamed side by side.

use std::cell::RefCell;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use crate::Error;

/// The most that a member which describes the capture may hold.
const MOST_DESCRIPTION: u64 = 4 << 20;

pub(super) trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

pub(super) struct Archive<'f> {
    file: Window<'f>,
    directory: ZipArchive<Window<'f>>,
}

impl<'f> Archive<'f> {
    pub(super) fn open(file: &'f RefCell<dyn Source + 'f>) -> Result<Self, Error> {
        let file = Window { file, position: 0 };
        Ok(Self { file, directory: ZipArchive::new(file).map_err(damaged)? })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.directory.index_for_name(name).is_some()
    }

    pub(super) fn member(&mut self, name: &str) -> Result<Option<Member<'f>>, Error> {
        let Some(index) = self.directory.index_for_name(name) else { return Ok(None) };
        let entry = self.directory.by_index_raw(index).map_err(damaged)?;
        let deflated = entry.compression() == CompressionMethod::DEFLATE;
        let plain = !entry.encrypted() && (deflated || entry.compression() == CompressionMethod::STORE);
        let Some(position) = entry.data_start().filter(|_| plain) else {
            return Err(Error::Damaged("a part is encrypted, or neither stored nor deflated".to_owned()));
        };
        Ok(Some(Member {
            start: Window { position, ..self.file },
            deflated,
            packed_size: entry.compressed_size(),
            size: entry.size(),
            checksum: entry.crc32(),
        }))
    }

    /// The members called `stem` and a number, from `first` on, up to the first that is missing.
    pub(super) fn numbered(&mut self, stem: &str, first: usize) -> Result<Vec<Member<'f>>, Error> {
        (first..).map_while(|number| self.member(&format!("{stem}{number}")).transpose()).collect()
    }

    /// The whole of a small member.
    pub(super) fn description(&mut self, name: &str) -> Result<String, Error> {
        let member = self.member(name)?.ok_or(Error::UnknownFormat)?;
        if member.size > MOST_DESCRIPTION {
            return Err(Error::Damaged(format!("its {name} is longer than {} MiB", MOST_DESCRIPTION >> 20)));
        }
        let mut bytes = Vec::new();
        stream(vec![member]).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn damaged(error: ZipError) -> Error {
    Error::Damaged(error.to_string())
}

/// The `key = value` pairs of a description in the style of an INI file.
pub(super) fn settings<'t>(lines: impl Iterator<Item = &'t str>) -> impl Iterator<Item = (&'t str, &'t str)> {
    lines.filter_map(|line| line.split_once('=')).map(|(key, value)| (key.trim(), value.trim()))
}

/// A place of its own in a file that others read too.
#[derive(Clone, Copy)]
struct Window<'f> {
    file: &'f RefCell<dyn Source + 'f>,
    position: u64,
}

impl Read for Window<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Window<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let to = match to {
            SeekFrom::Current(step) => {
                SeekFrom::Start(self.position.checked_add_signed(step).ok_or(ErrorKind::InvalidInput)?)
            }
            absolute => absolute,
        };
        self.position = self.file.borrow_mut().seek(to)?;
        Ok(self.position)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Member<'f> {
    start: Window<'f>,
    deflated: bool,
    packed_size: u64,
    size: u64,
    checksum: u32,
}

/// What `members` declare that they inflate to. A [`Stream`] holds them to it.
pub(super) fn inflated_size<'m, 'f: 'm>(
    members: impl IntoIterator<Item = &'m Member<'f>>,
    most: u64,
) -> Result<u64, Error> {
    let total = members.into_iter().fold(0_u64, |total, member| total.saturating_add(member.size));
    if total > most { Err(Error::Inflates { bytes: most, idle: false }) } else { Ok(total) }
}

/// The contents of some members, one after another. Each is verified as its end is read.
pub(super) type Stream<'f> = BufReader<Members<'f>>;

pub(super) fn stream(members: Vec<Member<'_>>) -> Stream<'_> {
    BufReader::with_capacity(64 * 1024, Members { waiting: members.into_iter(), open: None })
}

pub(super) struct Members<'f> {
    waiting: std::vec::IntoIter<Member<'f>>,
    open: Option<OpenMember<'f>>,
}

struct OpenMember<'f> {
    contents: CrcReader<Box<dyn Read + 'f>>,
    left: u64,
    checksum: u32,
}

impl Read for Members<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let invalid = |cause| io::Error::new(ErrorKind::InvalidData, cause);
        loop {
            if let Some(open) = &mut self.open {
                let count = open.contents.read(buffer)?;
                open.left = (open.left.checked_sub(count as u64))
                    .ok_or_else(|| invalid("its samples are longer than it declares"))?;
                if count > 0 || buffer.is_empty() {
                    return Ok(count);
                }
                if open.left > 0 || open.contents.crc().sum() != open.checksum {
                    return Err(invalid("a checksum is wrong"));
                }
            }
            self.open = self.waiting.next().map(|member| {
                let packed = member.start.take(member.packed_size);
                let contents: Box<dyn Read> =
                    if member.deflated { Box::new(DeflateDecoder::new(packed)) } else { Box::new(packed) };
                OpenMember {
                    contents: CrcReader::new(contents),
                    left: member.size,
                    checksum: member.checksum,
                }
            });
            if self.open.is_none() {
                return Ok(0);
            }
        }
    }
}
