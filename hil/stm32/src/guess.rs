//! Guesses a `mino.toml` from one run of a binary, helped by CubeMX's `.ioc` file if there is one.

use std::collections::BTreeMap;
use std::net::TcpStream;
use std::path::{Path, PathBuf};

use mino_board::{BoardFile, GUESS};
use mino_sim::chip::{Naming, Pin};
use mino_sim::{Emulator, Options, Value, Values};
use object::{Object, ObjectSymbol};

use crate::{Binary, Error, image, platform};

const RUN_MS: u64 = 3_000;
const MOST_IOC_BYTES: u64 = 1 << 20;
/// The commonest first.
const CRYSTALS_MHZ: [u32; 5] = [8, 25, 12, 16, 24];
const MHZ: u32 = 1_000_000;
/// The starts of the names of displays' controllers.
const CONTROLLERS: [&str; 6] = ["st77", "ssd1", "sh11", "ili9", "gc9", "uc81"];

/// A binary on a chip with nothing wired to it.
pub struct Survey {
    binary: Binary,
    project: Project,
}

/// The settings in an `.ioc` file.
#[derive(Default)]
struct Project(BTreeMap<String, String>);

impl Project {
    /// CubeMX keeps it a folder or two above the build.
    fn near(binary: &Path) -> Result<Self, Error> {
        let is_ioc = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "ioc");
        let folders = binary.ancestors().skip(1).take(3).chain([Path::new("")]);
        let within = |folder: &Path| {
            Path::new(".")
                .join(folder)
                .read_dir()
                .ok()?
                .flatten()
                .map(|entry| entry.path())
                .filter(is_ioc)
                .min()
        };
        let Some(path) = folders.into_iter().find_map(within) else { return Ok(Self::default()) };
        let text = mino_files::read_text(&path, MOST_IOC_BYTES)
            .map_err(|error| Error::File { path, cause: error.to_string() })?;
        Ok(Self::parse(&text))
    }

    fn parse(text: &str) -> Self {
        Self(
            text.lines()
                .filter_map(|line| line.split_once('='))
                .map(|(key, value)| (key.into(), value.trim().into()))
                .collect(),
        )
    }

    /// Each pin that has this setting, as in `PC14-OSC32_IN\ (PC14).Signal=GPIO_Input`.
    fn pins(&self, setting: &str) -> impl Iterator<Item = (Pin, &str)> {
        self.0.iter().filter_map(move |(key, value)| {
            let name = key.strip_suffix(setting)?.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
            Some((Naming::LetteredPorts.parse(name)?, value.as_str()))
        })
    }

    fn crystal(&self) -> Option<u32> {
        self.0.get("RCC.HSE_VALUE")?.parse().ok()
    }

    /// Gives pins the names that the project has for them.
    fn label(&self, mut text: String) -> String {
        for (pin, label) in self.pins(".GPIO_Label") {
            let label: String =
                label.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '_').collect();
            let [old, new] =
                [Naming::LetteredPorts.spell(pin), label].map(|name| format!("\n{} = ", name.to_lowercase()));
            if new.chars().nth(1).is_some_and(|first| first.is_ascii_alphabetic()) && !text.contains(&new) {
                text = text.replace(&old, &new);
            }
        }
        text
    }
}

/// The chip whose whole name is in the file, as that of Cube's start-up code or of a crate's folder is.
fn chip_named_in(bytes: &[u8]) -> Option<String> {
    let mut mentions = bytes.windows(11).filter(|word| word[..5].eq_ignore_ascii_case(b"stm32"));
    let known: Vec<_> = platform::names().collect();
    mentions.find_map(|word| {
        known.iter().find(|name| name.as_bytes().eq_ignore_ascii_case(word)).map(|&name| name.into())
    })
}

/// The controllers that the firmware's functions are named after.
fn drivers(bytes: &[u8]) -> Vec<String> {
    let Ok(elf) = object::File::parse(bytes) else { return Vec::new() };
    let mut drivers = Vec::new();
    for name in elf.symbols().filter_map(|symbol| symbol.name().ok()).map(str::to_lowercase) {
        let named = CONTROLLERS.iter().find_map(|start| name.find(start));
        drivers.extend(
            named
                .and_then(|at| name[at..].split(|c: char| !c.is_ascii_alphanumeric()).next())
                .map(String::from),
        );
    }
    drivers.sort();
    drivers.dedup();
    drivers
}

