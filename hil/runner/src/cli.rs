//! The command line.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use mino_scenario::{Fault, Problem, Status};
use mino_sim::Device;

use crate::commands::{bringup, check, doctor, explore, flash, list, review, run, screenshot, soak};
use crate::interrupt;
use crate::project::{Project, USUAL_NAME};
use crate::terminal::{self, as_argument, shown};

static NAME: OnceLock<String> = OnceLock::new();

const EXAMPLES: &str = "\
Examples:
  mino-hil run scenarios                        on the emulator
  mino-hil run scenarios --target probe --elf firmware.elf
  mino-hil run scenarios --rig rig.toml --junit results.xml
  mino-hil review                               look at changed pictures

Exit codes: 0 passed, 1 a check failed, 2 bad arguments or input, 3 the rig failed, 130 interrupted.";

/// Runs the same scenarios, against the same snapshots, on the emulator and on boards
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[cfg(all(unix, feature = "board-file"))]
    Init(crate::commands::init::Args),
    #[cfg(feature = "window")]
    Window(crate::commands::window::Args),
    Run(Box<run::Args>),
    Review(review::Args),
    Check(check::Args),
    Explore(explore::Args),
    Soak(soak::Args),
    /// Writes an ELF file to a board through a probe, unless it is there already
    Flash(flash::Args),
    /// Checks a new board's wiring: the display, each button and the EEPROM
    Bringup(bringup::Args),
    /// Saves what a running board shows, by asking it to redraw
    Screenshot(screenshot::Args),
    /// Lists serial ports and probes, as entries for a rig file
    List(list::Args),
    /// Says why a board cannot be reached, or measures its link
    Doctor(doctor::Args),
    #[cfg(unix)]
    InstallRenode(crate::commands::install::Args),
    /// Prints the JSON Schema of scenario files, for an editor
    #[command(after_help = "Example:\n  mino-hil schema > scenario.schema.json")]
    Schema,
    /// Prints a completion script for a shell
    #[command(
        after_help = "Example:\n  mino-hil completions fish > ~/.config/fish/completions/mino-hil.fish"
    )]
    Completions {
        /// The shell to write for
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Whether it may hold a board or owe a report. Ctrl-C simply ends the others.
    fn must_tidy_up(&self) -> bool {
        match self {
            #[cfg(feature = "window")]
            Self::Window(_) => false,
            #[cfg(unix)]
            Self::InstallRenode(_) => false,
            Self::Review(_) | Self::Check(_) | Self::List(_) | Self::Schema | Self::Completions { .. } => {
                false
            }
            _ => true,
        }
    }
}

/// Parses the command line and carries it out. `device` is the firmware that the `emu` target runs.
///
/// Each boot starts this program again, for [fresh RAM](Device::isolated), so do little before this call.
pub fn main(device: Device) -> ExitCode {
    main_for(device, Project::default())
}

/// As [`main`], with a project's own defaults and advice.
pub fn main_for(device: Device, project: Project) -> ExitCode {
    main_with(device, project, std::env::args_os().collect())
}

/// As [`main_for`], for this command line. Its first word is what the user types to start the program.
pub fn main_with(device: Device, project: Project, mut arguments: Vec<OsString>) -> ExitCode {
    crate::targets::probe::be_the_helper_if_asked();
    let Some(device) = device.isolated() else { return ExitCode::SUCCESS };
    let started_as = Path::new(arguments.first().map_or(USUAL_NAME.as_ref(), OsString::as_os_str));
    let name = shown(started_as.file_stem().unwrap_or_default().as_ref());
    project.adopt(if started_as.components().count() > 1 { as_argument(started_as) } else { name.clone() });
    NAME.get_or_init(|| name);
    if cfg!(feature = "window") && arguments.len() == 1 && !project.help_by_default {
        arguments.push("window".into());
    }
    let outcome = match parse(&arguments) {
        Ok(cli) => execute(cli.command, &device),
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => {
            help.print().unwrap_or_else(terminal::note_lost);
            Ok(Status::Passed)
        }
    };
    let mut status = outcome.unwrap_or_else(|fault| {
        let status = fault.status();
        terminal::complain(Problem::from(fault));
        status
    });
    if let Some(error) = terminal::lost() {
        terminal::complain(format!("cannot write the standard output: {error}"));
        status = Status::Invalid;
    }
    ExitCode::from(match status {
        Status::Passed => 0,
        Status::Invalid => 2,
        Status::RigError => 3,
        Status::Skipped => 130,
        _ => 1,
    })
}

