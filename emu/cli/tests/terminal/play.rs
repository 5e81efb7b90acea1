use std::fs;

use tempfile::tempdir;

use crate::pty::{EMU, Kind, Pty, command, data_file};

/// The bottom row of a well, with the ghost of the first piece of seed 7 in it.
pub(crate) const GHOST_IN_THE_MIDDLE: &str = "| . . .:::::: . . . .|";
pub(crate) const GHOST_ONE_LEFT: &str = "| . .:::::: . . . . .|";
const GHOST_AT_THE_LEFT: &str = "|:::::: . . . . . . .|";
const GHOST_AT_THE_RIGHT: &str = "| . . . . . . .::::::|";

#[test]
fn a_plain_terminal_moves_a_piece_once_for_each_key() {
    let home = tempdir().unwrap();
    let mut pty = Pty::game(Kind::Xterm, home.path(), &[]);
    pty.wait_for(GHOST_IN_THE_MIDDLE);
    pty.send("\x1b[D");
    pty.wait_for(GHOST_ONE_LEFT);
    pty.wait_until(|pty| !pty.screen().contains("0:00"));
    pty.send(" ");
    pty.wait_for("| . .[][][] . . . . .|");
    pty.send("?");
    pty.wait_for("Keyboard: presses only");
    assert!(!pty.output.contains("\x1b[>11u"));
}

#[test]
fn with_the_kitty_protocol_two_players_hold_keys_at_once() {
    let home = tempdir().unwrap();
    let mut pty = Pty::game(Kind::Kitty, home.path(), &["--players", "2"]);
    pty.wait_until(|pty| pty.output.contains("\x1b[>11u"));
    pty.send("\x1b[97u\x1b[1;1:1C");
    pty.wait_for(GHOST_AT_THE_LEFT);
    pty.wait_for(GHOST_AT_THE_RIGHT);
    // Both let go; player 1 then holds the turn key, which repeats, and drops.
    pty.send("\x1b[97;1:3u\x1b[1;1:3C\x1b[119u\x1b[119;1:2u\x1b[119;1:2u\x1b[119;1:3u\x1b[120u");
    pty.wait_for("| .[][]:: . . . . . .|");
    pty.send("\x1b[47;2u");
    pty.wait_for("Keyboard: kitty protocol");
}

#[test]
fn a_plain_terminal_warns_several_players_first() {
    let home = tempdir().unwrap();
    let mut pty = Pty::game(Kind::Xterm, home.path(), &["--players", "2"]);
    pty.wait_for("held keys will cancel");
    pty.send("\ra");
    pty.wait_for(GHOST_ONE_LEFT);
}

#[test]
fn resizing_changes_the_layout_and_too_small_a_window_or_lost_focus_pauses() {
    let home = tempdir().unwrap();
    let mut pty = Pty::game(Kind::Kitty, home.path(), &["--players", "4"]);
    pty.wait_for("|...+++....|");
    pty.resize(160, 30);
    pty.wait_for(GHOST_IN_THE_MIDDLE);
    pty.resize(50, 10);
    pty.wait_for("needs 79x24");
    pty.resize(80, 24);
    pty.wait_for("Resume");
    pty.send("p");
    pty.wait_until(|pty| !pty.screen().contains("Resume"));
    pty.send("\x1b[O");
    pty.wait_for("Resume");
}

#[test]
fn a_saved_game_resumes_and_quitting_leaves_it_alone() {
    let home = tempdir().unwrap();
    let (save, autosave) = (data_file(home.path(), "save-1.mino"), data_file(home.path(), "autosave.mino"));
    let mut pty = Pty::game(Kind::Xterm, home.path(), &["--players", "3"]);
    pty.wait_for("held keys");
    pty.send("\raaxz,\rps");
    pty.wait_for("Saved");
    let saved = fs::read(&save).unwrap();
    pty.send("\rpxq");
    assert_eq!(pty.finish(), Some(0));
    assert_ne!(fs::read(&autosave).unwrap(), saved);

    // A loaded game waits, so what is saved on leaving it must be what was loaded.
    let mut pty = Pty::game(Kind::Kitty, home.path(), &["--load", save.to_str().unwrap()]);
    pty.wait_for("Resume");
    pty.wait_for("Player 3");
    pty.send("q");
    assert_eq!(pty.finish(), Some(0));
    assert_eq!([fs::read(&autosave).unwrap(), fs::read(&save).unwrap()], [saved.clone(), saved]);

    let mut pty = Pty::game(Kind::Kitty, home.path(), &["--resume"]);
    pty.wait_for("Player 3");
}

#[test]
fn a_score_is_there_in_the_next_game() {
    let home = tempdir().unwrap();
    let mut pty = Pty::game(Kind::Xterm, home.path(), &[]);
    pty.wait_for("NEXT");
    pty.send(&" ".repeat(30));
    pty.wait_for("High score #1");
    pty.send("q");
    assert_eq!((pty.finish(), data_file(home.path(), "autosave.mino").exists()), (Some(0), false));

    let mut pty = Pty::game(Kind::Xterm, home.path(), &[]);
    pty.wait_for("NEXT");
    pty.send("pkkk\r");
    pty.wait_for(" 1 Player 1");
}

#[test]
fn the_music_is_recorded() {
    let home = tempdir().unwrap();
    let mut pty = Pty::game(Kind::Xterm, home.path(), &["--wav", "game.wav"]);
    pty.wait_until(|pty| pty.screen().contains("0:0") && !pty.screen().contains("0:00"));
    pty.send("q");
    assert_eq!(pty.finish(), Some(0));

    let wav = hound::WavReader::open(home.path().join("game.wav")).unwrap();
    let samples = wav.into_samples::<i16>().map(Result::unwrap);
    let first_tenth: Vec<_> = samples.skip_while(|&sample| sample == 0).take(4410).collect();
    let cycles = first_tenth.windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count();
    assert_eq!(cycles, 58, "the tune opens on 587 Hz");
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let home = tempdir().unwrap();
    fs::write(home.path().join("letter"), "Dear reader").unwrap();
    fs::write(home.path().join("keys.toml"), "[solo]\nhold = 'z'").unwrap();
    let cases: [(&[&str], &str); 6] = [
        (&[], "needs a terminal"),
        (&["--load", "letter"], "letter is not a Mino saved game"),
        (&["--load", "missing"], "cannot read missing"),
        (&["--resume"], "there is no saved game"),
        (&["--players", "5"], "1..=4"),
        (&["--config", "keys.toml"], "\"z\" is both solo.anticlockwise (by default) and solo.hold"),
    ];
    for (args, cause) in cases {
        let output = command(EMU, home.path()).arg("terminal").args(args).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && output.stdout.is_empty() && message.contains(cause),
            "{message}"
        );
    }
    assert_eq!(fs::read(home.path().join("letter")).unwrap(), b"Dear reader");
}
