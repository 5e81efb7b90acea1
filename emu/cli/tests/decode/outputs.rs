//! No output costs the user a file, and no reader is needed.

use std::fs;
use std::process::Command;

use crate::{Folder, sound_capture};

#[test]
fn an_output_replaces_only_its_own_kind() {
    let folder = Folder::with(&sound_capture());
    let theirs = [
        ("other.wire", "c 29\n"),
        ("other.vcd", "$timescale 1 ns $end\n$scope module panel $end\n"),
        ("other.csv", "0.000 1 0\n"),
    ];
    for (name, text) in theirs {
        folder.write(name, text);
        for option in ["--out", "--out new.png --log", "--out new.png --vcd"] {
            let run = folder.decode(&format!("capture --panel st7735 {option} {name}"));
            assert!(run.code == 2 && run.stderr.contains("will not be overwritten"), "{}", run.stderr);
            assert_eq!(folder.read(name), text.as_bytes());
        }
    }
    for _ in 0..2 {
        assert_eq!(folder.decode("capture --panel st7735 --out a --log b --vcd c").code, 0);
    }
}

#[test]
fn an_output_is_no_input_and_no_other_output_under_any_spelling() {
    let folder = Folder::with(&sound_capture());
    assert_eq!(folder.decode("capture --panel st7735 --out out.png --vcd ours.vcd").code, 0);
    let before = folder.read("ours.vcd");
    for (outputs, said) in
        [("--vcd new/../ours.vcd", "it is an input"), ("--log ./new.png", "another output")]
    {
        let run = folder.decode(&format!("ours.vcd --panel st7735 --out new.png {outputs}"));
        assert!(run.code == 2 && run.stderr.contains(said), "{}", run.stderr);
    }
    assert_eq!(folder.read("ours.vcd"), before);
}

#[test]
fn a_capture_that_breaks_late_leaves_every_output_as_it_was() {
    let folder = Folder::with(&sound_capture());
    let (decode, outputs) = ("capture --panel st7735 --out a --log b --vcd c", ["a", "b", "c"]);
    assert_eq!(folder.decode(decode).code, 0);
    let before = outputs.map(|name| folder.read(name));
    folder.write("capture", &format!("c 00\n{}c 00\nnonsense\n", sound_capture()));
    assert_eq!(folder.decode(decode).code, 2);
    assert!(outputs.map(|name| folder.read(name)) == before);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 4);
}

#[test]
fn closed_pipes_change_neither_the_picture_nor_the_exit_code() {
    let folder = Folder::with(&(sound_capture() + "d 07e0f8\nc 00\n"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = Command::new(env!("CARGO_BIN_EXE_mino-emu"))
        .args("decode capture --panel st7735 --out out.png --log - --vcd - --strict".split(' '))
        .current_dir(&folder.0)
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .status();
    assert_eq!(status.unwrap().code(), Some(1));
    assert_eq!(folder.picture("out.png").pixels()[0], 0x00ff00);
}

#[test]
#[cfg(unix)]
fn file_names_stay_text() {
    let folder = Folder::with(&sound_capture());
    folder.write("empty\x1b[2J", "");
    for (capture, out) in [("capture", "a\x1b[2J.png"), ("absent\x1b[2J", "a.png"), ("empty\x1b[2J", "a.png")]
    {
        let said = folder.decode(&format!("{capture} --panel st7735 --out {out}")).stderr;
        assert!(said.contains("\\u{1b}[2J") && !said.contains('\x1b'), "{said:?}");
    }
}
