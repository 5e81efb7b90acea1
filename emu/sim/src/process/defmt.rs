//! defmt's lines, into the firmware's log.
//!
//! A frame names its format string by the low 16 bits of a symbol's address, and that symbol's name holds the string.
//! The firmware's process sends each frame to the parent, which is the same program and reads its own symbols once.
#![expect(unsafe_code)]

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use defmt_decoder::{Encoding, StringEntry, Table, TableEntry, Tag};
use object::{Object, ObjectSymbol};

use super::child::{self, BOARD};
use super::protocol::Message;
use crate::runtime;

/// A symbol whose address shows where the system has put the program.
// SAFETY: nothing else has this name.
#[unsafe(export_name = "MINO_DEFMT_ANCHOR")]
static ANCHOR: u8 = 0;

static SYMBOLS: LazyLock<Option<Symbols>> = LazyLock::new(read_symbols);
static TABLES: LazyLock<Mutex<HashMap<u16, Option<Table>>>> = LazyLock::new(Mutex::default);

thread_local! {
    static FRAME: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

struct Symbols {
    /// The format strings, each with its distance from the anchor.
    entries: Vec<(u64, TableEntry)>,
    /// The firmware's own, which is read past: the log has its own times.
    timestamp: Option<TableEntry>,
}

#[defmt::global_logger]
struct Logger;

// SAFETY: each thread has a frame of its own, so nothing is shared.
unsafe impl defmt::Logger for Logger {
    fn acquire() {
        FRAME.with_borrow_mut(Vec::clear);
    }

    unsafe fn flush() {}

    unsafe fn release() {
        if BOARD.get().is_some() {
            child::send(&Message::Defmt { anchor: anchor(), frame: FRAME.with_borrow(Vec::clone) });
        } else if let Some(board) = runtime::current_board() {
            let line = FRAME.with_borrow(|frame| decode(anchor(), frame));
            board.lock().log_text(&format!("{line}\n"));
        }
    }

    unsafe fn write(bytes: &[u8]) {
        FRAME.with_borrow_mut(|frame| frame.extend_from_slice(bytes));
    }
}

// On a chip, defmt's linker script gives these two only if the firmware has none. Weak symbols do the same.
cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        std::arch::global_asm!(
            ".pushsection .text.mino_defmt, \"ax\"",
            ".balign 4",
            ".weak _defmt_timestamp, _defmt_panic",
            "_defmt_timestamp: ret",
            cfg_select! {
                target_arch = "x86_64" => "_defmt_panic: jmp {panic}",
                _ => "_defmt_panic: b {panic}",
            },
            ".popsection",
            panic = sym panic,
        );
    }
    _ => {
        defmt::timestamp!("");

        #[defmt::panic_handler]
        fn panic_handler() -> ! {
            panic()
        }
    }
}

/// defmt's `panic!`, `assert!` and `unwrap!` log their message and then come here.
fn panic() -> ! {
    let line = FRAME.with_borrow(|frame| (!frame.is_empty()).then(|| decode(anchor(), frame)));
    let message = line.as_deref().map_or("defmt logged no message", |line| line.trim_start_matches("ERROR "));
    runtime::crash(crate::Crash::Panic { message: message.to_owned(), location: None })
}

fn anchor() -> u64 {
    std::ptr::from_ref(&ANCHOR).addr() as u64
}

/// The line for a frame from a process whose anchor lies at this address.
pub(super) fn decode(anchor: u64, frame: &[u8]) -> String {
    let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
    let table = tables.entry(anchor as u16).or_insert_with(|| table(anchor));
    match table.as_ref().map(|table| table.decode(frame)) {
        Some(Ok((frame, _))) => match frame.level() {
            Some(level) => format!("{} {}", level.as_str().to_uppercase(), frame.display_message()),
            None => frame.display_message().to_string(),
        },
        Some(Err(_)) => format!("(a defmt line that cannot be decoded: {frame:02x?})"),
        None => "(a defmt line, which cannot be decoded because the program has no symbols)".to_owned(),
    }
}

/// A table has no constructor but that for a chip's ELF file, so this one is made through serde.
fn table(anchor: u64) -> Option<Table> {
    let index = |offset: u64| usize::from(offset.wrapping_add(anchor) as u16);
    let symbols = SYMBOLS.as_ref()?;
    let entries: HashMap<_, _> =
        symbols.entries.iter().map(|(offset, entry)| (index(*offset), entry)).collect();
    serde_json::from_value(serde_json::json!({
        "entries": entries, "timestamp": symbols.timestamp, "bitflags": {}, "encoding": Encoding::Raw
    }))
    .ok()
}

fn read_symbols() -> Option<Symbols> {
    let program = object::ReadCache::new(std::fs::File::open(super::program().ok()?).ok()?);
    let program = object::File::parse(&program).ok()?;
    let (mut anchor, mut timestamp, mut entries) = (None, None, Vec::new());
    for symbol in program.symbols() {
        // Mach-O puts an underscore before every name.
        match symbol.name().unwrap_or_default().trim_start_matches('_') {
            "MINO_DEFMT_ANCHOR" => anchor = Some(symbol.address()),
            name if name.starts_with('{') => match entry(name) {
                Some((Tag::Timestamp, entry)) => timestamp = Some(entry),
                Some((_, entry)) => entries.push((symbol.address(), entry)),
                None => {}
            },
            _ => {}
        }
    }
    let anchor = anchor?;
    let entries = entries.into_iter().map(|(address, entry)| (address.wrapping_sub(anchor), entry)).collect();
    Some(Symbols { entries, timestamp })
}

fn entry(symbol: &str) -> Option<(Tag, TableEntry)> {
    let fields: serde_json::Value = serde_json::from_str(symbol).ok()?;
    let tag = match fields["tag"].as_str()?.strip_prefix("defmt_")? {
        "prim" => Tag::Prim,
        "derived" => Tag::Derived,
        "bitflags" => Tag::Bitflags,
        "timestamp" => Tag::Timestamp,
        "write" => Tag::Write,
        "str" => Tag::Str,
        "println" => Tag::Println,
        "trace" => Tag::Trace,
        "debug" => Tag::Debug,
        "info" => Tag::Info,
        "warn" => Tag::Warn,
        "error" => Tag::Error,
        _ => return None,
    };
    let string = StringEntry::new(tag.clone(), fields["data"].as_str()?.to_owned());
    Some((tag, TableEntry::new(string, symbol.to_owned())))
}
