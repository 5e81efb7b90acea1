//! Boots the firmware on a thread of its own, again after every reset.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Once};
use std::{panic, thread};

use mino_link::{Identity, Link, Retained};
use mino_sim::{Board, Hardware};
use object::Object;

use crate::chip::{Chip, Socket, Watchdog};
use crate::line::FaultyLine;
use crate::pty::Pty;
use crate::{Injection, Injector};

/// How a board is served. These are also command-line arguments, for a program to flatten into its own.
#[derive(Debug, Clone, Default, clap::Args)]
#[non_exhaustive]
pub struct Options {
    /// A fault on the line, such as flip/2000 or unplug@30000; may be repeated
    ///
    /// KIND is garbage, drop, flip, repeat or stall, which pass; or mute, babble or unplug, which are for good. It
    /// strikes the bytes to the host, or with :in those to the board, after AFTER of them and again each EVERY.
    #[arg(long, value_name = "KIND[:in][@AFTER][/EVERY]")]
    pub inject: Vec<Injection>,
    /// Decides the noise of the faults
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Print the bytes and round trips so far at every reset
    #[arg(long)]
    pub stats: bool,
    /// Take SIGUSR1 as a cut in the power, which the chip's RAM does not outlast
    #[arg(long)]
    pub power_signal: bool,
}

/// A pseudo-terminal that is waiting for its board.
pub struct Server {
    socket: Arc<Socket>,
    stats: bool,
}

impl Server {
    /// Makes the pseudo-terminal.
    ///
    /// # Errors
    /// If the system has none to give.
    pub fn open(Options { inject, seed, stats, power_signal }: Options) -> io::Result<Self> {
        let injectors = inject.into_iter().map(|injection| Injector::new(injection, seed)).collect();
        let line = Mutex::new(FaultyLine { injectors, ..FaultyLine::default() });
        let socket = Socket { pty: Pty::open()?, line, unplugged: false.into(), power_cut: Arc::default() };
        if power_signal {
            #[cfg(unix)]
            signal_hook::flag::register(signal_hook::consts::SIGUSR1, Arc::clone(&socket.power_cut))?;
        }
        Ok(Self { socket: Arc::new(socket), stats })
    }

    /// The path that a host opens.
    pub fn path(&self) -> &str {
        &self.socket.pty.path
    }

    /// Calls `main` at power-on and after each reset, until a fault unplugs the board. `main` calls
    /// [`Link::run`] with the board's parts, which keep their state through resets.
    ///
    /// The build id is that of this program.
    ///
    /// # Errors
    /// If no thread can be started.
    pub fn run(
        self,
        hardware: &Hardware,
        identity: Identity,
        main: impl Fn(&Board, &Link<Chip>) + Send + Sync + 'static,
    ) -> io::Result<()> {
        record_panics();
        let (board, main) = (Board::new(hardware, 0), Arc::new(main));
        let identity = identity.build(own_build_id().unwrap_or_default().leak());
        let blank_ram = || &*Box::leak(Box::new(Retained::new()));
        let mut retained = blank_ram();
        while !self.socket.unplugged.load(Relaxed) {
            let (watchdog, (running, ended)) = (Arc::default(), mpsc::channel::<()>());
            let (chip, parts, main) = (Chip::new(&self.socket, &watchdog), board.clone(), Arc::clone(&main));
            thread::Builder::new().name("firmware".into()).spawn(move || {
                let _running = running;
                RETAINED.set(Some(retained));
                main(&parts, &Link::new(chip, identity, retained));
            })?;
            while ended.recv_timeout(Watchdog::TICK) == Err(RecvTimeoutError::Timeout) {
                if watchdog.tick() {
                    retained.record_watchdog(None);
                    break;
                }
                // Nobody looks at this glass, but its frames must not pile up.
                board.settle();
                board.take_events();
            }
            if self.socket.power_cut.swap(false, Relaxed) {
                retained = blank_ram();
            }
            self.reset();
        }
        Ok(())
    }

    fn reset(&self) {
        self.socket.pty.forget_exclusion();
        if self.stats {
            // A reader that has gone is no reason to stop the board.
            let _ = writeln!(io::stdout(), "{}", self.socket.line().counts);
        }
    }
}

thread_local! {
    /// Set on a firmware's thread.
    static RETAINED: Cell<Option<&'static Retained>> = const { Cell::new(None) };
}

/// Does for a firmware's thread what a board's panic handler does.
fn record_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if let Some(retained) = RETAINED.get() {
                retained
                    .record_panic_message(&info.payload_as_str().unwrap_or("no message"), info.location());
            }
            previous(info);
        }));
    });
}

fn own_build_id() -> Option<Vec<u8>> {
    let program = object::ReadCache::new(File::open(std::env::current_exe().ok()?).ok()?);
    Some(object::File::parse(&program).ok()?.build_id().ok()??.to_vec())
}
