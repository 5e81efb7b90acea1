//! Binaries with no link, on the board of a `mino.toml`. `.ci/stm32` runs these.

mod analysed;

use std::fs;
use std::process::Command;

use mino_panel::Picture;
use tempfile::TempDir;

use crate::common::MINO_HIL;

const SOURCE: &str = include_str!("firmware.c");
const BOARD: &str = r#"
crystal = "8MHz"
[display]
module = "st7735"
pins = { sck = "PA5", mosi = "PA7", cs = "PA4", dc = "PB0", reset = "PB1" }
[buttons]
go = { pin = "PA0" }
[outputs]
led = "PA6"
[analogue]
dial = { pin = "PA1", millivolts = 1100 }
[parts.rom]
kind = "24c32"
pins = { scl = "PB6", sda = "PB7" }
"#;
/// The button is down for 500 ticks of SysTick, and 250 of the timer, only if the clock tree is right.
const TOUR: &str = "
  - wait: 2s
  - screenshot: blue.png
  - expect: { state: READY, tenth_volts: 11, stored: 42, boots: 1, was_bitten: 0, led.percent: 25 }
  - expect: { typed.below_zero: -5, typed.half: '0.5', typed.word: hello }
  - hold: go
  - wait: 500ms
  - release: go
  - wait: 20ms
  - expect: { presses: 1, held_tens: 50, updates_tens: 25 }
  - set: { dial: 2000 }
  - wait: 350ms
  - expect: { boots: 1 }
  - wait: 3s
  - expect: { state: READY, boots: 2, was_bitten: 1, presses: 0 }
  - set: { dial: 300 }
  - power-cycle
  - wait: 2s
  - expect: { tenth_volts: 3, boots: 3, was_bitten: 0 }";

/// A folder with a board, and the firmware built for its chip.
struct Project(TempDir);

impl Project {
    fn new(chip: &str, core: &str) -> Self {
        let (project, family) = (Self(tempfile::tempdir().unwrap()), chip[5..7].to_uppercase());
        let board =
            if ["F3", "G4"].contains(&&*family) { BOARD.replace("PB6", "PA15") } else { BOARD.into() };
        project.write("mino.toml", &format!("chip = \"{chip}\"{board}"));
        project.write("firmware.c", SOURCE);
        project.write("chip.h", include_str!("chip.h"));
        project.write("firmware.ld", include_str!("firmware.ld"));
        project.compile(&family, core);
        project
    }

    fn compile(&self, family: &str, core: &str) {
        let flags = "-g -O0 -mthumb -ffreestanding -nostdlib -T firmware.ld -o firmware.elf firmware.c -lgcc";
        self.call("arm-none-eabi-gcc", &format!("-D{family} -mcpu=cortex-{core} {flags}"), 0);
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn call(&self, program: &str, arguments: &str, code: i32) -> String {
        let output = Command::new(program).args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(code), "{said}");
        said
    }

    fn run(&self, arguments: &str, code: i32) -> String {
        self.call(MINO_HIL, &format!("run {arguments} --out out --target renode"), code)
    }

    fn assert_blue(&self, path: &str) {
        let picture = Picture::from_png(&fs::read(self.0.path().join(path)).unwrap()).unwrap();
        assert!(picture.pixels().iter().all(|&pixel| pixel == 0x00_00_FF), "{path} is not blue all over");
    }
}

fn line_of(remark: &str) -> String {
    format!("firmware.c:{}", SOURCE.lines().position(|line| line.contains(remark)).unwrap() + 1)
}

macro_rules! tours {
    ($($chip:ident $core:literal,)+) => {$(
        #[test]
        #[ignore = "needs Renode and arm-none-eabi-gcc"]
        fn $chip() {
            let project = Project::new(stringify!($chip), $core);
            project.write("tour.yaml", &format!("steps:{TOUR}"));
            let said = project.run("tour.yaml --elf firmware.elf --log", 0);
            assert!(said.contains("started") && said.contains("set up") && !said.contains("does not model"), "{said}");
            project.assert_blue("out/blue.png");
        }
    )+};
}

tours! {
    stm32f091rc "m0",
    stm32f103rc "m3",
    stm32f303re "m4",
    stm32f411ce "m4",
    stm32f746zg "m7",
    stm32g0b1re "m0plus",
    stm32g474re "m4",
    stm32h743zi "m7",
    stm32l073rz "m0plus",
    stm32l476rg "m4",
}

