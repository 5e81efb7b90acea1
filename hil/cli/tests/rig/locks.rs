//! One board, two runs.

use rustix::process::Signal;

use crate::bench::Bench;
use crate::common::Running;

fn hold_the_board(bench: &Bench) -> Running {
    bench.desk.scenario("endless", &["press: start", "repeat: { times: 3000000, steps: [press: left] }"]);
    bench.desk.scenario("short", &["expect: { screen: title }"]);
    let mut holder = bench.desk.start("run endless.yaml --rig rig.toml --log");
    holder.wait_for("screen: playing");
    holder
}

#[test]
fn a_locked_board_is_not_used() {
    let mut bench = Bench::new("lock-wait = '0s'", &[("only", "")]);
    let mut holder = hold_the_board(&bench);
    bench.run("short.yaml").expect(3, &["another run has locked it"]);
    assert!(!holder.process.has_ended(), "{}", holder.output());
}

#[test]
fn a_run_waits_for_a_board_and_a_killed_run_leaves_no_lock() {
    let mut bench = Bench::new("", &[("only", "")]);
    let holder = hold_the_board(&bench);
    let mut waiter = bench.desk.start("run short.yaml --rig rig.toml");
    waiter.wait_for("only: waiting");
    holder.process.signal(Signal::KILL);
    bench.tend(waiter).expect(0, &["1 passed"]);
}
