//! The bytes between the two processes.
//!
//! Only the three standard streams can be handed to a child on every system. Requests go to its standard input, each
//! after its length. Everything else shares its standard output with what the firmware prints, which keeps it all in
//! order, and is set apart by a mark that cannot occur in text.

use std::io::{self, BufRead, BufReader, Read, Stdin, Write};
use std::sync::{LazyLock, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::pipe::Watched;
use super::protocol::Message;

const MARK: [u8; 4] = *b"\xFFmno";
// What follows a mark.
const MESSAGE: u8 = b'm';
const TIME: u8 = b't';
const HEARTBEAT: u8 = b'h';
/// A time goes seven bits to the byte with the top bit set, since a newline would flush the stream.
const TIME_BYTES: usize = 10;

/// Something in the child's output.
pub(super) enum Item<'a> {
    Text(&'a [u8]),
    /// The firmware time of the text that follows.
    Time(u64),
    Heartbeat,
    Message(Message),
}

pub(super) fn encode(prefix: &[u8], value: &impl Serialize) -> io::Result<Vec<u8>> {
    let start = prefix.len() + size_of::<u64>();
    let mut bytes = Vec::with_capacity(256);
    bytes.extend_from_slice(prefix);
    bytes.resize(start, 0);
    postcard::to_io(value, &mut bytes).map_err(io::Error::other)?;
    // Standard output is written up to its last newline, and whatever follows would take a second system call.
    bytes.push(b'\n');
    let length = (bytes.len() - start) as u64;
    bytes[prefix.len()..start].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

fn decode<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<T> {
    let length = u64::from_le_bytes(read_array(input)?);
    let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
    input.take(length).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

/// Reads the parent's next message, in the firmware's process.
pub(super) fn read_request<T: DeserializeOwned>() -> io::Result<T> {
    static INPUT: LazyLock<Mutex<BufReader<Watched<Stdin>>>> =
        LazyLock::new(|| Mutex::new(BufReader::with_capacity(1 << 16, Watched::new(io::stdin()))));
    decode(&mut *INPUT.lock().unwrap_or_else(PoisonError::into_inner))
}

pub(super) fn write_message(output: &mut impl Write, message: &Message) -> io::Result<()> {
    output.write_all(&encode(&marked(MESSAGE), message)?)?;
    output.flush()
}

/// Costs no system call: it lies in the buffer until a line is printed after it.
pub(super) fn write_time(output: &mut impl Write, ms: u64) -> io::Result<()> {
    let mut bytes = [0; MARK.len() + 1 + TIME_BYTES];
    let (mark, time) = bytes.split_at_mut(MARK.len() + 1);
    mark.copy_from_slice(&marked(TIME));
    for (place, byte) in time.iter_mut().enumerate() {
        *byte = 0x80 | (ms >> (7 * place)) as u8;
    }
    output.write_all(&bytes)
}

pub(super) fn write_heartbeat(output: &mut impl Write) -> io::Result<()> {
    output.write_all(&marked(HEARTBEAT))
}

fn marked(kind: u8) -> [u8; 5] {
    [MARK[0], MARK[1], MARK[2], MARK[3], kind]
}

/// Reads the next item, and hands it to `take`.
pub(super) fn read_item<T>(input: &mut impl BufRead, take: impl FnOnce(Item<'_>) -> T) -> io::Result<T> {
    let buffer = fill(input)?;
    let text = buffer.iter().position(|&byte| byte == MARK[0]).unwrap_or(buffer.len());
    if text > 0 {
        let taken = take(Item::Text(&buffer[..text]));
        input.consume(text);
        return Ok(taken);
    }
    for (matched, byte) in MARK.into_iter().enumerate() {
        if fill(input)?[0] != byte {
            return Ok(take(Item::Text(&MARK[..matched])));
        }
        input.consume(1);
    }
    Ok(take(match read_array(input)? {
        [MESSAGE] => Item::Message(decode(input)?),
        [TIME] => {
            let bytes: [u8; TIME_BYTES] = read_array(input)?;
            Item::Time(bytes.iter().rev().fold(0, |ms, byte| ms << 7 | u64::from(byte & 0x7F)))
        }
        [HEARTBEAT] => Item::Heartbeat,
        _ => Item::Text(&MARK),
    }))
}

/// At least one byte.
fn fill(input: &mut impl BufRead) -> io::Result<&[u8]> {
    while input.fill_buf().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
    Some(input.fill_buf()?)
        .filter(|bytes| !bytes.is_empty())
        .ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_is_not_utf_8_hides_no_item_however_the_reads_fall() {
        let mut bytes = b"a\xFFm\xFF".to_vec();
        write_time(&mut bytes, u64::MAX - 10).unwrap();
        assert!(!bytes.contains(&b'\n'));
        write_heartbeat(&mut bytes).unwrap();
        bytes.push(b'b');
        write_message(&mut bytes, &Message::Started).unwrap();

        for capacity in 1..20 {
            let (mut input, mut seen) = (io::BufReader::with_capacity(capacity, &bytes[..]), Vec::new());
            while let Ok(item) = read_item(&mut input, |item| match item {
                Item::Text(text) => text.to_vec(),
                Item::Time(ms) => format!("<{}>", u64::MAX - ms).into(),
                Item::Heartbeat => b"<beat>".into(),
                Item::Message(_) => b"<message>".into(),
            }) {
                seen.extend(item);
            }
            assert_eq!(seen, b"a\xFFm\xFF<10><beat>b<message>");
        }
    }
}
