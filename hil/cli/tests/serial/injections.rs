//! Seeded faults on the line between the real programs. `MINO_INJECTIONS=1000` runs more of them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mino_serve::Injection;

use crate::common::Served;
use crate::{Scenario, measures, together};

const AT_ONCE: u64 = 12;

#[test]
fn seeded_faults_give_no_false_pass_no_false_failure_and_no_hang() {
    let count = std::env::var("MINO_INJECTIONS").map_or(AT_ONCE, |count| count.parse().unwrap());
    let (good, bad) = (Scenario::passing(), Scenario::failing());
    let verdicts = [(&good, 0), (&good, 0), (&bad, 1)]
        .map(|(scenario, code)| (scenario, code, measures(&scenario.run("emu", &[]).expect(code, &[]))));

    let mut clean = Served::start("");
    good.run(&clean.target(), &[]).expect(0, &[]);
    let [.., [to_host, to_board, _]] = ["boot", "power cycle", "goodbye"].map(|_| clean.next_reset());

    let (next, rig_faults) = (AtomicU64::new(0), AtomicU64::new(0));
    together(0..AT_ONCE, |_| {
        for seed in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&seed| seed < count) {
            let injection = Injection::seeded(seed, to_host, to_board);
            let arguments = format!("--inject {injection} --seed {seed}");
            let (scenario, code, expected) = &verdicts[seed as usize % verdicts.len()];
            let outcome = scenario.run(&Served::start(&arguments).target(), &[]);
            if outcome.code == Some(3) && !injection.is_mild() {
                rig_faults.fetch_add(1, Relaxed);
            } else {
                assert_eq!(outcome.code, Some(*code), "{arguments}\n{}", outcome.output);
                assert_eq!(measures(&outcome), *expected, "{arguments}");
            }
        }
    });
    let rig_faults = rig_faults.into_inner();
    println!(
        "{count} injections: {} gave the right verdict, {rig_faults} were rig faults",
        count - rig_faults
    );
    assert!(0 < rig_faults && rig_faults < count);
}
