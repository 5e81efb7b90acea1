use std::{env, thread};

use rustix::process::Signal;
use tempfile::{TempDir, tempdir};

use crate::play::{GHOST_IN_THE_MIDDLE, GHOST_ONE_LEFT};
use crate::pty::{EMU, Kind, Pty, command, data_file};

fn playing(kind: Kind) -> (Pty, TempDir) {
    let home = tempdir().unwrap();
    let mut pty = Pty::game(kind, home.path(), &[]);
    pty.wait_for(GHOST_IN_THE_MIDDLE);
    pty.send("h");
    pty.wait_for(GHOST_ONE_LEFT);
    (pty, home)
}

fn assert_ends(code: i32, end: impl Fn(&mut Pty)) {
    for kind in [Kind::Xterm, Kind::Kitty] {
        let (mut pty, home) = playing(kind);
        end(&mut pty);
        assert_eq!(pty.finish(), Some(code));
        pty.assert_restored();
        assert!(data_file(home.path(), "autosave.mino").exists() && pty.screen().starts_with("Saved to"));
    }
}

#[test]
fn quitting() {
    assert_ends(0, |pty| pty.send("q"));
}

#[test]
fn ctrl_c_in_either_protocol() {
    assert_ends(130, |pty| pty.send("\x03"));
    assert_ends(130, |pty| pty.send("\x1b[99;5u"));
}

#[test]
fn keys_go_by_their_place_on_another_alphabet() {
    assert_ends(130, |pty| pty.send("\x1b[1089::99;5u"));
    assert_ends(0, |pty| pty.send("\x1b[1590::113u"));
    assert_ends(0, |pty| pty.send("Й"));
}

#[test]
fn ctrl_c_after_a_paste() {
    assert_ends(130, |pty| pty.send(&format!("{}\x03", "h".repeat(20_000))));
    assert_ends(130, |pty| pty.send("\x1b[200~quit\x1b[201~\x03"));
}

#[test]
fn a_terminal_that_takes_no_output_holds_up_neither_a_key_nor_a_signal() {
    for code in [0, 143] {
        let (mut pty, home) = playing(Kind::Xterm);
        pty.stall();
        pty.send("p\x0c");
        if code == 0 {
            pty.send("q")
        } else {
            pty.signal(Signal::TERM)
        }
        assert_eq!(pty.finish(), Some(code));
        assert!(data_file(home.path(), "autosave.mino").exists());
    }
}

#[test]
fn a_suspended_game_that_is_killed_saves() {
    let home = tempdir().unwrap();
    let mut shell = command("/bin/sh", home.path());
    shell.args(["-mc", "\"$0\" terminal --seed 7; kill %1; bg; read -r line", EMU]);
    let mut pty = Pty::spawn(Kind::Xterm, shell);
    pty.wait_for(GHOST_IN_THE_MIDDLE);
    pty.send("\x1a");
    pty.wait_for("Saved to");
}

#[test]
fn signals() {
    for (signal, code) in [(Signal::HUP, 129), (Signal::INT, 130), (Signal::QUIT, 131), (Signal::TERM, 143)] {
        assert_ends(code, |pty| pty.signal(signal));
    }
}

#[test]
fn a_terminal_that_goes_away_ends_even_a_paused_game_and_saves_it() {
    for kind in [Kind::Xterm, Kind::Detached] {
        let (mut pty, home) = playing(kind);
        pty.send("p");
        pty.wait_for("Resume");
        pty.close();
        assert_eq!(pty.finish(), Some(129));
        assert!(data_file(home.path(), "autosave.mino").exists());
    }
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_and_fg_brings_the_game_back_paused() {
    let home = tempdir().unwrap();
    let mut shell = command("/bin/sh", home.path());
    shell.args(["-mc", "\"$0\" terminal --seed 7; echo at the prompt; read -r line; fg", EMU]);
    let mut pty = Pty::spawn(Kind::Kitty, shell);
    pty.wait_for(GHOST_IN_THE_MIDDLE);
    pty.send("\x1b[122;5u");
    pty.wait_for("at the prompt");
    pty.assert_restored();
    pty.send("\n");
    pty.wait_for("Resume");
    assert_eq!(pty.output.matches("\x1b[>11u").count(), 2);
    pty.send("q");
    assert_eq!(pty.finish(), Some(0));
    pty.assert_restored();
}

#[test]
fn ctrl_z_with_no_shell_to_return_to_only_pauses() {
    let (mut pty, _home) = playing(Kind::Xterm);
    pty.send("\x1a");
    pty.wait_for("Resume");
    pty.send("q");
    assert_eq!(pty.finish(), Some(0));
}

/// The program has no way to be made to panic, so this test runs itself again as one that has.
#[test]
fn a_panic_is_reported_on_a_restored_terminal() {
    const INSIDE: &str = "MINO_TEST_PANIC";
    if env::var_os(INSIDE).is_some() {
        let mut signals = signal_hook::iterator::Signals::new([signal_hook::consts::SIGUSR1]).unwrap();
        thread::spawn(|| mino_terminal::run(&Default::default()));
        signals.forever().next();
        panic!("a planted fault");
    }
    let home = tempdir().unwrap();
    let mut this_test = command(env::current_exe().unwrap(), home.path());
    this_test.env(INSIDE, "1").args(["--nocapture", "a_panic_is_reported"]);
    let mut pty = Pty::spawn(Kind::Kitty, this_test);
    pty.wait_until(|pty| pty.output.contains("\x1b[>11u") && pty.screen().contains("q quit"));
    pty.send("p");
    pty.wait_until(|pty| pty.screen().contains("enter ok"));
    pty.signal(Signal::USR1);
    assert_eq!(pty.finish(), Some(101));
    pty.assert_restored();
    assert!(pty.screen().contains("a planted fault"), "{}", pty.screen());
}
