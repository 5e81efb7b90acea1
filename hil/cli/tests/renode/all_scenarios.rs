//! The whole suite, against the emulator's snapshots. Pictures of failures are left in `mino-out`.

use crate::common::{Desk, MINO_HIL, Outcome, Running, repository};
use crate::elf::LINKED;

fn run_suite(target: &str, more: &[&str]) -> Outcome {
    let desk = Desk::new();
    let mut run = desk.command(MINO_HIL, &format!("run --target {target}"));
    run.arg(repository().join("snapshots/scenarios")).args(more);
    run.arg("--out").arg(repository().join("mino-out").join(target.replace(':', "-")));
    Running::start(&mut run).finish().expect(0, &[])
}

/// Passing is not all: the traffic must be the emulator's, to the byte.
fn passes_as_the_emulator_does(target: &str) -> Outcome {
    let figures = |outcome: &Outcome| -> Vec<_> {
        let scenarios = outcome.scenarios().iter();
        let fields = ["name", "status", "game_ms", "spi_bytes", "changed_pixels"];
        scenarios.map(|scenario| fields.map(|field| scenario[field].clone())).collect()
    };
    let (emulator, board) = (run_suite("emu", &[]), run_suite(target, &["--elf", &LINKED.path]));
    assert!(!figures(&emulator).is_empty());
    assert_eq!(figures(&board), figures(&emulator));
    assert_eq!(board.column("pixels_from")[0], "wire");
    board
}

#[test]
#[ignore = "needs Renode"]
fn over_the_uart() {
    passes_as_the_emulator_does("renode");
}

#[test]
#[ignore = "needs Renode"]
fn over_the_probe_after_flashing_a_blank_chip() {
    passes_as_the_emulator_does("renode:probe").expect(0, &["Flashed and verified"]);
}
