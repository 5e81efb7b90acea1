//! Where the firmware was, from its registers, its stack and its ELF file.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;

use addr2line::Loader;
use addr2line::gimli::{
    BaseAddresses, CfaRule, DebugFrame, LittleEndian, Register, RegisterRule, UnwindContext, UnwindSection,
};
use mino_sim::Call;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::{Elf, Program};

const SP: usize = 13;
const LR: usize = 14;
const PC: usize = 15;
/// Return addresses from here on lead out of an exception.
const EXCEPTION_RETURN: u32 = 0xFFFF_FF00;
const MOST_FRAMES: usize = 32;
const MOST_CALLERS_SHOWN: usize = 3;
/// Parts of a path, in lower case, that show a file to be a library's or a display driver's.
const LIBRARIES: &str = "/rustc/ /registry/ /checkouts/ _hal_driver/ /cmsis/ /middlewares/ /framework- /libdeps/ /arduino15/ \
    /newlib /lvgl/ /u8g2 /zephyr/drivers/ /zephyr/kernel/ /st77 /ssd1 /ili9 /sh110";

/// The calls that a core was in.
pub struct Stack {
    program: Arc<Program>,
    lines: OnceCell<Option<Loader>>,
    /// The registers, and then the stack.
    words: Vec<u32>,
}

impl Stack {
    /// With no calls yet.
    pub fn new(program: Arc<Program>) -> Self {
        Self { program, lines: OnceCell::new(), words: Vec::new() }
    }

    /// Takes the core's 16 registers, and then what lies above its stack pointer.
    pub fn follow(&mut self, bytes: &[u8]) {
        self.words = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    }

    /// The user's own functions, innermost first, and the function that the first of them called.
    pub fn callers(&self) -> (Vec<Call>, Option<String>) {
        let calls = self.calls();
        let first = calls.iter().position(is_own).unwrap_or(0);
        let callee = first.checked_sub(1).map(|index| calls[index].function.clone());
        (
            calls
                .into_iter()
                .skip(first)
                .enumerate()
                .filter(|(nth, call)| *nth == 0 || is_own(call))
                .map(|(_, call)| call)
                .collect(),
            callee,
        )
    }

    /// The innermost function, and the user's own that led to it.
    pub fn place(&self) -> String {
        let calls = self.calls();
        let Some((first, rest)) = calls.split_first() else { return "an unknown place".into() };
        let callers = rest.iter().filter(|call| is_own(call)).take(MOST_CALLERS_SHOWN);
        callers.fold(first.to_string(), |text, call| format!("{text}, called from {call}"))
    }

    /// Whether the innermost frame has one of these names, or lies in one of these modules.
    pub fn is_within(&self, names: &[&str]) -> bool {
        let is_named = |function: &str, name: &str| {
            function == name
                || function.ends_with(&format!("::{name}"))
                || name.ends_with("::") && function.starts_with(name)
        };
        self.calls().iter().any(|call| names.iter().any(|name| is_named(&call.function, name)))
    }

    fn calls(&self) -> Vec<Call> {
        let elf = self.program.elf();
        let lines = self.lines.get_or_init(|| Loader::new(&self.program.path).ok()).as_ref();
        let addresses = addresses(elf.as_ref(), &self.words).into_iter();
        addresses.flat_map(|address| calls_at(elf.as_ref(), lines, address)).collect()
    }
}

impl Program {
    /// The function at an address, and then those that it is inlined into.
    pub fn calls_at(&self, address: u32) -> Vec<Call> {
        calls_at(self.elf().as_ref(), Loader::new(&self.path).ok().as_ref(), address)
    }
}

fn calls_at(elf: Option<&Elf<'_>>, lines: Option<&Loader>, address: u32) -> Vec<Call> {
    let symbol = || elf.and_then(|elf| function_at(elf, address)).unwrap_or(format!("{address:#010x}"));
    let (mut calls, mut frames) =
        (Vec::new(), lines.and_then(|lines| lines.find_frames(address.into()).ok()));
    while let Some(frame) = frames.as_mut().and_then(|frames| frames.next().ok()?) {
        let function = frame.function.and_then(|name| Some(demangled(&name.raw_name().ok()?)));
        let (file, line) = frame.location.map_or((None, None), |place| (place.file.map(tidied), place.line));
        calls.push(Call::new(function.unwrap_or_else(symbol), file, line));
    }
    if calls.is_empty() {
        calls.push(Call::new(symbol(), None, None));
    }
    calls
}

