//! `mino-emu` in a real window, and with nowhere to show one.

#![cfg(target_os = "linux")]

mod desk;
mod gadget;
mod watch;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use desk::{Desk, eventually};
use mino_panel::Picture;
use mino_scenario::{Replay, RunOptions, Scenario, Status};
use mino_sim::{Emulator, Options, Value};
use rustix::process::{Pid, Signal};

fn mino_emu(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mino-emu"));
    command.env_clear().env("HOME", home).env("TMPDIR", home).current_dir(home).stdin(Stdio::null());
    command
}

fn title() -> Picture {
    Emulator::boot(&mino_handheld::device(), Options::default()).unwrap().board().picture()
}

fn after(scenario: &Path, until: Option<&str>) -> Emulator {
    replayed(&mino_handheld::device(), scenario, until)
}

fn replayed(device: &mino_sim::Device, scenario: &Path, until: Option<&str>) -> Emulator {
    let (mut replay, _) = Replay::of_scenario(device, Options::default(), scenario, until).unwrap();
    let mut emulator = replay.boot(device);
    assert!(replay.run_until(&mut emulator, u64::MAX) && emulator.crash().is_none());
    emulator.finish_frame().unwrap();
    emulator
}

fn status_of(scenario: &Path) -> Status {
    let target = &mut Emulator::new(&mino_handheld::device());
    Scenario::load(scenario, &[]).unwrap().run(target, &RunOptions::default(), &mut ()).status()
}

