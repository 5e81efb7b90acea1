//! The same binaries under a probe and an analyser.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use mino_runner::Renode;
use rustix::process::Signal;

use super::{BOARD, Project, line_of};
use crate::common::{MINO_HIL, Running, wait_until};

const ANALYSER: &str = r#"
[analyser]
driver = "demo:analog_channels=0"
rate = "24MHz"
channels = { sck = "D0", mosi = "D1", cs = "D2", dc = "D3", reset = "D4" }
"#;
const TOUR: &str = "steps:
  - expect-log: set up
  - screenshot: blue.png
  - expect: { state: READY, stored: 42, presses: 0, typed.below_zero: -5, typed.word: hello, select: high }
  - hold: go
  - wait: 500ms
  - release: go
  - expect: { presses: 1, held_tens: '>= 50' }
  - press: [go, go]
  - expect: { presses: 3 }
  - hold: go
  - power-cycle
  - expect: { boots: 2, held: '> 0' }
  - screenshot: again.png";

impl Project {
    /// Puts the analyser on the board, and changes that file's text.
    fn analysed(chip: &str, core: &str, changes: &[(&str, &str)]) -> Self {
        let project = Self::new(chip, core);
        project.rewire(chip, changes);
        project
    }

    fn rewire(&self, chip: &str, changes: &[(&str, &str)]) {
        let text =
            format!("chip = \"{chip}\"{BOARD}{ANALYSER}").replace("[outputs]", "[outputs]\nselect = \"PA4\"");
        self.write("mino.toml", &changes.iter().fold(text, |text, (old, new)| text.replace(old, new)));
    }

    fn rehearse(&self, command: &str, code: i32) -> String {
        self.call(MINO_HIL, &format!("{command} --target renode:probe --elf firmware.elf"), code)
    }
}

#[track_caller]
fn assert_says(said: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(said.contains(phrase), "no `{phrase}` in {said}"));
}

#[test]
#[ignore = "needs Renode and arm-none-eabi-gcc"]
fn each_kind_of_port_is_flashed_pressed_and_read_from_outside() {
    for (chip, core) in [("stm32f103rc", "m3"), ("stm32g0b1re", "m0plus")] {
        let project = Project::analysed(chip, core, &[]);
        project.write("tour.yaml", TOUR);
        assert_says(
            &project.rehearse("run tour.yaml --out out", 0),
            &["Flashed and verified", "not in lockstep"],
        );
        project.assert_blue("out/blue.png");
        project.assert_blue("out/again.png");
    }
}

#[test]
#[ignore = "needs Renode and arm-none-eabi-gcc"]
fn a_hard_fault_has_its_line_and_what_never_happened_does_not_pass() {
    let changes = [("1100", "2600"), ("[outputs]", "stuck = \"PA2\"\n[outputs]")];
    let project = Project::analysed("stm32f411ce", "m4", &changes[..1]);
    project.write("look.yaml", "steps: [wait: 1s]");
    assert_says(&project.rehearse("run look.yaml", 1), &["had a hard fault", &line_of("of the undefined")]);

    project.rewire("stm32f411ce", &changes[1..]);
    project.write("look.yaml", "steps: [press: stuck]");
    project.write("pwm.yaml", "steps: [expect: { led: high }]");
    assert_says(&project.rehearse("run .", 2), &["`stuck` was never pressed: PA2 was no input", "`led`"]);
}

#[test]
#[ignore = "needs Renode and arm-none-eabi-gcc"]
fn a_fast_bus_or_a_silent_channel_is_a_rig_fault_and_gives_no_picture() {
    let project = Project::analysed("stm32f103rc", "m3", &[("24MHz", "12MHz")]);
    project.write("look.yaml", "steps: [screenshot: any.png]");
    assert_says(
        &project.rehearse("run look.yaml --out out", 3),
        &["too fast for the analyser", "4.0 MHz at most"],
    );
    assert!(!project.0.path().join("out/any.png").exists());

    project.rewire("stm32f103rc", &[("dc = \"PB0\"", "dc = \"PB5\"")]);
    assert_says(
        &project.rehearse("doctor", 3),
        &["dc on channel D3: 0 edges", "dc has never moved on channel D3"],
    );
}

