//! Many scenarios, found by path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::disk::find_files;
use crate::format::Flaw;
use crate::snapshot::{belongs_to_a_picture, snapshot_name};
use crate::text::quote;
use crate::{Scenario, ScenarioError};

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
    /// Reads the files named, and every `.yaml` and `.yml` file under the folders named.
    pub fn load(paths: &[impl AsRef<Path>], part_steps: &[String]) -> Self {
        let mut suite = Self::default();
        let mut seen = BTreeSet::new();
        let mut pictures = Pictures::default();
        for path in paths {
            let files =
                scenario_files(path.as_ref()).map_err(|error| suite.errors.push(error)).unwrap_or_default();
            for file in files.into_iter().filter(|file| seen.insert(canonical(file))) {
                match Scenario::load(&file, part_steps).and_then(|scenario| pictures.claim(scenario)) {
                    Ok(scenario) => suite.scenarios.push(scenario),
                    Err(error) => suite.errors.push(error),
                }
            }
        }
        suite
    }

    /// The files of stored pictures under `folder` that none of these scenarios compares with. Only meaningful
    /// for a suite that was loaded from that whole folder without errors.
    pub fn unreferenced(&self, folder: &Path) -> Result<Vec<PathBuf>, ScenarioError> {
        let mut referenced: BTreeMap<PathBuf, BTreeSet<&str>> = BTreeMap::new();
        for scenario in &self.scenarios {
            let names = referenced.entry(canonical(scenario.snapshots().folder())).or_default();
            names.extend(scenario.survey.snapshots.keys().map(String::as_str));
        }
        let mut files = find_files(folder, &|name| snapshot_name(name).is_some())
            .map_err(|error| ScenarioError::whole(folder, format!("cannot read it: {error}")))?;
        files.retain(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let holder = canonical(file.parent().unwrap_or(folder));
            let is_unused = match referenced.get(&holder) {
                Some(names) => snapshot_name(&name).is_some_and(|name| !names.contains(name)),
                None => is_abandoned(&holder),
            };
            is_unused && belongs_to_a_picture(file)
        });
        Ok(files)
    }
}

/// Pictures with no scenario beside them may be a Rust test's, unless nothing at all is beside them.
fn is_abandoned(folder: &Path) -> bool {
    folder.ends_with("snapshots") && folder.join("..").read_dir().is_ok_and(|beside| beside.count() == 1)
}

fn scenario_files(path: &Path) -> Result<Vec<PathBuf>, ScenarioError> {
    let is_yaml = |name: &str| [".yaml", ".yml"].iter().any(|ending| name.to_lowercase().ends_with(ending));
    match find_files(path, &is_yaml) {
        Ok(files) if files.is_empty() => {
            Err(ScenarioError::whole(path, "no scenarios here: no .yaml or .yml file"))
        }
        Ok(files) => Ok(files),
        Err(error) => Err(ScenarioError::whole(path, format!("no scenarios here: {error}"))),
    }
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Who uses each picture's name: within a folder for snapshots, and within the whole run for screenshots.
#[derive(Default)]
struct Pictures(BTreeMap<(Option<PathBuf>, String), String>);

impl Pictures {
    fn claim(&mut self, scenario: Scenario) -> Result<Scenario, ScenarioError> {
        let path = scenario.path();
        let folder = canonical(&path.with_file_name("."));
        let kinds = [
            ("snapshot", Some(folder), &scenario.survey.snapshots),
            ("screenshot", None, &scenario.survey.screenshots),
        ];
        for (kind, scope, names) in kinds {
            for (name, line) in names {
                if let Some(first) =
                    self.0.insert((scope.clone(), name.to_lowercase()), format!("{}:{line}", path.display()))
                {
                    let cause = format!("two {kind}s are named {}; the first is at {first}", quote(name));
                    return Err(Flaw::new(*line, cause).in_file(path));
                }
            }
        }
        Ok(scenario)
    }
}
