//! Has Cargo build the firmware for this computer, and says why if it cannot.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io, thread};

use anyhow::{Context, Result, bail};
use mino_board::BoardFile;
use mino_files::shown;
use mino_sim::Device;
use serde::Deserialize;

use crate::cargo::{self, HOST};
use crate::firmware::Firmware;
use crate::sources::{digest, write_if_changed};
use crate::workspace::{PROFILE, Workspace};
use crate::wrapper;

/// Cargo's lines that show that it is at work. The others are about a workspace that the user never wrote.
const PROGRESS: [&str; 3] = ["Compiling ", "Downloading ", "Blocking "];

#[derive(Deserialize)]
struct Message {
    executable: Option<PathBuf>,
    message: Option<Diagnostic>,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    message: String,
    rendered: Option<String>,
}

/// Where [`build`] leaves the program.
pub(crate) fn program(firmware: &Firmware) -> PathBuf {
    Workspace::folder_for(firmware).join(format!("firmware{}", env::consts::EXE_SUFFIX))
}

/// The board with that program on it. The `variables` tell `mino-rt` how to make the same board.
pub(crate) fn device<const N: usize>(
    firmware: &Firmware,
    board: &BoardFile,
    variables: [(&str, OsString); N],
) -> Device {
    let variables = variables.into_iter().chain([("MINO_FIRMWARE", firmware.program.clone().into())]);
    let variables = variables.map(|(name, value)| (name.into(), value)).collect();
    board.device(&firmware.program, || ()).run_by(program(firmware), variables)
}

pub(crate) fn build(firmware: &Firmware, workspace: &Workspace, board: Option<&Path>) -> Result<()> {
    let format = if io::stderr().is_terminal() { "json-diagnostic-rendered-ansi" } else { "json" };
    let mut cargo = cargo::command(firmware.package.folder());
    cargo.args(["build", "--color=never", "--ignore-rust-version", "--message-format", format]);
    cargo.args([
        "--target",
        HOST,
        "--profile",
        PROFILE,
        "--package",
        &firmware.package.id,
        "--bin",
        &firmware.program,
    ]);
    cargo.arg("--manifest-path").arg(workspace.folder.join("Cargo.toml"));
    cargo.arg("--target-dir").arg(&firmware.store);
    cargo.env("MINO_OWN_PARTS", own_parts(firmware, board)?);
    wrapper::install(&mut cargo)?;
    let mut cargo =
        cargo.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().context("cannot run cargo")?;
    let (messages, status) =
        cargo.stdout.take().zip(cargo.stderr.take()).context("cannot listen to cargo")?;

    let complaint = thread::spawn(move || {
        let mut complaint = Vec::new();
        for line in BufReader::new(status).lines().map_while(Result::ok) {
            if PROGRESS.iter().any(|start| line.trim_start().starts_with(start)) {
                eprintln!("{}", line.split(" (").next().unwrap_or_default());
            } else if line.starts_with("error") || !complaint.is_empty() {
                complaint.push(line);
            }
        }
        complaint.join("\n")
    });
    let (mut built, mut first_error) = (None, None);
    for line in BufReader::new(messages).lines().map_while(Result::ok) {
        let Ok(Message { executable, message }) = serde_json::from_str(&line) else { continue };
        built = executable.or(built);
        if let Some(error) = message.filter(|diagnostic| diagnostic.level.starts_with("error")) {
            eprint!("{}", error.rendered.unwrap_or_default());
            first_error.get_or_insert(error.message);
        }
    }
    let (succeeded, complaint) = (cargo.wait()?.success(), complaint.join().unwrap_or_default());

    let (name, complaint) = (&firmware.program, complaint.trim_start_matches("error: "));
    let failed_script = complaint.starts_with("failed to run custom build").then(|| complaint.to_owned());
    match (built.filter(|_| succeeded), first_error.or(failed_script)) {
        (Some(built), _) => {
            let program = program(firmware);
            keep(&built, &program).with_context(|| format!("cannot write {}", shown(&program)))
        }
        (None, None) => bail!("cannot build {name}: {complaint}"),
        (None, Some(error)) => {
            let replaced = workspace.used.iter().filter(|used| used.stand_in.is_some());
            let replaced: Vec<_> =
                replaced.map(|used| format!("{} {}", used.package.name, used.package.version)).collect();
            bail!(
                "cannot build {name} for Mino: {error}\n\
                 If it builds for its chip, it uses something that a desktop lacks, or that is missing from Mino's \
                 stand-ins for {}.\nSuch firmware can still run: see docs/porting.md",
                replaced.join(", ")
            )
        }
    }
}

/// Writes the list that `mino-rt` includes: a module for each part of the board's whose `kind` is a Rust file.
fn own_parts(firmware: &Firmware, board: Option<&Path>) -> Result<PathBuf> {
    let (mut modules, mut entries) = (String::new(), String::new());
    if let Some(file) = board {
        let mut board: toml::Table = mino_files::decode_text(&fs::read(file)?).parse()?;
        let kinds = cargo::table(&mut board, "parts").values().filter_map(|part| part.get("kind")?.as_str());
        for (index, kind) in
            BTreeSet::from_iter(kinds.filter(|kind| kind.ends_with(".rs"))).iter().enumerate()
        {
            modules += &format!("#[path = {:?}] mod part{index};\n", file.with_file_name(kind));
            entries += &format!("({kind:?}, |hardware, name| hardware.part(name, |_| part{index}::part())),");
        }
    }
    let list = format!(
        "{modules}type Add = fn(sim::Hardware, &str) -> sim::Hardware;\nconst OWN_PARTS: &[(&str, Add)] = &[{entries}];"
    );
    let path = firmware.store.join(crate::sources::FOLDER).join(format!("parts-{}.rs", digest(&list)));
    write_if_changed(&path, list).map(|_| path)
}

/// Cargo would put another firmware of the same name in the program's place. The list of its sources goes with it.
fn keep(built: &Path, program: &Path) -> io::Result<()> {
    let stamp = |path: &Path| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
    if stamp(built) != stamp(program) {
        let draft = tempfile::tempdir_in(program.parent().unwrap_or(program))?;
        let copy = draft.path().join("new");
        fs::copy(built, &copy)?;
        fs::File::options().write(true).open(&copy)?.set_modified(built.metadata()?.modified()?)?;
        // Windows lets a running program be moved, though not replaced.
        if cfg!(windows) && program.exists() {
            fs::rename(program, draft.path().join("old"))?;
        }
        fs::rename(copy, program)?;
    }
    fs::copy(built.with_extension("d"), program.with_extension("d")).map(drop)
}
