//! `cargo test`, through insta, and `mino-hil` share one stored picture.

use std::{env, fs};

use crate::common::{Desk, Outcome, Running};

/// Runs this program as a test target over the folder `s`.
fn cargo_test(desk: &Desk, insta_update: &str) -> Outcome {
    cargo_test_with(desk, &[("SCENARIO_FOLDER", "s"), ("INSTA_UPDATE", insta_update)])
}

fn cargo_test_with(desk: &Desk, variables: &[(&str, &str)]) -> Outcome {
    let mut command = desk.command(env::current_exe().unwrap(), "");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("INSTA_")) {
        command.env_remove(name);
    }
    command.envs(variables.iter().copied()).env("INSTA_WORKSPACE_ROOT", desk.path(""));
    Running::start(&mut command).finish()
}

pub(crate) fn insta_and_the_runner_accept_each_others_pictures() {
    let desk = Desk::new();
    desk.scenario("s/a", &["snapshot: title", "press: start", "snapshot: playing"]);
    cargo_test(&desk, "new").expect(101, &["`title` is missing", "`playing` is missing"]);
    desk.run("review --accept title playing").expect(0, &[]);
    cargo_test(&desk, "no").expect(0, &["2 passed", "pixels from the model", "cannot observe"]);

    desk.scenario("s/b", &["press: a", "snapshot: menu"]);
    cargo_test(&desk, "always").expect(0, &["3 passed"]);
    desk.run("run s").expect(0, &["2 passed"]);
}

pub(crate) fn pictures_are_compared_by_pixels_and_not_by_bytes() {
    let desk = Desk::new();
    desk.scenario("s/a", &["snapshot: title"]).run("run s --update").expect(0, &[]);
    let stored = "s/snapshots/title.snap.png";
    let other_bytes = [fs::read(desk.path(stored)).unwrap(), b"a note after the last chunk".into()].concat();
    desk.write(stored, &other_bytes).run("run s --update").expect(0, &[]);
    cargo_test(&desk, "always").expect(0, &[]);
    assert_eq!(fs::read(desk.path(stored)).unwrap(), other_bytes);

    desk.scenario("s/a", &["press: a", "snapshot: title"]);
    cargo_test(&desk, "no").expect(101, &["pixels differ", "title.diff.png"]);
}

pub(crate) fn cargo_test_fails_on_what_insta_cannot_see() {
    let desk = Desk::new();
    desk.scenario("s/a", &["snapshot: old"]).run("run s --update").expect(0, &[]);
    desk.scenario("s/a", &["snapshot: new", "expect: { lines: 1 }"]);
    cargo_test(&desk, "always").expect(101, &["a.yaml:4: `lines` is 0", "old.snap.png", "2 failed"]);
    assert!(!desk.has("s/snapshots/new.snap.png"));
    desk.scenario("s/a", &["pres: a"]);
    cargo_test(&desk, "no").expect(101, &["did you mean `press`?"]);
}

#[cfg(unix)]
pub(crate) fn cargo_test_runs_on_the_board_that_the_environment_names() {
    let (desk, board) = (Desk::new(), crate::common::Served::start(""));
    desk.scenario("s/a", &["snapshot: title"]).scenario("s/b", &["press: start", "snapshot: playing"]);
    desk.run("run s --update").expect(0, &[]);
    let on = |entry, target: &str| {
        cargo_test_with(&desk, &[(entry, "s"), ("INSTA_UPDATE", "no"), ("MINO_TARGET", target)])
    };
    on("SCENARIO_FOLDER", &board.target()).expect(0, &["3 passed", "pixels from the tap"]);
    on("SCENARIO_FOLDER", "serial:./absent").expect(101, &["is absent", "2 failed"]);
    on("SCENARIO_FOLDER", "usb").expect(101, &["MINO_TARGET is `usb`", "serial:PORT"]);
    on("EMULATOR_ONLY_FOLDER", &board.target()).expect(101, &["cannot reach a board"]);

    // Nothing here knows the handheld's chip, or how its image is built.
    on("SCENARIO_FOLDER", "probe").expect(101, &["MINO_CHIP"]);
    assert!(!on("SCENARIO_FOLDER", "renode").expect(101, &["MINO_ELF"]).output.contains("firmware/build"));

    desk.scenario("s/a", &["press: a", "snapshot: title"]);
    on("SCENARIO_FOLDER", &board.target()).expect(101, &["pixels differ", "2 passed; 1 failed"]);
}
