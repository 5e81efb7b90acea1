//! Where the firmware was when it faulted or hung, on systems with signals.
//!
//! The handler takes a backtrace, which is not safe in a handler: it can deadlock or fault again. But the process
//! is lost anyway, the cause is noted first, and the watchdog waits only so long for the rest.
#![expect(unsafe_code)]

use std::backtrace::Backtrace;
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use std::{mem, ptr};

use crate::Fatal;
use crate::runtime::STACK_BYTES;

/// Asks a thread where it is.
const WHERE: c_int = libc::SIGUSR2;
const SIGNALS: [c_int; 7] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGABRT, WHERE];
/// Reading debug information takes more stack than the standard library gives its own handler.
const HANDLER_STACK_BYTES: usize = 2 << 20;
/// A fault this near the end of a stack is an overflow.
const GUARD_BYTES: usize = 1 << 20;
const LONGEST_BACKTRACE: Duration = Duration::from_secs(10);

static WATCHDOG: OnceLock<Thread> = OnceLock::new();
static RUNNING: AtomicUsize = AtomicUsize::new(0);
static FAULT: OnceLock<Fatal> = OnceLock::new();
static LOCATION: OnceLock<Option<String>> = OnceLock::new();

thread_local! {
    /// An address near the start of this thread's stack, or 0 if it is not the firmware's.
    static STACK_TOP: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn install() {
    WATCHDOG.get_or_init(thread::current);
    for signal in SIGNALS {
        // SAFETY: all zeroes is a valid `sigaction`, and `handle` has the type that SA_SIGINFO asks for.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

pub(super) fn follow_this_thread() {
    if STACK_TOP.get() == 0 {
        let memory = Vec::<u8>::with_capacity(HANDLER_STACK_BYTES).leak().as_mut_ptr();
        let stack = libc::stack_t { ss_sp: memory.cast(), ss_flags: 0, ss_size: HANDLER_STACK_BYTES };
        STACK_TOP.set(ptr::from_ref(&stack).addr());
        // SAFETY: the memory is as large as is said, is never freed, and has no other user.
        unsafe { libc::sigaltstack(&stack, ptr::null_mut()) };
    }
    // SAFETY: it has no preconditions.
    RUNNING.store(unsafe { libc::pthread_self() } as usize, Ordering::Relaxed);
}

pub(super) fn fault() -> Option<Fatal> {
    FAULT.get().copied()
}

/// Stops the thread that has the turn, and returns where it was.
pub(super) fn stop_firmware() -> Option<String> {
    let running = Some(RUNNING.load(Ordering::Relaxed)).filter(|&thread| thread != 0)?;
    // SAFETY: the thread is alive, since one that ends passes the turn on first, and this one has kept it.
    unsafe { libc::pthread_kill(running as libc::pthread_t, WHERE) };
    location()
}

/// Waits for the handler to work it out.
pub(super) fn location() -> Option<String> {
    let began = Instant::now();
    while LOCATION.get().is_none() && began.elapsed() < LONGEST_BACKTRACE {
        thread::park_timeout(LONGEST_BACKTRACE.saturating_sub(began.elapsed()));
    }
    LOCATION.get()?.clone()
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
    // SAFETY: with SA_SIGINFO the system passes a valid `siginfo_t`. Only the address's number is used.
    let address = unsafe { (*info).si_addr() }.addr();
    let top = STACK_TOP.get();
    let is_overflow = top != 0 && top.wrapping_sub(address).abs_diff(STACK_BYTES) < GUARD_BYTES;
    let cause = match signal {
        WHERE => None,
        libc::SIGSEGV | libc::SIGBUS if is_overflow => Some(Fatal::StackOverflow),
        libc::SIGSEGV | libc::SIGBUS => Some(Fatal::BadAddress),
        libc::SIGABRT => Some(Fatal::Abort),
        _ => Some(Fatal::IllegalInstruction),
    };
    if let Some(cause) = cause {
        FAULT.get_or_init(|| cause);
    }
    WATCHDOG.get().inspect(|watchdog| watchdog.unpark());
    // Other threads have too small a stack for this.
    let _ = LOCATION.set(if top == 0 { None } else { users_frame(&Backtrace::force_capture().to_string()) });
    WATCHDOG.get().inspect(|watchdog| watchdog.unpark());
    loop {
        thread::sleep(LONGEST_BACKTRACE);
    }
}

/// The innermost frame of a printed backtrace that is the user's own, or else a dependency's.
fn users_frame(backtrace: &str) -> Option<String> {
    let mut frames: Vec<(&str, Option<&str>)> = Vec::new();
    for line in backtrace.lines().map(str::trim) {
        match (line.strip_prefix("at "), frames.last_mut()) {
            (Some(place), Some(frame)) => frame.1 = Some(place),
            _ => frames.push((line.split_once(": ").map_or(line, |(_, function)| function), None)),
        }
    }
    // The first frames are the handler's, which shows where this crate's source is.
    let ours = frames.iter().find_map(|(_, place)| Some(place.as_ref()?.split_once("process/signals.rs")?.0));
    frames.retain(|(function, place)| {
        let owner = function.trim_start_matches(['<', '&']).split_once("::").map(|(owner, _)| owner);
        let is_rust = place.map_or(owner.is_some(), |place| place.contains(".rs:"));
        is_rust
            && !owner.is_some_and(|owner| ["std", "core", "alloc", "mino_sim", "mino_panel"].contains(&owner))
            && !place.is_some_and(|place| {
                [Some("/rustc/"), ours].iter().flatten().any(|root| place.starts_with(root))
            })
    });
    let is_own =
        |place: &str| !Path::new(place).iter().any(|folder| folder == "registry" || folder == "checkouts");
    let (function, place) = frames.iter().find(|(_, place)| place.is_some_and(is_own)).or(frames.first())?;
    Some(place.map_or_else(|| (*function).to_owned(), |place| format!("{function} at {place}")))
}
