use std::path::Path;

use mino_audio::{WavError, WavRecorder};

use crate::pitch;

fn samples(path: &Path) -> Vec<i16> {
    let reader = hound::WavReader::open(path).unwrap();
    assert_eq!((reader.spec().channels, reader.spec().sample_rate), (1, 44_100));
    reader.into_samples().map(Result::unwrap).collect()
}

#[test]
fn each_tone_is_recorded_at_its_pitch_and_time() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut recorder = WavRecorder::create(&file).unwrap();
    let tones = [Some(440), Some(1319), None, Some(147), Some(0), Some(30_000)];
    for (hz, index) in tones.into_iter().zip(1..) {
        recorder.tone(200 * index, hz).unwrap();
    }
    recorder.finish(1400).unwrap();

    let samples = samples(&file);
    assert_eq!(samples.len(), 61_740);
    // The first samples of each part are the last one dying away.
    let pitches: Vec<u32> = samples.chunks(8820).map(|part| pitch(&part[20..])).collect();
    assert_eq!(pitches, [0, 440, 1319, 0, 147, 0, 0]);
    assert!(samples[..8820].iter().all(|&sample| sample == 0));
}

#[test]
fn an_earlier_time_counts_as_the_last() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut recorder = WavRecorder::create(&file).unwrap();
    recorder.tone(100, Some(440)).unwrap();
    recorder.tone(50, Some(880)).unwrap();
    recorder.finish(300).unwrap();
    assert_eq!(pitch(&samples(&file)), 880);
}

#[test]
fn too_long_a_recording_is_refused_at_once_and_its_start_is_kept() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut recorder = WavRecorder::create(&file).unwrap();
    recorder.tone(100, Some(440)).unwrap();
    assert!(matches!(recorder.finish(46_800_001), Err(WavError::TooLong { at_ms: 46_800_001 })));
    assert_eq!(samples(&file).len(), 4410);
}

#[test]
fn a_file_that_cannot_be_made_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("missing/out.wav");
    let error = WavRecorder::create(&path).err().unwrap();
    assert_eq!(error.to_string(), format!("cannot write {}", path.display()));
}

#[test]
fn a_recording_is_valid_as_it_grows_and_replaces_no_other_kind_of_file() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut recorder = WavRecorder::create(&file).unwrap();
    assert_eq!(samples(&file).len(), 0);
    recorder.tone(10, Some(440)).unwrap();
    assert_eq!(samples(&file).len(), 441);

    std::fs::write(&file, "a letter").unwrap();
    assert!(WavRecorder::create(&file).is_err());
    assert_eq!(std::fs::read(&file).unwrap(), b"a letter");
}

#[test]
fn a_recording_replaces_an_earlier_one_and_not_another_programs_in_the_same_format() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for at_ms in [20, 10] {
        WavRecorder::create(&file).unwrap().finish(at_ms).unwrap();
    }
    assert_eq!(samples(&file).len(), 441);

    let spec = hound::WavReader::open(&file).unwrap().spec();
    hound::WavWriter::create(&file, spec).unwrap().write_sample(7_i16).unwrap();
    assert!(WavRecorder::create(&file).is_err());
    assert_eq!(samples(&file), [7]);
}
