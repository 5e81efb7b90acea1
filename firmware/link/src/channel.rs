//! Handshakes, sessions and the reliable stream.
//!
//! This may be deep inside the firmware's drawing when a session ends. So it never resets the board itself: it
//! drops the rest of the stream and raises a flag, and the firmware finishes its poll, writes to storage and all.

use heapless::Vec;

use crate::retained::{NextBoot, Remembered, Retained};
use crate::window::Window;
use crate::wire::{self, Capabilities, Deframer, Ending, Hello, Incoming, Intent, ToBoard, ToHost, Welcome};
use crate::wire::{MAX_COMMANDS, MAX_FRAME, VERSION};
use crate::{Identity, Platform};

/// The longest frame from a host.
const MAX_INCOMING: usize = 64;
/// How long a port may take no byte before the frame is dropped. The host will ask for it again.
const WRITE_LIMIT_US: u64 = 250_000;
const WRITE_RETRY_US: u64 = 1000;

pub(crate) type Commands = Vec<u8, MAX_COMMANDS>;

pub(crate) struct Channel<P> {
    deframer: Deframer<MAX_INCOMING>,
    pub(crate) state: State<P>,
}

pub(crate) struct State<P> {
    pub(crate) platform: P,
    pub(crate) capabilities: Capabilities,
    pub(crate) identity: Identity,
    retained: &'static Retained,
    /// How this boot began.
    pub(crate) mode: NextBoot,
    /// The session whose silence is being timed. In [`NextBoot::Report`] it is timed but not open.
    session: Option<Remembered>,
    heard_us: u64,
    next_request: u16,
    pending: Option<Commands>,
    /// Whether the stream still belongs to the session whose request is being carried out.
    answering: bool,
    window: Window,
    pub(crate) must_reset: bool,
}

impl<P: Platform> Channel<P> {
    pub(crate) fn new(mut platform: P, identity: Identity, retained: &'static Retained) -> Self {
        let session = retained.session().filter(|session| session.next_boot != NextBoot::Play);
        let state = State {
            heard_us: platform.micros(),
            platform,
            capabilities: Capabilities::default(),
            identity,
            retained,
            mode: session.map_or(NextBoot::Play, |session| session.next_boot),
            session,
            next_request: 0,
            pending: None,
            answering: false,
            window: Window::new(),
            must_reset: false,
        };
        Self { deframer: Deframer::default(), state }
    }

    /// Deals with what the host has sent, or with its silence. Takes one small bite, and says if there was any.
    pub(crate) fn listen(&mut self) -> bool {
        self.state.platform.feed_watchdog();
        let mut buffer = [0; MAX_INCOMING];
        let count = self.state.platform.read(&mut buffer);
        for &byte in buffer.iter().take(count) {
            if let Some(Incoming::Message(message)) = self.deframer.push(byte) {
                self.state.hear(message);
            }
        }
        self.state.time_the_silence();
        count > 0
    }

    /// Listens, and rests until `until_us` if there was nothing to hear.
    pub(crate) fn rest(&mut self, until_us: Option<u64>) {
        if !self.listen() && !self.state.must_reset && self.state.pending.is_none() {
            let until_us = [until_us, self.state.silent_at_us()].into_iter().flatten().min();
            self.state.platform.wait(until_us);
        }
    }

    /// Adds to the stream, waiting for the host whenever the window is full.
    pub(crate) fn send(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            while self.state.answering && self.state.window.is_full() {
                self.rest(None);
            }
            if self.state.answering && self.state.window.push(byte) {
                self.state.flush();
            }
        }
    }
}

impl<P: Platform> State<P> {
    /// The next request's commands, and whether it is the first of its session.
    pub(crate) fn take_request(&mut self) -> Option<(Commands, bool)> {
        let commands = self.pending.take()?;
        Some((commands, !core::mem::replace(&mut self.answering, true)))
    }

    pub(crate) fn is_answering(&self) -> bool {
        self.answering
    }

    /// From here on, a reset cuts a test short.
    pub(crate) fn start_test(&mut self) {
        self.retained.set_next_boot(NextBoot::Report);
    }

    /// Sends the frame that is being filled.
    pub(crate) fn flush(&mut self) {
        if let Some(session) = self.open_session()
            && let Some(number) = self.window.close()
        {
            self.send_data(session, number);
        }
    }

    fn open_session(&self) -> Option<u32> {
        self.session.filter(|_| self.mode != NextBoot::Report).map(|session| session.nonce)
    }

    fn hear(&mut self, message: ToBoard<'_>) {
        if self.must_reset {
            return;
        }
        match message {
            ToBoard::Hello(hello) => self.greet(hello),
            ToBoard::Request { session, number, next, commands } => {
                if self.admit(session) {
                    self.window.acknowledge(next);
                    self.hear_request(session, number, commands);
                }
            }
            ToBoard::Ack { session, next } => {
                if self.admit(session) {
                    self.window.acknowledge(next);
                }
            }
            ToBoard::Close { session } => {
                if self.session.is_some_and(|timed| timed.nonce == session) {
                    self.end(Ending::Closed);
                }
                self.say_ended(session);
            }
        }
    }

