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
