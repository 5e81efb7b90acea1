//! `rig.toml`, and the page that describes it.

use std::fs;
use std::process::Command;

use crate::common::{Desk, Running, repository};

/// The first code block in this language in the rig's manual.
fn documented(language: &str) -> String {
    let page = fs::read_to_string(repository().join("docs/rig.md")).unwrap();
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.into()
}

#[test]
fn a_version_1_file_with_every_key_is_read_however_it_was_saved() {
    let text = include_str!("version-1.toml");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16] {
        let desk = Desk::new();
        desk.scenario("a", &["wait: 1s"]).write("rig.toml", file);
        assert_eq!(desk.run("run . --rig rig.toml --board desk").expect(0, &[]).column("board"), ["desk"]);
    }
}

#[test]
fn the_documented_file_is_read() {
    let desk = Desk::new();
    desk.scenario("a", &["wait: 1s"]).write("rig.toml", documented("toml"));
    desk.run("run . --rig rig.toml --board lefty").expect(2, &["did you mean `left`?"]);
}

#[test]
fn a_bad_file_gets_its_line_and_cause() {
    let board = "[[board]]\nname = 'a'\n";
    for (text, cause) in [
        (String::new(), "rig.toml:1: a rig has from 1"),
        ("\nversion = 2\nnew = 1".into(), "rig.toml:2: this is format version 2"),
        ("[[board]]\nname = ''".into(), "rig.toml:1: a board needs a name"),
        (board.into(), "rig.toml:1: board `a` needs exactly one of"),
        (format!("{board}target = 'emu'\nprobe = 'x'"), "exactly one of"),
        (format!("{board}targt = 'emu'"), "rig.toml:3: unknown field `targt`"),
        (format!("{board}target = 'usb'"), "a target is one of"),
        (format!("{board}target = 'emu'\npower-cycle = 'off && on'"), "rig.toml:4: invalid type: string"),
        (format!("{board}target = 'emu'\npower-cycle = []"), "needs a program"),
        (format!("{board}target = 'emu'\n{board}target = 'emu'"), "rig.toml:4: two boards are named `a`"),
        (
            format!("{board}target = 'serial:./x'\n[[board]]\nname = 'b'\nserial.path = './x'"),
            "are the same board",
        ),
        (format!("lock-wait = '5'\n{board}target = 'emu'"), "rig.toml:1: `5` is not a time"),
        ("#".repeat((1 << 20) + 1), "larger than 1024 KiB"),
    ] {
        Desk::new()
            .scenario("a", &["wait: 1s"])
            .write("rig.toml", text)
            .run("run . --rig rig.toml")
            .expect(2, &[cause]);
    }
}

#[test]
#[ignore = "needs actionlint"]
fn the_documented_workflow_passes_actionlint_and_keeps_forks_off_the_rig() {
    let (desk, workflow) = (Desk::new(), documented("yaml"));
    desk.write("rig.yml", &workflow);
    Running::start(Command::new("actionlint").arg(desk.path("rig.yml"))).finish().expect(0, &[]);
    assert!(!workflow.contains("pull_request"));
}
