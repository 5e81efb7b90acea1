//! Ports and lines that fail. Each is exit 3 and names its cause, or is got over.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::process::{Command, Stdio};

use rustix::fs::OFlags;
use rustix::process::{Signal, geteuid};
use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};
use tempfile::TempDir;

use crate::common::{Outcome, Served};
use crate::{Scenario, doctor, together};

fn run(target: &str) -> Outcome {
    Scenario::new(&["press: start"]).run(target, &[])
}

fn open(board: &Served) -> File {
    File::options().read(true).custom_flags(OFlags::NOCTTY.bits() as i32).open(&board.port).unwrap()
}

#[test]
fn a_missing_port() {
    let folder = TempDir::new().unwrap();
    let target = format!("serial:{}/ttyACM0", folder.path().display());
    run(&target).expect(3, &["ttyACM0 is absent", "mino-hil list"]);
    doctor(&target).expect(3, &["the port is absent"]);
}

#[test]
fn a_file_that_is_no_port_is_left_as_it_is() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    fs::write(&file, "notes").unwrap();
    run(&format!("serial:{}", file.display())).expect(3, &["cannot be used as a serial port"]);
    assert_eq!(fs::read_to_string(file).unwrap(), "notes");
}

#[test]
fn a_busy_port_names_its_holder_and_leaves_it_alive() {
    let board = Served::start("");
    // It takes no lock, like a terminal that was left open, and ends when this test does.
    let mut holder = Command::new("cat").stdin(Stdio::piped()).stdout(open(&board)).spawn().unwrap();
    let named = format!("is busy: cat (process {}) has it open", holder.id());
    run(&board.target()).expect(3, &[&named]);
    doctor(&board.target()).expect(3, &[&named, "ID_MM_DEVICE_IGNORE"]);
    assert!(holder.wait().unwrap().success());
    run(&board.target()).expect(0, &[]);
}

#[test]
fn a_locked_port_is_busy() {
    let board = Served::start("");
    let port = open(&board);
    port.lock().unwrap();
    run(&board.target()).expect(3, &["is busy"]);
}

#[test]
fn a_forbidden_port() {
    let board = Served::start("");
    fs::set_permissions(&board.port, Permissions::from_mode(0o000)).unwrap();
    together([board.target()], |target| {
        // Root may open anything. This thread gives that up, for the programs that it starts.
        if geteuid().is_root() {
            remove_capability_from_bounding_set(CapabilitySet::DAC_OVERRIDE).unwrap();
        }
        run(&target).expect(3, &["is forbidden", "mino-hil doctor"]);
        doctor(&target).expect(3, &["is forbidden", "/etc/udev/rules.d", "MODE=\"0660\""]);
    });
}

#[test]
fn damaged_bytes_are_got_over() {
    let scenario = Scenario::passing();
    together(
        ["garbage/3000", "drop/3000", "flip/3000", "repeat/3000", "flip:in/100", "repeat:in/100"],
        |fault| {
            scenario.run(&Served::start(&format!("--inject {fault}")).target(), &[]).expect(0, &[]);
        },
    );
}

#[test]
fn a_line_or_a_board_that_fails_for_good() {
    enum Mishap {
        Line(&'static str),
        Board(Signal),
    }
    let cases = [
        (Mishap::Line("mute"), "was silent for"),
        (Mishap::Line("babble"), "bytes of noise"),
        (Mishap::Line("mute@9000"), "Its cable or its power has failed"),
        (Mishap::Line("unplug@9000"), "connection to the board was lost"),
        (Mishap::Board(Signal::KILL), "connection to the board was lost"),
        (Mishap::Board(Signal::STOP), "was silent for"),
    ];
    together(cases, |(mishap, cause)| {
        let mut board = match mishap {
            Mishap::Line(fault) => Served::start(&format!("--inject {fault}")),
            Mishap::Board(_) => Served::start(""),
        };
        let scenario = Scenario::endless();
        let running = scenario.start(&board.target(), "");
        if let Mishap::Board(signal) = mishap {
            board.next_reset();
            board.process.signal(signal);
        }
        assert_eq!(running.finish().expect(3, &[cause]).column("status"), ["rig-error"]);
    });
}
