use mino_core::{Input, Scoring};

use super::{options, prepare};
use crate::Options;
use crate::app::App;
use crate::config::{Action, Command};

fn configured(options: &Options, config: impl AsRef<[u8]>) -> Result<App, String> {
    let home = tempfile::tempdir().unwrap();
    let folder = format!("{}{}", home.path().display(), std::path::MAIN_SEPARATOR);
    prepare(options, &home, config).map_err(|error| error.to_string().replace(&folder, ""))
}

fn refusal(players: u8, config: impl AsRef<[u8]>) -> String {
    configured(&options(players), config).unwrap_err()
}

fn example() -> &'static str {
    include_str!("terminal.toml")
}

#[test]
fn the_file_sets_keys_and_handling_and_options_override_it() {
    let app = configured(&Options { level: Some(9), ..options(2) }, example()).unwrap();
    let settings: Vec<_> =
        app.config.settings().map(|s| (s.das_ms, s.arr_ms, s.start_level, s.scoring)).collect();
    assert_eq!(settings, [(120, 20, 9, Scoring::Classic), (90, 0, 9, Scoring::Classic)]);
    let action = |name: &str| app.config.keymap.action(name.parse().unwrap());
    assert_eq!(action("rightshift"), Some(Action::Play { player: 1, input: Input::Hold }));
    assert_eq!([action("tab"), action("b"), action("[")], [Some(Action::Command(Command::Boss)), None, None]);
    assert_eq!(app.config.seats[1].name, "Right");
}

#[test]
fn files_as_editors_save_them_read_the_same() {
    let read = |bytes: &[u8]| format!("{:?}", configured(&options(1), bytes).unwrap().config);
    let marked = format!("\u{FEFF}{}", example().replace('\n', "\r\n"));
    let variants = [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        example().replace('\n', "\r").into_bytes(),
        [b"# caf\xE9\n", example().as_bytes()].concat(),
        example().replace("120", "'120 ms'").replace("level = 3", "level = '3'").into_bytes(),
        example()
            .replace("\"left\"", "\"Left\"")
            .replace("\"a\"", "\"A\"")
            .replace("classic", "Classic")
            .into_bytes(),
    ];
    for variant in variants {
        assert_eq!(read(&variant), read(example().as_bytes()));
    }
}

#[test]
fn clashing_keys_are_named() {
    assert_eq!(
        refusal(2, "[player1]\nhold = 'P'\n[player2]\nleft = 'a'"),
        "terminal.toml: keys clash: \"p\" is both keys.pause (by default) and player1.hold; \
         \"a\" is both player1.left (by default) and player2.left"
    );
}

#[test]
fn mistakes_get_a_line_and_a_cause() {
    let cases = [
        ("\ndas_ms = 1001", "terminal.toml:2: 1001 is outside 0 to 1000"),
        ("arr_ms = -1", "terminal.toml:1: -1 is outside 0 to 1000"),
        ("arr_ms = 16.7", "terminal.toml:1: expected a whole number"),
        ("level = 21", "terminal.toml:1: 21 is outside 1 to 20"),
        ("scoring = 'nes'", "terminal.toml:1: unknown scoring \"nes\": use \"guideline\" or \"classic\""),
        ("[solo]\nlfet = 'a'", "terminal.toml:2: unknown field `lfet`, expected one of `name`"),
        ("[player4]\nleft = 'f13'", "terminal.toml:2: unknown key \"f13\": use one character"),
        ("[solo]\nleft = true", "terminal.toml:2: expected a key in quotes"),
        ("[solo]\nleft = [1, 2, 3, 4, 5, 6, 7, 8, 9]", "terminal.toml:2: a control has at most 8 keys"),
        ("[solo]\nname = \"\\u001b[2J\"", "terminal.toml:2: a name is 1 to 10 printable characters"),
        ("\"\\u001b[2J\" = 1", "terminal.toml:1: unknown field ` [2J`"),
        ("[solo\n", "terminal.toml:1: "),
    ];
    for (config, start) in cases {
        assert!(refusal(1, config).starts_with(start), "{}", refusal(1, config));
    }
}

#[test]
fn what_is_not_a_configuration_is_refused() {
    assert_eq!(refusal(1, [b'#'; 65_537]), "cannot read terminal.toml: it is larger than 64 KiB");
    assert!(refusal(1, format!("ghost = {}", "[".repeat(50_000))).starts_with("terminal.toml:1: "));
    let missing = Options { config: Some("no-such.toml".into()), ..options(1) };
    assert!(configured(&missing, "").unwrap_err().starts_with("cannot read no-such.toml: "));
}

#[test]
fn the_number_of_players_is_checked() {
    assert!([0, 5].iter().all(|&players| refusal(players, "").contains("cannot play")));
    assert!(
        configured(&Options { versus: true, ..options(1) }, "").unwrap_err().starts_with("1 cannot play")
    );
    assert_eq!(
        configured(&Options { versus: true, ..Options::default() }, "").unwrap().round.players.len(),
        2
    );
}
