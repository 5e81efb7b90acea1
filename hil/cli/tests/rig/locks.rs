//! One board, two runs.

use rustix::process::Signal;

use crate::common::Running;
use crate::rack::Rack;

fn hold_the_board(rack: &Rack) -> Running {
    rack.desk.scenario("endless", &["press: start", "repeat: { times: 3000000, steps: [press: left] }"]);
    rack.desk.scenario("short", &["expect: { screen: title }"]);
    let mut holder = rack.desk.start("run endless.yaml --rig rig.toml --log");
    holder.wait_for("screen: playing");
    holder
}

#[test]
fn a_locked_board_is_not_used() {
    let mut rack = Rack::new("lock-wait = '0s'", &[("only", "")]);
    let mut holder = hold_the_board(&rack);
    rack.run("short.yaml").expect(3, &["another run has locked it"]);
    assert!(!holder.process.has_ended(), "{}", holder.output());
}

#[test]
fn another_spelling_of_a_locked_board_is_locked_too() {
    let rack = Rack::new("", &[("only", "")]);
    let _holder = hold_the_board(&rack);
    let link = rack.desk.path("only.tty");
    for path in [link.read_link().unwrap(), link, "only.tty".into()] {
        let arguments = format!("run short.yaml --target serial:{}", path.display());
        rack.desk.run(&arguments).expect(3, &["another run has locked it"]);
    }
}

#[test]
fn a_run_waits_for_a_board_and_a_killed_run_leaves_no_lock() {
    let mut rack = Rack::new("", &[("only", "")]);
    let holder = hold_the_board(&rack);
    let mut waiter = rack.desk.start("run short.yaml --rig rig.toml");
    waiter.wait_for("only: waiting");
    holder.process.signal(Signal::KILL);
    rack.tend(waiter).expect(0, &["1 passed"]);
}
