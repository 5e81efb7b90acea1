//! The helper process's side: carries out requests with probe-rs.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{process, thread};

use mino_scenario::Fault;
use mino_sim::role::Role;
use probe_rs::Session;

use super::failure::probe_failed;
use super::fingers::Fingers;
use super::messages::{Order, Reply, reply};
use super::rtt::{self, Channels, HALT_LIMIT};
use super::{attach, program, watch};
use crate::interrupt;

/// How long letting go of the chip may take, once the runner has gone.
const GRACE: Duration = Duration::from_secs(2);
/// The most of a log that is read at once.
const LOG_BYTES: usize = 16 << 10;

/// Never returns in a program that was started again as the helper. Each way into the runner begins with this.
pub(crate) fn be_the_helper_if_asked() {
    if Role::current() == Some(Role::Probe) {
        // A test harness may have begun a line.
        let _ = writeln!(io::stdout());
        // A signal that ends the runner too must leave time to put the pins back.
        let _ = interrupt::watch();
        process::exit(i32::from(serve().is_err()));
    }
}

/// Serves the runner on standard input and output until that closes.
fn serve() -> Result<(), Fault> {
    let requests = read_requests();
    let (selector, chip, approach) = match requests.recv() {
        Ok(Order::Attach { selector, chip, approach }) => (selector, chip, approach),
        Ok(Order::Try { selector }) => return reply(attach::try_open(selector.as_deref())),
        _ => return Err(Fault::Interrupted),
    };
    let mut attachment = match attach::attach(selector.as_deref(), &chip, approach) {
        Ok(session) => Attachment { session, channels: None, fingers: Fingers::default() },
        Err(fault) => return reply(Err(fault)),
    };
    reply(Ok(Reply::Done))?;
    requests.iter().try_for_each(|request| reply(attachment.carry_out(request)))
}

/// Reads on a thread of its own, which sees the runner go even while probe-rs is stuck.
fn read_requests() -> Receiver<Order> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        let mut requests =
            io::stdin().lock().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
        let _ = requests.try_for_each(|request| sender.send(request));
        drop(sender);
        thread::sleep(GRACE);
        process::exit(3);
    });
    requests
}

struct Attachment {
    session: Session,
    channels: Option<Channels>,
    fingers: Fingers,
}

impl Drop for Attachment {
    fn drop(&mut self) {
        // Nobody is left to be told if this fails.
        let _ = self.session.core(0).and_then(|mut core| self.fingers.release_all(&mut core));
    }
}

impl Attachment {
    fn carry_out(&mut self, request: Order) -> Result<Reply, Fault> {
        if let Order::Flash { segments, force } = request {
            return program::program(&mut self.session, &segments, force);
        }
        let core = &mut self.session.core(0).map_err(probe_failed)?;
        match (request, &mut self.channels) {
            (Order::Restart { control_block }, _) => rtt::restart(core, control_block).map(|()| Reply::Done),
            (Order::Listen { control_block }, channels) => {
                *channels = Some(Channels::find(core, control_block)?);
                Ok(Reply::Done)
            }
            (Order::Read { limit, timeout_ms }, Some(channels)) => {
                channels.read(core, limit, Duration::from_millis(timeout_ms)).map(Reply::Bytes)
            }
            (Order::Write(bytes), Some(channels)) => channels.write(core, &bytes).map(|()| Reply::Done),
            (Order::ProgramCounter, _) => {
                // A debugger may have stopped it, and then it stays stopped.
                let was_halted = core.core_halted().map_err(probe_failed)?;
                let pc = core.halt(HALT_LIMIT).map(|halted| halted.pc);
                // Even a halt that was not seen to work may have.
                if !was_halted {
                    core.run().map_err(probe_failed)?;
                }
                Ok(Reply::Address(pc.map_err(probe_failed)? as u32))
            }
            (Order::Catch { control_block }, channels) => {
                self.fingers
                    .release_all(core)
                    .and_then(|()| core.reset_and_halt(HALT_LIMIT))
                    .map_err(probe_failed)?;
                *channels = control_block.map(|address| Channels::wipe(core, address)).transpose()?;
                Ok(Reply::Done)
            }
            (Order::Start, _) => watch::start(core).map(|()| Reply::Done),
            (Order::Press(name, finger), _) => {
                self.fingers.press(core, name, finger).map(|()| Reply::Done).map_err(probe_failed)
            }
            (Order::Release(name), _) => {
                let was_felt = self.fingers.release(core, &name).map_err(probe_failed)?;
                Ok(if was_felt { Reply::Done } else { Reply::Unchanged })
            }
            (Order::Peek { address, words }, _) => {
                watch::peek(core, address, words).map(Reply::Bytes).map_err(probe_failed)
            }
            (Order::Look, channels) => {
                let stopped =
                    self.fingers.keep(core).and_then(|()| watch::post_mortem(core)).map_err(probe_failed)?;
                let log = channels.as_mut().map(|channels| channels.read(core, LOG_BYTES, Duration::ZERO));
                Ok(Reply::Seen { log: log.transpose()?.unwrap_or_default(), stopped })
            }
            (request, _) => Err(Fault::Rig(format!("the probe's helper did not expect {request:?}"))),
        }
    }
}
