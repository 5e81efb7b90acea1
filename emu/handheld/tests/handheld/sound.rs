//! The pitches that reach the buzzer, and when.

use mino_sim::{Emulator, EventKind};

use crate::{boot, press, wait};

/// Each change since the last call, timed from `start`. Silence is 0 Hz.
fn tones(emulator: &mut Emulator, start: u64) -> Vec<(u64, u32)> {
    let tone = |event: mino_sim::Event| match event.kind {
        EventKind::Tone(hz) => Some((event.at_ms - start, hz.unwrap_or(0))),
        _ => None,
    };
    emulator.take_events().into_iter().filter_map(tone).collect()
}

/// Steps the sound setting on, then plays two seconds with a hard drop at 500 ms.
fn recording(changes: &str) -> Vec<(u64, u32)> {
    let mut emulator = boot(&mino_handheld::device(), 7);
    press(&mut emulator, &format!("a up up a up {changes} b b"));
    emulator.take_events();
    let start = emulator.now();
    press(&mut emulator, "start");
    wait(&mut emulator, 420);
    press(&mut emulator, "up");
    wait(&mut emulator, 1420);
    tones(&mut emulator, start)
}

#[test]
fn the_tune_keeps_time_under_an_effect() {
    // D5, A4, the lock's A3, A4 again, D5, F5, E5, D5, a rest and A5, at 200 ms to the quaver.
    let pitches = [587, 440, 220, 440, 587, 698, 659, 587, 0, 880];
    let times = [0, 400, 500, 550, 600, 800, 1000, 1200, 1400, 1600];
    assert_eq!(recording(""), Vec::from_iter(times.into_iter().zip(pitches)));
}

#[test]
fn the_tune_or_all_sound_can_be_switched_off() {
    assert_eq!(recording("right"), [(500, 220), (550, 0)]);
    assert_eq!(recording("right right"), []);
}

#[test]
fn the_end_of_a_game_sounds_and_then_all_is_still() {
    let mut emulator = boot(&mino_handheld::device(), 7);
    press(&mut emulator, "start");
    press(&mut emulator, &"up ".repeat(15));
    wait(&mut emulator, 5000);
    let pitches: Vec<_> = tones(&mut emulator, 0).into_iter().map(|(_, hz)| hz).collect();
    assert!(pitches.ends_with(&[880, 698, 587, 554, 440, 294, 0]), "{pitches:?}");
    assert_eq!(emulator.deadline(), None);
}
