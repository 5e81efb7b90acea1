//! Which scenarios run, and how often.

use crate::common::Desk;

fn five() -> Desk {
    let desk = Desk::new();
    for name in ["menu-a", "menu-b", "play-a", "play-b", "sound"] {
        desk.scenario(name, &["expect: { screen: title }"]);
    }
    desk
}

#[test]
fn filters_match_names_in_any_case() {
    let outcome = five().run("run . --filter MENU --filter sound --skip u-b").expect(0, &[]);
    assert_eq!(outcome.column("name"), ["menu-a", "sound"]);
}

#[test]
fn shards_cover_every_scenario_once() {
    let desk = five();
    assert_eq!(desk.run("run . --shard 1/2").expect(0, &[]).column("name"), ["menu-a", "play-a", "sound"]);
    assert_eq!(desk.run("run . --shard 2/2").expect(0, &[]).column("name"), ["menu-b", "play-b"]);
}

#[test]
fn each_repeat_is_a_result_of_its_own() {
    let outcome = five().run("run . --filter play --repeat 2").expect(0, &["play-b (run 2)", "4 passed"]);
    assert_eq!(outcome.column("name"), ["play-a", "play-b", "play-a", "play-b"]);
}

#[test]
fn what_would_run_nothing_is_refused() {
    let desk = five();
    for (arguments, cause) in [
        ("run . --filter menu --filter tpyo", "--filter `tpyo` matches no scenario"),
        ("run . --filter menu --filter sound --skip sound", "--filter `sound` matches no scenario"),
        ("run . --shard 6/6", "--shard 6/6 is empty, with only 5 scenarios"),
        ("run . --filter play --shard 3/4", "is empty"),
        ("run . --jobs 0", "--jobs"),
        ("run . --jobs 2 --target serial:./absent", "one scenario at a time"),
        ("explore --for 0s", "in no time"),
        ("soak --for 0ms", "in no time"),
    ] {
        desk.run(arguments).expect(2, &[cause]);
    }
    desk.run("run . --skip tpyo").expect(0, &["warning: --skip `tpyo` matches no scenario", "5 passed"]);
}

#[test]
fn any_number_of_jobs_gives_the_same_reports_in_the_same_order() {
    let desk = five();
    desk.scenario(
        "a-slow",
        &["press: start", "repeat: { times: 200, steps: [press: left] }", "expect: { lines: 9 }"],
    );
    let [one, many] = [1, 4].map(|jobs| {
        let mut outcome = desk.run(&format!("run . --jobs {jobs}")).expect(1, &["5 passed, 1 failed"]);
        let scenarios = outcome.report["scenarios"].as_array_mut().unwrap();
        scenarios.iter_mut().for_each(|scenario| scenario["wall_ms"] = 0.into());
        (outcome.output.rsplit_once(" in ").unwrap().0.to_owned(), outcome.report)
    });
    assert_eq!(one, many);
}
