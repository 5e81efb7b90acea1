//! `mino-emu decode` beside sigrok-cli's SPI decoder, on a recording of the handheld's demo; and an analyser's stream.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;
use std::process::Command;

use mino_capture::{Sampler, Stream};
use mino_sim::panel::{Level, Nanos, Panel, Profile, SpiSettings, Start, VcdWriter};
use mino_sim::{Emulator, Options};

use crate::programs::{Cost, cost, median_seconds, release};
use crate::table::Row;

const MEGABYTE: u64 = 1_000_000;
/// One sample for each half of a clock period, and no long idle stretches: the fewest that decode.
const SIGROK_INPUT: &str = "vcd:downsample=50:compress=1000";

pub(crate) fn measure() -> anyhow::Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    let capture = folder.path().join("capture.vcd");

    let size = record(&capture, 100 * MEGABYTE)?;
    let ours = decode(&capture, 5)?;
    let mut sigrok = Command::new("sigrok-cli");
    sigrok
        .args(["-I", SIGROK_INPUT, "-P", "spi:clk=sck:mosi=mosi:cs=cs", "-B", "spi=mosi", "-i"])
        .arg(&capture);
    let theirs = cost(&mut sigrok, 1)?;

    let large_size = record(&capture, 1_000 * MEGABYTE)?;
    let large = decode(&capture, 1)?;
    Ok(vec![
        Row::new("`decode`, against sigrok-cli", theirs.seconds / ours.seconds, "times faster")
            .from(format!("{size} MB of VCD in {:.2} s and {:.1} s", ours.seconds, theirs.seconds)),
        Row::new("`decode`, peak memory", large.peak_mib, "MiB")
            .from(format!("{large_size} MB of VCD in {:.1} s", large.seconds)),
    ])
}

/// At the worst: random pixels without a pause, on the fastest bus that the analyser can follow.
pub(crate) fn as_samples_come() -> anyhow::Result<Vec<Row>> {
    const RATE: u32 = 24_000_000;
    const SCREENS: usize = 8;
    let (file, mut random) = (tempfile::NamedTempFile::new()?, fastrand::Rng::with_seed(1));
    let (mut sampler, bus) =
        (Sampler::new(Box::new(file.reopen()?), RATE, 0), SpiSettings { hz: RATE / 3, mode: 0 });
    sampler.run_to(Nanos(1_000))?;
    for _ in 0..SCREENS {
        let mut pixels = vec![0; 2 * 240 * 320];
        random.fill(&mut pixels);
        for (dc, bytes) in [(Level::Low, &[0x2C][..]), (Level::High, &pixels)] {
            sampler.set(4, dc)?;
            sampler.spi([1, 2], bus, bytes)?;
        }
    }
    sampler.flush()?;
    let (samples, names) = (fs::read(&file)?, ["sck", "mosi", "dc"].map(String::from));
    let seconds = median_seconds(9, || {
        let mut panel = Panel::new(&Profile::builtin("st7789")?, Start::Warm);
        let mut stream = Stream::new(&panel, RATE.into(), 1, &names, &Default::default())?;
        samples
            .chunks(RATE as usize / 1_000)
            .try_for_each(|millisecond| stream.push(millisecond, &mut panel))?;
        anyhow::ensure!(stream.bytes() > (SCREENS as u64 - 1) * 2 * 240 * 320, "bytes were lost");
        Ok(())
    })?;
    let rate = samples.len() as f64 / seconds;
    let row = Row::new(
        "An analyser's stream, against 24 million samples a second",
        rate / f64::from(RATE),
        "times faster",
    );
    Ok(vec![row.from(format!("{:.0} million a second, with SPI at 8 MHz and no pause", rate / 1e6))])
}

fn decode(capture: &Path, runs: usize) -> anyhow::Result<Cost> {
    let mut decode = release("mino-emu")?;
    decode.arg("decode").arg(capture).args(["--panel", mino_firmware::PANEL, "--out"]);
    cost(decode.arg(capture.with_extension("png")), runs)
}

/// Writes at least `bytes` of VCD, and returns the megabytes written.
fn record(path: &Path, bytes: u64) -> anyhow::Result<u64> {
    let mut options = Options::default();
    options.record_trace = true;
    let mut emulator = Emulator::boot(&mino_handheld::device(), options)?;
    let mut writer = VcdWriter::new(BufWriter::new(File::create(path)?));
    while fs::metadata(path)?.len() < bytes {
        emulator.run_until(emulator.now() + 100)?;
        if emulator.values()["screen"] == "standby".into() {
            emulator.power_cycle()?;
        }
        writer.append(&emulator.board().take_trace())?;
    }
    writer.finish()?;
    Ok(fs::metadata(path)?.len() / MEGABYTE)
}
