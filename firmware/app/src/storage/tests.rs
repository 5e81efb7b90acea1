use fastrand::Rng;
use mino_core::{Input, Settings};

use super::*;
use crate::preferences::Setting;
use crate::scores::{Entry, Name};

/// The half of the chip that the firmware may use. Anything beyond it panics.
#[derive(Clone)]
struct Chip {
    bytes: Vec<u8>,
    written: usize,
    /// The power goes as this byte is written.
    cut_at: Option<usize>,
    is_absent: bool,
    is_write_protected: bool,
}

impl Chip {
    fn blank() -> Self {
        Self {
            bytes: vec![0xFF; 2048],
            written: 0,
            cut_at: None,
            is_absent: false,
            is_write_protected: false,
        }
    }

    fn boot(&mut self) -> Storage {
        let mut storage = Storage::default();
        storage.load(self);
        storage
    }

    /// Boots, makes a change and saves it.
    fn apply(&mut self, change: impl Fn(&mut Storage)) -> Storage {
        let mut storage = self.boot();
        change(&mut storage);
        storage.flush(self);
        storage
    }
}

impl Memory for Chip {
    fn read(&mut self, address: u16, bytes: &mut [u8]) -> Result<(), NoAnswer> {
        bytes.copy_from_slice(&self.bytes[address.into()..][..bytes.len()]);
        if self.is_absent { Err(NoAnswer) } else { Ok(()) }
    }

    fn write_page(&mut self, address: u16, bytes: &[u8]) -> Result<(), NoAnswer> {
        assert!(!self.is_absent && usize::from(address) % PAGE == 0 && bytes.len() <= PAGE);
        let page = &mut self.bytes[address.into()..][..PAGE];
        let before_cut = self.cut_at.map(|at| at - self.written).filter(|&count| count < bytes.len());
        self.written += bytes.len();
        if let Some(count) = before_cut {
            // The worst case for a checksum: the bytes so far look right, and the rest of the page is noise.
            Rng::with_seed((self.written + count) as u64).fill(page);
            page[..count].copy_from_slice(&bytes[..count]);
            self.is_absent = true;
            return Err(NoAnswer);
        }
        if !self.is_write_protected {
            page[..bytes.len()].copy_from_slice(bytes);
        }
        Ok(())
    }
}

/// Each record's contents, in a form that can be compared.
fn records(storage: &Storage) -> [String; 5] {
    Record::ALL.map(|record| match record {
        Record::Preferences => format!("{:?}", storage.preferences()),
        Record::TopTen(contest) => format!("{:?}", storage.top_ten(contest)),
        Record::Suspended => format!("{:?}", storage.suspended().map(Game::save)),
    })
}

fn game(drops: usize) -> Game {
    let mut game = Game::new(Settings::default(), 7, 0);
    (0..drops).for_each(|_| game.tap(Input::HardDrop, 0));
    game.pause(0);
    game
}

fn enter(storage: &mut Storage, contest: Contest, result: u32) {
    storage.top_ten_mut(contest).enter(contest, Entry { name: Name::DEFAULT, lines: 12, result });
}

/// Changes every record, differently for each `round`.
fn use_everything(storage: &mut Storage, round: u32) {
    storage.preferences_mut().change(Setting::Level, 1);
    Contest::ALL.into_iter().for_each(|contest| enter(storage, contest, 1000 + round));
    storage.suspend(Some(&game(round as usize % 5)));
}

fn chip_used(rounds: u32) -> Chip {
    let mut chip = Chip::blank();
    for round in 0..rounds {
        chip.apply(|storage| use_everything(storage, round));
    }
    Chip { written: 0, ..chip }
}

#[test]
fn a_cut_at_any_byte_of_any_write_leaves_the_old_data_or_the_new() {
    let writes: [fn(&mut Storage); 7] = [
        |storage| storage.preferences_mut().change(Setting::Ghost, 1),
        |storage| enter(storage, Contest::Marathon, 5000),
        |storage| enter(storage, Contest::Classic, 5000),
        |storage| enter(storage, Contest::Sprint, 5),
        |storage| storage.suspend(Some(&game(6))),
        // The end of a game that had been suspended, and the signing of its result.
        |storage| {
            enter(storage, Contest::Marathon, 5000);
            storage.suspend(None);
        },
        |storage| {
            storage.preferences_mut().name.roll(0, 1);
            storage.top_ten_mut(Contest::Marathon).rename(0, Name::from_bytes(*b"BAA").unwrap());
        },
    ];
    // The first write, the second, and one over each slot with the tables full.
    for before in [0, 1, 10, 11].map(chip_used) {
        for write in writes {
            let mut uncut = before.clone();
            let (old, new) = (records(&uncut.boot()), records(&uncut.apply(write)));
            assert_ne!(old, new);
            assert_eq!(records(&uncut.boot()), new);
            for cut_at in 0..uncut.written {
                let mut chip = Chip { cut_at: Some(cut_at), ..before.clone() };
                chip.apply(write);
                let mut chip = Chip { bytes: chip.bytes, ..Chip::blank() };
                let found = records(&chip.boot());
                // Records are saved in order, so those that are new come first.
                let is_whole = (0..=found.len()).any(|i| found[..i] == new[..i] && found[i..] == old[i..]);
                assert!(is_whole, "cut at byte {cut_at}: {found:?}");
                let again = records(&chip.apply(write));
                assert_eq!(records(&chip.boot()), again, "the save after a cut at byte {cut_at}");
            }
        }
    }
}

