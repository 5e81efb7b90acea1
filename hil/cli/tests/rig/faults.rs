//! Boards that die, stall and babble.

use rustix::process::Signal;

use crate::bench::Bench;
use crate::common::{Outcome, Served, repository};

/// Longer than the bytes after which the boards here break, and those are more than a boot sends.
const PLAY: &str = "repeat: { times: 400, steps: [press: [start, start]] }";
const UNPLUGGED: &str = "--inject unplug@60000";

fn retried_boards(outcome: &Outcome) -> Vec<&str> {
    let retries = outcome.scenarios().iter().flat_map(|scenario| scenario["retries"].as_array().unwrap());
    retries.map(|retry| retry["board"].as_str().unwrap()).collect()
}

#[test]
fn a_rig_fault_gets_a_power_cycle_and_a_retry_that_every_report_shows() {
    let mut bench = Bench::new("", &[("flaky", UNPLUGGED)]);
    bench.desk.scenario("a", &[PLAY, "expect: { screen: paused }"]);
    let outcome = bench
        .run(". --junit r.xml --html r.html")
        .expect(0, &["cycling its power", "retried after a rig fault on flaky"]);
    assert_eq!(retried_boards(&outcome), ["flaky"]);
    assert!(["r.xml", "r.html"].iter().all(|report| bench.desk.read(report).contains("rig fault on flaky")));
}

#[test]
fn a_failed_check_is_not_retried_even_if_the_rig_fails_after_it() {
    let mut bench = Bench::new("", &[("flaky", UNPLUGGED)]);
    bench
        .desk
        .scenario("a", &["press: start", "budget: { spi-bytes: 1 }", PLAY])
        .scenario("b", &["expect: { lines: 1 }"]);
    let outcome = bench.run(".").expect(1, &["over the budget"]);
    assert_eq!(outcome.column("status"), ["failed", "failed"]);
    assert_eq!(outcome.scenarios()[0]["failures"][1]["kind"], "rig");
    assert_eq!(retried_boards(&outcome), [""; 0]);
}

#[test]
fn no_usable_board_is_exit_3_with_each_cause() {
    let mut bench = Bench::new(
        "retries = 0\n[[board]]\nname = 'gone'\ntarget = 'serial:./absent'",
        &[("flaky", UNPLUGGED)],
    );
    bench.desk.scenario("a", &[PLAY]).scenario("b", &["wait: 1s"]);
    let outcome = bench.run(".").expect(3, &["no usable board is left", "gone: ", "flaky: "]);
    assert_eq!(outcome.column("status"), ["rig-error", "rig-error"]);
}

#[test]
fn a_power_switch_makes_the_power_cycle_step_a_real_one() {
    let (mut bench, unswitched) = (Bench::new("", &[("switched", "")]), Served::start(""));
    bench.desk.scenario("a", &["power-cycle"]);
    let outcome =
        bench.desk.run(&format!("run . --target serial:{}", unswitched.port)).expect(0, &["was a reset"]);
    assert_eq!(outcome.column("power_cycle"), ["reset"]);
    assert_eq!(bench.run(".").expect(0, &[]).column("power_cycle"), ["power"]);
}

const FOUR: [(&str, &str); 4] = [
    ("killed", ""),
    ("stalled", ""),
    ("noisy", "--inject flip/20000 --inject garbage/30000 --inject drop:in/5000"),
    ("babbling", "--inject babble@60000"),
];

/// Kills one board and stops another, each once it has shown that it works.
fn saboteur() -> impl FnMut(&mut Bench, &str) {
    let mut plans = vec![("killed", Signal::KILL), ("stalled", Signal::STOP)];
    move |bench, output| {
        for (name, signal) in plans.extract_if(.., |(name, _)| output.contains(&format!("on {name}, "))) {
            bench.sabotage(name, signal);
        }
    }
}

#[test]
#[ignore = "needs Renode"]
fn four_served_boards_and_renode_pass_the_suite_while_they_are_killed_stalled_and_fed_noise() {
    let elf = crate::common::board_image(&[]);
    let mut bench =
        Bench::new(&format!("[[board]]\nname = 'renode'\ntarget = 'renode'\nelf = '{elf}'"), &FOUR);
    std::os::unix::fs::symlink(repository().join("snapshots/scenarios"), bench.desk.path("suite")).unwrap();
    let mut running =
        bench.desk.start("run suite/sound.yaml suite/play.yaml suite --repeat 3 --rig rig.toml");
    running.wait_for("passed");
    let outcome = bench.tend(running, saboteur()).expect(0, &[" 0 failed"]);
    for board in ["killed", "stalled", "babbling"] {
        assert!(retried_boards(&outcome).contains(&board), "{board} never failed:\n{}", outcome.output);
    }
    for board in ["renode", "noisy"] {
        assert!(outcome.column("board").contains(&board), "{board} ran nothing:\n{}", outcome.output);
    }
}