/// clap quotes what it refuses as it is, and a file's name may hold anything.
fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let attempt =
        |arguments: &[OsString]| Cli::from_arg_matches(&definition().try_get_matches_from(arguments)?);
    attempt(arguments).map_err(|error| {
        let as_text: Vec<OsString> = arguments.iter().map(|word| shown(word.as_ref()).into()).collect();
        attempt(&as_text).err().unwrap_or(error)
    })
}

fn execute(command: Command, device: &Device) -> Result<Status, Fault> {
    if command.must_tidy_up() {
        interrupt::watch().map_err(|error| Fault::Rig(format!("cannot watch for Ctrl-C: {error}")))?;
    }
    let done = |()| Status::Passed;
    match command {
        #[cfg(feature = "window")]
        Command::Window(args) => crate::commands::window::run(&args, device).map(done),
        #[cfg(all(unix, feature = "board-file"))]
        Command::Init(args) => crate::commands::init::run(&args).map(done),
        #[cfg(unix)]
        Command::InstallRenode(args) => crate::commands::install::run(&args).map(done),
        Command::Run(args) => run::run(&args, device),
        Command::Review(args) => review::run(&args).map(done),
        Command::Check(args) => check::run(&args, device),
        Command::Explore(args) => explore::run(&args, device),
        Command::Soak(args) => soak::run(&args, device),
        Command::Flash(args) => flash::run(&args).map(done),
        Command::Bringup(args) => bringup::run(&args, device).map(done),
        Command::Screenshot(args) => screenshot::run(&args, device).map(done),
        Command::List(args) => list::run(&args).map(done),
        Command::Doctor(args) => doctor::run(&args, device).map(done),
        Command::Schema => {
            terminal::say(mino_scenario::Scenario::json_schema().trim_end());
            Ok(Status::Passed)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(), name(), &mut script);
            terminal::say(String::from_utf8_lossy(&script).trim_end());
            Ok(Status::Passed)
        }
    }
}

/// What help and completions call this program.
fn name() -> &'static str {
    NAME.get().map_or(USUAL_NAME, String::as_str)
}

fn definition() -> clap::Command {
    let renamed = |command: clap::Command| match command.get_after_help().map(ToString::to_string) {
        Some(examples) => command.after_help(examples.replace(USUAL_NAME, name())),
        None => command,
    };
    renamed(Cli::command().name(name())).mut_subcommands(renamed)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The commands in a help text: what follows the program's name, up to a remark or a redirection.
    fn examples(command: &clap::Command) -> Vec<String> {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let lines = help.lines().map(str::trim).filter(|line| line.starts_with(USUAL_NAME));
        lines.filter_map(|line| line.split("  ").next()?.split(" >").next().map(String::from)).collect()
    }

    #[test]
    fn a_refused_argument_stays_text() {
        let error = parse(&["mino-hil", "run", ".", "--\x1b[2J.yaml"].map(OsString::from)).err().unwrap();
        let message = error.render().ansi().to_string();
        assert!(message.contains(r"--\u{1b}[2J.yaml") && !message.contains("\x1b[2J"), "{message}");
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        let cli = Cli::command();
        for command in cli.get_subcommands().chain([&cli]) {
            assert!(!examples(command).is_empty(), "`{}` has no example", command.get_name());
            for example in examples(command) {
                Cli::try_parse_from(example.split(' '))
                    .map_err(|error| format!("{example}: {error}"))
                    .unwrap();
            }
        }
    }
}
