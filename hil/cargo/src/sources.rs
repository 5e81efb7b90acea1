//! The sources that this program carries, unpacked under the target folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use mino_files::{Kind, shown};
use toml::{Table, Value};

use crate::cargo::table;

type Files = &'static [(&'static str, &'static [u8])];

static CRATES: Files = include!(concat!(env!("OUT_DIR"), "/crates.rs"));
static STAND_INS: Files = include!(concat!(env!("OUT_DIR"), "/stand_ins.rs"));

/// Names a folder of stand-ins to use in place of the program's own, for whoever is writing one.
const OWN_STAND_INS: &str = "MINO_STAND_INS";

/// Each folder is named after its contents, so every firmware shares it and none sees it change.
pub(crate) struct Sources {
    /// Holds `mino-sim` and the others that firmware links.
    pub(crate) crates: PathBuf,
    pub(crate) stand_ins: PathBuf,
}

impl Sources {
    pub(crate) fn unpack(store: &Path) -> Result<Self> {
        write_if_changed(&store.join(".gitignore"), "*\n")?;
        let stand_ins = match env::var_os(OWN_STAND_INS) {
            Some(folder) => std::path::absolute(folder)?,
            None => unpack(STAND_INS, store)?,
        };
        Ok(Self { crates: unpack(CRATES, store)?, stand_ins })
    }
}

/// Reports take what lies under this name for a library, and so name the firmware's line and not a stand-in's.
pub(crate) const FOLDER: &str = "vendor";

fn unpack(files: Files, store: &Path) -> Result<PathBuf> {
    let folder = store.join(FOLDER).join(digest(files));
    if folder.is_dir() {
        return Ok(folder);
    }
    let attempt = || -> Result<()> {
        fs::create_dir_all(store.join(FOLDER))?;
        let draft = tempfile::tempdir_in(store)?;
        for &(name, bytes) in files {
            let path = draft.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            if path.ends_with("Cargo.toml") {
                fs::write(path, relink(toml::from_slice(bytes)?).to_string())?;
            } else {
                fs::write(path, bytes)?;
            }
        }
        // Another run may have got there first.
        Ok(fs::rename(draft.path(), &folder).or_else(|error| folder.is_dir().then_some(()).ok_or(error))?)
    };
    attempt().with_context(|| format!("cannot write {}", shown(&folder)))?;
    Ok(folder)
}

/// Makes a manifest, of the checkout's workspace or of a package, find Mino's crates where they now lie.
fn relink(mut manifest: Table) -> Table {
    let is_workspace = manifest.contains_key("workspace");
    // Left to search, Cargo prefers a workspace that it has read already: the firmware's, around its target folder.
    if let Some(Value::Table(package)) = manifest.get_mut("package")
        && package.values().any(|value| value.get("workspace").is_some())
    {
        package.insert("workspace".into(), "..".into());
    }
    let (owner, beside) =
        if is_workspace { (table(&mut manifest, "workspace"), ".") } else { (&mut manifest, "..") };
    owner.retain(|key, _| !["members", "dev-dependencies", "test", "example", "bench"].contains(&key));
    for (name, entry) in table(owner, "dependencies") {
        if let Value::Table(entry) = entry
            && name.starts_with("mino-")
            && !entry.contains_key("workspace")
        {
            entry.remove("path");
            if CRATES.iter().any(|(file, _)| *file == format!("{name}/Cargo.toml")) {
                entry.insert("path".into(), format!("{beside}/{name}").into());
            }
        }
    }
    manifest
}

pub(crate) fn digest(contents: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Cargo goes by a file's age, so one that is right already is left alone. Returns whether it was written.
pub(crate) fn write_if_changed(path: &Path, contents: impl AsRef<[u8]>) -> Result<bool> {
    let differs = !fs::read(path).is_ok_and(|old| old == contents.as_ref());
    if differs {
        mino_files::write(path, Kind::ANY, contents.as_ref())?;
    }
    Ok(differs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_crate_that_inherits_is_told_where_its_workspace_is() {
        let pointer = |manifest| relink(manifest)["package"].get("workspace").cloned();
        assert_eq!(pointer(toml::toml!(package.edition.workspace = true)), Some("..".into()));
        assert_eq!(pointer(toml::toml!(package.edition = "2024")), None);
    }

    #[test]
    fn each_of_minos_crates_that_firmware_needs_is_carried() {
        let is_carried = |name: &str| CRATES.iter().any(|(file, _)| *file == format!("{name}/Cargo.toml"));
        assert!(is_carried("mino-sim"));
        for (file, bytes) in CRATES.iter().filter(|(file, _)| file.ends_with("/Cargo.toml")) {
            let mut manifest: Table = toml::from_slice(bytes).unwrap();
            for (name, entry) in table(&mut manifest, "dependencies") {
                let is_needed = name.starts_with("mino-") && entry.get("optional").is_none();
                assert!(!is_needed || is_carried(name), "{file} needs {name}, which build.rs must embed");
            }
        }
    }
}
