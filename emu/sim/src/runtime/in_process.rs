//! The hand-over between firmware and a host in the same process.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::inbox::Inbox;
use super::thread::{self, Host};
use crate::{Board, Crash, Device};

/// The host's end of the hand-over.
pub(crate) struct FirmwareThread {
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
    pub(crate) fn boot(
        device: &Device,
        board: &Board,
        hang_timeout: Option<Duration>,
    ) -> Result<Self, Crash> {
        let (resume, resumed) = mpsc::channel();
        let (report, reports) = mpsc::channel();
        let host =
            Arc::new(HostThread { board: board.clone(), resumed: Mutex::new(Inbox::new(resumed)), report });
        let (program, firmware_board) = (device.program.clone(), board.clone());
        thread::start(host, move || firmware_board, move |board| program(board))
            .map_err(|error| Crash::NoThread(error.to_string()))?;
        let this = Self { board: board.clone(), resume, reports: Inbox::new(reports), hang_timeout };
        this.await_report().map(|()| this)
    }

    /// Lets the firmware run up to the horizon.
    pub(crate) fn run(&self) -> Result<(), Crash> {
        // A thread that has ended has left its report.
        let _ = self.resume.send(());
        self.await_report()
    }

    /// Cuts the power and waits until the firmware is gone.
    pub(crate) fn power_off(&self) -> Result<(), Crash> {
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
                    return Err(Crash::Hang(self.hang_timeout.unwrap_or_default()));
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
        let mut world = self.board.lock_unpowered();
        let schedule = &mut world.schedule;
        schedule.strands.get_mut(schedule.running).and_then(|own| own.baton.take());
        let others: Vec<_> = schedule.strands.iter_mut().filter_map(|strand| strand.baton.take()).collect();
        drop(world);
        others.into_iter().for_each(thread::Baton::stop);
        // The host may be gone already.
        let _ = self.report.send(crash.map_or(Ok(()), Err));
    }
}
