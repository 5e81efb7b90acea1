use mino_core::music::{Effect, Sequencer};

const TUNE_MS: u64 = 25_600;

/// Each time that the sequencer asks for from `now` until `end`, with the pitch then.
fn listen(music: &mut Sequencer, mut now: u64, end: u64) -> Vec<(u64, Option<u32>)> {
    let mut heard = vec![(now, music.pitch(now))];
    while let Some(deadline) = music.deadline().filter(|&deadline| deadline < end) {
        assert!(deadline > now);
        now = deadline;
        heard.push((now, music.pitch(now)));
    }
    heard
}

fn tune(now: u64) -> Sequencer {
    let mut music = Sequencer::default();
    music.start_tune(now);
    music
}

#[test]
fn the_first_bar() {
    let bar = [(0, 587), (400, 440), (600, 587), (800, 698), (1000, 659), (1200, 587), (1400, 0)];
    let expected = bar.map(|(at, hz)| (at + 50, Some(hz).filter(|&hz| hz > 0)));
    assert_eq!(listen(&mut tune(50), 50, 1650), expected);
}

#[test]
fn the_tune_is_in_tune_loops_and_never_repeats_a_pitch() {
    let heard = listen(&mut tune(0), 0, 2 * TUNE_MS);
    let (first, second) = heard.split_at(heard.len() / 2);
    assert!(first.iter().zip(second).all(|(a, b)| (a.0 + TUNE_MS, a.1) == *b));
    assert!(heard.windows(2).all(|pair| pair[0].1 != pair[1].1));
    assert!((0..16).all(|bar| first.iter().any(|&(at, _)| at == 1600 * bar)), "a note crosses a bar line");
    for hz in heard.into_iter().filter_map(|(_, hz)| hz) {
        let semitones = 12.0 * (f64::from(hz) / 440.0).log2();
        assert!((semitones - semitones.round()).abs() < 0.03, "{hz} Hz");
    }
}

#[test]
fn one_long_step_equals_many_short_ones() {
    for (at, hz) in listen(&mut tune(0), 0, 3 * TUNE_MS) {
        assert_eq!(tune(0).pitch(at), hz);
    }
    let mut music = tune(0);
    music.pitch(500);
    music.pitch(u64::MAX);
    assert_eq!(music.deadline(), Some(u64::MAX));
}

#[test]
fn a_pause_keeps_the_place_and_a_start_does_not() {
    let mut music = tune(0);
    music.pause_tune(450);
    assert_eq!((music.pitch(5000), music.deadline()), (None, None));
    music.resume_tune(9000);
    assert_eq!((music.pitch(9000), music.deadline()), (Some(440), Some(9150)));
    music.start_tune(9100);
    assert_eq!((music.pitch(9100), music.deadline()), (Some(587), Some(9500)));
}

#[test]
fn an_effect_covers_the_tune_which_keeps_time() {
    let mut music = tune(0);
    music.play(Effect::Hold, 380);
    assert_eq!(
        listen(&mut music, 380, 700),
        [(380, Some(880)), (405, Some(1175)), (430, Some(440)), (600, Some(587))]
    );
}

#[test]
fn an_effect_gives_way_only_to_one_as_important() {
    let mut music = Sequencer::default();
    music.play(Effect::Lock, 0);
    music.play(Effect::Turn, 10);
    assert_eq!((music.pitch(10), music.deadline()), (Some(220), Some(50)));
    music.play(Effect::Lock, 20);
    assert_eq!(music.deadline(), Some(70));
    music.play(Effect::Turn, 70);
    assert_eq!(listen(&mut music, 70, u64::MAX), [(70, Some(1319)), (95, None)]);
}
