//! Samples that are decoded as they come.

use std::io::{self, Read, Seek};
use std::process::Command;

use mino_capture::{Options, Role, Sampler, Stream, StreamError};
use mino_panel::{Level, Nanos, Panel, Profile, SpiSettings, Start};

use crate::analyser::{CS, Capture, DC, MOSI, RST, SCK, bytes, drawing};

const RATE: f64 = 10e6;

fn started(width: usize) -> (Stream, Panel) {
    let mut panel = Panel::new(&Profile::builtin("st7735").unwrap(), Start::Warm);
    panel.record();
    let mut options = Options::default();
    let wires = (8 * width - 8..).zip(["sck", "mosi", "dc", "cs", "rst"]);
    options.map =
        wires.map(|(channel, wire)| format!("{wire}=D{channel},")).collect::<String>().parse().unwrap();
    let names: Vec<_> = (0..8 * width).map(|channel| format!("D{channel}")).collect();
    (Stream::new(&panel, RATE, width, &names, &options).unwrap(), panel)
}

/// So many drawings, and then two still milliseconds.
fn samples(drawings: usize) -> Vec<u8> {
    let mut samples = Capture::of(&vec![drawing(); drawings].concat(), 0).samples;
    samples.extend([samples[samples.len() - 1]; 20_000]);
    samples
}

fn failure(samples: &[u8]) -> StreamError {
    let (mut stream, mut panel) = started(1);
    stream.push(samples, &mut panel).unwrap_err()
}

#[test]
fn the_panel_has_each_drawing_once_the_bus_rests_however_the_bytes_are_cut() {
    for (width, cut) in [(1, 1), (1, 63), (1, 100_000), (2, 1), (2, 333), (3, 64)] {
        let (mut stream, mut panel) = started(width);
        let wide: Vec<_> =
            samples(1).into_iter().flat_map(|it| [vec![0x55; width - 1], vec![it]].concat()).collect();
        for round in 1..=2 {
            wide.chunks(cut).for_each(|chunk| stream.push(chunk, &mut panel).unwrap());
            assert_eq!(panel.take_trace().bytes(), bytes(&drawing()), "{width} {cut}");
            assert_eq!(stream.now(), Nanos(100 * round * samples(1).len() as u64));
        }
        assert!(stream.is_still_for(Nanos::from_millis(2)) && !stream.is_still_for(Nanos::from_millis(3)));
        stream.require_traffic().unwrap();
        assert_eq!(panel.take_findings(), []);
    }
}

#[test]
fn a_bus_with_under_three_samples_a_bit_is_too_fast() {
    let sound = samples(8);
    for tenths in 14..60 {
        let kept: Vec<_> = (0..sound.len() * 10).step_by(tenths).map(|at| sound[at / 10]).collect();
        let still = [sound[sound.len() - 1]; 10_000];
        assert!(matches!(failure(&[&kept[..], &still].concat()), StreamError::TooFast { .. }), "{tenths}");
    }
}

#[test]
fn samples_that_go_missing_are_told() {
    for lost in [4, 9, 18, 27] {
        let mut samples = samples(8);
        samples.drain(900..900 + lost);
        assert!(matches!(failure(&samples), StreamError::LostSamples { .. }), "{lost}");
    }
}

#[test]
fn a_channel_that_has_come_off_is_named() {
    let wires = [(SCK, Role::Clock), (MOSI, Role::Data), (DC, Role::DataCommand), (CS, Role::ChipSelect)];
    for (bit, wire) in wires {
        let floating: Vec<_> = samples(30).iter().map(|levels| levels | bit).collect();
        assert!(
            matches!(failure(&floating), StreamError::Silent { role, is_high: true, .. } if role == wire),
            "{wire}"
        );
    }
    let grounded: Vec<_> = samples(30).iter().map(|levels| levels & !RST).collect();
    assert!(failure(&grounded).to_string().starts_with("rst has never moved on channel D4, and stays low"));

    let (mut stream, mut panel) = started(1);
    stream.push(&[0xff; 50_000], &mut panel).unwrap();
    assert!(matches!(stream.require_traffic(), Err(StreamError::Silent { role: Role::Clock, .. })));
}