#[test]
fn a_cut_while_resetting_damaged_records_spares_the_others() {
    let mut before = chip_used(2);
    before.bytes[..2 * PAGE].fill(0x55);
    let mut uncut = before.clone();
    let repaired = records(&uncut.boot());
    assert!(uncut.written > 0);
    for cut_at in 0..uncut.written {
        let mut chip = Chip { cut_at: Some(cut_at), ..before.clone() };
        chip.boot();
        assert_eq!(records(&Chip { bytes: chip.bytes, ..Chip::blank() }.boot()), repaired);
    }
}

#[test]
fn the_newest_copy_wins_as_the_sequence_wraps() {
    let mut chip = Chip::blank();
    for _ in 0..600 {
        let saved = chip.apply(|storage| storage.preferences_mut().change(Setting::Level, 1));
        assert_eq!(chip.boot().preferences(), saved.preferences());
    }
}

#[test]
fn booting_and_saving_what_is_already_there_write_nothing() {
    let mut blank = Chip::blank();
    assert_eq!((blank.boot().health(), blank.written), (Health::Blank, 0));
    let mut chip = chip_used(1);
    let storage = chip.apply(|storage| storage.suspend(Some(&game(0))));
    assert_eq!((storage.health(), storage.is_game_saved(), chip.written), (Health::Ok, true, 0));
}

#[test]
fn a_chip_full_of_noise_is_reported_once_and_reset() {
    for seed in 0..50 {
        let mut chip = Chip::blank();
        Rng::with_seed(seed).fill(&mut chip.bytes);
        let storage = chip.boot();
        assert_eq!((storage.health(), records(&storage)), (Health::Damaged, records(&Storage::default())));
        assert_eq!(chip.boot().health(), Health::Ok);
    }
}

#[test]
fn a_sound_slot_with_nonsense_in_it_is_damage() {
    for record in Record::ALL {
        let mut chip = Chip::blank();
        record.pair().save(&mut chip, b"nonsense!").unwrap();
        assert_eq!([chip.boot().health(), chip.boot().health()], [Health::Damaged, Health::Ok]);
    }
}

#[test]
fn a_record_in_a_later_format_is_left_as_it_is() {
    let mut chip = chip_used(1);
    let slot = [2, 1, 1, 0xAB, 0x3E, 0x48, 0x16, 0x42];
    chip.bytes[PAGE..][..slot.len()].copy_from_slice(&slot);
    let before = chip.bytes[..2 * PAGE].to_vec();
    let storage = chip.apply(|storage| use_everything(storage, 1));
    assert_eq!((storage.health(), storage.is_game_saved()), (Health::Newer, true));
    assert_eq!(chip.bytes[..2 * PAGE], before);
}

#[test]
fn a_chip_that_was_absent_at_boot_is_never_written() {
    let mut chip = Chip { is_absent: true, ..chip_used(3) };
    let mut storage = chip.boot();
    chip.is_absent = false;
    use_everything(&mut storage, 0);
    storage.flush(&mut chip);
    assert_eq!((storage.health(), storage.is_game_saved(), chip.written), (Health::Absent, false, 0));
    assert!(storage.suspended().is_some());
}

#[test]
fn a_write_that_does_not_take_is_reported_and_tried_again_with_the_next() {
    let mut chip = Chip { is_write_protected: true, ..chip_used(2) };
    let mut storage = chip.apply(|storage| storage.suspend(Some(&game(6))));
    assert_eq!((storage.health(), storage.is_game_saved()), (Health::Unwritable, false));
    chip.is_write_protected = false;
    storage.preferences_mut().change(Setting::Sound, 1);
    storage.flush(&mut chip);
    assert_eq!((storage.health(), records(&storage)), (Health::Ok, records(&chip.boot())));
}

/// Owners' chips hold this format. If this fails, raise the version and keep reading the old one.
#[test]
fn version_1_is_read_and_written_byte_for_byte() {
    let fill = |storage: &mut Storage| {
        storage.preferences_mut().change(Setting::Das, -1);
        Contest::ALL.into_iter().for_each(|contest| enter(storage, contest, 0x0102_0304));
        storage.suspend(Some(&game(3)));
    };
    let mut written = Chip::blank();
    let expected = records(&written.apply(fill));
    let mut fixture = Chip { bytes: include_bytes!("version-1.bin").to_vec(), ..Chip::blank() };
    assert_eq!(records(&fixture.boot()), expected);
    assert_eq!(written.bytes, fixture.bytes);
}
