//! The hand-over between firmware and a host in the same process.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::orders::{self, Given, Next, Order};
use crate::runtime::{self, Host, Inbox};
use crate::{Board, Crash, Device, Fatal, Options, StepError};

/// A device whose firmware runs on a thread of this process.
pub(crate) struct InProcess {
    device: Device,
    pub(crate) board: Board,
    hang_timeout: Option<Duration>,
    firmware: Result<FirmwareThread, Crash>,
}

impl InProcess {
    pub(crate) fn power_on(device: &Device, options: &Options) -> Self {
        let (board, hang_timeout) = (Board::holding(options.cold_world(device)), options.patience());
        let set_up = options.set_up(&mut board.lock());
        let mut this = Self { device: device.clone(), board, hang_timeout, firmware: Err(Crash::NotBooted) };
        // A crash is kept.
        let _ = set_up.and_then(|()| this.boot()).map_err(|crash| this.give_up(crash));
        this
    }

    pub(crate) fn crash(&self) -> Option<Crash> {
        self.firmware.as_ref().err().cloned()
    }

    pub(crate) fn give(&mut self, order: &Order) -> Result<Given, StepError> {
        let firmware = self.firmware.as_ref().map_err(Crash::clone)?;
        let next = orders::begin(&mut self.board.lock(), order)?;
        let ran = match next {
            Next::Rest(takes_ms) => return Ok(Given::Done { takes_ms }),
            Next::Run => firmware.run(),
            Next::PowerCycle => firmware.power_off(),
        };
        let given = ran.and_then(|()| {
            if self.board.is_powered() {
                return Ok(Given::Done { takes_ms: 0 });
            }
            self.board.restore_power();
            self.boot().map(|()| Given::Rebooted)
        });
        Ok(given.map_err(|crash| self.give_up(crash))?)
    }

    /// Boots until the power holds.
    fn boot(&mut self) -> Result<(), Crash> {
        loop {
            self.firmware = Ok(FirmwareThread::boot(&self.device, &self.board, self.hang_timeout)?);
            if self.board.is_powered() {
                return Ok(());
            }
            self.board.restore_power();
        }
    }

    fn give_up(&mut self, crash: Crash) -> Crash {
        self.board.cut_power();
        self.board.try_lock().iter_mut().for_each(|world| world.emit_findings());
        self.firmware = Err(crash.clone());
        crash
    }
}

impl Drop for InProcess {
    fn drop(&mut self) {
        self.board.cut_power();
    }
}

/// The host's end of the hand-over.
struct FirmwareThread {
    board: Board,
    resume: Sender<()>,
    reports: Inbox<Result<(), Crash>>,
    hang_timeout: Option<Duration>,
}

/// The firmware's end.
struct HostThread {
    board: Board,
    resumed: Mutex<Inbox<()>>,
    report: Sender<Result<(), Crash>>,
}

impl FirmwareThread {
    /// Boots the firmware, which runs until it first waits for a later time.
    fn boot(device: &Device, board: &Board, hang_timeout: Option<Duration>) -> Result<Self, Crash> {
        let (resume, resumed) = mpsc::channel();
        let (report, reports) = mpsc::channel();
        let host =
            Arc::new(HostThread { board: board.clone(), resumed: Mutex::new(Inbox::new(resumed)), report });
        let (program, firmware_board) = (device.program.clone(), board.clone());
        runtime::start(host, move || firmware_board, move |board| program(board))
            .map_err(|error| Crash::NoThread(error.to_string()))?;
        let this = Self { board: board.clone(), resume, reports: Inbox::new(reports), hang_timeout };
        this.await_report().map(|()| this)
    }

    /// Lets the firmware run up to the horizon.
    fn run(&self) -> Result<(), Crash> {
        // A thread that has ended has left its report.
        let _ = self.resume.send(());
        self.await_report()
    }

    /// Cuts the power and waits until the firmware is gone.
    fn power_off(&self) -> Result<(), Crash> {
        self.board.cut_power();
        self.run()
    }

    fn await_report(&self) -> Result<(), Crash> {
        loop {
            let progress = self.board.progress();
            match self.reports.receive(self.hang_timeout) {
                Ok(report) => return report,
                Err(RecvTimeoutError::Disconnected) => return Err(Crash::Returned),
                Err(RecvTimeoutError::Timeout) if self.board.progress() == progress => {
                    return Err(Crash::Fatal {
                        cause: Fatal::Hang(self.hang_timeout.unwrap_or_default()),
                        location: None,
                    });
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

impl Host for HostThread {
    fn take_turn(&self, _board: &Board, publish: &dyn Fn()) -> bool {
        publish();
        self.report.send(Ok(())).is_ok() && self.resumed.lock().is_ok_and(|inbox| inbox.receive(None).is_ok())
    }

    fn ended(&self, crash: Option<Crash>) {
        // The other threads must be gone before the power comes back.
        self.board.cut_power();
        runtime::stop_other_threads(&self.board);
        // The host may be gone already.
        let _ = self.report.send(crash.map_or(Ok(()), Err));
    }
}