fn sigrok(arguments: &str) -> Vec<u8> {
    let output = Command::new("sigrok-cli").args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
#[ignore = "needs sigrok-cli"]
fn sigroks_own_driver_gives_one_bit_for_each_channel_lowest_first() {
    for width in [1, 2] {
        let driver = format!("demo:logic_channels={}:analog_channels=0", 8 * width);
        let samples =
            sigrok(&format!("-d {driver} -g Logic -c pattern=walking-one --samples 4000 -O binary"));
        assert_eq!(samples.len(), 4_000 * width);
        let (mut stream, mut panel) = started(width);
        // This is no bus, and may be refused as one.
        let _ = stream.push(&samples, &mut panel);
        assert_eq!(stream.now(), Nanos(400_000));
        let moves: Vec<_> = stream.activity().map(|(.., moves)| moves).collect();
        assert!(moves.iter().all(|&count| count > 100 && count.abs_diff(moves[0]) <= 2), "{moves:?}");
    }
}

#[test]
#[ignore = "needs sigrok-cli"]
fn a_session_that_sigrok_plays_back_gives_its_bytes() {
    for width in [1, 2] {
        let path = format!("{}/stream-{width}.sr", env!("CARGO_TARGET_TMPDIR"));
        let capture = Capture { samples: samples(1), ..Capture::of(&[], 0) };
        std::fs::write(&path, capture.session(width, 1 << 20)).unwrap();
        let (mut stream, mut panel) = started(width);
        stream.push(&sigrok(&format!("-i {path} -O binary")), &mut panel).unwrap();
        assert_eq!(panel.take_trace().bytes(), bytes(&drawing()));
    }
}

/// What a simulated analyser gives for `send`, played into a warm panel.
fn sampled(module: &str, map: &str, levels: u8, send: impl FnOnce(&mut Sampler) -> io::Result<()>) -> Panel {
    let mut file = tempfile::tempfile().unwrap();
    let mut sampler = Sampler::new(Box::new(file.try_clone().unwrap()), RATE as u32, levels);
    sampler.run_to(Nanos(1_000)).and_then(|()| send(&mut sampler)).unwrap();
    sampler.run_to(Nanos::from_millis(20)).and_then(|()| sampler.flush()).unwrap();
    let (mut samples, mut options) = (Vec::new(), Options::default());
    file.rewind().and_then(|()| file.read_to_end(&mut samples)).unwrap();
    assert_eq!(samples.len(), 200_000);

    let mut panel = Panel::new(&Profile::builtin(module).unwrap(), Start::Warm);
    options.map = map.parse().unwrap();
    let mut stream = Stream::new(&panel, RATE, 1, &["0", "1", "2"].map(String::from), &options).unwrap();
    panel.record();
    stream.push(&samples, &mut panel).unwrap();
    panel
}

#[test]
fn a_simulated_analyser_gives_its_bytes_in_every_mode_and_on_i2c() {
    for mode in 0..4 {
        let settings = SpiSettings { hz: 3_000_000, mode };
        let mut panel = sampled("st7735", "sck=0,mosi=1,dc=2", mode >> 1, |sampler| {
            sampler.spi([1, 2], settings, &[0x2C])?;
            sampler.set(4, Level::High)?;
            sampler.spi([1, 2], settings, &[0xF8, 0x00, 0x55, 0xAA, 0x07, 0xE0])
        });
        assert_eq!(panel.take_trace().bytes(), [0x2C, 0xF8, 0x00, 0x55, 0xAA, 0x07, 0xE0], "mode {mode}");
    }
    for is_answered in [true, false] {
        let panel = sampled("ssd1306-i2c", "scl=0,sda=1", 3, |sampler| {
            sampler.i2c_start([1, 2], 400_000)?;
            sampler.i2c(&[0x78, 0x00, 0xAE], is_answered)?;
            sampler.i2c_stop()
        });
        assert_eq!(panel.blank().is_some(), is_answered, "only an acknowledged command turns it off");
    }
}
