//! Makes a package of a stand-in, under the name, version and features of the one that it replaces.
//!
//! A stand-in is a folder named after the real package, with a `lib.rs` and a `stand-in.toml`: see [`Template`].
//! Those named `mino-*` replace nothing, and are what the others share.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use mino_files::shown;
use serde::Deserialize;
use toml::{Table, Value};

use crate::cargo::{Package, path_value, table};
use crate::sources::{Sources, digest, write_if_changed};
use crate::wrapper;

/// Every stand-in depends on this, which has the program's real `main`.
const RUNTIME: &str = "mino-rt";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Template {
    /// The oldest version that it stands in for, and those at which it changes. Each that the firmware's version
    /// has reached sets `cfg(since = "1.1")`.
    since: Vec<String>,
    /// The real package's dependencies that it has too, by their keys there. So its traits are the firmware's.
    keep: Vec<String>,
    /// The same for its `build.rs`.
    keep_for_build: Vec<String>,
    /// Its own. One of Mino's needs no version or path.
    dependencies: Table,
    lib: Table,
}

pub(crate) struct StandIn<'a> {
    sources: &'a Sources,
    name: &'a str,
    folder: PathBuf,
    template: Template,
}

impl<'a> StandIn<'a> {
    pub(crate) fn named(name: &'a str, sources: &'a Sources) -> Result<Option<Self>> {
        let folder = sources.stand_ins.join(name);
        let path = folder.join("stand-in.toml");
        let Ok(text) = fs::read_to_string(&path) else { return Ok(None) };
        Ok(Some(Self {
            sources,
            name,
            folder,
            template: toml::from_str(&text).with_context(|| shown(&path))?,
        }))
    }

    pub(crate) fn keeps(&self, key: &str) -> bool {
        self.template.keep.iter().any(|kept| kept == key)
    }

    /// Writes the package that replaces `real`, and returns its folder.
    pub(crate) fn replace(&self, real: &Package) -> Result<PathBuf> {
        let is_reached = |since: &&String| numbers(since).le(numbers(&real.version));
        let since = &self.template.since;
        if let Some(oldest) = since.first().filter(|oldest| !is_reached(oldest)) {
            bail!(
                "the firmware uses {} {}, and Mino stands in for {oldest} and later: update it, or see docs/porting.md",
                real.name,
                real.version
            );
        }
        let mut flags: String =
            since.iter().filter(is_reached).map(|at| format!("--cfg=since={at:?}\n")).collect();
        flags +=
            &format!("--check-cfg=cfg(since, values({}))\n", format!("{since:?}").trim_matches(['[', ']']));

        let for_build =
            real.build_dependencies(|key| self.template.keep_for_build.iter().any(|kept| kept == key));
        let mut manifest = real.likeness(|key| self.keeps(key), for_build);
        let runtime = path_value(&own_package(RUNTIME, self.sources)?);
        // A build script that reads a PAC's tables depends on cortex-m, and must not have the simulator built again.
        let for_firmware = table(table(&mut manifest, "target"), &format!("cfg({})", wrapper::MARK));
        table(for_firmware, "dependencies").insert(RUNTIME.into(), toml::toml!(path = runtime).into());
        self.write(manifest, &flags)
    }

    fn write(&self, mut manifest: Table, flags: &str) -> Result<PathBuf> {
        let Template { dependencies, lib, .. } = &self.template;
        table(&mut manifest, "dependencies").extend(dependencies.clone());
        for (name, entry) in table(&mut manifest, "dependencies") {
            if let (true, Value::Table(entry)) = (name.starts_with("mino-"), entry) {
                entry.insert("path".into(), path_value(&own_package(name, self.sources)?));
            }
        }
        table(&mut manifest, "lib").extend(lib.clone());
        table(&mut manifest, "lib").insert("path".into(), path_value(&self.folder.join("lib.rs")));
        if self.folder.join("build.rs").is_file() {
            table(&mut manifest, "package").insert("build".into(), path_value(&self.folder.join("build.rs")));
        }

        let manifest = manifest.to_string();
        let folder =
            self.sources.crates.with_file_name(format!("{}-{}", self.name, digest((&manifest, flags))));
        write_if_changed(&folder.join(wrapper::FLAGS), flags)?;
        write_if_changed(&folder.join("Cargo.toml"), manifest)?;
        Ok(folder)
    }
}

/// The folder of one of Mino's own packages.
fn own_package(name: &str, sources: &Sources) -> Result<PathBuf> {
    match StandIn::named(name, sources)? {
        Some(shared) => shared.write(toml::toml!(package = { name = name, edition = "2024" }), ""),
        None => Ok(sources.crates.join(name)),
    }
}

/// A pre-release counts as its release.
fn numbers(version: &str) -> impl Iterator<Item = u64> {
    version.split(['.', '-', '+']).take(3).map_while(|number| number.parse().ok())
}
