use std::{fs, thread};

use mino_core::Scoring;

use super::{COLOUR, Table, options, prepare};
use crate::app::{Item, Keyboard, Screen};
use crate::round::Round;
use crate::store::{self, Entry, Store};
use crate::{Error, Options, Start, StoreError};

const SAVE_1: &[u8] = include_bytes!("fixtures/save-1.mino");
const SCORES_1: &[u8] = include_bytes!("fixtures/scores-1");

fn saves(round: &Round) -> Vec<Vec<u8>> {
    round.players.iter().map(|player| player.game.save().into()).collect()
}

fn entry(score: u32) -> Entry {
    Entry { name: "Player 1".into(), score, lines: 12, level: 2, time_ms: 61_000 }
}

fn fixture_table() -> Table {
    let mut table = Table::with(&Options { versus: true, ..options(2) }, COLOUR, Keyboard::Releases);
    table.tap("a x z right right enter");
    table.wait(1234);
    table
}

#[test]
fn version_1_of_a_save_is_written_and_read() {
    let table = fixture_table();
    let path = table.app.store.save(&table.app.round).unwrap();
    assert_eq!(fs::read(&path).unwrap(), SAVE_1);
    let round = store::load(&path).unwrap();
    assert_eq!((round.versus, saves(&round)), (true, saves(&table.app.round)));
}

#[test]
fn version_1_of_the_scores_is_written_and_read() {
    let table = Table::new(1);
    table.app.store.record(Scoring::Guideline, &[entry(100), entry(0), entry(70_000)]).unwrap();
    table.app.store.record(Scoring::Classic, &[entry(40)]).unwrap();
    assert_eq!(fs::read(table.path("scores")).unwrap(), SCORES_1);
    let scores = table.app.store.scores().unwrap();
    assert_eq!(scores.table(Scoring::Guideline), [entry(70_000), entry(100)]);
    assert_eq!(scores.table(Scoring::Classic), [entry(40)]);
}

#[test]
fn any_number_of_players_resume_exactly() {
    for players in 1..=4 {
        let mut table = Table::new(players);
        (0..usize::from(players)).for_each(|player| table.bot(player, 3 + player as u32));
        table.tap("p s");
        let options = Options { start: Start::Load(table.path("save-1.mino")), ..Options::default() };
        let mut resumed = Table::with(&options, COLOUR, Keyboard::Releases);
        assert_eq!(resumed.app.screen, Screen::Menu(Item::Resume));
        table.tap("enter");
        for table in [&mut table, &mut resumed] {
            table.tap("p");
            table.bot(0, 12);
        }
        assert_eq!(saves(&resumed.app.round), saves(&table.app.round));
    }
}

#[test]
fn a_save_for_another_number_of_players_or_none_at_all_is_refused() {
    let table = Table::new(2);
    let resume = |players| prepare(&Options { start: Start::Resume, ..options(players) }, &table.home, "");
    assert!(matches!(resume(2), Err(Error::Store(StoreError::NoSave { .. }))));
    table.app.store.autosave(&table.app.round).unwrap();
    assert!(resume(2).is_ok() && matches!(resume(3), Err(Error::SavedPlayers(2))));
}

#[test]
fn a_save_never_replaces_a_file_and_an_autosave_only_its_own() {
    let table = fixture_table();
    let (store, round) = (&table.app.store, &table.app.round);
    let paths = [store.save(round), store.autosave(round), store.save(round), store.autosave(round)];
    let names = ["save-1.mino", "autosave.mino", "save-2.mino", "autosave.mino"];
    assert_eq!(paths.map(Result::unwrap), names.map(|name| table.path(name)));

    assert_eq!(fs::read(table.path("autosave-previous.mino")).unwrap(), SAVE_1);

    fs::write(table.path("autosave.mino"), "a letter").unwrap();
    assert_eq!(store.autosave(round).unwrap(), table.path("autosave-2.mino"));
    assert_eq!(fs::read(table.path("autosave.mino")).unwrap(), b"a letter");
}

#[test]
fn damaged_foreign_and_newer_files_are_told_apart() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("file");
    let refusal = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        store::load(&path).unwrap_err()
    };
    let header = "Mino saved game\n".len();
    for at in 0..SAVE_1.len() {
        let mut flipped = SAVE_1.to_vec();
        flipped[at] ^= 2;
        for (error, is_version) in [(refusal(&flipped), at == header), (refusal(&SAVE_1[..at]), false)] {
            match error {
                StoreError::Foreign { .. } => assert!(at < header),
                StoreError::Newer { version: 3, .. } => assert!(is_version),
                StoreError::Damaged { .. } => assert!(at >= header && !is_version),
                other => panic!("{other}"),
            }
        }
    }
    assert!(refusal(SCORES_1).to_string().ends_with("file is not a Mino saved game; it is left as it is"));
    assert!(matches!(store::load(home.path()), Err(StoreError::Foreign { .. })));
}

#[test]
fn a_damaged_score_table_is_reported_and_left() {
    let mut table = Table::new(1);
    fs::write(table.path("scores"), &SCORES_1[..30]).unwrap();
    table.top_out(0);
    assert!(
        matches!(table.app.scores, Err(StoreError::Damaged { .. }))
            && table.screen().contains("Scores not kept")
    );
    assert_eq!(fs::read(table.path("scores")).unwrap(), &SCORES_1[..30]);
}

#[test]
fn a_save_that_fails_says_so_and_the_game_goes_on() {
    let mut table = Table::new(1);
    table.app.store = Store::new(table.path("terminal.toml/folder"));
    table.tap("p s");
    assert!(table.screen().contains("Not saved"));
    table.tap("enter p");
    assert_eq!(table.app.screen, Screen::Playing);
}

#[test]
fn games_that_end_together_merge_their_scores() {
    let home = tempfile::tempdir().unwrap();
    let store = || Store::new(home.path().into());
    thread::scope(|scope| {
        for game in 0..4 {
            scope.spawn(move || {
                (1..=3).for_each(|round| {
                    _ = store().record(Scoring::Classic, &[entry(3 * game + round)]).unwrap()
                })
            });
        }
    });
    assert_eq!(
        store().scores().unwrap().table(Scoring::Classic),
        (3..=12).rev().map(entry).collect::<Vec<_>>()
    );
}

#[test]
fn games_that_end_together_each_keep_their_save() {
    let home = tempfile::tempdir().unwrap();
    let games = [1, 2, 3, 4].map(|players| (Store::new(home.path().into()), Table::new(players).app.round));
    let paths = thread::scope(|scope| {
        games.each_ref().map(|(store, round)| scope.spawn(|| store.autosave(round))).map(|game| game.join())
    });
    assert_eq!(paths.map(|path| store::load(&path.unwrap().unwrap()).unwrap().players.len()), [1, 2, 3, 4]);
}

#[test]
fn no_output_replaces_the_game_that_was_loaded() {
    let table = Table::new(1);
    let previous = table.path("autosave-previous.mino");
    table.app.store.autosave(&table.app.round).unwrap();
    fs::write(&previous, SAVE_1).unwrap();
    let mut options = Options { start: Start::Load(previous.clone()), ..Options::default() };
    let app = prepare(&options, &table.home, "").unwrap();
    app.store.autosave(&app.round).unwrap();
    assert_eq!(fs::read(&previous).unwrap(), SAVE_1);

    options.wav = Some(previous);
    assert!(matches!(prepare(&options, &table.home, ""), Err(Error::Output(_))));
}