#[test]
fn what_the_bench_cannot_do_is_refused_before_anything_runs() {
    let project = Project(tempfile::tempdir().unwrap());
    let refusal = |changes: &[_], arguments: &str, code| {
        project.rewire("stm32f103c8", changes);
        project.call(MINO_HIL, &format!("run {arguments} --target probe:0000:0000"), code)
    };
    project.write("good.yaml", "steps: [press: go]");
    project.write("part.yaml", "steps: [set: { dial: 5 }]");
    assert_says(&refusal(&[], ". --any-build", 2), &["part.yaml:1", "`set` needs a simulated part"]);
    assert_says(&refusal(&[], "good.yaml", 2), &["give --elf"]);
    assert_says(&refusal(&[(", reset = \"PB1\"", "")], "good.yaml --any-build", 2), &["watches `reset`"]);

    let mut without_sigrok = Command::new(MINO_HIL);
    project.rewire("stm32f103c8", &[]);
    without_sigrok.args("run good.yaml --any-build --target probe:0000:0000".split(' '));
    let run = Running::start(without_sigrok.current_dir(&project.0).env("PATH", ""));
    run.finish().expect(3, &["sudo apt install sigrok-cli"]);
}

/// A board on a probe that the test can look at too, and the target that leads to it.
fn on_a_nucleo(changes: &[(&str, &str)]) -> (Project, Renode, String) {
    let (project, mut renode) = (Project::analysed("stm32f072rb", "m0", changes), Renode::start().unwrap());
    let source =
        super::SOURCE.replace("0x08020000", "0x08010000").replace("talk(\"\\0\\7\\52\", 3, 0), ", "");
    project.write("firmware.c", &source.replace("stored = talk(\"\\0\\7\", 2, 1)", "stored = 1"));
    project.compile("F0", "m0");
    let target = format!("probe:{}", renode.probe_selector().unwrap());
    (project, renode, target)
}

#[test]
#[ignore = "needs Renode, arm-none-eabi-gcc and sigrok-cli"]
fn the_real_sigrok_cli_is_started_read_and_stopped_for_a_board_of_a_rig() {
    let (project, _renode, target) = on_a_nucleo(&[("24MHz", "1MHz"), ("demo:analog_channels=0", "none")]);
    let doctor = |driver: &str, code| {
        project
            .write("rig.toml", &format!("[[board]]\nname = 'a'\ntarget = '{target}'\nanalyser = '{driver}'"));
        project.call(MINO_HIL, "doctor --rig rig.toml --elf firmware.elf", code)
    };
    // The demo's pattern moves every channel, and is no bus.
    let said = doctor("demo:logic_channels=16", 3);
    assert_says(&said, &["sck on channel D0", "rst on channel D4", "not one byte has reached"]);
    assert!(!said.contains(": 0 edges"), "{said}");
    assert_says(&doctor("demo:logic_channels=4", 2), &["no channel `D4`, but D0, D1, D2, D3"]);
    assert_says(&doctor("none", 3), &["sigrok-cli refused `--driver=none --scan`"]);
}

/// An analyser with nothing on its leads, which ends when the file `full` appears.
const IDLE_SIGROK: &str = "#!/bin/sh
case $* in
*--scan) echo 'idle - Idle with 5 channels: D0 D1 D2 D3 D4' ;;
*--samples=*) head -c 1000 /dev/zero ;;
*) while [ ! -e full ] && head -c 50 /dev/zero; do sleep 0.03; done; echo 'Device only sent 9 samples.' >&2 ;;
esac";

#[test]
#[ignore = "needs Renode and arm-none-eabi-gcc"]
fn a_held_pin_is_put_back_however_the_run_ends() {
    const GPIOA: u32 = 0x4800_0000;
    let (project, mut renode, target) = on_a_nucleo(&[("24MHz", "1kHz")]);
    project.write("sigrok-cli", IDLE_SIGROK);
    fs::set_permissions(project.0.path().join("sigrok-cli"), fs::Permissions::from_mode(0o755)).unwrap();
    project.write("hold.yaml", "steps: [hold: go, wait: 5min]");
    // PA0's bits in MODER, OTYPER, PUPDR, IDR and ODR.
    let mut pin = || {
        let port = renode.read(GPIOA, 6).unwrap();
        [port[0] & 3, port[4] & 1, port[12] & 3, port[16] & 1, port[20] & 1]
    };
    for signal in [Some(Signal::INT), Some(Signal::KILL), None] {
        let mut run = Command::new(MINO_HIL);
        run.args(["run", "hold.yaml", "--elf", "firmware.elf", "--target", &target]).current_dir(&project.0);
        let running =
            Running::start(run.env("PATH", format!("{}:/usr/bin:/bin", project.0.path().display())));
        wait_until("the press", || pin() == [1, 1, 1, 0, 0]);
        match signal {
            Some(signal) => running.process.signal(signal),
            None => project.write("full", ""),
        }
        let outcome = running.finish();
        wait_until("the pin to be an input again", || pin() == [0, 0, 1, 1, 1]);
        if signal.is_none() {
            outcome.expect(3, &["samples were lost", "Device only sent 9 samples"]);
        }
    }
}
