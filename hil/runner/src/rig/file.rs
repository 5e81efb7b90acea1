//! `rig.toml`.

use std::path::{self, Path, PathBuf};
use std::time::Duration;

use mino_scenario::files::{read_text, shown};
use mino_scenario::{Fault, parse_duration_ms};
use serde::Deserialize;
use toml::Spanned;

use super::{Patience, Rig};
use crate::targets::serial::Port;
use crate::targets::{PowerSwitch, Setup, Station, TargetSpec, USUAL_LOCK_WAIT};

const VERSION: i64 = 1;
const MAX_BYTES: u64 = 1 << 20;
const MAX_BOARDS: usize = 256;
const DEFAULT_RETRIES: u8 = 3;

/// Read first, so that a newer file is refused for being newer and not for a key that it added.
#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct RigFile {
    #[serde(rename = "version")]
    _version: Option<i64>,
    retries: Option<u8>,
    #[serde(alias = "lock_wait")]
    lock_wait: Option<Spanned<String>>,
    #[serde(default)]
    board: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    name: String,
    serial: Option<Port>,
    probe: Option<String>,
    target: Option<String>,
    chip: Option<String>,
    elf: Option<PathBuf>,
    analyser: Option<String>,
    #[serde(alias = "power_cycle")]
    power_cycle: Option<Vec<String>>,
}

/// A byte offset in the file, and what is wrong there.
type Flaw = (usize, String);

impl Rig {
    pub(crate) fn load(path: &Path) -> Result<Self, Fault> {
        let unreadable = |error| Fault::Input(format!("cannot read {}: {error}", shown(path)));
        let text = read_text(path, MAX_BYTES).map_err(unreadable)?;
        let folder = path::absolute(path).map_err(unreadable)?.with_file_name("");
        parse(&text, &folder).map_err(|(offset, cause)| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Fault::Input(format!("{}:{line}: {cause}", shown(path)))
        })
    }
}

fn parse(text: &str, folder: &Path) -> Result<Rig, Flaw> {
    let flaw =
        |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().to_owned());
    if let Some(version) =
        toml::from_str::<Versioned>(text).map_err(flaw)?.version.filter(|v| *v.get_ref() != VERSION)
    {
        return Err((
            version.span().start,
            format!("this is format version {version}; this program reads {VERSION}"),
        ));
    }
    let file: RigFile = toml::from_str(text).map_err(flaw)?;
    if !(1..=MAX_BOARDS).contains(&file.board.len()) {
        return Err((
            0,
            format!("a rig has from 1 to {MAX_BOARDS} [[board]] entries; the `list` command prints some"),
        ));
    }
    let mut boards: Vec<Station> = Vec::new();
    for entry in file.board {
        let offset = entry.span().start;
        let board = board(entry.into_inner(), folder).and_then(|board| distinct(board, &boards));
        boards.push(board.map_err(|cause| (offset, cause))?);
    }
    let lock_wait = match file.lock_wait {
        Some(time) => Duration::from_millis(
            parse_duration_ms(time.get_ref()).map_err(|error| (time.span().start, error.to_string()))?,
        ),
        None => USUAL_LOCK_WAIT,
    };
    Ok(Rig {
        boards,
        patience: Some(Patience { retries: file.retries.unwrap_or(DEFAULT_RETRIES).into(), lock_wait }),
    })
}

fn board(entry: Entry, folder: &Path) -> Result<Station, String> {
    if entry.name.trim().is_empty() {
        return Err("a board needs a name".into());
    }
    let target = match (&entry.serial, entry.probe, entry.target) {
        (Some(port), None, None) => TargetSpec::Serial(port.to_string()),
        (None, Some(selector), None) => TargetSpec::Probe(Some(selector)),
        (None, None, Some(target)) => target.parse::<TargetSpec>().map_err(|error| error.to_string())?,
        _ => {
            return Err(format!(
                "board `{}` needs exactly one of `serial`, `probe` and `target`",
                entry.name
            ));
        }
    };
    let board = Station {
        target,
        chip: entry.chip,
        analyser: entry.analyser,
        name: entry.name,
        port: entry.serial,
        elf: entry.elf.map(|path| folder.join(path)),
        power: entry.power_cycle.map(|words| command(&words, folder)).transpose()?,
    };
    board.own(&Setup::default()).map_err(|fault| fault.to_string())?;
    Ok(board)
}

fn command(words: &[String], folder: &Path) -> Result<PowerSwitch, String> {
    let (program, arguments) =
        words.split_first().ok_or("`power-cycle` needs a program, then its arguments")?;
    // A bare name is looked for on the PATH.
    let program = if program.contains(path::is_separator) { folder.join(program) } else { program.into() };
    Ok(PowerSwitch { program, arguments: arguments.into(), folder: folder.into() })
}

fn distinct(board: Station, earlier: &[Station]) -> Result<Station, String> {
    for other in earlier {
        if other.name == board.name {
            return Err(format!("two boards are named `{}`", board.name));
        }
        if let Some(identity) =
            board.identity().filter(|identity| other.identity().as_ref() == Some(identity))
        {
            return Err(format!("`{}` and `{}` are the same board, {identity}", other.name, board.name));
        }
    }
    Ok(board)
}