#[test]
#[ignore = "needs Renode and arm-none-eabi-gcc"]
fn each_failure_names_its_cause_and_line() {
    let project = Project::new("stm32f103rc", "m3");
    let cases = [
        (1900, ["it jumped to 0x40010800".into(), "where the chip has no memory".into()]),
        (2100, ["had a hard fault: it writes 0x31000000".into(), line_of("of the hard fault")]),
        (2200, ["has polled USB.ISTR for 200 ms".into(), line_of("that polls USB")]),
        (2200, ["Mino does not model that register".into(), "Mino does not model (USB)".into()]),
        (
            2300,
            [
                "is stuck: it has polled SPI1.SR".into(),
                "the clock of SPI1 is off; it was in firmware.c".into(),
            ],
        ),
        (2400, ["has given up".into(), "in Error_Handler, called from".into()]),
        (2500, ["the first wrong pixel".into(), format!("{} in fill", line_of("of every pixel"))]),
        (2600, ["an undefined instruction".into(), line_of("of the undefined")]),
        (2700, ["endless loop, with interrupts off".into(), line_of("case 27")]),
        (2800, ["in the handler of exception 14".into(), "in on_any_other".into()]),
        (2900, ["(reset by software)".into(), "expected 7".into()]),
    ];
    for (millivolts, _) in &cases {
        let wait = if *millivolts == 2300 { "7s" } else { "300ms" };
        let check = if *millivolts == 2500 { "snapshot: blue" } else { "expect: { stored: 7 }" };
        let steps =
            format!("steps:\n  - wait: 2s\n  - set: {{ dial: {millivolts} }}\n  - wait: {wait}\n  - {check}");
        project.write(&format!("{millivolts}.yaml"), &steps);
    }
    project.write("good.yaml", "steps:\n  - wait: 2s\n  - snapshot: blue");
    project.run("good.yaml --elf firmware.elf --update", 0);
    fs::remove_file(project.0.path().join("good.yaml")).unwrap();
    let said = project.run(". --elf firmware.elf --junit out/results.xml", 1);
    let said = said + &fs::read_to_string(project.0.path().join("out/results.xml")).unwrap();
    for words in cases.iter().flat_map(|(_, words)| words) {
        assert!(said.contains(words), "no `{words}` in {said}");
    }
    assert!(said.contains("0 passed, 10 failed"), "{said}");
}

#[test]
#[ignore = "needs Renode and arm-none-eabi-gcc"]
fn it_wakes_from_stop_and_standby_and_hears_its_parts() {
    let project = Project::new("stm32f103rc", "m3");
    let parts = r#"
        [parts.touch]
        kind = "xpt2046"
        pins = { sck = "PA5", mosi = "PA7", miso = "PA6", cs = "PB8" }
        [parts.knob]
        kind = "encoder"
        pins = { a = "PA8", b = "PA9" }"#;
    project.write("mino.toml", &format!("chip = \"stm32f103rc\"{BOARD}{parts}"));
    let scenarios = [
        // SysTick stands still, or its next tick would end the sleep.
        (3000, "wait: 1s, expect: { woken: 0 }, press: go, expect: { woken: 1, presses: 1, boots: 1 }"),
        (
            3100,
            "wait: 1s, expect: { boots: 1 }, press: go, wait: 1s, expect: { boots: 2, was_in_standby: 1 }",
        ),
        (3200, "wait: 50ms, turn: { knob: 3 }, wait: 50ms, expect: { turns: 12 }"),
        (
            3200,
            "wait: 50ms, touch-down: { x: 64, y: 80 }, wait: 50ms, expect: { touch_x: '> 1900' }, expect: { touch_x: '< 2200' }",
        ),
    ];
    for (number, (millivolts, steps)) in scenarios.into_iter().enumerate() {
        project.write(
            &format!("{number}.yaml"),
            &format!("steps: [wait: 1s, set: {{ dial: {millivolts} }}, {steps}]"),
        );
    }
    assert!(project.run(". --elf firmware.elf", 0).contains("4 passed"));
}

#[test]
#[ignore = "needs Renode and arm-none-eabi-gcc"]
fn a_board_is_guessed_from_a_hex_file_and_runs_a_bin_file() {
    let project = Project::new("stm32f411ce", "m4");
    project.call("arm-none-eabi-objcopy", "-O ihex firmware.elf firmware.hex", 0);
    project.call("arm-none-eabi-objcopy", "-O binary firmware.elf firmware.bin", 0);
    assert!(project.call(MINO_HIL, "init --elf firmware.hex", 2).contains("is there already"));
    fs::remove_file(project.0.path().join("mino.toml")).unwrap();
    assert!(project.call(MINO_HIL, "init --elf firmware.hex", 2).contains("add --chip"));

    project.write("project.ioc", "Mcu.UserName=STM32F411CEUx\r\nPA0-WKUP.GPIO_Label=GO\r\n");
    let said = project.call(MINO_HIL, "init --elf firmware.hex", 0);
    for words in [
        "crystal = \"8MHz\"",
        "module = \"st7735",
        "dc = \"PB0\"",
        "go = { pin = \"PA0\"",
        "kind = \"24c32\"",
    ] {
        assert!(said.contains(words), "no `{words}` in {said}");
    }
    project.write("mino.toml", &format!("chip = \"stm32f411ce\"{BOARD}"));
    project.write("look.yaml", "steps:\n  - wait: 2s\n  - screenshot: blue.png");
    project.run("look.yaml --elf firmware.bin", 0);
    project.assert_blue("out/blue.png");
}

#[test]
fn what_cannot_run_is_refused_before_renode_starts() {
    let project = Project(tempfile::tempdir().unwrap());
    project.write("mino.toml", &format!("chip = \"stm32f103c8\"{BOARD}"));
    project.write("any.yaml", "steps:\n  - wait: 1s");
    project.write("text.bin", "this is no firmware");
    assert!(project.call(MINO_HIL, "run any.yaml", 2).contains("add `--target renode --elf FILE`"));
    assert!(project.run("any.yaml", 2).contains("give --elf"));
    assert!(project.run("any.yaml --elf text.bin", 2).contains("where that chip has no RAM"));
    assert!(project.run("any.yaml --elf any.yaml", 2).contains("not an ELF file"));
    assert!(project.call(MINO_HIL, "install-renode .", 2).contains("is no conda environment"));
    assert!(project.0.path().join("text.bin").exists());
}
