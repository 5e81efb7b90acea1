//! How fast `mino-hil` runs the reference game on each kind of target.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Context;

use crate::programs::{checkout, cost, median, output, reference_game, release};
use crate::released;
use crate::table::Row;

const BAUD: f64 = 921_600.0;
/// A start bit, eight data bits and a stop bit.
const BITS_PER_BYTE: f64 = 10.0;
const ROUND_TRIP_MS: f64 = 1.0;

pub(crate) struct Run {
    pub(crate) game_ms: f64,
    /// With the firmware's boot, and without the start-up of the program or the target.
    pub(crate) wall_ms: f64,
}

fn run(scenario: &Path, arguments: &[&str], runs: usize) -> anyhow::Result<Run> {
    let folder = tempfile::tempdir()?;
    timed(release("mino-hil")?.current_dir(&folder).arg("run").arg(scenario).args(arguments), runs)
}

/// The median of some runs of one scenario, by its own report.
pub(crate) fn timed(command: &mut Command, runs: usize) -> anyhow::Result<Run> {
    let folder = tempfile::tempdir()?;
    let report = folder.path().join("report.json");
    command.arg("--json").arg(&report);
    let mut once = || {
        cost(command, 1)?;
        let report: serde_json::Value = serde_json::from_slice(&fs::read(&report)?)?;
        let field =
            |name| report["scenarios"][0][name].as_f64().with_context(|| format!("no {name} in the report"));
        anyhow::Ok(Run { game_ms: field("game_ms")?, wall_ms: field("wall_ms")? })
    };
    Ok(median((0..runs).map(|_| once()).collect::<Result<_, _>>()?, |run| run.wall_ms))
}

pub(crate) fn against_real_time() -> anyhow::Result<Vec<Row>> {
    let Run { game_ms, wall_ms } = run(&reference_game(), &[], 21)?;
    let row = Row::new("Headless emulator, against real time", game_ms / wall_ms, "times faster");
    Ok(vec![row.from(format!("{:.1} s of play in {wall_ms:.1} ms", game_ms / 1_000.0))])
}

pub(crate) fn against_renode() -> anyhow::Result<Vec<Row>> {
    let (folder, tree) = (tempfile::tempdir()?, released::tree()?);
    let on_renode = |mut runner: Command, tree: &Path| {
        let built = output(&mut Command::new(tree.join("firmware/build")))?;
        let elf = built.lines().last().context("firmware/build named no file")?;
        let game = tree.join(reference_game().strip_prefix(checkout())?);
        runner.current_dir(&folder).arg("run").arg(game).args(["--target", "renode", "--elf", elf]);
        anyhow::Ok(timed(&mut runner, 1)?.wall_ms)
    };
    // In turns, so that a slow spell of the machine's falls on all three.
    let round = |_| {
        let earlier = on_renode(Command::new(released::runner(&tree)?), &tree)?;
        let ours = run(&reference_game(), &[], 21)?.wall_ms;
        anyhow::Ok([ours, on_renode(release("mino-hil")?, checkout())?, earlier])
    };
    let rounds: Vec<_> = (0..3).map(round).collect::<Result<_, _>>()?;
    let [ours, theirs, earlier] = [0, 1, 2].map(|which| median(rounds.clone(), |round| round[which])[which]);
    let (seconds, earlier_seconds) = (theirs / 1_000.0, earlier / 1_000.0);
    Ok(vec![
        Row::new("Headless emulator, against `renode`", theirs / ours, "times faster")
            .from(format!("{ours:.1} ms and {seconds:.1} s")),
        Row::new("`renode`, over the last release's", theirs / earlier, "times the time")
            .from(format!("{seconds:.1} s and {earlier_seconds:.1} s")),
    ])
}

/// Counts what crosses the link to `mino-emu serve`, and works out how long a real line would take.
pub(crate) fn over_the_link() -> anyhow::Result<Vec<Row>> {
    let mut server = release("mino-emu")?.args(["serve", "--stats"]).stdout(Stdio::piped()).spawn()?;
    let mut said = BufReader::new(server.stdout.take().context("no pipe")?).lines();
    let mut talk = || {
        let port = said.next().context("the server named no port")??;
        let run = run(&reference_game(), &["--target", &format!("serial:{port}")], 1)?;
        // It prints its totals at each reset: into test mode, and out of it.
        anyhow::Ok((run.game_ms, said.nth(1).context("the server gave no totals")??))
    };
    let outcome = talk();
    server.kill()?;
    server.wait()?;

    let (game_ms, totals) = outcome?;
    let total = |name: &str| {
        let count = totals.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        count.and_then(|count| count.parse::<f64>().ok()).with_context(|| format!("no {name} in {totals:?}"))
    };
    let (bytes, round_trips) = (total("bytes-to-host")? + total("bytes-to-board")?, total("round-trips")?);
    let link_ms = bytes * BITS_PER_BYTE * 1_000.0 / BAUD + round_trips * ROUND_TRIP_MS;
    let what = "Lockstep at 921,600 baud, against real time";
    let row = Row::new(what, game_ms / link_ms, "times faster");
    Ok(vec![
        row.from(format!("calculated: {bytes} bytes, and {round_trips} round trips at {ROUND_TRIP_MS} ms")),
    ])
}