fn has_sound(wav: &Path) -> bool {
    hound::WavReader::open(wav).unwrap().into_samples::<i16>().any(|sample| sample.unwrap() != 0)
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn play_with_real_keys_is_recorded_and_replays_to_the_pixels_on_the_screen() {
    let desk = Desk::new();
    let recording = desk.path("play.yaml");
    let window = desk.open(&["--seed", "7", "--record", "play.yaml"]);
    window.await_picture("the title", &title());
    window.type_keys(&["Return", "Left", "x", "space", "c", "Right", "z", "Up"]);
    // Buttons move in firmware time, which falls behind on a busy machine, and F5 would freeze those still to come.
    eventually("both drops", || {
        let text = fs::read_to_string(&recording).ok()?;
        (text.matches("release: up").count() + text.matches("press: up").count() == 2).then_some(())
    });
    window.type_keys(&["F5", "F3"]);
    eventually("a snapshot step", || fs::read_to_string(&recording).ok()?.contains("snapshot").then_some(()));

    let replayed = after(&recording, None);
    assert_eq!(replayed.values()["screen"], Value::from("playing"));
    assert_eq!(replayed.values()["pieces"], Value::from(2));
    let frozen = replayed.board().picture();
    window.await_picture("the replay's pixels", &frozen);

    window.type_keys(&["F2"]);
    eventually("the overlay", || (!window.shows(&frozen)).then_some(()));
    window.type_keys(&["F2"]);
    window.await_picture("the overlay gone", &frozen);
    window.type_keys(&["F12", "F6"]);
    eventually("the next frame", || (!window.shows(&frozen)).then_some(()));
    window.close();

    assert_eq!(Picture::from_png(&fs::read(desk.path("mino-1.png")).unwrap()).unwrap(), frozen);
    assert_eq!(status_of(&recording), Status::Passed);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_replay_stops_at_its_step_and_hands_over_the_buttons() {
    let desk = Desk::new();
    let scenario = desk.path("menu.yaml");
    fs::write(&scenario, "name: menu\nsteps:\n  - press: a\n  - press: down\n  - press: down\n").unwrap();
    let mut window = desk.open(&["--replay", "menu.yaml", "--until", "1"]);
    window.await_saying("the buttons are yours");
    let [first, second] = ["1", "2"].map(|step| after(&scenario, Some(step)).board().picture());
    assert_ne!(first, second);
    window.await_picture("the first step", &first);
    window.type_keys(&["Down"]);
    window.await_picture("the second, done by hand", &second);
    window.close();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn ctrl_c_still_saves_the_recording_and_the_sound_and_keeps_the_earlier_files() {
    let desk = Desk::new();
    let earlier = ["play.yaml", "snapshots/play-1.snap.png"];
    fs::create_dir(desk.path("snapshots")).unwrap();
    for file in earlier {
        fs::write(desk.path(file), "precious").unwrap();
    }
    let window = desk.open(&["--record", "play.yaml", "--wav", "play.wav"]);
    window.await_picture("the title", &title());
    window.type_keys(&["Return", "space"]);
    eventually("the game", || (!window.shows(&title())).then_some(()));
    // The first tone begins with the game, and has no length until time has passed.
    eventually("the next key", || fs::read_to_string(desk.path("play.yaml")).ok()?.find(": up"));
    rustix::process::kill_process(Pid::from_raw(window.id().cast_signed()).unwrap(), Signal::INT).unwrap();
    assert!(window.await_exit().success());

    for file in earlier {
        assert_eq!(fs::read_to_string(desk.path(&format!("{file}.bak"))).unwrap(), "precious");
    }
    assert_eq!(after(&desk.path("play.yaml"), None).values()["screen"], Value::from("playing"));
    assert_eq!(status_of(&desk.path("play.yaml")), Status::Passed);
    assert!(has_sound(&desk.path("play.wav")));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn play_and_its_sound_outlive_the_display() {
    let desk = Desk::new();
    let window = desk.open(&["--record", "play.yaml", "--wav", "play.wav"]);
    window.await_picture("the title", &title());
    assert!(!desk.path("play.yaml").exists(), "a scenario of no play would pass");
    window.type_keys(&["Return", "space", "Left"]);
    eventually("the last key", || fs::read_to_string(desk.path("play.yaml")).ok()?.find("left"));
    desk.lose_display();
    window.await_exit();

    assert_eq!(after(&desk.path("play.yaml"), None).values()["pieces"], Value::from(1));
    assert!(has_sound(&desk.path("play.wav")));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_eeprom_outlives_its_window_and_a_second_window_leaves_it_alone() {
    let desk = Desk::new();
    let scenario = desk.path("suspend.yaml");
    fs::write(&scenario, "name: suspend\nsteps:\n  - press: start\n  - press: start\n  - power-cycle\n")
        .unwrap();
    let offers_to_continue = after(&scenario, None).board().picture();
    assert_ne!(offers_to_continue, title());
    let image = desk.path(".local/share/mino/eeprom.bin");

    let first = desk.open(&[]);
    first.await_picture("the title", &title());
    first.type_keys(&["Return", "Return"]);
    // A save takes time, and the file follows it page by page.
    let saved = eventually("the whole save", || {
        let (bytes, mut options) = (fs::read(&image).ok()?, Options::default());
        options.memories.insert(mino_handheld::EEPROM.into(), bytes.clone());
        let booted = Emulator::boot(&mino_handheld::device(), options).unwrap();
        (booted.board().picture() == offers_to_continue).then_some(bytes)
    });

    let mut second = desk.open(&[]);
    second.await_saying("in use by another window");
    second.await_picture("the suspended game", &offers_to_continue);
    second.type_keys(&["Return", "Return", "space", "Return"]);
    eventually("a save of its own", || fs::read(image.with_extension("2.bin")).ok());
    second.close();
    assert_eq!(fs::read(&image).unwrap(), saved);
    drop(first);

    desk.open(&[]).await_picture("the suspended game", &offers_to_continue);
}

#[test]
fn with_no_display_and_no_terminal_it_plays_a_demo_and_says_where_the_screenshot_is() {
    let home = tempfile::tempdir().unwrap();
    let output = mino_emu(home.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let said = String::from_utf8(output.stdout).unwrap();
    let path = Path::new(said.lines().last().unwrap().strip_prefix("Screenshot: ").unwrap());
    assert_eq!(path.parent(), Some(home.path()));
    assert_ne!(Picture::from_png(&fs::read(path).unwrap()).unwrap(), title());
    assert!(!said.contains("lines 0"), "{said}");
}

#[test]
fn what_cannot_be_done_exits_2_and_says_why() {
    let home = tempfile::tempdir().unwrap();
    let cases: [(&[&str], &str); 5] = [
        (&["window"], "cannot open a window"),
        (&["--record", "play.yaml"], "cannot open a window"),
        (&["--replay", "missing.yaml"], "missing.yaml"),
        (&["--scale", "13"], "1..=12"),
        (&["--until", "3"], "--replay"),
    ];
    for (arguments, cause) in cases {
        let output = mino_emu(home.path()).args(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let home = tempfile::tempdir().unwrap();
    for arguments in [&[][..], &["completions", "bash"]] {
        let (_, pipe) = std::io::pipe().unwrap();
        assert!(mino_emu(home.path()).args(arguments).stdout(pipe).status().unwrap().success());
    }
}
