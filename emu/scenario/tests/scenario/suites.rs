//! Which scenarios are found, and which pictures are theirs.

use std::fs;
use std::path::{Path, PathBuf};

use mino_panel::Picture;
use mino_scenario::{Snapshots, Suite};
use tempfile::TempDir;

#[cfg(unix)]
const ANY: &str = "steps: [wait: 1ms]";

fn tree(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        mino_scenario::write_file(&folder.path().join(name), text.as_bytes()).unwrap();
    }
    folder
}

fn inside(folder: &Path, paths: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    let name = |path: PathBuf| path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
    paths.into_iter().map(name).collect()
}

fn unreferenced(folder: &Path) -> Vec<String> {
    inside(folder, Suite::load(&[folder], &[]).unreferenced(folder).unwrap())
}

#[cfg(unix)]
#[test]
fn linked_folders_run_once_and_a_broken_link_is_an_error() {
    let root = tree(&[("s/a.yaml", ANY), ("s/z/c.yaml", ANY), ("common/b.yaml", ANY)]);
    let folder = root.path().join("s");
    let link = |to: &str, name: &str| std::os::unix::fs::symlink(to, folder.join(name)).unwrap();
    for (to, name) in [("../common", "common"), (".", "circle"), ("z", "alias"), ("../a.yaml", "z/a.yaml")] {
        link(to, name);
    }
    let suite = Suite::load(&[&folder], &[]);
    let found = inside(&folder, suite.scenarios.iter().map(|scenario| scenario.path().into()));
    assert_eq!(found, ["a.yaml", "common/b.yaml", "z/a.yaml", "z/c.yaml"]);

    link("../moved", "shared");
    assert!(Suite::load(&[&folder], &[]).errors[0].cause.contains("shared"));
}

#[test]
fn no_picture_that_anything_could_mean_is_unreferenced() {
    let root = tree(&[
        ("a.yaml", "steps: [snapshot: Title, snapshot: café]"),
        (".draft.yaml", "steps: [snapshot: hidden]"),
        ("b.json", r#"{"steps": [{"snapshot": "json-old"}]}"#),
        ("test.rs", r#"session.snapshot("snapshots", "rust")"#),
    ]);
    for name in ["title", "cafe\u{301}", "hidden", "json-old", "rust", "old"] {
        Snapshots::in_folder(root.path().join("snapshots")).store(name, b"").unwrap();
    }
    assert_eq!(unreferenced(root.path()), ["snapshots/old.snap", "snapshots/old.snap.png"]);

    #[cfg(unix)]
    {
        fs::write(root.path().join("c.yaml"), "steps: [snapshot: same]").unwrap();
        std::os::unix::fs::symlink("old.snap.png", root.path().join("snapshots/same.snap.png")).unwrap();
        assert_eq!(unreferenced(root.path()), [""; 0]);
    }
}

#[test]
fn a_scenario_file_stands_for_its_own_pending_pictures() {
    let root = tree(&[("a.yaml", "steps: [repeat: { times: 1, steps: [fly: { up: 1 }, snapshot: a] }]")]);
    let snapshots = Snapshots::in_folder(root.path().join("snapshots"));
    for name in ["a", "b"] {
        mino_scenario::write_file(&snapshots.pending_path(name), &Picture::new(1, 1).to_png()).unwrap();
    }
    let pending = |path: &Path| -> Vec<String> {
        Snapshots::pending_under(path).unwrap().into_iter().map(|(_, shot)| shot.name).collect()
    };
    assert_eq!(pending(&root.path().join("a.yaml")), ["a"]);
    assert_eq!(pending(root.path()), ["a", "b"]);
}

#[test]
fn a_picture_does_not_replace_another_tests_text_snapshot() {
    let theirs = "---\nsource: tests/menu.rs\n---\nStart\n";
    let root = tree(&[("menu.snap", theirs)]);
    assert!(Snapshots::in_folder(root.path()).store("menu", b"").is_err());
    assert_eq!(fs::read_to_string(root.path().join("menu.snap")).unwrap(), theirs);
}
