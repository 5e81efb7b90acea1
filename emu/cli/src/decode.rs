//! `mino-emu decode`: a capture of a display's wires in, a picture out.

mod exports;
mod verdict;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mino_capture::{ChannelMap, Error, Options, Summary};
use mino_files::{self as files, Kind, shown};
use mino_panel::{Check, Panel, Profile, Rotation, Start};

use self::exports::Exports;
use self::verdict::Verdict;

const EXAMPLES: &str = "\
Examples:
  mino-emu decode boot.sr --panel st7789 --out boot.png
  mino-emu decode session.sal --panel st7735 --map dc=3 --rotation 90 --out lcd.png
  mino-emu decode digital.csv --panel ili9341 --map sck=D0,mosi=D1,dc=D2 --out lcd.png --log -
  mino-emu decode boot.vcd.gz --panel my-module.toml --out boot.png --strict --allow deselected";

/// Turn a logic-analyser capture into a screenshot, a command log and wire checks
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A sigrok .sr, a Saleae .sal, a DSView .dsl, a VCD, a CSV or a .wire file; text may be gzipped
    capture: PathBuf,
    #[arg(long, value_name = "NAME", help = panel_help())]
    panel: PathBuf,
    /// Where to save the glass as it is at the end; beside a drawing, pixels that were never written are black
    #[arg(long, value_name = "FILE.png")]
    out: PathBuf,
    /// Turn the glass clockwise, as it is mounted [default: the profile's]
    #[arg(long, value_name = "0|90|180|270")]
    rotation: Option<Rotation>,
    /// Exit 1 on a wire fault, and 2 if the capture has no times or began too late to tell; warnings still only warn
    #[arg(long)]
    strict: bool,
    /// Wire checks to ignore
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    allow: Vec<Check>,
    /// Channels for sck, mosi, dc, cs, rst, backlight and busy, where names do not tell; `none` ignores a wire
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
    let mut profile = Profile::load(&args.panel)?;
    if let Some(rotation) = args.rotation {
        profile = profile.rotated(rotation);
    }
    let capture =
        File::open(&args.capture).with_context(|| format!("cannot open {}", shown(&args.capture)))?;
    check_outputs(&args)?;
    let mut panel = Panel::new(&profile, if args.warm { Start::Warm } else { Start::Black });
    let summary = play(&args, capture, &mut panel)?;
    panel.settle(summary.duration);
    panel.finish(summary.duration);
    files::write(&args.out, Kind::PNG, &panel.picture().to_png())?;

    let verdict = Verdict::new(&args, &summary, &mut panel);
    // The picture and the exit code stand even if nobody reads this.
    let _ = writeln!(io::stderr(), "{verdict}saved {}", shown(&args.out));
    Ok(verdict.exit_code())
}

/// Fails before a long decode.
fn check_outputs(args: &Args) -> Result<(), files::WriteError> {
    let exports = [(&args.log, Kind::COMMAND_LOG), (&args.vcd, Kind::VCD)];
    let exports = exports.into_iter().filter_map(|(path, kind)| Some((path.as_deref()?, kind)));
    let exports = exports.filter(|(path, _)| !exports::is_stdout(path));
    files::check_outputs([&args.capture, &args.panel], exports.chain([(args.out.as_path(), Kind::PNG)]))
}

fn play(args: &Args, capture: File, panel: &mut Panel) -> anyhow::Result<Summary> {
    let mut options = Options::default();
    options.map = args.map.clone().unwrap_or_default();
    options.mode = args.mode;
    options.most_inflated = args.max_inflated.saturating_mul(1 << 20);
    options.needs_acknowledgement = !args.allow.contains(&Check::NotAcknowledged);
    if args.log.is_some() || args.vcd.is_some() {
        panel.record();
    }
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let progress =
        ProgressBar::new(capture.metadata()?.len()).with_style(style).with_finish(ProgressFinish::AndClear);
    let mut exports = Exports::start(args.log.as_deref(), args.vcd.as_deref())?;
    let summary =
        mino_capture::decode(progress.wrap_read(capture), &options, panel, |panel| exports.save(panel))
            .map_err(|error| explain(&args.capture, &error))?;
    exports.save(panel)?;
    exports.commit()?;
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
    anyhow!("{}: {error}{advice}", shown(capture))
}
