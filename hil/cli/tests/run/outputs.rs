//! No output replaces an input, or a file of another kind.

use std::fs;
use std::os::unix::fs::symlink;

use mino_panel::Picture;
use mino_scenario::files::Kind;

use crate::common::{Desk, MINO_HIL, repository};

const OURS: &str = "<!-- Made by Mino -->\n<testsuites name=\"scenarios\" tests=\"0\">";

#[test]
fn an_input_or_a_file_of_another_kind_is_left_as_it_is() {
    let desk = Desk::new();
    let kept = [
        "fw.elf",
        "package.json",
        "pom.xml",
        "index.html",
        "a.vcd",
        "a.commands.txt",
        "review.html",
        "switch",
    ];
    for name in kept {
        desk.write(name, "{ mine }");
    }
    // Its content and its name would pass for a report and for a picture.
    desk.write("image.png", OURS).write("snapshots/a.snap.png", "{ mine }");
    desk.scenario("a", &["wait: 1s"]).scenario("b", &["snapshot: b"]).run("run b.yaml").expect(1, &[]);
    desk.write("rig.toml", "[[board]]\nname = 'a'\ntarget = 'serial:./absent'\nelf = 'image.png'");
    symlink("a.yaml", desk.path("link.xml")).unwrap();
    fs::hard_link(desk.path("fw.elf"), desk.path("hard.xml")).unwrap();

    for (arguments, cause) in [
        ("run a.yaml --target serial:./absent --elf fw.elf --junit new/../fw.elf", "is an input"),
        ("run a.yaml --target serial:./absent --elf fw.elf --junit hard.xml", "is an input"),
        ("run a.yaml --rig rig.toml --junit image.png", "is an input"),
        ("run a.yaml --junit link.xml", "is an input"),
        ("run a.yaml --junit ./report.json", "another output"),
        ("run a.yaml --junit pom.xml", "not a JUnit report"),
        ("run a.yaml --html index.html", "not one of this program's pages"),
        ("run a.yaml --html snapshots/a.snap.png", "will not be overwritten"),
        ("run a.yaml --out . --vcd", "not a saved trace"),
        ("run a.yaml --out . --command-log", "not a command log"),
        ("review --out .", "not one of this program's pages"),
        ("screenshot --target serial:./absent --elf image.png --out image.png", "is an input"),
        ("screenshot --target serial:./absent --out fw.elf", "not a PNG"),
        ("bringup --target serial:./absent --card a.yaml", "not a PNG"),
    ] {
        desk.run(arguments).expect(2, &[cause]);
    }
    desk.write("report.json", "{ mine }").run("run a.yaml").expect(2, &["not a JSON report"]);
    assert!(kept.iter().all(|name| desk.read(name) == "{ mine }"));
    assert!(desk.read("a.yaml").contains("wait") && desk.read("image.png") == OURS);
}

#[test]
fn every_output_replaces_an_earlier_one_of_its_own() {
    let desk = Desk::new();
    desk.scenario("a", &["press: start", "snapshot: a"]);
    for _ in 0..2 {
        desk.run("run . --junit r.xml --html r.html --vcd --command-log --gif").expect(1, &["is missing"]);
        desk.run("review . snapshots").expect(0, &["1 picture pending"]);
    }
}

#[test]
fn an_earlier_finding_is_kept() {
    let desk = Desk::new();
    desk.write("my finds/explore-1.yaml", "# my work");
    let mut explore = desk.command(MINO_HIL, "explore --seed 1 --frame-bytes 1 --shrink-for 0s --out");
    crate::common::Running::start(explore.arg("my finds"))
        .finish()
        .expect(1, &["run 'my finds/explore-1.yaml'"]);
    assert_eq!(desk.read("my finds/explore-1.yaml.bak"), "# my work");
}

#[test]
fn another_programs_report_is_not_taken_for_ours() {
    let desk = Desk::new();
    desk.scenario("a", &["wait: 1s"]).write("unit.xml", "<testsuites name=\"scenarios\" tests=\"1\">");
    desk.run("run a.yaml --junit unit.xml").expect(2, &["not a JUnit report"]);
    desk.write("a.vcd", "$timescale 1 ns $end\n$scope module panel $end\n")
        .run("run a.yaml --out . --vcd")
        .expect(2, &["not a saved trace"]);
    desk.write("a.html", "<meta content=\"default-src 'none'; img-src data:\">Made by Mino")
        .run("run a.yaml --html a.html")
        .expect(2, &["not one of this program's pages"]);
    desk.write("a.commands.txt", "     1.500  kg of flour")
        .run("run a.yaml --out . --command-log")
        .expect(2, &["not a command log"]);
    desk.write("report.json", "{\"scenarios\": []}").run("run a.yaml").expect(2, &["not a JSON report"]);
}