/// ST's code keeps the core's rate in `SystemCoreClock`. Otherwise that rate is likely to be whole megahertz.
fn crystal(assumed: u32, core_hz: u32, values: &Values) -> u32 {
    let core_with =
        |mhz: &u32| (f64::from(core_hz) * f64::from(mhz * MHZ) / f64::from(assumed)).round() as i64;
    let is_stated = |mhz: &u32| matches!(values.get("SystemCoreClock"), Some(Value::Number(hz)) if (hz - core_with(mhz)).abs() < 1_000);
    let is_whole = |mhz: &u32| (core_with(mhz) + 10) % i64::from(MHZ) < 20;
    CRYSTALS_MHZ
        .into_iter()
        .find(is_stated)
        .or(CRYSTALS_MHZ.into_iter().find(is_whole))
        .map_or(assumed, |mhz| mhz * MHZ)
}

impl Survey {
    /// Reads the binary. The chip is the one given, that of an `.ioc` file nearby, or one that the binary names.
    ///
    /// # Errors
    ///
    /// If there is no telling the chip, and as [`Binary::open`].
    pub fn open(path: &Path, chip: Option<&str>) -> Result<Self, Error> {
        let refuse = |cause| Error::File { path: path.into(), cause };
        let (bytes, project) = (image::read(path).map_err(refuse)?, Project::near(path)?);
        let name = chip
            .map(String::from)
            .or(project.0.get("Mcu.UserName").cloned())
            .or_else(|| chip_named_in(&bytes));
        let name = name.ok_or_else(|| {
            refuse("it does not say which chip it is for: add --chip, as in --chip stm32f411ce".into())
        })?;
        let mut board = BoardFile::unknown(name.parse().map_err(refuse)?, &drivers(&bytes));
        board.crystal = Some(project.crystal().unwrap_or(CRYSTALS_MHZ[0] * MHZ));
        let inputs =
            project.pins(".Signal").filter(|(_, signal)| *signal == "GPIO_Input").map(|(pin, _)| pin);
        Ok(Self { binary: Binary { known_inputs: inputs.collect(), ..Binary::open(path, &board)? }, project })
    }

    /// As [`Binary::files`].
    pub fn files(&self) -> [(&str, &str); 2] {
        self.binary.files()
    }

    /// Runs it for a few seconds, as [`Binary::on`] would. Returns the text of the file, and how the firmware crashed if
    /// it did.
    ///
    /// # Errors
    ///
    /// How Renode failed.
    pub fn run(
        self,
        renode: TcpStream,
        explain: impl Fn(&str) -> String + Send + 'static,
    ) -> Result<(String, Option<String>), String> {
        let (assumed, running) = (self.binary.board.crystal.unwrap_or(MHZ), self.binary.on(renode, explain));
        let mut options = Options::default();
        options.hang_timeout = None;
        let mut emulator = Emulator::power_on(&running.device(), options);
        let crash = emulator.run_until(RUN_MS).err().map(|crash| crash.to_string());
        running.failure().map_or(Ok(()), Err)?;
        let values = emulator.values();
        let mut text = values.get(GUESS).ok_or("the run left no guess")?.to_string();
        if let Some(core_hz) = running.state().crystal_core_hz {
            let hz = self.project.crystal().unwrap_or_else(|| crystal(assumed, core_hz, &values));
            let line = format!("\ncrystal = \"{}MHz\"    # a guess\n\n", f64::from(hz) / f64::from(MHZ));
            text = text.replacen("\n\n", &line, 1);
        }
        Ok((self.project.label(text), crash))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_names_its_pins() {
        let project = Project::parse(
            "PC13.GPIO_Label=B1 [Blue PushButton]\r\nPB3\\ (JTDO).GPIO_Label=\"x\r\nRCC.HSE_VALUE=25000000\r\n",
        );
        assert_eq!(project.label("\npc13 = 1\npb3 = 2".into()), "\nb1 = 1\npb3 = 2");
        assert_eq!(project.crystal(), Some(25 * MHZ));
    }

    #[test]
    fn only_a_whole_name_tells_the_chip() {
        assert_eq!(
            chip_named_in(b"stm32f4xx_hal.c\0startup_stm32f411ceux.s").as_deref(),
            Some("stm32f411ce")
        );
        assert_eq!(chip_named_in(b"startup_stm32f411xe.s"), None);
    }

    #[test]
    fn the_crystal_follows_from_the_cores_rate() {
        assert_eq!(crystal(8 * MHZ, 30_720_000, &Values::new()), 25 * MHZ);
        assert_eq!(crystal(8 * MHZ, 72 * MHZ, &Values::new()), 8 * MHZ);
        assert_eq!(
            crystal(8 * MHZ, 32 * MHZ, &Values::from([("SystemCoreClock".into(), 100_000_000.into())])),
            25 * MHZ
        );
    }
}
