//! What Renode and the runner say to each other. `renode/Host.cs` and `renode/Orders.cs` are the other end.
//!
//! Every message is a kind, a time in nanoseconds since the chip's power came, two numbers and some bytes. Renode sends
//! records up to one that is a question. It then carries out orders up to [`Order::Go`] or [`Order::Boot`].
//! A pin is 16 times its port and its place in that, or 255 for none. Several are packed from the lowest byte up.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

/// Renode runs only a few milliseconds for each answer, but the computer may be busy.
const ANSWER_LIMIT: Duration = Duration::from_secs(60);
const MOST_BYTES: u32 = 1 << 20;
pub(crate) const NO_PIN: u8 = 255;

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
        pub(crate) enum Kind { $($(#[$doc])* $name,)+ }

        /// They are numbered from 1.
        const KINDS: &[Kind] = &[$(Kind::$name),+];
    };
}

kinds! {
    /// Whether the firmware has waited; on a bench, its count of instructions. Asks for the inputs, and for time to run in.
    Sync,
    /// As `Spi`, and asks for the byte that comes back.
    SpiExchange,
    /// SCL, SDA and the address byte; the rate. Asks whether it is acknowledged.
    I2cStart,
    I2cRead,
    /// Asks for the millivolts on a pin.
    Voltage,
    /// Whether the chip should now have a turn; what a bench's order came to. Further orders follow.
    Reply,
    /// Why the firmware cannot go on. It is the last kind of question, and is not answered.
    Stop,
    Reset,
    /// A pin; how it is driven, and above that pulled, each in two bits: not at all, low or high.
    Pin,
    /// A pin, and its high time in 65,536ths; the rate.
    Wave,
    /// SCK, MOSI, MISO and the mode; the rate.
    Spi,
    Parallel,
    I2cWrite,
    I2cStop,
    /// TX and RX; the rate. With no bytes, it says that the UART listens.
    Uart,
    Log,
    Rtt,
    /// The firmware has paused in its drawing.
    Rest,
    /// A port that has been read; its inputs.
    Sampled,
    /// The place of a watched variable, whose bytes have changed.
    Value,
    /// The 16 registers and the stack behind the records that follow.
    Stack,
    Note,
    Unmodelled,
    /// How the firmware seems to be stuck.
    Stuck,
    /// It has entered a loop with nothing in it.
    Parked,
    /// In a survey, the core's rate if that comes from the crystal.
    CoreClock,
}

pub(crate) struct Record {
    pub(crate) kind: Kind,
    pub(crate) nanos: u64,
    pub(crate) first: u32,
    pub(crate) second: u32,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(crate) enum Order {
    /// The time to run to; the answer.
    Go = 1,
    /// Whether every pin is to be told of.
    Survey,
    /// A pin; what is on it, as a [`Wired`].
    Wire,
    /// The SCK and CS of something that answers on SPI.
    Answerer,
    /// D0 to D7 and WR of a parallel display.
    Parallel,
    /// A variable's address and size.
    Watch,
    /// The address of RTT's control block.
    Rtt,
    Erase,
    /// An address; what to store there.
    Load,
    /// The seed, in place of a time; the vector table; whether to send stacks.
    Boot,
    /// A pin; the level that the board puts on it.
    Level,
    /// A pin; the bytes that come in on it.
    Receive,
    /// The chip is on a bench. Each order after this one is for that, and gets a [`Kind::Reply`].
    Free,
    /// Transfers for the debug port.
    Swd,
    /// An address; how many words.
    Read,
    /// An address; what to write.
    Write,
    /// Whether the reset pin is low; whether the power has been cut.
    Hold,
    /// A pin; whether it is grounded.
    Ground,
    /// A pin whose UART is to send in no time.
    Cable,
    /// The address of the link's marks; a path.
    Trace,
    /// When, from now; a pin.
    Press,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wired {
    Plain = 1,
    Display,
    /// A line of I2C, whose level depends on what the chip does by hand.
    Data,
    /// Its level may depend on what the chip has just done.
    Reactive,
}

#[derive(Default)]
pub(crate) struct Orders(Vec<u8>);

impl Orders {
    pub(crate) fn add(&mut self, order: Order, first: u32, second: u32, bytes: &[u8]) {
        self.add_timed(order, 0, [first, second], bytes);
    }

    pub(crate) fn add_timed(&mut self, order: Order, nanos: u64, [first, second]: [u32; 2], bytes: &[u8]) {
        self.0.push(order as u8);
        self.0.extend(nanos.to_le_bytes());
        self.0.extend([first, second, bytes.len() as u32].map(u32::to_le_bytes).as_flattened());
        self.0.extend(bytes);
    }
}

pub(crate) type Explain = Box<dyn Fn(&str) -> String + Send>;

pub(crate) struct Connection {
    stream: BufReader<TcpStream>,
    explain: Explain,
    pub(crate) failure: Option<String>,
}

impl Connection {
    pub(crate) fn new(stream: TcpStream, explain: Explain) -> Self {
        // It refuses only a limit of zero.
        let _ = stream.set_read_timeout(Some(ANSWER_LIMIT));
        Self { stream: BufReader::with_capacity(1 << 16, stream), explain, failure: None }
    }

    /// Gives orders, and returns the records up to the next question.
    pub(crate) fn exchange(&mut self, orders: &Orders) -> Result<Vec<Record>, String> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let outcome = self.stream.get_mut().write_all(&orders.0).and_then(|()| self.records());
        outcome.map_err(|error| {
            let what = match error.kind() {
                ErrorKind::TimedOut | ErrorKind::WouldBlock => "stopped answering",
                ErrorKind::InvalidData => "gave an answer that cannot be read",
                _ => "ended unexpectedly",
            };
            self.failure.insert((self.explain)(what)).clone()
        })
    }

    fn records(&mut self) -> io::Result<Vec<Record>> {
        let mut records: Vec<Record> = Vec::new();
        while records.last().is_none_or(|record| record.kind > Kind::Stop) {
            let [number] = self.take()?;
            let nanos = u64::from_le_bytes(self.take()?);
            let [first, second, length] = [self.take()?, self.take()?, self.take()?].map(u32::from_le_bytes);
            let kind = KINDS.get(usize::from(number).wrapping_sub(1)).filter(|_| length <= MOST_BYTES);
            let (&kind, mut bytes) = (kind.ok_or(ErrorKind::InvalidData)?, vec![0; length as usize]);
            self.stream.read_exact(&mut bytes)?;
            records.push(Record { kind, nanos, first, second, bytes });
        }
        Ok(records)
    }

    fn take<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.stream.read_exact(&mut bytes).map(|()| bytes)
    }
}
