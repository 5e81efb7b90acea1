//! The firmware's process.
//!
//! Orders are read and carried out on whichever of the firmware's threads has the turn, so that no further thread
//! has to be woken. The main thread is left to the [`watchdog`].

use std::io::{self, Write};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::protocol::{Answer, Boot, Message, Reply, Request};
use super::remains::Remains;
use super::{logger, pipe, stream, transcript, watchdog};
use crate::orders::{self, Look, Next, Seen, Standing};
use crate::part::Slot;
use crate::runtime::{self, Host};
use crate::world::{LogStream, World};
use crate::{Board, Crash, Device};

pub(super) static BOARD: OnceLock<Board> = OnceLock::new();
/// Held while a message is written, which may take several writes.
pub(super) static SENDING: Mutex<()> = Mutex::new(());
/// The parent's first message, if it had to be read before the firmware's turn.
static BOOT: Mutex<Option<Boot>> = Mutex::new(None);

fn read_boot() -> Boot {
    stream::read_request().unwrap_or_else(|_| exit())
}

pub(super) fn inherit_transcript() {
    BOOT.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| {
        let mut boot = read_boot();
        transcript::inherit(boot.earlier.drain(..).map(|replies| replies.into_vec()).collect());
        boot
    });
}

/// Becomes one boot of the firmware, for the program that started this one.
#[doc(hidden)]
pub fn serve_boot(device: &Device) -> ! {
    let boot = BOOT.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_else(read_boot);
    if boot.device != device.name() {
        let found = format!("started again, the program made the device {:?} instead", device.name());
        crash(Crash::NoProcess(found));
    }
    if boot.takes_log {
        logger::install();
    }
    let hang_timeout = boot.options.patience();
    let (device, program) = (device.clone(), device.program.clone());
    watchdog::prepare();
    let host = Arc::new(Parent::default());
    let started = runtime::start(host, move || power_on(&device, boot), move |board| program(board));
    if let Err(error) = started {
        crash(Crash::NoThread(error.to_string()));
    }
    watchdog::watch(hang_timeout)
}

fn power_on(device: &Device, Boot { options, remains, .. }: Boot) -> Board {
    let mut world = match remains.map(|remains| postcard::from_bytes::<Remains>(&remains)) {
        Some(Ok(remains)) => {
            let mut world = remains.restore(&options.hardware(device), options.seed);
            options.watch(&mut world);
            world
        }
        Some(Err(error)) => {
            crash(Crash::NoProcess(format!("what the last boot left is unreadable: {error}")))
        }
        None => {
            let mut world = options.cold_world(device);
            world.parts.iter_mut().for_each(Slot::prepare_to_be_kept);
            options.set_up(&mut world).unwrap_or_else(|refusal| crash(refusal));
            world
        }
    };
    world.log_stream = Some(LogStream { time: print_time, line: print_line });
    world.hand_over = Some(lose_power);
    send(&Message::Started);
    BOARD.get_or_init(|| Board::holding(world)).clone()
}

/// With what is left of its last request.
#[derive(Default)]
struct Parent(Mutex<Request>);

impl Host for Parent {
    fn take_turn(&self, board: &Board, publish: &dyn Fn()) -> bool {
        let mut request = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut answer = Answer::Done { takes_ms: 0 };
        loop {
            if request.look == Some(Look::Values) {
                publish();
            }
            let reply = reply(&mut board.lock(), answer, request.look);
            let goes_on = reply.is_uneventful() && !request.orders.is_empty();
            watchdog::paused(|| {
                send(&Message::Reply(Box::new(reply)));
                if !goes_on {
                    *request = stream::read_request().unwrap_or_else(|_| exit());
                    pipe::set_crowded(request.is_crowded);
                }
            });
            let world = &mut board.lock();
            answer = match request.orders.pop_front().map(|order| orders::begin(world, &order)) {
                None => Answer::Done { takes_ms: 0 },
                Some(Ok(Next::Rest(takes_ms))) => Answer::Done { takes_ms },
                Some(Ok(Next::Run)) => return true,
                Some(Ok(Next::PowerCycle)) => lose_power(world),
                Some(Err(refusal)) => Answer::Refused(refusal),
            };
        }
    }

    fn ended(&self, cause: Option<Crash>) {
        crash(cause.unwrap_or(Crash::Returned));
    }

    fn aborting(&self, cause: Crash) {
        crash(cause);
    }

    fn thread_resumed(&self) {
        watchdog::follow_this_thread();
    }
}

fn reply(world: &mut World, answer: Answer, looks: impl IntoIterator<Item = Look>) -> Reply {
    Reply {
        has_logger: logger::is_wanted(&answer),
        answer,
        standing: Some(Standing::of(world)),
        events: std::mem::take(&mut world.events),
        seen: Seen::of(world, looks),
    }
}

fn lose_power(world: &mut World) -> ! {
    let answer = match Remains::of(world) {
        // Writing to a vector cannot fail.
        Ok(remains) => Answer::PowerCut(postcard::to_stdvec(&remains).unwrap_or_default()),
        Err(cause) => Answer::Crashed(cause),
    };
    send(&Message::Reply(Box::new(reply(world, answer, None))));
    exit()
}

fn crash(cause: Crash) -> ! {
    send(&last_words(cause));
    exit()
}

/// The reply to a crash, with as much of the board as is within reach.
pub(super) fn last_words(cause: Crash) -> Message {
    let everything = [Look::Values, Look::Picture, Look::Trace, Look::Memories];
    Message::Reply(Box::new(match BOARD.get().and_then(Board::try_lock) {
        Some(mut world) => {
            // What the unfinished frame has found may be why, as when a miswired bus gives an error to unwrap.
            world.emit_findings();
            reply(&mut world, Answer::Crashed(cause), everything)
        }
        None => Reply::lost(cause),
    }))
}

pub(super) fn send(message: &Message) {
    let mut output = io::stdout().lock();
    let _sending = SENDING.lock();
    if stream::write_message(&mut output, message).is_err() {
        exit();
    }
}

// If these two fail the parent is gone, which the watchdog finds out.

fn print_time(ms: u64) {
    let _ = stream::write_time(&mut io::stdout(), ms);
}

pub(super) fn print_line(line: &str) {
    let _ = writeln!(io::stdout(), "{line}");
}

/// Ends the process as a power cut would, with no destructor run.
pub(super) fn exit() -> ! {
    std::process::exit(0)
}
