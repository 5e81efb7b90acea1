//! The speaker against a real PulseAudio server of the test's own. The server is found through the environment, so
//! the test runs itself again with that set.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use mino_audio::Speaker;

use crate::pitch;

const INSIDE: &str = "MINO_AUDIO_TEST_SERVER";

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A command that knows of no sound server but the one in `home`.
fn confined(program: impl AsRef<Path>, home: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default());
    command.env("HOME", home).env("XDG_RUNTIME_DIR", home).env(INSIDE, "1");
    command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("DBUS_SYSTEM_BUS_ADDRESS", "disabled:");
    command
}

#[test]
#[ignore = "needs pulseaudio and parec"]
fn a_sound_server_plays_the_pitches_and_silence_costs_no_wake_ups() {
    if env::var_os(INSIDE).is_some() {
        return play_and_listen();
    }
    let home = tempfile::tempdir().unwrap();
    let mut server = confined("pulseaudio", home.path());
    server.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--log-level=info", "--log-target=stderr"]);
    server.args(["--realtime=no", "--high-priority=no"]);
    server.args([
        "-L",
        "module-null-sink rate=44100 channels=1 norewinds=1",
        "-L",
        "module-native-protocol-unix",
    ]);
    let mut server = Process(server.stderr(Stdio::piped()).spawn().expect("pulseaudio is not installed"));
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(log.any(|line| line.contains("startup complete")), "pulseaudio did not start");
    std::thread::spawn(|| log.count());

    let name = "speaker::a_sound_server_plays_the_pitches_and_silence_costs_no_wake_ups";
    let inner =
        confined(env::current_exe().unwrap(), home.path()).args(["--ignored", "--exact", name]).output();
    let report = String::from_utf8(inner.unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

fn play_and_listen() {
    let mut parec = Command::new("parec");
    parec.args([
        "--device=null.monitor",
        "--format=s16le",
        "--rate=44100",
        "--channels=1",
        "--latency-msec=20",
    ]);
    let mut parec = Process(parec.stdout(Stdio::piped()).spawn().expect("parec is not installed"));
    let mut monitor = parec.0.stdout.take().unwrap();
    let mut listen_100_ms = || {
        let mut bytes = [0; 8820];
        monitor.read_exact(&mut bytes).unwrap();
        pitch(&bytes.chunks(2).map(|pair| i16::from_le_bytes([pair[0], pair[1]])).collect::<Vec<_>>())
    };

    let mut speaker = Speaker::open();
    for hz in [440, 1319, 0, 587, 0] {
        speaker.play(Some(hz).filter(|&hz| hz > 0));
        assert!((0..100).any(|_| listen_100_ms().abs_diff(hz) <= 1), "never heard {hz} Hz");
        let mut sleeps_through = || {
            let before = speaker_switches();
            (0..5).all(|_| listen_100_ms() == 0) && speaker_switches() == before
        };
        assert!(hz > 0 || (0..20).any(|_| sleeps_through()), "the speaker keeps waking in silence");
    }
}

fn speaker_switches() -> Vec<String> {
    let threads = fs::read_dir("/proc/self/task").unwrap();
    let mut statuses =
        threads.map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).unwrap());
    let status = statuses.find(|status| status.starts_with("Name:\tspeaker\n")).expect("the speaker gave up");
    status.lines().filter(|line| line.contains("ctxt_switches")).map(Into::into).collect()
}