#[cfg(target_os = "linux")]
#[test]
fn standard_output_that_cannot_be_written_is_an_error() {
    let desk = Desk::new();
    desk.scenario("a", &["wait: 1s"]);
    for arguments in ["schema", "completions bash", "--help", "check .", "run ."] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let output = desk.command(MINO_HIL, arguments).stdout(full).output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && complaint.contains("standard output"), "{arguments}");
    }
}

#[test]
fn a_suggested_command_works_as_it_is_printed() {
    let desk = Desk::new();
    let follow = |output: &str, after: &str| {
        let command = output.split(after).nth(1).unwrap().split('`').next().unwrap();
        crate::common::Running::start(desk.command("sh", "-c").arg(command)).finish()
    };
    desk.scenario(".it's mine/a", &["snapshot: first"]);
    let run = crate::common::Running::start(desk.command(MINO_HIL, "run").arg(".it's mine")).finish();
    let review = follow(&run.output, "look with `").expect(0, &["1 picture pending"]);
    follow(&review.output, "or all with `").expect(0, &["accepted first"]);
    assert!(desk.read("mino-out/review.html").contains("0 pictures pending"));

    let explore = desk.run("explore --frame-bytes 1 --shrink-for 0s");
    follow(&explore.output, "run it with `").expect(1, &["over the budget of 1"]);
}

#[test]
fn a_picture_replaces_only_one_that_this_program_saved() {
    let desk = Desk::new();
    desk.scenario("a", &["screenshot: logo", "snapshot: a"]);
    for _ in 0..2 {
        desk.run("run a.yaml --out . --update").expect(0, &[]);
    }
    desk.write("logo.png", b"\x89PNG of a designer")
        .run("run a.yaml --out .")
        .expect(2, &["not a PNG picture of Mino's"]);
    desk.run("screenshot --target serial:./absent --out snapshots/a.snap.png")
        .expect(2, &["will not be overwritten"]);
    desk.scenario("b", &["wait: 1s"]).write("b.gif", "GIF89a of a cat");
    desk.run("run b.yaml --out . --gif").expect(2, &["not a GIF animation of Mino's"]);
}

#[test]
fn evidence_replaces_and_removes_only_what_this_program_saved() {
    let desk = Desk::new();
    // As an earlier release stored it, with no signature.
    let unsigned = fs::read(repository().join("snapshots/scenarios/snapshots/title.snap.png")).unwrap();
    assert!(!Kind::PNG.recognises(&unsigned));
    desk.write("snapshots/a.snap.png", &unsigned).scenario("a", &["press: a", "snapshot: a"]);
    for _ in 0..2 {
        desk.run("run a.yaml").expect(1, &["pixels differ"]);
    }
    let expected = fs::read(desk.path("mino-out/a/a.expected.png")).unwrap();
    assert!(Picture::from_png(&expected).unwrap() == Picture::from_png(&unsigned).unwrap());

    desk.write("mino-out/a/a.diff.png", &unsigned).write("mino-out/a/last-screen.png", &unsigned);
    desk.run("run a.yaml").expect(2, &["a.diff.png", "not a PNG picture of Mino's"]);
    desk.run("run a.yaml --update").expect(0, &[]);
    assert!(!desk.has("mino-out/a/a.expected.png") && !desk.has("mino-out/a/a.actual.png"));
    for name in ["a.diff.png", "last-screen.png"] {
        assert_eq!(fs::read(desk.path("mino-out/a").join(name)).unwrap(), unsigned);
    }

    desk.write("snapshots/b.snap", "// Jest Snapshot v1").scenario("b", &["snapshot: b"]);
    desk.run("run b.yaml --update").expect(2, &["not the header of a picture"]);
    assert_eq!(desk.read("snapshots/b.snap"), "// Jest Snapshot v1");
}
