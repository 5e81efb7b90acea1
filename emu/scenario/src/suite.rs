//! Many scenarios, found by path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use mino_files::shown;
use mino_sim::Control;

use crate::abreast::map_abreast;
use crate::disk::{Links, canonical, find_files, is_yaml};
use crate::format::Flaw;
use crate::text::quote;
use crate::{Scenario, ScenarioError};

const FEWEST_FOR_A_THREAD: usize = 16;

/// The scenarios at some paths, and what is wrong with the rest.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Suite {
    /// In the order of the paths, and within a folder by name.
    pub scenarios: Vec<Scenario>,
    /// A path with no scenarios, a file that is not one, or a picture's name used twice.
    pub errors: Vec<ScenarioError>,
}

impl Suite {
    /// Reads the files named, and every `.yaml` and `.yml` file under the folders named, through links too.
    pub fn load(paths: &[impl AsRef<Path>], controls: &[Control]) -> Self {
        let mut suite = Self::default();
        let mut seen = BTreeSet::new();
        let mut pictures = Pictures::default();
        for path in paths {
            let files =
                scenario_files(path.as_ref()).map_err(|error| suite.errors.push(error)).unwrap_or_default();
            // A file that is linked into two folders has pictures in each, and so is two scenarios.
            let identity = |file: &Path| (canonical(&file.with_file_name(".")), canonical(file));
            let files: Vec<_> = files.into_iter().filter(|file| seen.insert(identity(file))).collect();
            for loaded in map_abreast(&files, share_of(files.len()), |file| Scenario::load(file, controls)) {
                match loaded.and_then(|scenario| pictures.claim(scenario)) {
                    Ok(scenario) => suite.scenarios.push(scenario),
                    Err(error) => suite.errors.push(error),
                }
            }
        }
        suite
    }

    /// Moves each scenario that `check` refuses to the errors.
    pub fn check(&mut self, mut check: impl FnMut(&Scenario) -> Result<(), ScenarioError>) {
        self.scenarios.retain(|scenario| check(scenario).map_err(|error| self.errors.push(error)).is_ok());
    }
}

/// How many of so many files one thread reads.
fn share_of(files: usize) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    if files <= FEWEST_FOR_A_THREAD { files } else { files.div_ceil(cores()).max(FEWEST_FOR_A_THREAD) }
}

fn scenario_files(path: &Path) -> Result<Vec<PathBuf>, ScenarioError> {
    match find_files(path, Links::Follow, &is_yaml) {
        Ok(files) if files.is_empty() => {
            Err(ScenarioError::whole(path, "no scenarios here: no .yaml or .yml file"))
        }
        Ok(files) => Ok(files),
        Err(error) if !path.exists() => {
            Err(ScenarioError::whole(path, format!("no scenarios here: {error}")))
        }
        Err(error) => Err(ScenarioError::whole(path, format!("cannot search it: {error}"))),
    }
}

/// Who uses each picture's name: within a folder for snapshots, and within the whole run for screenshots.
#[derive(Default)]
struct Pictures {
    users: BTreeMap<(Option<PathBuf>, String), String>,
    stored: BTreeMap<PathBuf, BTreeMap<String, Vec<String>>>,
}

impl Pictures {
    fn claim(&mut self, mut scenario: Scenario) -> Result<Scenario, ScenarioError> {
        let folder = canonical(scenario.snapshots().folder());
        let path = scenario.path();
        let kinds = [
            ("snapshot", Some(folder.clone()), &scenario.survey.snapshots),
            ("screenshot", None, &scenario.survey.screenshots),
        ];
        for (kind, scope, names) in kinds {
            for (name, line) in names {
                if let Some(first) =
                    self.users.insert((scope.clone(), name.to_lowercase()), format!("{}:{line}", shown(path)))
                {
                    let cause = format!("two {kind}s are named {}; the first is at {first}", quote(name));
                    return Err(Flaw::new(*line, cause).in_file(path));
                }
            }
        }
        if !scenario.survey.snapshots.is_empty() {
            let stored = self.stored.entry(folder).or_insert_with(|| scenario.snapshots().names());
            scenario.spell_as(stored);
        }
        Ok(scenario)
    }
}
