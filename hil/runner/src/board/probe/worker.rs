//! The helper process's side: carries out requests with probe-rs.

use std::error::Error;
use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{process, thread};

use mino_scenario::Fault;
use probe_rs::Session;

use super::messages::{self, Reply, Request};
use super::rtt::{self, Channels};
use super::{attach, program};

pub(super) const HALT_LIMIT: Duration = Duration::from_secs(2);
/// How long letting go of the chip may take, once the runner has gone.
const GRACE: Duration = Duration::from_secs(2);

/// Serves the runner on standard input and output until that closes.
pub(crate) fn probe_helper() -> Result<(), Fault> {
    let requests = read_requests();
    let Ok(Request::Attach { selector, chip }) = requests.recv() else {
        return Err(Fault::Input("this command is only for the runner's own use".into()));
    };
    let mut worker = match attach::attach(selector.as_deref(), &chip) {
        Ok(session) => Worker { session, channels: None },
        Err(fault) => return reply(Err(fault)),
    };
    reply(Ok(Reply::Done))?;
    requests.iter().try_for_each(|request| reply(worker.carry_out(request)))
}

/// Reads on a thread of its own, which sees the runner go even while probe-rs is stuck.
fn read_requests() -> Receiver<Request> {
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

pub(super) fn reply(result: Result<Reply, Fault>) -> Result<(), Fault> {
    let reply = result.unwrap_or_else(|fault| match fault {
        Fault::Input(message) => Reply::BadInput(message),
        fault => Reply::Failed(fault.to_string()),
    });
    messages::send(io::stdout().lock(), &reply).map_err(|_| Fault::Interrupted)
}

struct Worker {
    session: Session,
    channels: Option<Channels>,
}

impl Worker {
    fn carry_out(&mut self, request: Request) -> Result<Reply, Fault> {
        if let Request::Flash { segments, force } = request {
            return program::program(&mut self.session, &segments, force);
        }
        let core = &mut self.session.core(0).map_err(probe_failed)?;
        match (request, &mut self.channels) {
            (Request::Restart { control_block }, _) => {
                rtt::restart(core, control_block).map(|()| Reply::Done)
            }
            (Request::Listen { control_block }, channels) => {
                *channels = Some(Channels::find(core, control_block)?);
                Ok(Reply::Done)
            }
            (Request::Read { limit, timeout_ms }, Some(channels)) => {
                channels.read(core, limit, Duration::from_millis(timeout_ms)).map(Reply::Bytes)
            }
            (Request::Write(bytes), Some(channels)) => channels.write(core, &bytes).map(|()| Reply::Done),
            (Request::ProgramCounter, _) => {
                // A debugger may have stopped it, and then it stays stopped.
                let was_halted = core.core_halted().map_err(probe_failed)?;
                let pc = core.halt(HALT_LIMIT).map_err(probe_failed)?.pc;
                if !was_halted {
                    core.run().map_err(probe_failed)?;
                }
                Ok(Reply::Address(pc as u32))
            }
            (request, _) => Err(Fault::Rig(format!("the probe's helper did not expect {request:?}"))),
        }
    }
}

pub(super) fn probe_failed(error: impl Error) -> Fault {
    Fault::Rig(format!("the probe's connection failed: {}", explain(&error)))
}

/// probe-rs keeps the cause at the end of a chain of errors.
pub(super) fn explain(error: &dyn Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(|error| error.to_string().trim_end_matches('.').to_owned()).collect::<Vec<_>>().join(": ")
}
