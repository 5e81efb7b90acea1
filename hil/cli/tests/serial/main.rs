//! `mino-hil` against boards on real pseudo-terminals and sockets.

#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod faults;
mod injections;
mod lab;
mod sound;

use self::common::{Desk, MINO_HIL, Outcome, Running};

/// A picture on either side of a reset.
const SHORT_GAME: [&str; 6] = [
    "press: [start, left, left, up, start]",
    "snapshot: paused",
    "power-cycle",
    "press: [start, start]",
    "expect: { screen: playing, pieces: 1 }",
    "snapshot: resumed",
];

/// A scenario that can be run on several boards at once, each time from a new folder.
struct Scenario(Desk);

impl Scenario {
    fn new(steps: &[&str]) -> Self {
        let desk = Desk::new();
        desk.scenario("test", steps);
        Self(desk)
    }

    /// [`SHORT_GAME`], with the snapshots that the emulator gives.
    fn passing() -> Self {
        let scenario = Self::new(&SHORT_GAME);
        scenario.run("emu", &["--update"]).expect(0, &[]);
        scenario
    }

    /// The same, but with a piece one cell out of place in its last picture.
    fn failing() -> Self {
        let (scenario, mut steps) = (Self::passing(), SHORT_GAME);
        steps[3] = "press: [start, start, left]";
        scenario.0.scenario("test", &steps);
        scenario
    }

    /// Keeps drawing and saving until it is stopped.
    fn endless() -> Self {
        Self::new(&["repeat: { times: 20000, steps: [press: [start, left, right]] }"])
    }

    /// Starts it in its own folder, so only once at a time.
    fn start(&self, target: &str, arguments: &str) -> Running {
        self.0.start(&format!("run test.yaml --target {target} {arguments}"))
    }

    fn run(&self, target: &str, arguments: &[&str]) -> Outcome {
        let desk = Desk::new();
        let mut command = desk.command(MINO_HIL, &format!("run --target {target}"));
        Running::start(command.arg(self.0.path("test.yaml")).args(arguments)).finish()
    }
}

fn doctor(target: &str) -> Outcome {
    Desk::new().run(&format!("doctor --target {target}"))
}

/// What must be the same on every target.
fn measures(outcome: &Outcome) -> Vec<String> {
    let keys = ["name", "status", "game_ms", "spi_bytes", "changed_pixels", "frames", "log"];
    outcome
        .scenarios()
        .iter()
        .flat_map(|scenario| keys.map(|key| format!("{key}: {}", scenario[key])))
        .collect()
}

/// Runs cases side by side, since most of their time is spent waiting.
fn together<T: Send>(cases: impl IntoIterator<Item = T>, check: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        for case in cases {
            scope.spawn(|| check(case));
        }
    });
}
