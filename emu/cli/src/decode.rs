//! `mino-emu decode`: a capture of a display's wires in, a picture out.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mino_capture::{ChannelMap, Error, Options, Summary};
use mino_panel::{Check, Panel, Profile, Start, VcdWriter};

const EXAMPLES: &str = "\
Examples:
  mino-emu decode boot.sr --panel st7789 --out boot.png
  mino-emu decode digital.csv --panel ili9341 --map sck=D0,mosi=D1,dc=D2 --out lcd.png --log -
  mino-emu decode boot.vcd.gz --panel my-module.toml --out boot.png --strict --allow deselected";

/// Turn a logic-analyser capture into a screenshot, a command log and wire checks
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A sigrok session, a VCD, a Saleae or sigrok CSV, or a .wire file; text may be gzipped
    capture: PathBuf,
    #[arg(long, value_name = "NAME", help = panel_help())]
    panel: PathBuf,
    /// Where to save the glass as it is at the end; pixels that were never written are black
    #[arg(long, value_name = "FILE.png")]
    out: PathBuf,
    /// Exit 1 on a wire fault; a limit that no datasheet confirms still only warns
    #[arg(long)]
    strict: bool,
    /// Wire checks to ignore
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    allow: Vec<Check>,
    /// Channels for sck, mosi, dc, cs, rst and backlight, where names do not tell; `none` ignores a wire
    #[arg(long, value_name = "WIRE=CHANNEL,...")]
    map: Option<ChannelMap>,
    /// The SPI mode [default: told from the edges]
    #[arg(long, value_name = "0..3", value_parser = clap::value_parser!(u8).range(0..=3))]
    mode: Option<u8>,
    /// The capture began after start-up: take the display to be on, upright and in RGB565
    #[arg(long)]
    warm: bool,
    /// Save the command log; `-` prints it
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Save the decoded traffic as a VCD
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// Refuse a compressed capture that inflates to more than this
    #[arg(long, value_name = "MIB", default_value_t = Options::default().most_inflated >> 20)]
    max_inflated: u64,
}

