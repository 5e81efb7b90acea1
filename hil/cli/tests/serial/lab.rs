//! The real ser2net and labgrid. `.ci/lab` installs them and runs these.
//!
//! labgrid's exporter listens on every interface, so each test runs in a network that has only loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::common::{Desk, Served, mino_emu, wait_until};
use crate::{Scenario, doctor};

const INSIDE: &str = "MINO_TEST_IN_NAMESPACE";

/// Runs the calling test again in namespaces of its own, where all that it starts ends with it.
fn isolated(test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    let mut unshare = Command::new("unshare");
    unshare.args(["--map-root-user", "--net", "--pid", "--fork", "--kill-child"]);
    // ser2net resolves no address at all on a machine whose only one is 127.0.0.1.
    let network = r#"ip link set lo up && ip address add 127.0.0.2/8 dev lo && "$@""#;
    unshare.args(["sh", "-c", network, "sh"]).arg(env::current_exe().unwrap());
    unshare.args(["--ignored", "--exact", thread::current().name().unwrap()]);
    let path = env::var("PATH").unwrap() + ":/usr/sbin:/sbin";
    // Nothing else is inherited, so no proxy or coordinator of the user's is ever tried.
    unshare.env_clear().env("PATH", path).env("MINO_EMU", mino_emu()).env(INSIDE, "1");
    let output = unshare.env("LG_COORDINATOR", "127.0.0.1:20408").output().expect("needs unshare");
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}

fn start(program: &str, arguments: &[&str], folder: &TempDir) -> Child {
    let child = Command::new(program).args(arguments).current_dir(folder).stdin(Stdio::null()).spawn();
    child.unwrap_or_else(|error| panic!("needs {program}: {error}"))
}

/// Without connecting, since ser2net would open the serial port for that.
fn wait_for_listener(port: u16) {
    let tables =
        || ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default());
    let listens = |line: &str| line.contains(&format!(":{port:04X} ")) && line.contains(" 0A ");
    wait_until("a listener", || tables().concat().lines().any(listens));
}

#[test]
#[ignore = "needs ser2net, unshare and ip"]
fn a_board_behind_ser2net() {
    isolated(|| {
        let (folder, scenario) = (TempDir::new().unwrap(), Scenario::passing());
        scenario.run("tcp:127.0.0.1:4001", &[]).expect(3, &["cannot connect to 127.0.0.1:4001"]);

        for (accepter, port) in [("tcp", 4001), ("telnet(rfc2217),tcp", 4002)] {
            let (mut board, target) = (Served::start(""), format!("tcp:127.0.0.1:{port}"));
            let accepter = format!("connection: &board#  accepter: {accepter},127.0.0.1,{port}");
            let connector = format!("  connector: serialdev(nouucplock=true),{},921600n81,local", board.port);
            let mut ser2net = start("ser2net", &["-n", "-Y", &accepter, "-Y", &connector], &folder);
            wait_for_listener(port);

            scenario.run(&target, &[]).expect(0, &[]);
            doctor(&target).expect(0, &["damaged frames: 0"]);
            if port == 4002 {
                let endless = Scenario::endless();
                let running = endless.start(&target, "");
                let _ = ["boot", "power cycle", "goodbye", "second boot"].map(|_| board.next_reset());
                let rig = format!(
                    "retries = 1\n[[board]]\nname = 'a'\ntarget = '{target}'\npower-cycle = ['touch', 'cut']"
                );
                let other = Desk::new();
                other.scenario("a", &["wait: 1s"]).write("rig.toml", rig);
                other.run("run . --rig rig.toml").expect(3, &["its power is left on", "another client"]);
                assert!(!other.has("cut"));
                ser2net.kill().unwrap();
                running.finish().expect(3, &["connection to the board was lost"]);
            }
            ser2net.kill().and_then(|()| ser2net.wait()).unwrap();
        }
    });
}

/// A power switch of labgrid's `rest` model. Gives its port, and each state that it is put in.
fn power_switch(board: &Served) -> (u16, Receiver<char>) {
    let (listener, (states, received)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let port = listener.local_addr().unwrap().port();
    let board = Pid::from_child(&board.process.0);
    thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut request, mut state) = (BufReader::new(stream.unwrap()), [0]);
            request.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
            request.read_exact(&mut state).unwrap();
            if state == *b"0" {
                kill_process(board, Signal::USR1).unwrap();
            }
            states.send(char::from(state[0])).unwrap();
            request.get_mut().write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n").unwrap();
        }
    });
    (port, received)
}

fn labgrid(arguments: &[&str]) -> String {
    let output = Command::new("labgrid-client").args(["--place", "bench"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn is_free() -> bool {
    labgrid(&["show"]).contains("acquired: None")
}

#[test]
#[ignore = "needs labgrid, ser2net, unshare and ip"]
#[allow(clippy::zombie_processes, reason = "they end with the namespace")]
fn a_labgrid_place_is_acquired_used_and_always_released() {
    isolated(|| {
        let (folder, mut board) = (TempDir::new().unwrap(), Served::start("--power-signal"));
        let (switch, power) = power_switch(&board);
        let resources = format!(
            "board:
  RawSerialPort: {{ port: {}, speed: 921600 }}
  NetworkPowerPort: {{ model: rest, host: 'http://127.0.0.1:{switch}/{{index}}', index: 0 }}",
            board.port
        );
        fs::write(folder.path().join("exports.yaml"), resources).unwrap();
        start("labgrid-coordinator", &["--listen", "127.0.0.1:20408"], &folder);
        wait_for_listener(20408);
        start("labgrid-exporter", &["--name", "lab", "--hostname", "127.0.0.1", "exports.yaml"], &folder);

        let scenario = Scenario::passing();
        scenario.run("labgrid:bench", &[]).expect(3, &["`labgrid-client acquire` failed", "bench"]);
        labgrid(&["create"]);
        labgrid(&["add-match", "lab/board/*"]);
        wait_until("the exporter", || labgrid(&["show"]).matches("Matching resource").count() == 2);

        let outcome = scenario.run("labgrid:bench", &[]);
        assert_eq!(outcome.expect(0, &[]).report["scenarios"][0]["power_cycle"], "power");
        assert_eq!(power.try_iter().collect::<String>(), "101");
        assert!(is_free());

        let endless = Scenario::endless();
        let running = endless.start("labgrid:bench", "");
        let _ = ["boot", "cut", "power cycle", "goodbye", "second boot"].map(|_| board.next_reset());
        scenario.run("labgrid:bench", &[]).expect(3, &["already acquired"]);
        assert!(!is_free(), "a run released a place that it had not acquired");
        drop(running);
        wait_until("a killed run's place to be released", is_free);
    });
}