    /// Whether `session` is open. If not, tells the host why.
    fn admit(&mut self, session: u32) -> bool {
        let open = self.open_session() == Some(session);
        if open {
            self.heard_us = self.platform.micros();
        } else {
            self.say_ended(session);
        }
        open
    }

    fn hear_request(&mut self, session: u32, number: u16, commands: &[u8]) {
        if number == self.next_request {
            self.next_request = number.wrapping_add(1);
            // Too many commands become one that is unknown, and so are refused.
            self.pending = Some(Commands::from_slice(commands).unwrap_or_else(|_| [u8::MAX].into()));
        } else if self.window.unacknowledged().len() == 0 {
            self.say(&ToHost::Alive { session });
        } else {
            self.window.unacknowledged().for_each(|number| self.send_data(session, number));
        }
    }

    fn greet(&mut self, Hello { version, nonce, intent, patience_ms, after }: Hello) {
        let latest = self.retained.session().map(|session| session.nonce);
        if version != VERSION {
            self.say(&ToHost::WrongVersion { nonce, version: VERSION });
        } else if intent == Intent::Ask {
            self.welcome(nonce);
        } else if latest == Some(nonce) {
            if self.admit(nonce) {
                self.welcome(nonce);
            }
        } else if after != latest {
            self.say(&ToHost::Latest { nonce, session: latest });
        } else if intent == Intent::Test {
            self.retained.begin(Remembered { nonce, patience_ms, next_boot: NextBoot::Test });
            self.drop_session();
            self.must_reset = true;
        } else if self.mode == NextBoot::Play {
            let session = Remembered { nonce, patience_ms, next_boot: NextBoot::Play };
            self.retained.begin(session);
            self.drop_session();
            (self.session, self.heard_us) = (Some(session), self.platform.micros());
            self.welcome(nonce);
        } else {
            // There is no play to watch in a test that its host has left. This hello will come again.
            self.end(Ending::Replaced);
        }
    }

    fn welcome(&mut self, nonce: u32) {
        let Identity { name, panel, buttons, build, .. } = self.identity;
        let capabilities = self.capabilities;
        let sent = Vec::from_slice(buttons).is_ok_and(|buttons| {
            self.say(&ToHost::Welcome(Welcome { nonce, capabilities, build, name, panel, buttons }))
        });
        if !sent {
            let message = "its Identity has too many buttons, or names that are too long";
            self.say(&ToHost::Ended { session: nonce, ending: Ending::Panic { message, file: "", line: 0 } });
        }
    }

    fn silent_at_us(&self) -> Option<u64> {
        let patience_ms = self.session?.patience_ms;
        (patience_ms > 0).then(|| self.heard_us + u64::from(patience_ms) * 1000)
    }

    fn time_the_silence(&mut self) {
        if self.silent_at_us().is_some_and(|limit| self.platform.micros() >= limit) {
            self.end(Ending::HostSilent);
        }
    }

    /// Goes back to normal play, through a reset if it was a test.
    fn end(&mut self, ending: Ending<'_>) {
        // The silence after a test was cut short is not what cut it short.
        if self.open_session().is_some() {
            self.retained.end(ending);
        }
        self.retained.set_next_boot(NextBoot::Play);
        self.drop_session();
        self.must_reset = self.mode != NextBoot::Play;
    }

    fn drop_session(&mut self) {
        (self.session, self.pending, self.next_request, self.answering) = (None, None, 0, false);
        self.window.restart();
    }

    fn say_ended(&mut self, session: u32) {
        self.retained.with_ending(session, |ending| {
            self.say(&ToHost::Ended { session, ending });
        });
    }

    fn send_data(&mut self, session: u32, number: u16) {
        transmit(&mut self.platform, &ToHost::Data { session, number, bytes: self.window.frame(number) });
    }

    fn say(&mut self, message: &ToHost<'_>) -> bool {
        transmit(&mut self.platform, message)
    }
}

/// Says whether the message fits a frame.
fn transmit(platform: &mut impl Platform, message: &ToHost<'_>) -> bool {
    let mut buffer = [0; MAX_FRAME];
    let Some(mut rest) = wire::encode(message, &mut buffer) else { return false };
    let mut stalled_us = None;
    while !rest.is_empty() {
        let count = platform.write(rest);
        if count > 0 {
            (rest, stalled_us) = (rest.get(count..).unwrap_or_default(), None);
            continue;
        }
        let now_us = platform.micros();
        if now_us - *stalled_us.get_or_insert(now_us) >= WRITE_LIMIT_US {
            break;
        }
        platform.feed_watchdog();
        platform.wait(Some(now_us + WRITE_RETRY_US));
    }
    true
}