fn panel_help() -> String {
    format!("A profile in TOML, or one of: {}", Profile::builtin_names().collect::<Vec<_>>().join(", "))
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let profile = Profile::load(&args.panel)?;
    let capture =
        File::open(&args.capture).with_context(|| format!("cannot open {}", args.capture.display()))?;
    check_outputs(&args)?;
    let mut panel = Panel::new(&profile, if args.warm { Start::Warm } else { Start::Black });
    let summary = play(&args, capture, &mut panel)?;
    panel.settle(summary.duration);
    fs::write(&args.out, panel.picture().to_png()).with_context(|| cannot_write(&args.out))?;

    eprintln!("{}", describe(&summary));
    let faults = report_findings(&args, &mut panel);
    let advice = if args.warm { "" } else { "; if the capture began after start-up, try --warm" };
    match panel.blank() {
        Some(reason) => eprintln!("the screen is blank: {reason}{advice}"),
        None if !panel.shows_drawing() => eprintln!("the screen is on, and no pixel was drawn"),
        None => {}
    }
    eprintln!("saved {}", args.out.display());
    Ok(if args.strict && faults > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Fails before a long decode, and before an output could replace an input.
fn check_outputs(args: &Args) -> anyhow::Result<()> {
    let inputs = [&args.capture, &args.panel].map(|input| input.canonicalize().ok());
    for output in [Some(&args.out), args.log.as_ref(), args.vcd.as_ref()].into_iter().flatten() {
        if output.canonicalize().is_ok_and(|output| inputs.contains(&Some(output))) {
            bail!("{} is an input, and will not be overwritten", output.display());
        }
        if let Some(folder) = output.parent() {
            fs::create_dir_all(folder).with_context(|| cannot_write(output))?;
        }
    }
    Ok(())
}

fn play(args: &Args, capture: File, panel: &mut Panel) -> anyhow::Result<Summary> {
    let mut options = Options::default();
    options.map = args.map.clone().unwrap_or_default();
    options.mode = args.mode;
    options.most_inflated = args.max_inflated.saturating_mul(1 << 20);
    if args.log.is_some() || args.vcd.is_some() {
        panel.record();
    }
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let progress =
        ProgressBar::new(capture.metadata()?.len()).with_style(style).with_finish(ProgressFinish::AndClear);
    let mut exports = Exports { args, log: None, vcd: None };
    let summary =
        mino_capture::decode(progress.wrap_read(capture), &options, panel, |panel| exports.save(panel))
            .map_err(|error| explain(&args.capture, &error))?;
    exports.save(panel)?;
    exports.finish()?;
    Ok(summary)
}

fn explain(capture: &Path, error: &Error) -> anyhow::Error {
    let advice = match error {
        Error::Pause(cause) => return anyhow!("{cause}"),
        Error::MissingChannel { role, .. } | Error::AmbiguousChannel { role, .. } => {
            format!("\nChoose one with --map {role}=CHANNEL")
        }
        Error::Inflates { .. } => "\nIf it really is a capture, raise --max-inflated".to_owned(),
        _ => String::new(),
    };
    anyhow!("{}: {error}{advice}", capture.display())
}

/// The command log and the VCD. Each is created only once there is something to put in it.
struct Exports<'a> {
    args: &'a Args,
    log: Option<BufWriter<Box<dyn Write>>>,
    vcd: Option<VcdWriter<Box<dyn Write>>>,
}

impl Exports<'_> {
    fn save(&mut self, panel: &mut Panel) -> io::Result<()> {
        let trace = panel.take_trace();
        if let Some(path) = &self.args.log {
            let log = open_once(&mut self.log, path, BufWriter::new)?;
            naming(path, log.write_all(trace.command_log().as_bytes()).and_then(|()| log.flush()))?;
        }
        if let Some(path) = &self.args.vcd {
            naming(path, open_once(&mut self.vcd, path, VcdWriter::new)?.append(&trace))?;
        }
        Ok(())
    }

    fn finish(self) -> io::Result<()> {
        self.args.vcd.as_deref().zip(self.vcd).map_or(Ok(()), |(path, vcd)| naming(path, vcd.finish()))
    }
}

fn open_once<'w, W>(
    slot: &'w mut Option<W>,
    path: &Path,
    wrap: fn(Box<dyn Write>) -> W,
) -> io::Result<&'w mut W> {
    let writer = match slot.take() {
        Some(writer) => writer,
        None if path == Path::new("-") => wrap(Box::new(io::stdout())),
        None => wrap(Box::new(File::create(path).map_err(|error| with_path(path, &error))?)),
    };
    Ok(slot.insert(writer))
}

/// A reader that has had enough, as `head` has, is no reason to give up the picture.
fn naming(path: &Path, outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(with_path(path, &error)) }
    })
}

fn with_path(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("{}: {error}", cannot_write(path)))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn describe(summary: &Summary) -> String {
    let mut parts = vec![format!("{}: {} bytes", summary.format, summary.bytes)];
    parts.extend(summary.mode.map(|mode| format!("SPI mode {mode}")));
    parts.extend(summary.clock_hz.map(|hz| format!("about {} MHz", f64::from(hz) / 1e6)));
    parts.extend(summary.channels.iter().map(|(role, name)| format!("{role}={}", name.escape_debug())));
    let untimed = if summary.timed {
        ""
    } else {
        "\nthe capture has no times, so clock, mode and waits were not checked"
    };
    parts.join(", ") + untimed
}

/// Prints what the checks found, and counts the faults among it.
fn report_findings(args: &Args, panel: &mut Panel) -> usize {
    let mut findings = panel.take_findings();
    findings.retain(|finding| !args.allow.contains(&finding.check));
    for finding in &findings {
        eprintln!("{}: {finding}", if args.strict && !finding.is_warning() { "fault" } else { "warning" });
    }
    for &check in Check::ALL {
        let (shown, times) =
            (findings.iter().filter(|finding| finding.check == check).count(), panel.times_tripped(check));
        if shown > 0 && times > shown as u64 {
            eprintln!("{check} tripped {times} times in all");
        }
    }
    findings.iter().filter(|finding| !finding.is_warning()).count()
}
