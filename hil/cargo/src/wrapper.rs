//! This program as Cargo's `RUSTC_WRAPPER`, which turns a compilation for a chip into one for this computer.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, io};

use crate::overlay;

/// Set while this program is the wrapper, to the user's own wrapper if there is one.
const WRAPPING: &str = "MINO_WRAPPING";
/// A stand-in's further flags, one on each line of this file beside its manifest.
pub(crate) const FLAGS: &str = "rustc-flags";
/// The `cfg` of what is built into the firmware, and not for a build script. With the version in it, an update builds
/// all anew.
pub(crate) const MARK: &str = concat!("mino=\"", env!("CARGO_PKG_VERSION"), "\"");

pub(crate) fn install(cargo: &mut Command) -> io::Result<()> {
    cargo
        .env(WRAPPING, env::var_os("RUSTC_WRAPPER").unwrap_or_default())
        .env("RUSTC_WRAPPER", env::current_exe()?);
    // This outranks the chip's flags, wherever they are set.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("--cfg={MARK}"));
    Ok(())
}

/// Runs the compiler, if Cargo has started this program to do that.
pub(crate) fn run() -> Option<io::Result<ExitCode>> {
    let outer = env::var_os(WRAPPING)?;
    let mut words = [outer].into_iter().filter(|outer| !outer.is_empty()).chain(env::args_os().skip(1));
    let compiler = Compiler { program: words.next()?, arguments: words.collect(), variables: Vec::new() };
    Some(
        compiler
            .adapted()
            .and_then(|mut command| command.status())
            .map(|status| u8::from(!status.success()).into()),
    )
}

struct Compiler {
    program: OsString,
    arguments: Vec<OsString>,
    variables: Vec<(&'static str, String)>,
}

impl Compiler {
    fn adapted(mut self) -> io::Result<Command> {
        // Cargo's questions and build scripts' trials have neither.
        let (Ok(name), Some(package)) = (env::var("CARGO_CRATE_NAME"), env::var_os("CARGO_MANIFEST_DIR"))
        else {
            return Ok(self.command());
        };
        let is_local = self.value("--cap-lints").is_none();
        // Nightly features work, and warnings are left to the chip's build.
        self.variables.push(("RUSTC_BOOTSTRAP", "1".into()));
        self.arguments.extend(is_local.then(|| "--cap-lints=allow".into()));
        self.remove("-C", |value| value.starts_with("link-arg="));
        match &*name {
            // Only this gives the first `ThreadModeRawMutex` off a Cortex-M. The second, under embassy-usb, needs it
            // once Mino has turned on serde's.
            "embassy_sync" | "ssmarshal" => self.arguments.push("--cfg=feature=\"std\"".into()),
            // Its build script sees the feature too.
            _ if env::var_os("CARGO_PKG_NAME").is_some_and(|package| package == "portable-atomic") => {
                self.remove("--cfg", |value| value.starts_with("feature=\"unsafe-assume-"));
            }
            _ => {}
        }

        let flags = fs::read_to_string(Path::new(&package).join(FLAGS));
        if name == "mino_sim" || flags.is_ok() {
            // Optimising these would double the first build. Inlining alone costs nothing, and halves a transfer's time.
            self.arguments.extend(["-Zinline-mir=yes", "-Zmir-opt-level=2"].map(OsString::from));
        }
        if let Ok(flags) = flags {
            let features = self.arguments.iter().filter_map(|word| word.to_str()?.strip_prefix("feature=\""));
            let features: Vec<_> = features.map(|feature| feature.trim_end_matches('"')).collect();
            self.variables.push(("MINO_FEATURES", features.join(",")));
            self.arguments.extend(flags.lines().map(OsString::from));
            // Under a build script it has no simulator to call, and so is empty.
            if self.value("--target").is_none() && !["build_script_build", "mino_macros"].contains(&&*name) {
                self.arguments.push("-Zcrate-attr=cfg(false)".into());
            }
        } else if self.value("--target").is_some()
            && !name.starts_with("mino_")
            && (is_local || name == "embassy_executor" || name.starts_with("panic_"))
        {
            // A waker runs while the board is locked, so an executor must not poll.
            self.overlay(&name, is_local && !name.starts_with("embassy_"))?;
        }
        Ok(self.command())
    }

    /// Compiles a changed copy of the crate, if it has anything that only a chip can do.
    fn overlay(&mut self, name: &str, is_own: bool) -> io::Result<()> {
        let is_root = |word: &OsString| Path::new(word).extension().is_some_and(|ending| ending == "rs");
        let (Some(index), Some(out)) = (self.arguments.iter().position(is_root), self.value("--out-dir"))
        else {
            return Ok(());
        };
        let root = std::path::absolute(&self.arguments[index])?;
        let Some(emit) =
            self.arguments.iter().position(|word| word.as_encoded_bytes().starts_with(b"--emit="))
        else {
            return Ok(());
        };
        if !overlay::is_needed(root.parent().unwrap_or(&root), is_own) {
            return Ok(());
        }
        let suffix = self.arguments.iter().find_map(|word| word.to_str()?.strip_prefix("extra-filename="));
        let stem = PathBuf::from(out).join(format!("{name}{}", suffix.unwrap_or_default()));

        // The compiler lists the files that it reads. Cargo gets that list, and so watches the originals.
        let outputs = std::mem::replace(&mut self.arguments[emit], "--emit=dep-info".into());
        let list = stem.with_extension("d");
        _ = fs::remove_file(&list);
        // It does so even if it fails, as it does over what is about to be changed.
        self.command().stderr(Stdio::null()).status()?;
        if let Ok(files) = fs::read_to_string(list) {
            let (top, copy) = (root.ancestors().last().unwrap_or(&root), stem.with_extension("overlay"));
            overlay::copy(&files, top, &copy, is_own)?;
            self.arguments[emit] = outputs.to_string_lossy().replace("dep-info,", "").into();
            self.arguments[index] = copy.join(root.strip_prefix(top).unwrap_or(&root)).into();
            self.arguments.push(format!("--remap-path-prefix={}={}", copy.display(), top.display()).into());
        } else {
            self.arguments[emit] = outputs;
        }
        Ok(())
    }

    fn value(&self, flag: &str) -> Option<&OsString> {
        self.arguments.iter().skip_while(|word| *word != flag).nth(1)
    }

    fn remove(&mut self, flag: &str, is_meant: impl Fn(&str) -> bool) {
        while let Some(at) = self
            .arguments
            .windows(2)
            .position(|pair| pair[0] == flag && pair[1].to_str().is_some_and(&is_meant))
        {
            self.arguments.drain(at..at + 2);
        }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).envs(self.variables.iter().cloned());
        command
    }
}
