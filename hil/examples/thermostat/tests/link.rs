//! The same scenarios and snapshots, over the link.

use std::process::{Command, Output};

use mino::Session;
use mino::serve::{Options, Server};
use mino::targets::{Setup, TargetSpec};

fn run_over_the_link(scenario: &str) -> Output {
    let server = Server::open(Options::default()).unwrap();
    let target = server.target();
    std::thread::spawn(|| thermostat::serve(server));
    let arguments = ["run", scenario, "--target", &target, "--out", env!("CARGO_TARGET_TMPDIR")];
    Command::new(env!("CARGO_BIN_EXE_thermostat")).args(arguments).output().unwrap()
}

#[test]
fn the_tap_gives_the_emulators_pixels() {
    let output = run_over_the_link("scenarios/power.yaml");
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("tap"), "{output:?}");
}

#[test]
fn a_step_that_needs_a_simulated_part_does_not_pass_on_a_board() {
    let output = run_over_the_link("scenarios/heating.yaml");
    let said = [output.stdout, output.stderr].concat();
    assert!(!output.status.success());
    assert!(
        String::from_utf8_lossy(&said).contains("needs a simulated part"),
        "{}",
        String::from_utf8_lossy(&said)
    );
}

#[test]
fn tests_that_share_a_board_take_turns() {
    let server = Server::open(Options::default()).unwrap();
    let board: TargetSpec = server.target().parse().unwrap();
    std::thread::spawn(|| thermostat::serve(server));
    let test = || {
        let target = board.open(&thermostat::device(), &Setup::default()).unwrap();
        let mut session = Session::start(target, 0, &[]).unwrap();
        session.press("power").unwrap();
        session.expect("mode", "off").unwrap();
    };
    std::thread::scope(|scope| drop([(); 3].map(|()| scope.spawn(test))));
}