fn is_own(call: &Call) -> bool {
    let path = call.file.as_ref().map(|file| format!("/{}", file.display()).to_lowercase());
    !path.is_some_and(|path| LIBRARIES.split_whitespace().any(|part| path.contains(part)))
}

/// Without `..`, and from the current folder if it lies there. The file may have been built on Windows.
fn tidied(file: &str) -> PathBuf {
    let (file, mut parts) = (file.replace('\\', "/"), Vec::new());
    for part in file.split('/').filter(|&part| part != ".") {
        if part == ".." && parts.last().is_some_and(|&last| last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    let path = PathBuf::from(parts.join("/"));
    std::env::current_dir()
        .ok()
        .and_then(|here| Some(path.strip_prefix(here).ok()?.to_owned()))
        .unwrap_or(path)
}

pub(crate) fn demangled(name: &str) -> String {
    let cpp = || cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"))?.demangle().ok();
    rustc_demangle::try_demangle(name)
        .map(|name| format!("{name:#}"))
        .ok()
        .or_else(cpp)
        .unwrap_or_else(|| name.into())
}

fn function_at(elf: &Elf<'_>, address: u32) -> Option<String> {
    let mut functions = elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let symbol =
        functions.find(|symbol| u64::from(address).wrapping_sub(symbol.address() & !1) < symbol.size())?;
    symbol.name().ok().map(demangled)
}

/// The instruction that was running, and the calls that led to it.
fn addresses(elf: Option<&Elf<'_>>, words: &[u32]) -> Vec<u32> {
    let Some((&(mut registers), stack)) = words.split_first_chunk::<16>() else { return Vec::new() };
    let section = elf.and_then(|elf| elf.section_by_name(".debug_frame")?.data().ok()).unwrap_or_default();
    let mut frames = DebugFrame::new(section, LittleEndian);
    frames.set_address_size(4);
    let (bottom, mut context, mut found) = (registers[SP], UnwindContext::new(), vec![registers[PC] & !1]);
    let stacked = |address: i64| stack.get(usize::try_from(address - i64::from(bottom)).ok()? / 4).copied();
    while let Some(&address) = found.last().filter(|_| found.len() < MOST_FRAMES) {
        let row = frames.unwind_info_for_address(
            &BaseAddresses::default(),
            &mut context,
            address.into(),
            DebugFrame::cie_from_offset,
        );
        let before = registers;
        if let Ok(row) = row
            && let CfaRule::RegisterAndOffset { register: Register(base @ ..16), offset } = *row.cfa()
        {
            let top = i64::from(registers[usize::from(base)]) + offset;
            for (Register(number), rule) in row.registers().filter(|(Register(number), _)| *number < 16) {
                if let RegisterRule::Offset(offset) = rule {
                    registers[usize::from(*number)] = stacked(top + offset).unwrap_or(0);
                }
            }
            registers[SP] = top as u32;
        } else if found.len() > 1 || elf.is_none_or(|elf| function_at(elf, address).is_some()) {
            // With no table, LR can be trusted only after a jump to nowhere.
            break;
        }
        if !(2..EXCEPTION_RETURN).contains(&registers[LR]) || found.len() > 1 && registers == before {
            break;
        }
        found.push((registers[LR] & !1) - 2);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_names_are_made_readable() {
        assert_eq!(tidied(r"C:\work\Debug/../Core/./Src/main.c"), PathBuf::from("C:/work/Core/Src/main.c"));
        assert_eq!(demangled("_ZN4Menu4drawEi"), "Menu::draw(int)");
        assert_eq!(demangled("_ZN4menu4draw17h0123456789abcdefE"), "menu::draw");
        assert_eq!(demangled("f"), "f");
    }
}
