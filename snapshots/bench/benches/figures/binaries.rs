//! How fast STM32 binaries run, beside Renode's own platform.
//!
//! `MINO_BINARIES` is a folder of folders, each with a `firmware.elf` and its `mino.toml`. One that Renode's own platform
//! can run also has the file `stock`, with that platform's name.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, ensure};
use mino_sim::panel::Check;

use crate::programs::{median, release};
use crate::running::timed;
use crate::table::Row;

const SECONDS: u32 = 20;
/// Renode's own platform is given less, since it may need minutes.
const STOCK_SECONDS: u32 = 4;

pub(crate) fn measure() -> anyhow::Result<Vec<Row>> {
    let root =
        env::var_os("MINO_BINARIES").context("set MINO_BINARIES, as snapshots/bench/README.md says")?;
    let mut folders =
        fs::read_dir(root)?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    folders.sort();
    ensure!(!folders.is_empty(), "MINO_BINARIES is empty");
    let (mut speeds, mut gains) = (Vec::new(), Vec::new());
    for folder in folders {
        let ours = on_mino(&folder)?;
        let stock = fs::read_to_string(folder.join("stock")).ok();
        let theirs = stock.map(|platform| on_stock(&folder, platform.trim())).transpose()?;
        eprintln!("{}: {ours:.2} times real time; on Renode's own platform, {theirs:.2?}", folder.display());
        speeds.push(ours);
        gains.extend(theirs.map(|theirs| ours / theirs));
    }
    let row = |what, all: Vec<f64>| {
        let (least, most) =
            all.iter().fold((f64::MAX, 0.0_f64), |(least, most), &x| (least.min(x), most.max(x)));
        let detail = format!("the median of {}, from {least:.2} to {most:.0}", all.len());
        (!all.is_empty()).then(|| Row::new(what, median(all, |&x| x), "times faster").from(detail))
    };
    let rows = [
        row("STM32 binaries, against real time", speeds),
        row("The same, against Renode's own platform", gains),
    ];
    Ok(rows.into_iter().flatten().collect())
}

/// The firmware's start-up counts as time taken, and not as time gained.
fn on_mino(folder: &Path) -> anyhow::Result<f64> {
    let work = tempfile::tempdir()?;
    let (scenario, checks) = (work.path().join("wait.yaml"), Check::ALL.iter().map(|check| check.name()));
    fs::write(
        &scenario,
        format!("allow: [{}]\nsteps: [wait: {SECONDS}s]", checks.collect::<Vec<_>>().join(", ")),
    )?;
    let mut run = release("mino-hil")?;
    run.current_dir(folder).arg("run").arg(scenario).arg("--out").arg(work.path());
    let run = timed(run.args(["--target", "renode", "--elf", "firmware.elf"]), 1)?;
    Ok(run.game_ms / run.wall_ms)
}

/// With a display that discards what it is sent.
fn on_stock(folder: &Path, platform: &str) -> anyhow::Result<f64> {
    let home = || env::home_dir().unwrap_or_default().join(".cache/mino/renode");
    let (renode, work) = (env::var_os("MINO_RENODE").map_or_else(home, PathBuf::from), tempfile::tempdir()?);
    let description =
        fs::read_to_string(renode.join(format!("share/renode-cli/platforms/cpus/{platform}.repl")))?;
    // That line would download the registers' names.
    let lines: Vec<_> = description.lines().filter(|line| !line.contains("ApplySVD")).collect();
    let displays = "oled: Mocks.DummyI2CSlave @ i2c1 0x3C\nlcd: Mocks.DummySPISlave @ spi1\n";
    fs::write(work.path().join("stock.repl"), format!("{}\n{displays}", lines.join("\n")))?;
    fs::copy(folder.join("firmware.elf"), work.path().join("firmware.elf"))?;

    let mut command = Command::new(renode.join("lib/dotnet/dotnet"));
    command.arg(renode.join("libexec/renode-cli/Renode.dll")).args(["--console", "--disable-gui", "--plain"]);
    command.current_dir(&work).env("XDG_CONFIG_HOME", work.path()).env("DOTNET_EnableDiagnostics", "0");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut console = child.stdin.take().context("no pipe")?;
    writeln!(
        console,
        "mach create\nlogLevel 3\nmachine LoadPlatformDescription @stock.repl\nsysbus LoadELF @firmware.elf\n\
         emulation SetAdvanceImmediately true\necho \"mark\"\nemulation RunFor \"{STOCK_SECONDS}\"\necho \"mark\"\nquit"
    )?;
    let (mut marks, mut errors) = (Vec::new(), Vec::new());
    for line in BufReader::new(child.stdout.take().context("no pipe")?).lines().map_while(Result::ok) {
        marks.extend((line.trim() == "mark").then(Instant::now));
        errors.extend(line.contains("There was an error").then_some(line));
    }
    child.wait()?;
    let ([began, ended], []) = (&marks[..], &errors[..]) else { anyhow::bail!("Renode failed: {errors:?}") };
    Ok(f64::from(STOCK_SECONDS) / (*ended - *began).as_secs_f64())
}
